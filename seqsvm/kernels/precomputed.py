"""A user's own kernel matrix, looked up by the items' ids."""

import hashlib
from dataclasses import field, replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow
from seqsvm.core.state import UNSAVED, State, require
from seqsvm.core.threads import checkpoint, strips
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import reading_errors
from seqsvm.data.ids import IdIndex
from seqsvm.data.matrices.names import MatrixFormat, held_out_file, id_files
from seqsvm.data.matrices.read import read_matrix, repeated
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel

_ASYMMETRY = 1e-5  # of the largest entry
_CELLS_PER_STRIP = 2**21

Stamps = tuple[tuple[Path, int, int], ...]
"""Each file's path, size and time of change."""


class _Table:
    """A matrix file in memory, indexed by id."""

    def __init__(self, stage: "Precomputed") -> None:
        lists = (Path(name) if name else None for name in (stage.ids, stage.column_ids))
        found = read_matrix(Path(stage.path), stage.format, *lists)
        self.name, self.values = stage.path, found.values
        self._ids = {"row": found.row_ids, "column": found.column_ids}
        self._indexes = {side: IdIndex(names) for side, names in self._ids.items()}
        columns = {name: place for place, name in enumerate(found.column_ids)}
        own_columns = np.array([columns.get(name, -1) for name in found.row_ids])
        in_matrix = self.values[np.arange(len(own_columns)), own_columns]
        stated = np.nan if found.diagonal is None else found.diagonal
        self.diagonal: Floats = np.where(own_columns >= 0, in_matrix, stated).astype(float)
        """Each row's `k(x, x)`, or NaN where the file does not give it."""

    def find(self, side: str, ids: list[str]) -> Indices:
        places = [self._indexes[side].find(name) for name in ids]
        if missing := [name for name, place in zip(ids, places, strict=True) if place is None]:
            raise Error(
                f"{self.name} has no {side} for {count(len(missing), 'item')} ({first_few(missing)}); its "
                f"{side}s are {first_few(self._ids[side], 3)}. It needs a row for each item to score and a "
                "column for each training item, under their ids; set path to a matrix that has them"
            )
        return np.array(places, np.intp)


class _OpenFile:
    """The matrix that was last asked for. It is read again if the settings or the files have changed."""

    def __init__(self) -> None:
        self._last: tuple[Precomputed, Stamps, _Table] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _OpenFile, ()  # a cluster's workers read the file for themselves

    def table(self, stage: "Precomputed") -> _Table:
        stamps, last = stage.stamps(), self._last
        if last is None or last[:2] != (stage, stamps):
            last = self._last = stage, stamps, _Table(stage)
        return last[2]


class MeanDiagonal(State, tag="supplied_diagonal"):
    """The training items' mean `k(x, x)`, which stands in where a file gives none."""

    value: float
    constant: bool
    open_file: _OpenFile = field(default_factory=_OpenFile, metadata=UNSAVED)
    """Prediction asks for the matrix with every batch, so it is kept for as long as the model is."""


