"""`predict --nearest`: each item's closest training item, by which a call can be checked."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.progress import option
from seqsvm.model.predictor import Predictor
from seqsvm.model.training_items import TrainingItems
from seqsvm.predictions.batch import Added, Addition, Column, Columns, Predicted
from seqsvm.report.cells import LABEL_SEPARATOR, label_spellings
from seqsvm.tasks.base import Task


def nearest_adder(predictor: Predictor) -> Addition:
    """What adds `nearest` to a batch. A model that has not kept its training items is refused."""
    known = predictor.training_items
    if known is None:
        raise Error(_why_not(predictor))

    def add_nearest(batch: Predicted) -> Predicted:
        strings = batch.items.content() if len(batch.items) else []
        assert isinstance(strings, list)
        matches, size = known.match(strings), len(strings)
        ids = [known.ids[row] for row in matches.nearest]
        found: Columns = {"id": ids, "label": _labels(known, matches.nearest, batch.task), **matches.figures}
        columns = {name: _with_gaps(cells, matches.items, size) for name, cells in found.items()}
        return batch.adding(Added("nearest", columns))

    return add_nearest


def _why_not(predictor: Predictor) -> str:
    if predictor.reading.kind == "vectors":
        return f"{option('nearest')} is for text and sequences; for vectors, explain a knn model"
    return (
        f"{option('nearest')} needs the training items with their labels, and this model file does not keep "
        f"them; train it again with `models.{predictor.node.name}.keep_items: true`"
    )


def _labels(known: TrainingItems, rows: Indices, task: Task) -> list[str] | Floats:
    """As the `label` column writes them; or for regression, the values."""
    if isinstance(known.answers, np.ndarray):
        return known.answers[rows]
    return [LABEL_SEPARATOR.join(label_spellings(known.labels_of(row), task)) for row in rows]


def _with_gaps(cells: Column, rows: Indices, size: int) -> Column:
    """A column of `size` cells that holds these at `rows`, and is empty elsewhere."""
    if isinstance(cells, np.ndarray):
        numbers = np.full(size, np.nan)
        numbers[rows] = cells
        return numbers
    texts = np.full(size, "", object)
    texts[rows] = cells
    return list(texts.tolist())
