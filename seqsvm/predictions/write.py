"""The formats that predictions are written in, and the choice among them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import written_aside
from seqsvm.core.progress import option
from seqsvm.core.wording import first_few
from seqsvm.predictions.batch import Columns, Predicted
from seqsvm.predictions.columns import Extras, table_columns
from seqsvm.predictions.delimited import write_delimited
from seqsvm.predictions.jsonl import json_columns, write_jsonl
from seqsvm.predictions.parquet import parquet_columns, write_parquet
from seqsvm.predictions.ranking import sorted_rows
from seqsvm.predictions.text import COMPRESSIONS, format_ending, opened_for_text
from seqsvm.predictions.workbook import write_workbook

# What follows a dot does not always name a format: `C0.5` and mktemp's `tmp.k3JdLq0aZx` have no ending.
_ENDING = re.compile(r"\.(?!\d+$)[a-z0-9]{1,9}")


@dataclass(frozen=True)
class TextFormat:
    """A format that can be compressed, or go to standard output."""

    endings: tuple[str, ...]
    columns: Callable[[Predicted, Extras], Columns]
    write: Callable[[Iterable[Columns], IO[str]], None]


@dataclass(frozen=True)
class BinaryFormat:
    """A format that needs a file, and has its own compression."""

    endings: tuple[str, ...]
    columns: Callable[[Predicted, Extras], Columns]
    write: Callable[[Iterable[Columns], Path], None]


Format = TextFormat | BinaryFormat

FORMATS: dict[str, Format] = {
    "tsv": TextFormat(
        (".tsv", ".tab", ".txt", ".out", ".dat", ".tmp", ".log"),
        table_columns,
        partial(write_delimited, delimiter="\t"),
    ),
    "csv": TextFormat((".csv",), table_columns, partial(write_delimited, delimiter=",")),
    "jsonl": TextFormat((".jsonl", ".ndjson", ".json"), json_columns, write_jsonl),
    "xlsx": BinaryFormat((".xlsx",), table_columns, write_workbook),
    "parquet": BinaryFormat((".parquet", ".pq"), parquet_columns, write_parquet),
}


def write_predictions(
    batches: Iterable[Predicted],
    output: Path | None,
    format: str | None = None,
    top: int | None = None,
    rank: str | None = None,
) -> int:
    """Write a row for each item, as the batches come, and return the number of rows.

    There is at least one batch, which may be empty. Without `output` the rows go to standard output, and
    without `format` the output's name decides it. `top` adds each item's best labels. `rank` sorts the
    rows by that label's score.
    """
    name = format or _format_named_by(output)
    if name not in FORMATS:
        raise Error(f"predictions cannot be written as {name}; choose from {', '.join(FORMATS)}")
    rows = 0

    def counted() -> Iterator[Predicted]:
        nonlocal rows
        for batch in batches:
            rows += len(batch.items)
            yield batch

    _write(ordered_parts(counted(), FORMATS[name].columns, top, rank), name, output)
    return rows


def _write(parts: Iterator[Columns], name: str, output: Path | None) -> None:
    format = FORMATS[name]
    if isinstance(format, TextFormat):
        with opened_for_text(output) as stream:
            format.write(parts, stream)
        return
    if output is None:
        raise Error(f"{name} cannot go to standard output; name a file with -o")
    if output.suffix.lower() in COMPRESSIONS:
        raise Error(f"cannot write {output}: {name} is compressed already, so leave out {output.suffix}")
    with written_aside(output) as aside:
        format.write(parts, aside)


def _format_named_by(output: Path | None) -> str:
    if output is None:
        return "tsv"
    ending = format_ending(output)
    for name, format in FORMATS.items():
        if ending in format.endings:
            return name
    is_device_or_pipe = output.exists() and not output.is_file()
    if is_device_or_pipe or not _ENDING.fullmatch(ending):
        return "tsv"
    *others, last = (format.endings[0] for format in FORMATS.values())
    raise Error(
        f"cannot write {output}: predictions are not written as {ending} files; end the name with "
        f"{', '.join(others)} or {last}, or keep it and add --format tsv"
    )


def ordered_parts(
    batches: Iterator[Predicted],
    columns: Callable[[Predicted, Extras], Columns],
    top: int | None,
    rank: str | None,
) -> Iterator[Columns]:
    """The table in its final order, some rows at a time."""
    first = next(batches)
    if top and first.task.numeric:
        raise Error(f"{option('top')} lists labels, but this model predicts a number")
    column = None if rank is None else _score_column(first, rank)
    extras, batches = Extras(top, column), chain([first], batches)
    if column is None:
        yield from (columns(batch, extras) for batch in batches)
    else:
        yield from sorted_rows((columns(batch, extras), _keys(batch, column)) for batch in batches)


def _score_column(batch: Predicted, label: str) -> int:
    known = ["value"] if batch.task.numeric else batch.categories
    if label not in known:
        hint = did_you_mean(label, known) or f"; it has {first_few(known, 10)}"
        raise Error(f"{option('rank')}: the model has no label {label}{hint}")
    return known.index(label)


def _keys(batch: Predicted, column: int) -> Floats:
    """Keys that sort the highest score first, and items with no features last."""
    return np.where(batch.prediction.blank, np.inf, -batch.prediction.scores[:, column])
