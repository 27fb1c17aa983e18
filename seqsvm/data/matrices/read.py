"""Reading a matrix with its ids."""

import tokenize
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.memory import reserve
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import find_sources, open_zip, reading_errors
from seqsvm.data.files.text import tidy
from seqsvm.data.guess.clues import Clues, side_table_clues
from seqsvm.data.guess.columns import vector_columns
from seqsvm.data.guess.file import numbered_lines, open_table
from seqsvm.data.matrices.names import format_of, held_out_file, id_files
from seqsvm.data.settings import DataSettings
from seqsvm.data.tables.formulas import unguarded
from seqsvm.data.tables.table import cell_text

_VECTOR_ID_SUFFIXES = (".npy.ids", ".ids", ".ids.txt", ".txt")


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    values: Floats
    row_ids: list[str]
    column_ids: list[str]
    """Empty where the file names no columns."""
    diagonal: Floats | None = None
    """`k(x, x)` for each row of a kernel. A row with no column of its own has that value nowhere else."""


def read_vectors(path: Path, hashes: dict[str, str] | None = None) -> LabelledMatrix:
    """A row of numbers for each id. A `.npy` file stays on disk, so the values are not yet checked."""
    suffix = path.suffix.lower()
    if suffix in (".npz", ".npy"):
        find_sources([str(path)], hashes)  # to hash it, or to say that it is not there
    if suffix == ".npz":
        found = _read_npz(path)
    elif suffix == ".npy":
        lists = [path.with_suffix(each) for each in _VECTOR_ID_SUFFIXES]
        ids = _read_ids(next((each for each in lists if each.is_file()), lists[0]), path, hashes)
        found = LabelledMatrix(_read_npy(path), ids, [])
    else:
        found = _read_table(path, side_table_clues(), hashes)
    if not found.values.size:
        raise Error(f"{path} should have an id and then numbers in each row")
    if len(found.values) != len(found.row_ids):
        raise Error(f"{path} has {count(len(found.values), 'row')} but {count(len(found.row_ids), 'id')}")
    _require_unique(found.row_ids, "row", path)
    return found


def read_matrix(
    path: Path, format: str | None = None, ids: Path | None = None, column_ids: Path | None = None
) -> LabelledMatrix:
    """A kernel's finite values, with no repeated id. `ids` and `column_ids` replace the lists beside it."""
    format = format_of(path, format)
    with reading_errors(str(path)):
        path.stat()
    if format in ("npy", "libsvm"):
        found = _read_with_id_lists(path, format == "libsvm", ids, column_ids)
    elif ids or column_ids:
        raise Error(f"{path} holds its own ids; remove the settings ids and column_ids")
    elif format == "npz":
        found = _read_npz(path)
    else:
        found = _read_table(path, Clues(DataSettings(quote='"'), matrix=True))
    values = found.values
    values = values.astype(np.float32 if values.dtype == np.float32 else np.float64, order="C", copy=False)
    # A copy, if it is mapped: the file may be replaced while the kernel is still in use.
    found = replace(found, values=np.array(values) if isinstance(values, np.memmap) else values)
    _check_kernel_values(found, path)
    return found


