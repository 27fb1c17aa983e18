"""Each candidate's matrix on the sample, or the reason to leave it out.

No reason turns on free memory or on the number of threads, so the mix is the same on every machine.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import NothingFound
from seqsvm.core.items import Items
from seqsvm.core.memory import format_size
from seqsvm.core.stage import Flow
from seqsvm.core.threads import interruptibly, one_blas_thread
from seqsvm.gram.points import Points
from seqsvm.letters.alphabets import short_length
from seqsvm.model.graph import Node
from seqsvm.training.gram_store import GramStore
from seqsvm.training.search.families import Families
from seqsvm.training.sizes import undivided_scratch_bytes
from seqsvm.training.stage_results import StageResults

_MOST_SCRATCH_BYTES = 25 * 10**8
_SCRATCH_BYTES_PER_ITEM = 10**5  # what larger data is allowed, so that the lighter kernels always remain
_LEAST_VARIANCE = 1e-6  # as a share of the mean diagonal; below this there is only rounding


class LeftOut(Exception):
    """A candidate does not suit the data. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Scaled:
    """A kernel's matrix, centred and scaled to unit variance in feature space."""

    matrix: Floats
    variance: float
    """What the kernel's own values were divided by."""
    explicit: bool
    """Whether the kernel has explicit features."""
    families: Families | None
    """If the kernel finds homologues."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The setting in which candidates are tried for one training set."""

    training_items: Items
    sample: StageResults
    store: GramStore

    def matrix_of(self, kernel: Node, holds_all_counts: bool) -> Scaled:
        """Raises `LeftOut` if the candidate should not be tried.

        With no Gram matrix, training `holds_all_counts` of a kernel at once, and not a part at a time.
        """
        self._check_stages(kernel)
        try:
            points = self.sample.points(kernel)
        except NothingFound:
            raise LeftOut("it finds nothing in the training items") from None
        counts = points.total_scratch_bytes() if holds_all_counts else undivided_scratch_bytes(points)
        self._check_size(points, counts)
        matches = points.matches()
        families = None if matches is None else Families.of(matches)
        if families and (reason := families.why_not_to_search()):
            raise LeftOut(reason)
        source = self.store.get(self.sample, kernel, np.float64 if points.precise else np.float32)
        matrix = source.matrix if points.definite else _without_negative_part(source.matrix)
        return Scaled(*_unit_variance(matrix), points.explicit, families)

    def _check_stages(self, kernel: Node) -> None:
        for node in kernel.walk():
            if not node.inputs and Flow.STRINGS in node.stage.reads:
                strings = node.read(self.training_items)
                assert isinstance(strings, list)
                _check_lengths(node, strings)

    def _check_size(self, points: Points, scratch: int) -> None:
        items = len(self.training_items)
        limit = max(_MOST_SCRATCH_BYTES, _SCRATCH_BYTES_PER_ITEM * items)
        if scratch * items / len(points) > limit:
            raise LeftOut(f"counting this much data would take over {format_size(limit)}")


def _check_lengths(reader: Node, strings: list[str]) -> None:
    stage = reader.transform
    if short_length(strings) < stage.shortest_input:
        raise LeftOut(f"many items have fewer than {stage.shortest_input} letters")
    if sum(map(len, strings)) > stage.most_letters:
        raise LeftOut(f"it would be too slow on over {stage.most_letters:,.0f} letters")


def _without_negative_part(matrix: Floats) -> Floats:
    """The SVM takes negative eigenvalues in its stride, but ridge regression needs them removed."""
    with one_blas_thread():
        values, vectors = interruptibly(lambda: scipy.linalg.eigh(matrix, driver="evd"))
        negative = vectors[:, values < 0]
        clipped: Floats = matrix - (negative * values[values < 0]) @ np.ascontiguousarray(negative.T)
    return clipped


def _unit_variance(matrix: Floats) -> tuple[Floats, float]:
    """Without this scaling, a kernel whose values all lie near 1 would count for nothing in a mix."""
    means = matrix.mean(axis=0, dtype=np.float64)
    diagonal = float(matrix.diagonal().mean(dtype=np.float64))
    variance = diagonal - float(means.mean())
    if variance <= _LEAST_VARIANCE * abs(diagonal):
        raise LeftOut("it cannot tell the training items apart")
    centred = matrix - means.astype(matrix.dtype)
    centred -= (means - means.mean()).astype(matrix.dtype)[:, None]
    centred /= variance
    return centred.astype(np.float32, copy=False), variance
