"""Kernel matrices as text: labelled tables, and LIBSVM's precomputed format."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.threads import checkpoint
from seqsvm.core.wording import count, first_few
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import Text, byte_blocks
from seqsvm.data.records import Request
from seqsvm.data.settings import DataSettings

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_FORMULA = re.compile(rf"(?!{_NUMBER}$)'*[-+=@]")  # a spreadsheet would run it, so it gets an apostrophe


def _lines(path: Path) -> Iterator[str]:
    source = Source(str(path), lambda: path.open("rb"))
    return Text(source, byte_blocks(source), Request(DataSettings())).lines()


def read_ids(path: Path) -> list[str]:
    return [line.strip() for line in _lines(path) if line.strip()]


def _row(cells: Sequence[str], width: int, where: str) -> Floats:
    if len(cells) != width:
        raise Error(
            f"{where}: this row has {count(len(cells), 'value')}, not {width:,}; is the file cut short?"
        )
    try:
        return np.fromiter(map(float, cells), np.float64, width)
    except ValueError as error:
        raise Error(f"{where}: {str(error).rpartition(': ')[2]:.40} is not a number") from None


def read_table(path: Path) -> tuple[Floats, list[str], list[str]]:
    """The values, row ids and column ids."""
    lines = _lines(path)
    head = list(islice(lines, 2))
    delimiter = next((mark for mark in "\t;," if head and all(mark in line for line in head)), ",")
    reader = csv.reader(chain(head, lines), delimiter=delimiter)
    filled = (cells for cells in reader if any(map(str.strip, cells)))
    row_ids: list[str] = []
    rows: list[Floats] = []
    try:
        header = next(filled, [])
        for cells in filled:
            if not rows and len(cells) <= len(header):  # else it has no corner cell, as R writes it
                header = header[1:]
            numbers = [cell.replace(",", ".") for cell in cells[1:]] if delimiter == ";" else cells[1:]
            rows.append(_row(numbers, len(header), f"{path}:{reader.line_num}"))
            row_ids.append(_unguarded(cells[0]))
    except csv.Error as error:
        raise Error(f"{path}:{reader.line_num}: {error}") from None
    return np.array(rows), row_ids, [_unguarded(cell) for cell in header]


def write_table(file: IO[bytes], matrix: Floats, rows: list[str], columns: list[str], delimiter: str) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["id", *map(_guarded, columns)])
    for name, values in zip(rows, matrix, strict=True):
        checkpoint()
        writer.writerow([_guarded(name), *values.astype(str).tolist()])
    text.detach()


def _guarded(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def read_libsvm(path: Path, width: int = 0) -> tuple[Floats, list[int]]:
    """The values, and each row's serial number if it has one."""
    rows: list[Floats] = []
    serials = []
    for number, line in enumerate(_lines(path), 1):
        if not (pairs := line[max(line.find("0:"), 0) :].replace(":", " ").split()):
            continue
        if pairs[::2] != list(map(str, range(len(pairs) // 2))) or len(pairs) < 4:
            raise Error(
                f"{path}:{number}: expected a label, then 0:serial 1:value 2:value and so on, with no gaps"
            )
        width = width or len(pairs) // 2 - 1
        rows.append(_row(pairs[3::2], width, f"{path}:{number}"))
        serials.append(int(pairs[1]) if pairs[1].isdecimal() else 0)
    return np.array(rows), serials


def write_libsvm(
    file: IO[bytes],
    matrix: Floats,
    rows: list[str],
    columns: list[str],
    labels: list[str] | None,
    held_out: IO[bytes] | None = None,
) -> None:
    """With `held_out`, the rows past the first `len(columns)` go there."""
    labels = labels or ["0"] * len(rows)
    names = sorted(set(labels))
    if not all(re.fullmatch(_NUMBER, name) for name in names) or len(set(map(float, names))) < len(names):
        numbers = {name: str(number) for number, name in enumerate(names, 1)}
        note(
            "LIBSVM's labels are numbers: " + first_few([f"{n} is {name}" for name, n in numbers.items()], 20)
        )
        labels = [numbers[label] for label in labels]
    own = {name: column for column, name in enumerate(columns, 1)}
    form = " ".join(f"{column}:%s" for column in range(1, len(columns) + 1))
    for row, (name, label, values) in enumerate(zip(rows, labels, matrix, strict=True)):
        checkpoint()
        serial = row + 1 if columns[row : row + 1] == [name] else own.get(name, row + 1)
        target = held_out if held_out and row >= len(columns) else file
        target.write(f"{label} 0:{serial} {form % tuple(values.astype(str).tolist())}\n".encode())
