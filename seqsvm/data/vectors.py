"""Users' own vectors, keyed by id."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import find_sources, open_zip, reading_errors
from seqsvm.data.files.text import Text, byte_blocks, tidy
from seqsvm.data.ids import IdIndex
from seqsvm.data.labels.sources import side_table
from seqsvm.data.records import Request
from seqsvm.data.settings import DataSettings
from seqsvm.data.tables.rows import VectorCells, cell_text

_ID_LISTS = (".npy.ids", ".ids", ".ids.txt", ".txt")


class Vectors:
    """The vectors in one file. An `.npy` stays on disk, and only the rows asked for are read."""

    def __init__(self, path: str, hashes: dict[str, str] | None = None) -> None:
        self.path = path
        suffix = Path(path).suffix.lower()
        reader = {".npz": _read_npz, ".npy": _read_npy}.get(suffix, _read_table)
        ids, self.matrix = reader(path, hashes)
        if self.matrix.ndim != 2 or self.matrix.dtype.kind not in "fiub" or not self.matrix.shape[1]:
            raise Error(f"{path} should hold a matrix of numbers with a row per id, not {self.matrix.shape}")
        if len(ids) != len(self.matrix):
            raise Error(f"{path} has {count(len(self.matrix), 'row')} but {count(len(ids), 'id')}")
        rows: dict[str, int] = {}
        for row, name in enumerate(ids, 1):
            if rows.setdefault(name, row) != row:
                raise Error(f"{path}: the id {name} is in both rows {rows[name]} and {row}")
        self._index = IdIndex(ids)

    def of(self, ids: Sequence[str]) -> Array:
        rows = [self._index.find(name) for name in ids]
        if missing := [name for name, row in zip(ids, rows, strict=True) if row is None]:
            raise Error(f"{self.path} has no vector for {count(len(missing), 'item')}: {first_few(missing)}")
        precision = np.float32 if self.matrix.dtype in (np.float16, np.float32) else np.float64
        chosen = np.ascontiguousarray(self.matrix[np.array(rows, np.intp)], precision)
        if len(bad := np.flatnonzero(~np.isfinite(chosen).all(axis=1))):
            raise Error(f"{self.path}: the vector for {ids[bad[0]]} holds NaN or infinity")
        return chosen


def _not_numpy(path: str, error: Exception) -> Error:
    return Error(
        f"{path} is not a NumPy file of plain arrays ({error}); save ids with np.array(ids, dtype=str), "
        "as arrays of objects are not loaded"
    )


def _register(path: str, hashes: dict[str, str] | None) -> None:
    """Hash the file, or say that it is not there."""
    find_sources([path], hashes if hashes is not None or Path(path).is_file() else {})


def _read_npz(path: str, hashes: dict[str, str] | None) -> tuple[list[str], Array]:
    """`ids` and one matrix, or else a vector under each id's name."""
    _register(path, hashes)
    with reading_errors(path), open_zip(path, Path(path).stat().st_size, path) as archive:
        arrays = {name.removesuffix(".npy"): _member(archive, name, path) for name in archive.namelist()}
    if "ids" in arrays:
        ids = arrays.pop("ids")
        matrices = [name for name, array in arrays.items() if array.ndim == 2]
        if ids.ndim == 1 and len(matrices) == 1:
            names = (
                name.decode(errors="replace") if isinstance(name, bytes) else name for name in ids.tolist()
            )
            return [tidy(str(name)).strip() for name in names], arrays[matrices[0]]
    elif len({array.shape for array in arrays.values()}) == 1 and all(a.ndim == 1 for a in arrays.values()):
        return list(arrays), np.stack(list(arrays.values()))
    raise Error(f"{path} should hold an array named ids and one matrix, but has {first_few(list(arrays))}")


def _member(archive: zipfile.ZipFile, name: str, path: str) -> Array:
    try:
        with archive.open(name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    except Exception as error:  # a damaged header raises all kinds
        raise _not_numpy(path, error) from error


def _read_npy(path: str, hashes: dict[str, str] | None) -> tuple[list[str], Array]:
    _register(path, hashes)
    lists = [Path(path).with_name(Path(path).stem + suffix) for suffix in _ID_LISTS]
    if (found := next((each for each in lists if each.is_file()), None)) is None:
        raise Error(f"{path} needs its ids, one per line, in {lists[0]}")
    source = find_sources([str(found)], hashes)[0]
    lines = Text(source, byte_blocks(source), Request(DataSettings())).lines()
    ids = [line.strip() for line in lines if line.strip()]
    try:
        matrix: Any = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except Exception as error:
        raise _not_numpy(path, error) from error
    return ids, matrix


def _read_table(path: str, hashes: dict[str, str] | None) -> tuple[list[str], Array]:
    table = side_table(path, hashes, {"delimiter": " "})
    if table.width < 2 or not table.sample:
        raise Error(f"{path} should have an id and then numbers in each row")
    numbers = VectorCells(table, list(range(1, table.width)))
    ids: list[str] = []
    rows: list[Array] = []
    for line, cells in table.rows:
        ids.append(cell_text(cells[0]))
        rows.append(numbers.read(cells, line))
        if len(rows[-1]) != len(rows[0]):
            raise Error(
                f"{table.source.at(line)}: {len(rows[-1])} numbers, but the first row has {len(rows[0])}"
            )
    return ids, np.stack(rows)
