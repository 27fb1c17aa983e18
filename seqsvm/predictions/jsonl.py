"""Predictions as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.predictions.batch import Column, Columns, Predicted
from seqsvm.predictions.columns import Extras, finite_or_none
from seqsvm.predictions.text import write_lines

_KEYS = ("id", "description", "labels", "scores", "probabilities", "value", "top", "note")
_LEFT_OUT_IF_EMPTY = ("description", "note")


def json_columns(batch: Predicted, extras: Extras) -> Columns:
    """One column, of finished lines. They are ASCII, so no reader finds a line end within one."""
    added = {each.name: _values(each.cells) for each in batch.added}
    kept = batch.kept_beside([*_KEYS, *added])
    members = {**_members(batch, extras), **kept, **added}
    optional = [key for key in _LEFT_OUT_IF_EMPTY if key in members and key not in kept]
    lines = []
    for values in zip(*members.values(), strict=True):
        row = dict(zip(members, values, strict=True))
        for key in optional:
            if not row[key]:
                del row[key]
        lines.append(json.dumps(row))
    return {"line": lines}


def write_jsonl(parts: Iterable[Columns], stream: IO[str]) -> None:
    for columns in parts:
        write_lines(list(map(str, columns["line"])), stream)


def _members(batch: Predicted, extras: Extras) -> dict[str, Sequence[object]]:
    """For each key that applies to this model, its value in every line."""
    prediction = batch.prediction
    members: dict[str, Sequence[object]] = {"id": batch.items.ids}
    if batch.items.descriptions:
        members["description"] = batch.items.descriptions
    members["labels"] = batch.chosen_labels(batch.categories)
    if batch.task.numeric:
        members["scores"] = [{}] * len(batch.items)
        members["value"] = finite_or_none(prediction.scores[:, 0])
    else:
        members["scores"] = _by_category(batch, prediction.scores)
    if prediction.probabilities is not None:
        members["probabilities"] = _by_category(batch, prediction.probabilities)
    if extras.top:
        best = np.array(batch.categories, object)[batch.top_categories(extras.top)].tolist()
        members["top"] = [[] if blank else row for blank, row in zip(prediction.blank, best, strict=True)]
    members["note"] = batch.notes
    return members


def _values(cells: Column | Columns) -> Sequence[object]:
    if isinstance(cells, dict):
        rows = zip(*map(_values, cells.values()), strict=True)
        return [None if _is_empty(row) else dict(zip(cells, row, strict=True)) for row in rows]
    return finite_or_none(cells) if isinstance(cells, np.ndarray) else cells


def _is_empty(row: Iterable[object]) -> bool:
    return all(cell in (None, "", []) for cell in row)


def _by_category(batch: Predicted, figures: Floats) -> list[dict[str, object]]:
    cells = figures.astype(object)
    cells[~np.isfinite(figures)] = None
    return [dict(zip(batch.categories, row, strict=True)) for row in cells.tolist()]