def repeated(names: Sequence[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]


def _require_unique(ids: list[str], side: str, path: Path) -> None:
    if repeats := repeated(ids):
        first = ids.index(repeats[0])
        raise Error(
            f"{path} has more than one {side} for {first_few(repeats)}: the id {repeats[0]} is in both "
            f"{side}s {first + 1} and {ids.index(repeats[0], first + 1) + 1}, and each needs its own"
        )


def _check_kernel_values(found: LabelledMatrix, path: Path) -> None:
    values, shape = found.values, (len(found.row_ids), len(found.column_ids))
    if values.shape != shape or not values.size:
        raise Error(
            f"{path} has {' × '.join(map(str, values.shape))} values, for {count(shape[0], 'row id')} and "
            f"{count(shape[1], 'column id')}; is it cut short, or are the ids of another matrix?"
        )
    _require_unique(found.row_ids, "row", path)
    _require_unique(found.column_ids, "column", path)
    if not np.isfinite([values.min(), values.max()]).all():
        row = next(row for row in range(len(values)) if not np.isfinite(values[row]).all())
        column = int(np.isfinite(values[row]).argmin())
        where = f"row {found.row_ids[row]}, column {found.column_ids[column]}"
        raise Error(f"{path} has {values[row, column]} at {where}; every value should be a finite number")
    diagonal = found.diagonal
    if diagonal is not None and (diagonal.shape != shape[:1] or not np.isfinite(diagonal).all()):
        raise Error(f"{path}: diagonal should hold one finite number for each row")


def _read_table(path: Path, clues: Clues, hashes: dict[str, str] | None = None) -> LabelledMatrix:
    """An id and then the numbers, in each row."""
    ids: list[str] = []
    rows: list[Array] = []
    with open_table(str(path), clues, hashes) as table:
        numbers = vector_columns(table, range(1, table.width), finite=False)
        for line, cells in table.rows:
            vector = np.asarray(numbers.read(table, (line, cells)))
            if rows and len(vector) != len(rows[0]):
                raise Error(
                    f"{table.source.at(line)}: {len(vector)} numbers, but the first row has {len(rows[0])}"
                )
            ids.append(unguarded(cell_text(cells[0])))
            rows.append(vector)
    return LabelledMatrix(np.array(rows), ids, [unguarded(name) for name in (table.names or [])[1:]])


@contextmanager
def _numpy_errors(path: Path) -> Iterator[None]:
    try:
        with reading_errors(str(path)):
            yield
    except (
        ValueError,
        MemoryError,
        OverflowError,
        RuntimeError,
        SyntaxError,
        TypeError,
        tokenize.TokenError,
    ) as error:
        if "object" in str(error).lower():
            raise Error(
                f"{path}: arrays of objects are not loaded; save ids as np.array(ids, dtype=str)"
            ) from None
        raise Error(f"{path} is cut short, damaged or not a NumPy file; write it again") from None


def _real(array: Array | None, dimensions: int, path: Path) -> Array:
    if array is None or array.ndim != dimensions or array.dtype.kind not in "fiub":
        raise Error(f"{path} should hold one matrix of real numbers; in a .npz file, name it matrix")
    return array


def _read_npy(path: Path) -> Array:
    with _numpy_errors(path):
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    return _real(array if isinstance(array, np.ndarray) else None, 2, path)


def _read_npz(path: Path) -> LabelledMatrix:
    """One matrix and its ids, or else a vector under each id's name."""
    arrays: dict[str, Array] = {}
    with _numpy_errors(path), open_zip(str(path), None, str(path)) as archive:
        reserve(sum(member.file_size for member in archive.infolist()), f"the matrix in {path}")
        for name in archive.namelist():
            with archive.open(name) as member:
                arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
    row_ids = arrays.get("row_ids", arrays.get("ids"))
    shapes = {array.shape for array in arrays.values()}
    if row_ids is None and len(shapes) == 1 and len(shapes.pop()) == 1:
        return LabelledMatrix(_real(np.stack(list(arrays.values())), 2, path), list(arrays), [])
    matrices = [array for array in arrays.values() if array.ndim == 2]
    values = _real(arrays.get("matrix", matrices[0] if len(matrices) == 1 else None), 2, path)
    column_ids = arrays.get("column_ids", arrays.get("ids"))
    return LabelledMatrix(
        values,
        _ids_in_array(row_ids, path),
        [] if column_ids is None else _ids_in_array(column_ids, path),
        _real(arrays["diagonal"], 1, path) if "diagonal" in arrays else None,
    )


def _ids_in_array(array: Array | None, path: Path) -> list[str]:
    if array is None or array.ndim != 1 or array.dtype.kind not in "USiu":
        raise Error(f"{path} should hold an array named ids, or row_ids and column_ids, to list its items")
    names = (
        name.decode(errors="replace") if isinstance(name, bytes) else str(name) for name in array.tolist()
    )
    return [tidy(name).strip() for name in names]


def _lines(path: Path, hashes: dict[str, str] | None = None) -> Iterator[tuple[int, str]]:
    return numbered_lines(find_sources([str(path)], hashes)[0], Clues())


def _read_ids(path: Path, matrix: Path, hashes: dict[str, str] | None = None) -> list[str]:
    if not path.exists():
        raise Error(f"{matrix} needs its ids; put the rows' ids, one to a line, in {path}")
    return [line for _, line in _lines(path, hashes)]


def _read_with_id_lists(
    path: Path, libsvm: bool, ids: Path | None, column_ids: Path | None
) -> LabelledMatrix:
    rows_beside, columns_beside = id_files(path)
    values, serials = _read_libsvm(path) if libsvm else (_read_npy(path), [])
    row_ids = _read_ids(ids or rows_beside, path)
    if serials and len(values) < len(row_ids) and held_out_file(path).exists():
        held_out, _ = _read_libsvm(held_out_file(path), values.shape[1])
        values = np.vstack([values, *held_out])
    if column_ids or (not ids and columns_beside.exists()):
        return LabelledMatrix(values, row_ids, [line for _, line in _lines(column_ids or columns_beside)])
    if serials and sorted(serials) == list(range(1, len(row_ids) + 1)):  # each row names its own column
        return LabelledMatrix(
            values, row_ids, [name for _, name in sorted(zip(serials, row_ids, strict=True))]
        )
    return LabelledMatrix(values, row_ids, row_ids)


def _read_libsvm(path: Path, width: int = 0) -> tuple[Array, list[int]]:
    """The values in LIBSVM's precomputed format, and each row's serial number, or 0 if it has none."""
    rows, serials = [], []
    for number, line in _lines(path):
        words = line[max(line.find("0:"), 0) :].replace(":", " ").split()
        indices, cells = words[::2], words[1::2]
        if len(cells) < 2 or indices != list(map(str, range(len(cells)))):
            raise Error(
                f"{path}:{number}: expected a label, then 0:serial 1:value 2:value and so on, with no gaps"
            )
        serial, *values = cells
        width = width or len(values)
        if len(values) != width:
            raise Error(
                f"{path}:{number}: this row has {count(len(values), 'value')}, not {width:,}; "
                "is the file cut short?"
            )
        try:
            rows.append(np.array(values, np.float64))
        except ValueError as error:
            raise Error(f"{path}:{number}: {str(error).rpartition(': ')[2]:.40} is not a number") from None
        serials.append(int(serial) if serial.isdecimal() else 0)
    return np.array(rows), serials
