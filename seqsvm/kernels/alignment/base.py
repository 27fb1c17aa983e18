"""What the kernels that compare two strings letter by letter share: cleaning, and cutting work into tiles."""

import re
from contextlib import nullcontext
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.progress import step
from seqsvm.core.stage import Flow
from seqsvm.core.threads import in_threads, spans
from seqsvm.gram.points import Points, remembered
from seqsvm.kernels.base import Kernel
from seqsvm.letters.alphabets import Alphabet

_NOT_RESIDUES = re.compile(r"[-.0-9\s\ufeff]+")
_ROWS_PER_COPY = 256
_QUIET_TILES = 4  # less work than this gets no progress bar

Tile = tuple[Indices, Indices, int]
"""Rows, columns, and how many pairs of letters they make."""


class PairwiseKernel(Kernel):
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)

    alphabet: Alphabet = "protein"
    """What the letters are. In a pipeline it is `data.kind` unless set here."""
    first: int | None = Field(default=None, ge=1)
    """Read only this many letters from the start, where signal peptides lie."""
    last: int | None = Field(default=None, ge=1)
    """Read only this many letters from the end. With `first`, the two ends are joined."""

    def letters(self, string: str) -> str:
        """What is compared. Residues lose their case, gaps, white space, position numbers and final stops."""
        if self.alphabet != "text":
            string = _NOT_RESIDUES.sub("", string).upper().rstrip("*")
            string = string.replace("U", "T") if self.alphabet == "dna" else string
        first, last = self.first or 0, self.last or 0
        return string[:first] + string[len(string) - last :] if 0 < first + last < len(string) else string


class Paired(Points):
    """Strings whose kernel costs the product of their lengths. Repeated strings are compared once."""

    title: ClassVar[str]
    tile_width: ClassVar[int]
    cells_per_tile: ClassVar[int]
    """About a tenth of a second's worth."""

    sequences: list[str]

    def _tile(self, rows: Indices, other: Self, columns: Indices, dtype: np.dtype[Any]) -> Floats:
        """The kernel between some of these items and at most `tile_width` of `other`'s, shortest first."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.sequences)

    def blank(self) -> Mask:
        blank: Mask = self._lengths == 0
        return blank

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
                block = self._tile(rows, other, columns, out.dtype)
                if symmetric and rows is columns:
                    block = np.triu(block, 1) + np.triu(block, 1).T + np.diag(diagonal[rows])
                out[np.ix_(rows, columns)] = block
                if symmetric:
                    out[np.ix_(columns, rows)] = block.T
                advance(cells)

            in_threads(fill, reversed(tiles))  # the longest first, so that the threads end together
        for mine, matrix in ((other, out.T), (self, out)):
            repeats = np.flatnonzero(mine._originals != np.arange(len(mine)))
            for strip in spans(len(repeats), _ROWS_PER_COPY):
                matrix[repeats[strip]] = matrix[mine._originals[repeats[strip]]]

    def _tiles(self, rows: Indices, columns: Indices, cost: int) -> list[Tile]:
        cells = (self._lengths[rows] + 1) * cost
        cuts = np.flatnonzero(np.diff(np.cumsum(cells) // self.cells_per_tile)) + 1
        pieces = zip(np.split(rows, cuts), np.split(cells, cuts), strict=True)
        return [(some, columns, int(work.sum())) for some, work in pieces if len(some)]

    @remembered
    def _lengths(self) -> Indices:
        return np.fromiter(map(len, self.sequences), np.int64, len(self))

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
