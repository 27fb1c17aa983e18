"""Kernel matrices in files, always with the ids of their rows and columns.

A `.npz` file and a table hold their ids. A `.npy` or LIBSVM file `NAME` has them beside it, one to a line,
in `NAME.ids` and, if the columns' differ from the rows', in `NAME.column_ids`. LIBSVM trains on a whole
file, so there the rows that follow the training items' go in `NAME.t`.
"""

import tokenize
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.core.memory import reserve
from seqsvm.core.progress import note
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import reading_errors
from seqsvm.kernels.precomputed.text import read_ids, read_libsvm, read_table, write_libsvm, write_table

Format = Literal["npz", "npy", "tsv", "csv", "libsvm"]

_SUFFIXES: dict[str, Format] = {".svm": "libsvm", ".tab": "tsv", **{f".{f}": f for f in get_args(Format)}}


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    values: Floats
    row_ids: list[str]
    column_ids: list[str]
    diagonal: Floats | None = None
    """`k(x, x)` for each row, for those that have no column."""


def format_of(path: Path, format: str | None = None) -> Format:
    """The format given, or else the one that the suffix names."""
    suffixes = [suffix for suffix in path.name.lower().split(".")[1:] if suffix not in ("gz", "bz2", "xz")]
    found = _SUFFIXES.get(f".{format or (suffixes or [''])[-1]}")
    if found is None:
        choices = ", ".join(get_args(Format))
        raise Error(f"cannot tell the format of {path}; give a format, or a suffix, out of {choices}")
    return found


def id_files(path: Path) -> tuple[Path, Path]:
    return path.with_name(f"{path.name}.ids"), path.with_name(f"{path.name}.column_ids")


def held_out_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.t")


def read_matrix(
    path: Path, format: str | None = None, ids: Path | None = None, column_ids: Path | None = None
) -> LabelledMatrix:
    """A finite matrix with no repeated id. `ids` and `column_ids` replace the lists beside the file."""
    format = format_of(path, format)
    if format not in ("npy", "libsvm") and (ids or column_ids):
        raise Error(f"{path} holds its own ids; remove the settings ids and column_ids")
    if format == "npz":
        found = _read_npz(path)
    elif format in ("tsv", "csv"):
        found = LabelledMatrix(*read_table(path))
    else:
        values, serials = (
            (_numbers(_arrays(path).get(""), path), None) if format == "npy" else read_libsvm(path)
        )
        rows, columns = ids or id_files(path)[0], column_ids or id_files(path)[1]
        if not rows.exists():
            raise Error(
                f"{path} needs its rows' ids, one to a line; put them in {rows}, or name a file with ids"
            )
        row_ids = across = read_ids(rows)
        if serials and len(values) < len(row_ids) and held_out_file(path).exists():
            further = read_libsvm(held_out_file(path), values.shape[1])[0]
            values = np.vstack([values, *further])
        if column_ids or (not ids and columns.exists()):
            across = read_ids(columns)
        elif serials and sorted(serials) == list(range(1, len(row_ids) + 1)):  # each row names its own column
            across = [name for _, name in sorted(zip(serials, row_ids, strict=True))]
        found = LabelledMatrix(values, row_ids, across)
    _check(found, path)
    return found


