"""A trained model, as Python programs see it."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.data.in_memory import as_items
from seqsvm.model.file import read_model, write_model
from seqsvm.model.predictor import Prediction, Predictor


class Model:
    """Classifies raw text, sequences or vectors. It comes from `seqsvm.run` or `seqsvm.load`.

    Items are any iterable of `str`, `Seq`, `SeqRecord` or mappings of field to value, a pandas Series or
    DataFrame, or the rows of a matrix.
    """

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    @property
    def categories(self) -> list[str]:
        """In the order of the score columns."""
        return list(self._predictor.learned.categories)

    def predict(self, items: Any) -> list[Any]:
        """For each item a label or None; a list of labels if multilabel; a number for regression."""
        found = self._assess(items)
        if found.chosen is None:
            return [float(value) for value in found.scores[:, 0]]
        categories = self.categories
        labels = [[categories[column] for column in np.flatnonzero(row)] for row in found.chosen]
        if self._predictor.learned.task == "multilabel":
            return labels
        return [given[0] if given else None for given in labels]

    def decision_function(self, items: Any) -> Floats:
        """Raw (items, categories) scores. For regression, one column of values."""
        return self._assess(items).scores

    def predict_proba(self, items: Any) -> Floats:
        """(items, categories) probabilities."""
        probabilities = self._assess(items).probabilities
        if probabilities is None:
            raise Error("this model gives no probabilities; train it with `probabilities: true`")
        return probabilities

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file. It may contain training items."""
        write_model(self._predictor, Path(path))

    def _assess(self, items: Any) -> Prediction:
        return self._predictor.predict(as_items(items, self._predictor.reading))

    def __repr__(self) -> str:
        node, learned = self._predictor.node, self._predictor.learned
        return f"<seqsvm.Model {node.name}: {node.stage.type}, {learned.task}>"


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. Nothing in it is run as code."""
    return Model(read_model(Path(path)))
