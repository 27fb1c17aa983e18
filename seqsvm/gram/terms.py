"""Kernels that are sums, computed one term after another so that only one term's counts are held."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Self

import numpy as np

from seqsvm.core import memory
from seqsvm.core.arrays import Floats
from seqsvm.core.compiled import compiled
from seqsvm.core.items import take
from seqsvm.core.progress import step
from seqsvm.core.state import remembered
from seqsvm.core.threads import in_threads, spans, strips
from seqsvm.gram import engine_loops
from seqsvm.gram.points import DerivedPoints, Points, Term

_CELLS_TO_ANNOUNCE = 10**8
_CELLS_PER_PIECE = 2**19
_MOST_STRIP_ROWS = 512  # a strip also covers a corner above the diagonal, which grows with its square
_MIRRORED_ROWS = 256
_SHARE_FOR_COUNTS = 0.6  # of the memory that a matrix leaves


def terms_to_fill(points: Points, out: Floats) -> list[Term]:
    """As few terms as the budget allows beside a new matrix `out`. Only rounding turns on their number."""
    return points.terms(room=(memory.headroom() - out.nbytes) * _SHARE_FOR_COUNTS)


def fill_by_terms(points: Points, out: Floats) -> None:
    """Fill `out` with all the points against the first `out.shape[1]` of them.

    Each term is added in place, in strips. The square block is computed below the diagonal and mirrored,
    and its strips do not depend on how many rows follow it.
    """
    total, columns = out.shape
    if not out.size:
        return
    height = min(strips(columns, columns)[0].stop, _MOST_STRIP_ROWS)
    below = [slice(columns + rows.start, columns + rows.stop) for rows in strips(total - columns, columns)]
    pieces = [*spans(columns, height), *below]
    cells = [(rows.stop - rows.start) * min(rows.stop, columns) for rows in pieces]
    space, diagonal, terms = np.empty(max(cells), out.dtype), points.diagonal(), terms_to_fill(points, out)
    if first := next((term for term in terms if _is_function_of_terms(term.points)), None):
        terms.remove(first)
        _fill_in_place(first, out)
    else:  # writing the pages now makes them count against the budget when a term asks how much is left
        in_threads(lambda rows: out[rows].fill(0), pieces)
    work = len(terms) * sum(cells)
    with step("Computing the kernel", work) if work > _CELLS_TO_ANNOUNCE else nullcontext(_ignore) as advance:
        for term in terms:
            basis = take(term.points, np.arange(columns))
            for rows, size in zip(pieces, cells, strict=True):
                source = basis if rows.start < columns else term.points  # the basis has its counts at hand
                block = space[:size].reshape(rows.stop - rows.start, -1)
                source.take(np.arange(rows.start, rows.stop)).cross_leading(basis, block)
                _add(block, term.weight * term.factors()[rows], term.factors(), out[rows])
                advance(size)
            basis.drop_scratch()
            term.points.drop_scratch()
    mirror(out[:columns])
    np.fill_diagonal(out[:columns], diagonal[:columns])


def _is_function_of_terms(points: Points) -> bool:
    """Whether the kernel is derived from one that has many terms, such as an RBF over gapped k-mers.

    Each strip of it needs all of those terms. With no room to keep them, each would count them afresh.
    """
    parts = points.parts if isinstance(points, DerivedPoints) else ()
    return len(parts) == 1 and isinstance(parts[0], TermwisePoints)


def _fill_in_place(term: Term, out: Floats) -> None:
    """Fill `out` with the inner kernel, and derive the term from it. This overwrites, so it comes first."""
    assert isinstance(term.points, DerivedPoints) and term.scales is None
    (inner,) = term.points.parts
    fill_by_terms(inner, out)
    diagonal = inner.diagonal()
    term.points.derive([out], [diagonal], [diagonal[: out.shape[1]]], out)
    out *= out.dtype.type(term.weight)


def mirror(square: Floats) -> None:
    """Copy the lower triangle to the upper, which makes the matrix exactly symmetric."""
    in_threads(
        lambda rows: engine_loops.mirror(square, rows.start, rows.stop), spans(len(square), _MIRRORED_ROWS)
    )


class TermwisePoints(Points):
    """Points whose counts would be too large to hold all at once. `terms` must be overridden too."""

    @abstractmethod
    def summands(self) -> Sequence[Points]:
        """The points of each term. They are the same objects every time, so that they can keep indexes."""

    def gram(self, out: Floats) -> None:
        fill_by_terms(self, out)

    def cross(self, other: Self, out: Floats) -> None:
        self.cross_leading(other, out)

    def cross_leading(self, other: Self, out: Floats) -> None:
        block, keep = np.empty_like(out), other._keeps_indexes
        out.fill(0)
        for mine, theirs in zip(self.terms(), other.terms(), strict=True):
            mine.points.cross_leading(theirs.points, block)
            _add(block, mine.weight * mine.factors(), theirs.factors(), out)
            if not keep:
                theirs.points.drop_scratch()

    def scratch_bytes(self) -> int:
        return max(points.total_scratch_bytes() for points in self.summands())

    def least_cross_bytes(self) -> int:
        return self.scratch_bytes()

    def total_scratch_bytes(self) -> int:
        return sum(points.total_scratch_bytes() for points in self.summands())

    def drop_scratch(self) -> None:
        for points in self.summands():
            points.drop_scratch()

    @remembered
    def _keeps_indexes(self) -> bool:
        """Whether there is room to keep every term's index for the next block. The values are the same."""
        size = self.total_scratch_bytes()
        return size <= 2**26 or size <= memory.headroom() / 2


def _ignore(done: int) -> None:
    pass


def _add(block: Floats, row_factors: Floats, column_factors: Floats, out: Floats) -> None:
    """Add `block[i, j] × row_factors[i] × column_factors[j]` to the leading columns of `out`."""
    by_row, by_column = row_factors.astype(out.dtype), column_factors.astype(out.dtype)
    in_threads(
        lambda rows: _add_scaled(block[rows], by_row[rows], by_column, out[rows]),
        strips(len(block), block.shape[1], _CELLS_PER_PIECE),
    )


@compiled()
def _add_scaled(block: Floats, row_factors: Floats, column_factors: Floats, out: Floats) -> None:
    for row in range(len(block)):
        given, target, factor = block[row], out[row], row_factors[row]
        for column in range(len(given)):
            target[column] += given[column] * (factor * column_factors[column])