def write_matrix(
    path: Path,
    matrix: Floats,
    row_ids: Sequence[str],
    column_ids: Sequence[str],
    labels: list[str] | None = None,
    format: str | None = None,
    diagonal: Floats | None = None,
) -> None:
    """`labels` and `diagonal` have one entry per row. `.npz` keeps both, and LIBSVM's format the labels."""
    path, row_ids, column_ids = Path(path), list(row_ids), list(column_ids)
    format, (beside_rows, beside_columns) = format_of(path, format), id_files(path)
    if path.suffix.lower() in (".gz", ".bz2", ".xz"):
        raise Error(f"cannot write {path} compressed; write {path.with_suffix('')} and compress that")
    with ExitStack() as stack:
        file = stack.enter_context(stack.enter_context(written_aside(path)).open("wb"))
        if format == "npz":
            extras: dict[str, Any] = {"labels": labels, "diagonal": diagonal}
            given = {name: array for name, array in extras.items() if array is not None}
            np.savez(file, matrix=matrix, row_ids=row_ids, column_ids=column_ids, **given)
        elif format in ("tsv", "csv"):
            write_table(file, matrix, row_ids, column_ids, "\t" if format == "tsv" else ",")
        else:
            if format == "npy":
                np.save(file, matrix)
            elif len(row_ids) > len(column_ids) and row_ids[: len(column_ids)] == column_ids:
                with stack.enter_context(written_aside(held_out_file(path))).open("wb") as held_out:
                    write_libsvm(file, matrix, row_ids, column_ids, labels, held_out)
                note(f"The test items' rows are in {held_out_file(path)}, for svm-predict")
            else:
                write_libsvm(file, matrix, row_ids, column_ids, labels)
            lists = [(beside_rows, row_ids), (beside_columns, column_ids)]
            for beside, names in lists if row_ids != column_ids or beside_columns.exists() else lists[:1]:
                if broken := [name for name in names if "\n" in name or "\r" in name]:
                    raise Error(f"the id {broken[0]!r} has a line end, so cannot go in {beside}; use .npz")
                stack.enter_context(written_aside(beside)).write_text("\n".join([*names, ""]), "utf-8")
        file.close()  # a full disk must show before the lists of ids replace the old ones


def _check(found: LabelledMatrix, path: Path) -> None:
    values, shape = found.values, (len(found.row_ids), len(found.column_ids))
    if values.shape != shape or not values.size:
        raise Error(
            f"{path} has {' × '.join(map(str, values.shape))} values, for {count(shape[0], 'row id')} and "
            f"{count(shape[1], 'column id')}; is it cut short, or are the ids of another matrix?"
        )
    for side, names in ("row", found.row_ids), ("column", found.column_ids):
        if repeats := repeated(names):
            raise Error(f"{path} has more than one {side} for {first_few(repeats)}; each needs its own id")
    if not np.isfinite([values.min(), values.max()]).all():
        row = next(row for row in range(len(values)) if not np.isfinite(values[row]).all())
        column = int(np.isfinite(values[row]).argmin())
        where = f"row {found.row_ids[row]}, column {found.column_ids[column]}"
        raise Error(f"{path} has {values[row, column]} at {where}; every value should be a finite number")
    diagonal = found.diagonal
    if diagonal is not None and (diagonal.shape != shape[:1] or not np.isfinite(diagonal).all()):
        raise Error(f"{path}: diagonal should hold one finite number for each row")


def repeated(names: Sequence[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]


def _arrays(path: Path) -> dict[str, Array]:
    """A `.npz` file's arrays by name, or a `.npy` file's one array under the empty name."""
    try:
        with reading_errors(str(path)), path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return {"": loaded}
            reserve(sum(member.file_size for member in loaded.zip.infolist()), f"the matrix in {path}")
            return {name: np.asarray(loaded[name]) for name in loaded.files}
    except (ValueError, MemoryError, RuntimeError, SyntaxError, TypeError, tokenize.TokenError) as error:
        if "Object arrays" in str(error):
            raise Error(f"{path} holds Python objects; save its ids as np.array(ids, dtype=str)") from None
        raise Error(f"{path} is cut short, damaged or not a NumPy file; write it again") from None


def _numbers(array: Array | None, path: Path) -> Floats:
    if array is None or array.dtype.kind not in "fiub":
        raise Error(f"{path} should hold one matrix of real numbers; in a .npz file, name it matrix")
    return np.ascontiguousarray(array, np.float32 if array.dtype == np.float32 else np.float64)


def _read_npz(path: Path) -> LabelledMatrix:
    arrays = _arrays(path)
    matrices = [array for array in arrays.values() if array.ndim == 2]
    values = _numbers(arrays.get("matrix", matrices[0] if len(matrices) == 1 else None), path)
    sides = []
    for side in "row_ids", "column_ids":
        names = arrays.get(side, arrays.get("ids"))
        if names is None or names.ndim != 1 or names.dtype.kind not in "USiu":
            raise Error(f"{path} should list its items, as the array ids or as row_ids and column_ids")
        sides.append([n.decode(errors="replace") if isinstance(n, bytes) else str(n) for n in names.tolist()])
    diagonal = _numbers(arrays["diagonal"], path) if "diagonal" in arrays else None
    return LabelledMatrix(values, sides[0], sides[1], diagonal)
