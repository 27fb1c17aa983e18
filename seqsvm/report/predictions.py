"""Predictions as TSV, CSV, JSON Lines or a workbook, written as they come."""

import gzip
import io
import json
import sys
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from json.encoder import encode_basestring_ascii as _quoted
from pathlib import Path
from typing import IO, Any

import numpy as np

from seqsvm.core.arrays import Array, Floats, Mask
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import written_aside
from seqsvm.core.items import Items
from seqsvm.core.wording import first_few
from seqsvm.report.cells import TableWriter, write_workbook
from seqsvm.tasks.base import TaskName

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".xlsx": "xlsx"}
_COLUMNS = ["id", "description", "label", "score", "probability", "note"]
_JSON_KEYS = ["id", "description", "labels", "scores", "probabilities", "value", "top", "note"]

Columns = dict[str, list[str] | Floats]
"""A table by column. NaN is an empty cell."""


@dataclass(frozen=True, eq=False)
class Predicted:
    """What a model says of one batch. The arrays are (items, categories)."""

    items: Items
    kept: dict[str, list[str]]
    categories: tuple[str, ...]
    task: TaskName
    scores: Floats
    """For regression, one column of values."""
    chosen: Mask | None
    probabilities: Floats | None
    notes: list[str]


def write_predictions(
    batches: Iterable[Predicted],
    output: Path | None,
    format: str | None = None,
    top: int | None = None,
    rank: str | None = None,
) -> None:
    """One row per item, to `output` or standard output: in order, or by the score of the label `rank`."""
    name = output.name.lower().removesuffix(".gz") if output else ""
    format = format or _SUFFIXES.get(Path(name).suffix, "tsv")
    if name.endswith((".xls", ".ods")):
        raise Error(f"cannot write {output} in the format that its name says; end it with .xlsx or .csv")
    if format == "xlsx" and output is None:
        raise Error("a workbook cannot go to standard output; name a file with -o")
    batches = iter(batches)
    first = next(batches, None)
    if first is not None and top and first.task == "regression":
        raise Error("--top lists labels, but this model predicts a number")
    ranked_by = None if first is None or rank is None else _rank_column(first, rank)
    header = _COLUMNS if first is None else list(_columns(first, top, ranked_by))
    encoded = (
        (batch, _lines(batch, format, top, ranked_by)) for batch in chain([first] if first else [], batches)
    )
    chunks = (lines for _, lines in encoded) if ranked_by is None else _ranked(encoded, ranked_by)
    if format == "xlsx" and output:
        with written_aside(output) as aside:
            write_workbook(
                aside, "predictions", chain([header], map(json.loads, chain.from_iterable(chunks)))
            )
        return
    with _opened(output) as stream:
        if format != "jsonl":
            TableWriter(stream, "," if format == "csv" else "\t").writerow(header)
        for lines in filter(None, chunks):
            stream.write("\n".join(lines) + "\n")
            stream.flush()


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[str]]:
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes as `-o`, in any locale
        yield sys.stdout
        return
    opener: Any = gzip.open if output.suffix.lower() == ".gz" else open
    with written_aside(output) as aside, opener(aside, "wt", encoding="utf-8", newline="") as stream:
        yield stream


def _rank_column(batch: Predicted, label: str) -> int:
    known = ("value",) if batch.task == "regression" else batch.categories
    if label not in known:
        hint = did_you_mean(label, known) or f"; it has {first_few(known, 10)}"
        raise Error(f"--rank: the model has no label {label}{hint}")
    return known.index(label)


def _ranked(encoded: Iterable[tuple[Predicted, list[str]]], column: int) -> Iterator[list[str]]:
    """Rows wait on disk; only a score and an offset for each stay in memory. Blank items go last."""
    keys, ends = array("d"), array("q", [0])
    with tempfile.TemporaryFile() as spool:
        for batch, lines in encoded:
            keys.extend(np.where(_blank(batch), np.inf, -batch.scores[:, column]).tolist())
            for line in lines:
                ends.append(ends[-1] + spool.write(line.encode()))

        def line_at(row: int) -> str:
            spool.seek(ends[row])
            return spool.read(ends[row + 1] - ends[row]).decode()

        order = np.argsort(keys, kind="stable")
        for start in range(0, len(order), 4096):
            yield list(map(line_at, order[start : start + 4096].tolist()))


def _lines(batch: Predicted, format: str, top: int | None, ranked_by: int | None) -> list[str]:
    if format == "jsonl":
        return _json_lines(batch, top)
    columns = _columns(batch, top, ranked_by).values()
    if format == "xlsx":
        cells = [column if isinstance(column, list) else _finite(column) for column in columns]
        return list(map(json.dumps, zip(*cells, strict=True)))
    delimiter = "," if format == "csv" else "\t"
    writer = TableWriter(sys.stdout, delimiter)
    texts = [writer.column(column) if isinstance(column, list) else _figures(column) for column in columns]
    return list(map(delimiter.join, zip(*texts, strict=True)))


def _finite(numbers: Floats, otherwise: str | None = None) -> list[Any]:
    cells = numbers.astype(object)
    cells[~np.isfinite(numbers)] = otherwise
    return list(cells.tolist())


