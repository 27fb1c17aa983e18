"""The columns of a table of predictions."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.predictions.batch import Columns, Predicted
from seqsvm.report.cells import LABEL_SEPARATOR, label_spellings


@dataclass(frozen=True)
class Extras:
    """What was asked for beyond the usual columns."""

    top: int | None = None
    """How many of each item's best labels to list."""
    ranked_by: int | None = None
    """The column of scores that the rows are sorted by."""


def table_columns(batch: Predicted, extras: Extras) -> Columns:
    """A batch as a table. Scripts rely on the order of the columns, so a new one goes last."""
    prediction, size = batch.prediction, len(batch.items)
    rows, best = np.arange(size), _best_category(batch)
    probabilities = prediction.probabilities
    columns: Columns = {
        "id": batch.items.ids,
        "description": batch.items.descriptions or [""] * size,
        "label": _label_cells(batch, best),
        "score": prediction.scores[rows, best],
        "probability": np.full(size, np.nan) if probabilities is None else probabilities[rows, best],
        "note": batch.notes,
    }
    if prediction.lineages:
        columns |= {"label": prediction.lineages.labels, "probability": prediction.lineages.label_confidences}
    if batch.task.numeric:
        columns["value"] = prediction.scores[:, 0]
    elif extras.ranked_by is not None:
        columns |= _category_columns(batch, extras.ranked_by)
    if extras.top:
        columns |= _top_columns(batch, extras.top)
    added = {heading: cells for each in batch.added for heading, cells in each.columns().items()}
    return {**columns, **batch.kept_beside([*columns, *added]), **added}


def finite_or_none(numbers: Floats | Indices) -> list[object]:
    """A column of numbers, for formats that have no way to write NaN or infinity."""
    cells = numbers.astype(object)
    cells[~np.isfinite(numbers)] = None
    return list(cells.tolist())


def _best_category(batch: Predicted) -> Indices:
    """Each item's best chosen category or, where none is chosen, the one that came closest."""
    chosen, preferences = batch.prediction.chosen, batch.preferences
    if chosen is not None:
        unlabelled = ~chosen.any(axis=1, keepdims=True)
        preferences = np.where(chosen | unlabelled, preferences, -np.inf)
    best: Indices = preferences.argmax(axis=1)
    return best


def _label_cells(batch: Predicted, best: Indices) -> list[str]:
    chosen = batch.prediction.chosen
    if chosen is None:
        return [""] * len(best)
    if batch.task.overlapping:
        spellings = label_spellings(batch.categories, batch.task)
        return list(map(LABEL_SEPARATOR.join, batch.chosen_labels(spellings)))
    return _names(batch, best, empty=~chosen[np.arange(len(best)), best])


def _names(batch: Predicted, categories: Indices, empty: Mask) -> list[str]:
    names = np.array(batch.categories, object)[categories]
    names[empty] = ""
    return list(names.tolist())


def _category_columns(batch: Predicted, category: int) -> Columns:
    name, prediction = batch.categories[category], batch.prediction
    columns: Columns = {f"score:{name}": prediction.scores[:, category]}
    if prediction.probabilities is not None:
        columns[f"probability:{name}"] = prediction.probabilities[:, category]
    return columns


def _top_columns(batch: Predicted, count: int) -> Columns:
    prediction, rows = batch.prediction, np.arange(len(batch.items))
    blank, probabilities = prediction.blank, prediction.probabilities
    columns: Columns = {}
    for place, categories in enumerate(batch.top_categories(count).T, 1):
        columns[f"label_{place}"] = _names(batch, categories, empty=blank)
        columns[f"score_{place}"] = np.where(blank, np.nan, prediction.scores[rows, categories])
        if probabilities is not None:
            columns[f"probability_{place}"] = np.where(blank, np.nan, probabilities[rows, categories])
    return columns
