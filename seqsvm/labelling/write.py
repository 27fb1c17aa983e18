"""Writing a sheet, and beside it the pipeline that trains on it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.data.tables.formulas import guarded
from seqsvm.labelling.sheet import Sheet, SheetColumns
from seqsvm.pipeline.dump import dump_yaml
from seqsvm.predictions.batch import Columns
from seqsvm.predictions.delimited import write_delimited
from seqsvm.predictions.text import opened_for_text
from seqsvm.predictions.workbook import fits_a_cell, write_workbook

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_WORKBOOK = ".xlsx"
_WIDEST_COLUMN = 70  # characters
_MOST_COLUMNS = 16_384


@dataclass(frozen=True)
class SheetFiles:
    """Where a review is written."""

    sheet: Path
    test: Path
    pipeline: Path

    @classmethod
    def at(cls, sheet: Path) -> Self:
        """None of them may exist, since an earlier sheet may hold hours of somebody's corrections."""
        if sheet.suffix.lower() not in (_WORKBOOK, *_DELIMITERS):
            raise Error(f"cannot write {sheet}: end a sheet's name with .xlsx, .csv or .tsv")
        files = cls(sheet, sheet.with_stem(f"{sheet.stem}-test"), sheet.with_suffix(".yaml"))
        for path in (files.sheet, files.test, files.pipeline):
            if os.path.lexists(path):
                raise Error(f"{path} exists, and a review never replaces a file; give the sheet another name")
        return files


def write_sheet(sheet: Sheet, stages: Mapping[str, object], files: SheetFiles) -> None:
    """`stages` holds the keys of the pipeline beside `data`."""
    tables = {"train": (files.sheet, sheet.columns)}
    if sheet.test:
        tables["test"] = (files.test, sheet.test)
    delimiter = _DELIMITERS.get(files.sheet.suffix.lower())
    if delimiter is None:
        for path, columns in tables.values():
            _refuse_what_cells_cannot_hold(columns, path)
    for path, columns in tables.values():
        if delimiter:
            write_text(columns, path, delimiter)
            continue
        with written_aside(path) as aside:
            write_workbook([{**columns}], aside, "review", _widths(columns))
    # A spreadsheet may save the file with another encoding or delimiter, so those are left to be detected.
    data = {side: path.name for side, (path, _) in tables.items()} | ({"quote": '"'} if delimiter else {})
    with opened_for_text(files.pipeline) as stream:
        stream.write("# The reviewed run's models, on the sheet beside this file\n")
        stream.write(dump_yaml({"data": {**data, **sheet.data}, **stages}))


def write_text(columns: SheetColumns, path: Path | None, delimiter: str) -> None:
    """To a file, or to standard output. `guarded` is the form of protection that reads back exactly."""
    safe: Columns = {
        guarded(heading): list(map(guarded, cells)) if isinstance(cells, list) else cells
        for heading, cells in columns.items()
    }
    with opened_for_text(path) as stream:
        write_delimited([safe], stream, delimiter=delimiter)


def _refuse_what_cells_cannot_hold(columns: SheetColumns, path: Path) -> None:
    if len(columns) > _MOST_COLUMNS:
        raise Error(f"cannot write {path}: a workbook cannot have {len(columns):,} columns; write .csv")
    ids = next(iter(columns.values()))
    for heading, cells in columns.items():
        for name, cell in zip(ids, cells, strict=True):
            if isinstance(cell, str) and not fits_a_cell(cell):
                raise Error(
                    f"cannot write {path}: the {heading} of item {name} is too long for a workbook's cell, "
                    "or has control characters; write .csv or .tsv, which hold it whole"
                )


def _widths(columns: SheetColumns) -> list[int]:
    longest = (max(map(len, map(str, [heading, *cells]))) for heading, cells in columns.items())
    return [min(length + 2, _WIDEST_COLUMN) for length in longest]
