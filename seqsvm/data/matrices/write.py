"""Writing a kernel matrix with its ids."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.core.progress import note
from seqsvm.core.threads import checkpoint
from seqsvm.core.wording import first_few
from seqsvm.data.matrices.names import format_to_write, held_out_file, id_files, label_file
from seqsvm.data.tables.formulas import guarded
from seqsvm.data.tables.numbers import PLAIN_NUMBER

_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,9}(\.0*)?")


def write_matrix(
    path: Path,
    matrix: Floats,
    row_ids: Sequence[str],
    column_ids: Sequence[str],
    labels: list[str] | None = None,
    format: str | None = None,
    diagonal: Floats | None = None,
    classes: bool = False,
) -> None:
    """Write a matrix with its ids, in the format given or else in the one that the suffix names.

    `labels` and `diagonal` have one entry per row. `.npz` keeps both, and LIBSVM's format the labels.
    `classes` says that the labels name classes, even if they look like the values of a regression.
    """
    path, rows, columns = Path(path), list(row_ids), list(column_ids)
    format = format_to_write(path, format)
    with ExitStack() as stack:  # no file replaces its old version until all are written
        file = stack.enter_context(stack.enter_context(written_aside(path)).open("wb"))
        if format == "libsvm" and labels:
            labels = _numbered(stack, label_file(path), labels, classes)
        if format == "npz":
            _write_npz(file, matrix, rows, columns, labels, diagonal)
        elif format in ("tsv", "csv"):
            _write_table(file, matrix, rows, columns, "\t" if format == "tsv" else ",")
        elif format == "npy":
            np.save(file, matrix)
        elif len(rows) > len(columns) and rows[: len(columns)] == columns:
            with stack.enter_context(written_aside(held_out_file(path))).open("wb") as held_out:
                _write_libsvm(file, matrix, rows, columns, labels, held_out)
            note(f"The test items' rows are in {held_out_file(path)}, for svm-predict")
        else:
            _write_libsvm(file, matrix, rows, columns, labels)
        if format in ("npy", "libsvm"):
            rows_beside, columns_beside = id_files(path)
            _write_ids(stack, rows_beside, rows)
            if rows != columns or columns_beside.exists():
                _write_ids(stack, columns_beside, columns)
        file.close()  # a full disk must show before the lists of ids replace the old ones


def _write_ids(stack: ExitStack, path: Path, ids: list[str]) -> None:
    if broken := [name for name in ids if "\n" in name or "\r" in name]:
        raise Error(f"the id {broken[0]!r} has a line end, so cannot go in {path}; use .npz")
    stack.enter_context(written_aside(path)).write_text("".join(f"{name}\n" for name in ids), "utf-8")


def _write_npz(
    file: IO[bytes],
    matrix: Floats,
    rows: list[str],
    columns: list[str],
    labels: list[str] | None,
    diagonal: Floats | None,
) -> None:
    arrays: dict[str, Array] = {"matrix": matrix, "row_ids": np.array(rows), "column_ids": np.array(columns)}
    if labels is not None:
        arrays["labels"] = np.array(labels)
    if diagonal is not None:
        arrays["diagonal"] = diagonal
    np.savez(file, **arrays)  # type: ignore[arg-type, unused-ignore]


def _write_table(
    file: IO[bytes], matrix: Floats, rows: list[str], columns: list[str], delimiter: str
) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["id", *map(guarded, columns)])
    for name, values in zip(rows, matrix, strict=True):
        checkpoint()
        writer.writerow([guarded(name), *values.astype(str).tolist()])
    text.detach()


def _write_libsvm(
    file: IO[bytes],
    matrix: Floats,
    rows: list[str],
    columns: list[str],
    labels: list[str] | None,
    held_out: IO[bytes] | None = None,
) -> None:
    """With `held_out`, the rows past the first `len(columns)` go there."""
    labels = labels or ["0"] * len(rows)
    own_column = {name: column for column, name in enumerate(columns, 1)}
    template = " ".join(f"{column}:%s" for column in range(1, len(columns) + 1))
    for row, (name, label, values) in enumerate(zip(rows, labels, matrix, strict=True)):
        checkpoint()
        on_diagonal = row < len(columns) and columns[row] == name
        serial = row + 1 if on_diagonal else own_column.get(name, row + 1)
        target = held_out if held_out and row >= len(columns) else file
        target.write(f"{label} 0:{serial} {template % tuple(values.astype(str).tolist())}\n".encode())


def _numbered(stack: ExitStack, path: Path, labels: list[str], classes: bool) -> list[str]:
    """Labels as LIBSVM needs them, with a table at `path` if they had to change.

    They stay as they are if each is a different number. LIBSVM cuts a class's number to a whole one.
    """
    names = sorted(set(labels))
    usable = _WHOLE_NUMBER if classes else PLAIN_NUMBER
    if all(map(usable.fullmatch, names)) and len(set(map(float, names))) == len(names):
        numbers = {name: name for name in names}
        if not path.exists():  # or else an older export's table would stay beside this one
            return labels
    else:
        numbers = {name: str(number) for number, name in enumerate(names, 1)}
        listing = first_few([f"{number} is {name}" for name, number in numbers.items()], 20)
        note(f"LIBSVM's labels are numbers, which {path} lists: {listing}")
    with stack.enter_context(written_aside(path)).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([("number", "label"), *((n, guarded(name)) for name, n in numbers.items())])
    return [numbers[label] for label in labels]
