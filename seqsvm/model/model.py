"""A trained model, as Python programs see it."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.threads import limit_threads
from seqsvm.data.in_memory import checked_items
from seqsvm.data.lengths import warn_of_long_items
from seqsvm.learners.prediction import Prediction
from seqsvm.model.caution import Caution, require_familiarity
from seqsvm.model.file import read_model, write_model
from seqsvm.model.predictor import Predictor
from seqsvm.tasks import TASKS


class Model:
    """Classifies raw text, sequences or vectors. It comes from `seqsvm.run` or `seqsvm.load`.

    Items are any iterable of `str`, `Seq`, `SeqRecord` or mappings of field to value, a pandas Series or
    DataFrame, or the rows of a matrix.

    Attributes:
        threads: How many threads it predicts on. With None, as many as the process may use.

    >>> import seqsvm
    >>> train = {"content": ["wheat crop", "wheat barn", "bank loan", "bank rate"], "label": list("ffmm")}
    >>> model = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}}).models["nb"]
    >>> model.categories, model.predict(["a loan from the bank"])
    (['f', 'm'], ['m'])
    """

    def __init__(self, predictor: Predictor, threads: int | None = None) -> None:
        self._predictor, self.threads = predictor, threads

    @property
    def categories(self) -> list[str]:
        """In the order of the score columns."""
        return list(self._predictor.learned.classes)

    def predict(self, items: object, *, abstain: bool = False, precision: float | None = None) -> list[Any]:
        """For each item a label or None; a list of labels if multilabel; a number or None for regression.

        It warns if the items, taken together, are unlike the training items.

        Args:
            items: What to classify.
            abstain: Give no label to an item whose `familiarity` is under 0.5.
            precision: Give only labels that are right at least this often, on data like the training data.
                A lineage stops at the deepest rank that allows it.
        """
        caution, answers = Caution(self._predictor, abstain, precision), []
        with limit_threads(self.threads):
            checked, refused = checked_items(items, self._predictor.reading)
            warn_of_long_items(checked, self._predictor.reading)
            for rows, batch in self._predictor.batches(checked):
                prediction = caution.applied(batch.erased(refused[rows]))
                answers += self._answers(prediction.of_first(len(self.categories)))
        caution.warn_of_drift()
        return answers

    def _answers(self, prediction: Prediction) -> list[Any]:
        if prediction.chosen is None:
            return [None if np.isnan(value) else float(value) for value in prediction.scores[:, 0]]
        if prediction.lineages:
            return [label or None for label in prediction.lineages.labels]
        categories = self.categories
        labels = [[categories[column] for column in np.flatnonzero(row)] for row in prediction.chosen]
        if TASKS[self._predictor.learned.task].overlapping:
            return labels
        return [given[0] if given else None for given in labels]

    def decision_function(self, items: object) -> Floats:
        """Raw (items, categories) scores. For regression, one column of values."""
        return self._predict(items).scores

    def predict_proba(self, items: object) -> Floats:
        """(items, categories) probabilities."""
        probabilities = self._predict(items).probabilities
        if probabilities is None:
            raise Error("this model gives no probabilities; train it with `probabilities: true`")
        return probabilities

    def familiarity(self, items: object) -> Floats:
        """How like the training items each item is, from 0 to 1. Under 0.5 it is unlike any class."""
        require_familiarity(self._predictor, "`familiarity`")
        familiarity = self._predict(items).familiarity
        assert familiarity is not None
        return familiarity

    def confidences(self, items: object) -> list[dict[str, float]]:
        """Each item's likeliest lineage down to every rank, with the confidence there. It needs `levels`."""
        answers = self._predict(items).lineages
        if answers is None:
            raise Error("this model has no ranks; train it with `data.labels.levels`, or see `predict_proba`")
        return answers.by_rank()

    def predict_sd(self, items: object) -> Floats:
        """The standard deviation of each predicted value, for a `ridge` regression."""
        deviations = self._predict(items, with_deviations=True).deviations
        if deviations is None:
            raise Error(
                "this model gives no standard deviations; a `ridge` regression on a definite kernel does"
            )
        return deviations

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file to `path`. It may contain training items."""
        write_model(self._predictor, Path(path))

    def _predict(self, items: object, with_deviations: bool = False) -> Prediction:
        with limit_threads(self.threads):
            checked, refused = checked_items(items, self._predictor.reading)
            warn_of_long_items(checked, self._predictor.reading)
            prediction = self._predictor.predict(checked, with_deviations).erased(refused)
            return prediction.of_first(len(self.categories))

    def __repr__(self) -> str:
        node, learned = self._predictor.node, self._predictor.learned
        return f"<seqsvm.Model {node.name}: {node.stage.type}, {learned.task}>"


def load(path: str | os.PathLike[str], *, threads: int | None = None) -> Model:
    """Open a model file. Nothing in it is run as code.

    Args:
        path: A `.seqsvm` file, from a run's `models` folder or from `Model.save`.
        threads: How many threads the model predicts on. By default, as many as the process may use.

    >>> import seqsvm, tempfile
    >>> train = {"content": ["wheat crop", "wheat barn", "bank loan", "bank rate"], "label": list("ffmm")}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}}, folder)
    ...     seqsvm.load(f"{folder}/models/nb.seqsvm").predict(["wheat"])
    ['f']
    """
    with limit_threads(threads):
        return Model(read_model(Path(path)), threads)
