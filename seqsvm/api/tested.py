"""The rows and columns of `Run.predictions`."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from seqsvm.api.frames import Cells, pandas_index
from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.items import Items
from seqsvm.core.objects import as_strings, frame_columns, is_frame
from seqsvm.data.settings import Column
from seqsvm.metrics.marks import as_marks, categories_of, first_label, in_both, per_item, same_labels
from seqsvm.metrics.tables.keeping import BEST
from seqsvm.runs.scores import ScoresFile

if TYPE_CHECKING:
    from pandas import Index


def own_index(given: object, ids: list[str], id_column: Column | None) -> "Index | None":
    """If the items were `given` in pandas, the row labels there of the tested ones, which have these `ids`.

    Rows may have been left out, so numbering afresh would make pandas join the wrong ones. Where the ids do
    not lead back to the rows, they stand in for the labels, and join with nothing by accident.
    """
    if isinstance(given, Mapping):
        given = given.get("content")
    if (index := pandas_index(given)) is None:
        return None
    import pandas

    columns = frame_columns(given) if is_frame(given) else {}
    numbers = list(range(1, len(index) + 1))
    names = as_strings(columns.get("id", numbers) if id_column is None else columns.get(str(id_column), []))
    if names == ids:
        return index
    place_of = {name: place for place, name in enumerate(names)}
    places = [place_of.get(name, -1) for name in ids]
    in_order = all(before < after for before, after in pairwise([-1, *places]))
    return index[places] if in_order and len(place_of) == len(names) else pandas.Index(ids)


def tested_columns(table: ScoresFile, items: Items | None, with_scores: bool) -> dict[str, Cells]:
    """What a model said of each test item, beside the truth. `items` are those items, if they are at hand."""
    columns: dict[str, Cells] = {"id": table.ids, "fold": table.folds}
    columns |= _values(table) if table.target.task.numeric else _labels(table)
    if items is not None:
        texts = {name: column for name, column in items.fields.items() if isinstance(column, list)}
        described = {"description": items.descriptions} if items.descriptions else {}
        columns |= {
            f"input_{name}" if name in columns else name: cells for name, cells in (described | texts).items()
        }
    if with_scores and not table.target.task.numeric:
        columns |= _every_score(table) if table.predictions.scores.is_whole else _best_scores(table)
    return columns


def _values(table: ScoresFile) -> dict[str, Cells]:
    truth, values = table.target.values, table.predictions.scores.dense()[:, 0]
    return {"truth": truth, "value": values, "error": values - truth}


def _labels(table: ScoresFile) -> dict[str, Cells]:
    target, held_out = table.target, table.predictions
    task, truth, chosen = target.task, target.members, held_out.chosen
    assert chosen is not None
    if task.per_category:  # each split tests only some of the items
        truth = in_both(truth, as_marks(~np.isnan(held_out.scores.dense())))
    columns: dict[str, Cells] = {
        "truth": _named(truth, target.categories, task.overlapping),
        "label": _named(chosen, _score_names(table), task.overlapping),
    }
    if task.supervised:
        columns["correct"] = same_labels(truth, chosen)
    rows, categories = np.arange(len(target)), _likeliest(table, chosen)
    columns["score"] = held_out.scores.at(rows, categories)
    if held_out.probabilities is not None:
        columns["probability"] = held_out.probabilities.at(rows, categories)
    return columns


def _named(marks: Sparse, names: Sequence[str], several: bool) -> Cells:
    """For each item, a list of its labels if it may have `several`; or else the one that it has, if any."""
    labels = [sorted(names[column] for column in categories_of(marks, row)) for row in range(marks.shape[0])]
    return labels if several else [own[0] if own else "" for own in labels]


def _likeliest(table: ScoresFile, chosen: Sparse) -> Indices:
    """The category of each item's one label. With several or none, it is the one with the best score."""
    best = table.predictions.scores.best(1)[0][:, 0]
    return np.where(per_item(chosen) == 1, first_label(chosen), best)


def _score_names(table: ScoresFile) -> list[str]:
    return table.target.task.output_names(table.target.categories, table.predictions.scores.shape[1])


def _every_score(table: ScoresFile) -> dict[str, Cells]:
    held_out, columns = table.predictions, dict[str, Cells]()
    for kind, figures in [("score", held_out.scores), ("probability", held_out.probabilities)]:
        if figures is not None:
            for name, column in zip(_score_names(table), figures.dense().T, strict=True):
                columns[f"{kind}:{name}"] = column
    return columns


def _best_scores(table: ScoresFile) -> dict[str, Cells]:
    held_out, names, columns = table.predictions, np.array(_score_names(table), object), dict[str, Cells]()
    categories, scores = held_out.scores.best(BEST)
    for place, (column, score) in enumerate(zip(categories.T, scores.T, strict=True), 1):
        learned = np.isfinite(score)
        columns[f"label_{place}"] = np.where(learned, names[column], "").tolist()
        columns[f"score_{place}"] = np.where(learned, score, np.nan)
        if held_out.probabilities is not None:
            probabilities = held_out.probabilities.at(np.arange(len(column)), column)
            columns[f"probability_{place}"] = np.where(learned, probabilities, np.nan)
    return columns