class Precomputed(Kernel[MeanDiagonal, list[str]]):
    """Your own kernel matrix, matched to the items by their ids.

    To score new items, set `path` to a matrix of them against the training items.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.savez(f"{folder}/k.npz", matrix=[[2, 1], [1, 3]], ids=["a", "b"])
    ...     Precomputed(path=f"{folder}/k.npz").gram(["b", "a"]).tolist()
    [[3.0, 1.0], [1.0, 2.0]]
    """

    type: ClassVar[str] = "precomputed"
    phrase: ClassVar[str] = "a precomputed kernel"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.IDS,)
    paths: ClassVar[tuple[str, ...]] = ("path", "ids", "column_ids")

    path: str
    """The matrix, with a row for every item and a column for every training item, in any order."""
    format: MatrixFormat | None = None
    """By default, what the file's suffix says."""
    ids: str | None = None
    """For `npy` and `libsvm`: a file of the rows' ids, one to a line. By default, `path` plus `.ids`."""
    column_ids: str | None = None
    """The same for the columns, where they differ. By default, `path` plus `.column_ids` if it exists."""

    def fingerprint(self) -> str:
        return _digest(self.stamps())

    def fit(self, *inputs: list[str]) -> MeanDiagonal:
        ids, open_file = inputs[0], _OpenFile()
        table = open_file.table(self)
        if repeats := repeated(ids):
            raise Error(
                f"a precomputed kernel finds items by id, but several have the id {first_few(repeats)}"
            )
        rows, columns = table.find("row", ids), table.find("column", ids)
        limit = _ASYMMETRY * max(table.values.max(), -table.values.min())
        for strip in strips(len(ids), len(ids), _CELLS_PER_STRIP):
            checkpoint()
            across = table.values[np.ix_(rows[strip], columns[: strip.stop])]
            down = table.values[np.ix_(rows[: strip.stop], columns[strip])].T
            if len(unequal := np.argwhere(np.abs(across - down) > limit)):
                a, b = unequal[0]
                raise Error(
                    f"{self.path} is not symmetric: row {ids[strip][a]}, column {ids[b]} is "
                    f"{across[a, b]:g}, but its mirror image is {down[a, b]:g}; check the ids, or average "
                    "the matrix with its transpose"
                )
        own = table.diagonal[rows] if ids else np.ones(1)
        return MeanDiagonal(float(own.mean()), bool(np.ptp(own) <= limit), open_file)

    def apply(self, state: MeanDiagonal, *inputs: list[str]) -> "PrecomputedPoints":
        table = state.open_file.table(self)
        own = table.diagonal[table.find("row", inputs[0])]
        if np.isnan(own).any() and not state.constant:
            warn(
                f"{self.path} lacks k(x, x) for some items, so the training items' mean is used. That "
                "matters only to kmedoids' scores, and to cosine, rbf or matern over this kernel; "
                "a .npz file can give them as its array diagonal"
            )
        return PrecomputedPoints(list(inputs[0]), np.where(np.isnan(own), state.value, own), table)

    def stamps(self) -> Stamps:
        """What tells whether the matrix or its lists of ids have changed."""
        named = [Path(name) for name in (self.path, self.ids, self.column_ids) if name]
        beside = (*id_files(Path(self.path)), held_out_file(Path(self.path)))
        present = [path.absolute() for path in (*named, *beside) if path.is_file()]
        return tuple((path, path.stat().st_size, path.stat().st_mtime_ns) for path in present)


@lru_cache(maxsize=64)
def _digest(stamps: Stamps) -> str:
    digests = []
    for path, _, _ in stamps:
        with reading_errors(str(path)), path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return "".join(digests)


class PrecomputedPoints(Points, tag="supplied"):
    """Items of a supplied matrix. A model file keeps none of the matrix: values come from new items' rows."""

    ids: list[str]
    own: Floats
    table: _Table | None = field(default=None, metadata=UNSAVED)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indices) -> Self:
        return replace(self, ids=take(self.ids, rows), own=self.own[rows])

    def diagonal(self) -> Floats:
        return self.own

    def cross(self, other: Self, out: Floats) -> None:
        if (table := self.table) is None:
            raise Error("a saved model holds no values of its precomputed kernel")
        rows, columns = table.find("row", self.ids), table.find("column", other.ids)
        for strip in strips(len(rows), len(columns), _CELLS_PER_STRIP):
            checkpoint()
            out[strip] = table.values[np.ix_(rows[strip], columns)]

    def gram(self, out: Floats) -> None:
        self.cross(self, out)
        for strip in strips(len(out), len(out), _CELLS_PER_STRIP):  # even out what rounding left
            mean = (out[strip, : strip.stop] + out[: strip.stop, strip].T) / 2
            out[strip, : strip.stop], out[: strip.stop, strip] = mean, mean.T

    @property
    def definite(self) -> bool:
        return False

    @property
    def precise(self) -> bool:
        return self.table is not None and self.table.values.dtype == np.float64

    def check(self) -> None:
        require(self.own.shape == (len(self),), "a supplied matrix's ids and diagonal differ in length")
