"""What the kernels that compare two strings letter by letter share: their ends, and work in tiles."""

import math
from abc import abstractmethod
from contextlib import nullcontext
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Mask, lengths_of
from seqsvm.core.progress import step
from seqsvm.core.stage import Flow, Learnt
from seqsvm.core.state import remembered
from seqsvm.core.threads import in_threads, spans
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel
from seqsvm.letters.residues import Alphabet, residues

_ROWS_PER_COPY = 256
_QUIET_TILES = 4  # less work than this gets no progress bar
_MOST_LETTERS_IN_SEARCH = 400_000  # about twenty seconds of work

Tile = tuple[Indices, Indices, int]
"""Rows, columns, and how many pairs of letters they make."""


class PairwiseKernel(Kernel[Learnt, list[str]]):
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    alphabet: Alphabet = "protein"
    """What the letters are. In a pipeline it is `data.kind` unless set here."""
    first: int | None = Field(default=None, ge=1)
    """Read only this many letters from the start, where signal peptides lie."""
    last: int | None = Field(default=None, ge=1)
    """Read only this many letters from the end. With `first`, the two ends are joined."""

    @property
    def most_letters(self) -> float:
        """Every letter is compared with every other, so the cost grows with the square of their number."""
        return _MOST_LETTERS_IN_SEARCH if self.first is None and self.last is None else math.inf

    def letters(self, string: str) -> str:
        """What is compared: the residues, or just those at the ends."""
        string = residues(string, self.alphabet)
        first, last = self.first or 0, self.last or 0
        if 0 < first + last < len(string):
            return string[:first] + string[len(string) - last :]
        return string


class PairwisePoints(Points):
    """Strings whose kernel costs the product of their lengths. Repeated strings are compared once."""

    title: ClassVar[str]
    """For the progress bar."""
    tile_width: ClassVar[int]
    cells_per_tile: ClassVar[int]
    """About a tenth of a second's worth."""

    sequences: list[str]

    @abstractmethod
    def tile(self, rows: Indices, other: Self, columns: Indices, dtype: np.dtype[np.floating]) -> Floats:
        """The kernel between some of these items and at most `tile_width` of `other`'s, shortest first."""

    def __len__(self) -> int:
        return len(self.sequences)

    def blank(self) -> Mask:
        blank: Mask = self._lengths == 0
        return blank

    def content(self) -> list[str]:
        return self.sequences

    @property
    def definite(self) -> bool:
        return False

    def cross(self, other: Self, out: Floats) -> None:
        self._fill(other, out, symmetric=False)

    def gram(self, out: Floats) -> None:
        self._fill(self, out, symmetric=True)

    def _fill(self, other: Self, out: Floats, symmetric: bool) -> None:
        tiles: list[Tile] = []
        for group in spans(len(other._distinct), self.tile_width):
            columns = other._distinct[group]
            cost = len(columns) * (int(other._lengths[columns[-1]]) + 1)
            tiles += self._tiles(self._distinct[: group.start if symmetric else None], columns, cost)
            if symmetric:
                tiles.append((columns, columns, cost * int(self._lengths[columns].sum())))
        total = sum(cells for _, _, cells in tiles)
        diagonal = self.diagonal()
        quiet = total < _QUIET_TILES * self.cells_per_tile
        with nullcontext(lambda _: None) if quiet else step(self.title, total) as advance:

            def fill(tile: Tile) -> None:
                rows, columns, cells = tile
                block = self.tile(rows, other, columns, out.dtype)
                if symmetric and rows is columns:
                    block = np.triu(block, 1) + np.triu(block, 1).T + np.diag(diagonal[rows])
                out[np.ix_(rows, columns)] = block
                if symmetric:
                    out[np.ix_(columns, rows)] = block.T
                advance(cells)

            in_threads(fill, reversed(tiles))  # the longest first, so that the threads end together
        other._copy_to_repeats(out.T)
        self._copy_to_repeats(out)

    def _copy_to_repeats(self, matrix: Floats) -> None:
        """Give each repeated string the row of its first occurrence."""
        repeats = np.flatnonzero(self._originals != np.arange(len(self)))
        for strip in spans(len(repeats), _ROWS_PER_COPY):
            matrix[repeats[strip]] = matrix[self._originals[repeats[strip]]]

    def _tiles(self, rows: Indices, columns: Indices, cost: int) -> list[Tile]:
        """Cut the rows into tiles of about equal work. `cost` is the cells for each letter of a row."""
        cells = (self._lengths[rows] + 1) * cost
        cuts = np.flatnonzero(np.diff(np.cumsum(cells) // self.cells_per_tile)) + 1
        pieces = zip(np.split(rows, cuts), np.split(cells, cuts), strict=True)
        return [(some, columns, int(work.sum())) for some, work in pieces if len(some)]

    @remembered
    def _lengths(self) -> Indices:
        return lengths_of(self.sequences)

    @remembered
    def _originals(self) -> Indices:
        """For each item, the first that has its string."""
        seen: dict[str, int] = {}
        return np.array([seen.setdefault(string, row) for row, string in enumerate(self.sequences)], np.intp)

    @remembered
    def _distinct(self) -> Indices:
        """The originals, shortest first."""
        rows = np.unique(self._originals)
        return rows[np.argsort(self._lengths[rows], kind="stable")]