def _figures(numbers: Floats) -> list[str]:
    missing = np.isnan(numbers)
    if missing.all():
        return [""] * len(numbers)
    texts = ("%.8g " * len(numbers) % tuple(numbers.tolist())).split()  # one call formats them all
    for row in np.flatnonzero(missing):
        texts[row] = ""
    return texts


def _blank(batch: Predicted) -> Mask:
    return np.array([note == "no_features" for note in batch.notes], bool)


def _merit(batch: Predicted) -> Floats:
    """What orders an item's labels. It is what a multiclass model picks by."""
    return batch.scores if batch.probabilities is None or batch.task == "multilabel" else batch.probabilities


def _labels(batch: Predicted) -> list[list[str]]:
    """Each item's chosen labels, best first."""
    labels: list[list[str]] = [[] for _ in batch.notes]
    if batch.chosen is not None:
        rows, columns = np.nonzero(batch.chosen)
        order = np.argsort(-_merit(batch)[rows, columns], kind="stable")
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            labels[row].append(batch.categories[column])
    return labels


def _best(batch: Predicted, top: int) -> Array:
    return np.argsort(-_merit(batch), axis=1, kind="stable")[:, :top]


def _kept(batch: Predicted, reserved: Iterable[str]) -> dict[str, list[str]]:
    """A kept column never takes the place of one of ours, but for the description."""
    ours = set(reserved) - {"description"}
    return {f"input_{name}" if name in ours else name: cells for name, cells in batch.kept.items()}


def _columns(batch: Predicted, top: int | None, ranked_by: int | None) -> Columns:
    size, scores, probabilities = len(batch.items), batch.scores, batch.probabilities
    rows, names = np.arange(size), np.array([*batch.categories, ""], object)
    best, labels = np.zeros(size, int), [""] * size
    if batch.chosen is not None:
        # With no label chosen, the figures are those of the label that came closest.
        labelled = batch.chosen.sum(axis=1) > 0
        best = np.where(batch.chosen | ~labelled[:, None], _merit(batch), -np.inf).argmax(axis=1)
        several = batch.task == "multilabel"
        labels = (
            list(map("|".join, _labels(batch))) if several else names[np.where(labelled, best, -1)].tolist()
        )
    cells: list[list[str] | Floats] = [
        batch.items.ids,
        batch.items.descriptions or [""] * size,
        labels,
        scores[rows, best],
        np.full(size, np.nan) if probabilities is None else probabilities[rows, best],
        batch.notes,
    ]
    columns = dict(zip(_COLUMNS, cells, strict=True))
    if batch.task == "regression":
        columns["value"] = scores[:, 0]
    elif ranked_by is not None:
        columns[f"score:{batch.categories[ranked_by]}"] = scores[:, ranked_by]
        if probabilities is not None:
            columns[f"probability:{batch.categories[ranked_by]}"] = probabilities[:, ranked_by]
    if top:
        blank = _blank(batch)
        for place, picks in enumerate(_best(batch, top).T, 1):
            columns[f"label_{place}"] = names[np.where(blank, -1, picks)].tolist()
            columns[f"score_{place}"] = np.where(blank, np.nan, scores[rows, picks])
            if probabilities is not None:
                columns[f"probability_{place}"] = np.where(blank, np.nan, probabilities[rows, picks])
    return {**columns, **_kept(batch, columns)}


def _json_lines(batch: Predicted, top: int | None) -> list[str]:
    """Put together from the JSON of each column. All is ASCII, so no reader sees a line end inside."""
    size, regression = len(batch.items), batch.task == "regression"
    names = dict(zip(batch.categories, map(_quoted, batch.categories), strict=True))

    def listed(rows: Iterable[Iterable[str]]) -> list[str]:
        return [f"[{', '.join([names[label] for label in labels])}]" for labels in rows]

    def by_label(figures: Floats) -> list[str]:
        template = "{" + ", ".join(name.replace("%", "%%") + ": %s" for name in names.values()) + "}"
        return [template % tuple(row) for row in _finite(figures, "null")]

    columns = {"id": list(map(_quoted, batch.items.ids))}
    if batch.items.descriptions:
        columns["description"] = [text and _quoted(text) for text in batch.items.descriptions]
    columns["labels"] = listed(_labels(batch))
    columns["scores"] = ["{}"] * size if regression else by_label(batch.scores)
    if regression:
        columns["value"] = list(map(str, _finite(batch.scores[:, 0], "null")))
    if batch.probabilities is not None:
        columns["probabilities"] = by_label(batch.probabilities)
    if top:
        best = np.array(batch.categories, object)[_best(batch, top)].tolist()
        columns["top"] = listed([] if blank else row for blank, row in zip(_blank(batch), best, strict=True))
    columns["note"] = [text and _quoted(text) for text in batch.notes]
    columns |= {name: list(map(_quoted, cells)) for name, cells in _kept(batch, _JSON_KEYS).items()}
    openings = [f", {_quoted(key)}: " for key in columns]
    members = (
        [text and key + text for text in each] for key, each in zip(openings, columns.values(), strict=True)
    )
    return [f"{{{''.join(row)[2:]}}}" for row in zip(*members, strict=True)]
