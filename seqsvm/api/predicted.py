"""Batches of predictions, in the forms that a model's methods give."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import TYPE_CHECKING

import numpy as np

from seqsvm.api.frames import Cells, data_frame, pandas_index
from seqsvm.api.inputs import new_items
from seqsvm.commands.predict import PredictOptions, predict_batches
from seqsvm.learners.prediction import Prediction
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.batch import Column, Columns, Predicted
from seqsvm.predictions.columns import Extras
from seqsvm.predictions.parquet import parquet_columns
from seqsvm.predictions.write import ordered_parts

if TYPE_CHECKING:
    from pandas import DataFrame

_PLACE = "\0place"  # each row's number in the input, under a heading that no column of the user's has


def whole_prediction(predictor: Predictor, items: object, options: PredictOptions) -> Prediction:
    """The numbers of all the batches, end to end."""
    batches = predict_batches(predictor, new_items(items), options)
    return Prediction.joined([batch.prediction for batch in batches])


def answers_of(batch: Predicted) -> Sequence[str | float | list[str] | None]:
    """Several labels come in the order of the categories."""
    if batch.task.numeric:
        return [None if np.isnan(value) else value for value in batch.prediction.scores[:, 0].tolist()]
    labels = batch.chosen_labels(batch.categories)
    if batch.task.overlapping:
        return list(map(sorted, labels))
    return [given[0] if given else None for given in labels]


def predictions_frame(batches: Iterator[Predicted], options: PredictOptions, items: object) -> "DataFrame":
    """The command's table, with several labels as a list. `items` is what the user gave."""
    numbers = count()

    def numbered(batch: Predicted, extras: Extras) -> Columns:
        places = np.fromiter(islice(numbers, len(batch.items)), np.intp)
        return parquet_columns(batch, extras) | {_PLACE: places}

    parts = list(ordered_parts(batches, numbered, options.top, options.rank))
    columns = {name: _end_to_end([part[name] for part in parts]) for name in parts[0]}
    places, index = columns.pop(_PLACE), pandas_index(items)
    frame = data_frame(columns)
    return frame.set_axis(index[places]) if index is not None and options.row_for_each_item else frame


def _end_to_end(parts: Sequence[Column]) -> Cells:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return list(chain.from_iterable(parts))
