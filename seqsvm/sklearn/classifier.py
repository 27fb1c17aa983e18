"""The whole default pipeline as an estimator."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seqsvm.api.model import Model
from seqsvm.api.predicted import whole_prediction
from seqsvm.api.progress import showing_progress
from seqsvm.commands.predict import PredictOptions
from seqsvm.commands.prepare import read_data
from seqsvm.commands.train import train_only
from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.objects import as_string
from seqsvm.core.wording import first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.files.text import tidy
from seqsvm.data.in_memory import column_names
from seqsvm.learners.prediction import Prediction
from seqsvm.pipeline.defaults import Preset
from seqsvm.pipeline.load import Pipeline, load_pipeline
from seqsvm.sklearn.base import Samples, class_target, working
from seqsvm.tasks.base import Target

# `X` and `y` settle these, and every item must come out with one of y's labels.
_SETTLED = ("train", "test", "corpus", "task", "labels", "negatives", "where", "part")
_ROLES = ("label", "group", "fold", "split")


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The `svm` of seqsvm's default pipeline, on raw documents, sequences or vectors.

    `fit` finds out what the items are, chooses the kernel, tunes C and calibrates the probabilities, all
    within the items that it is given.

    Args:
        preset: "quick", "standard" or "best", as in a pipeline.
        overrides: Any other keys of the pipeline, dotted, as in `{"data.kind": "dna", "seed": 1}`.
        threads: How many to use. By default, as many as the process may.
        memory: The budget, in bytes or as in "4GB". By default, what is free.

    Attributes:
        classes_: The labels, in `y`'s own type. For a 0/1 array, the numbers of its columns.
        model_: The trained `seqsvm.Model`, to explain or save. Its labels are text.

    >>> texts = ["wheat crop", "wheat barn", "wheat field", "bank loan", "bank rate", "bank debt"]
    >>> Classifier().fit(texts, [7, 7, 7, 10, 10, 10]).predict(["a loan from the bank"])
    array([10])
    """

    def __init__(
        self,
        preset: Preset = "standard",
        *,
        overrides: Mapping[str, object] | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self.preset, self.overrides, self.threads, self.memory = preset, overrides, threads, memory

    def fit(self, X: Samples, y: Samples, groups: Samples = None) -> Self:
        """Train on items `X`. `y` holds labels, or is a 0/1 (items, categories) array.

        Items that share one of the `groups` stay together in the folds that choose the kernel and C.
        """
        with working(self.threads, self.memory), showing_progress():
            classes, target, indicator_type = class_target(y)
            names = _names(classes, target, getattr(y, "columns", None))
            pipeline = self._pipeline(X, target, names, groups)
            dataset = read_data(pipeline)
            _require_same_labels(dataset, target, names)
            predictor = train_only(pipeline, dataset, "svm")
            if predictor.learned.decision.abstains:
                raise Error(
                    "a Classifier labels every item; for fewer, use model_.predict(items, precision=…)"
                )
        self.classes_, self._indicator_type = classes, indicator_type
        self._predictor, self.model_ = predictor, Model(predictor, self.threads, self.memory)
        places = {name: place for place, name in enumerate(names)}
        self._places = np.array([places[name] for name in self.model_.categories])
        self._shares = target.sizes / len(target)
        return self

    def _pipeline(self, X: Samples, target: Target, names: list[str], groups: Samples) -> Pipeline:
        if target.task.overlapping:
            labels: list[object] = [[names[column] for column in row.nonzero()[0]] for row in target.values]
        else:
            labels = [names[column] for column in target.labels]
        X = list(X) if isinstance(X, Iterator) else X
        if clashes := [name for name in column_names(X) if name in _ROLES]:
            raise Error(f"all of X is content, so drop or rename its column {clashes[0]}")
        train = {"content": X, "label": labels} | ({} if groups is None else {"group": groups})
        _require_usable(self.overrides or {})
        document = {"data": {"train": train, "task": target.task.name}, "preset": self.preset}
        return load_pipeline(document, self.overrides or {})

    def predict(self, X: Samples) -> Array:
        """Labels, or a 0/1 array if `y` was one. An item with nothing to go on gets the commonest class."""
        prediction = self._prediction(X, gives_labels=True)
        assert prediction.chosen is not None
        chosen = self._by_class(prediction.chosen, absent=False)
        if self._indicator_type is not None:
            return chosen.astype(self._indicator_type)
        commonest = self._shares.argmax()
        labels: Array = self.classes_[np.where(chosen.any(axis=1), chosen.argmax(axis=1), commonest)]
        return labels

    def predict_proba(self, X: Samples) -> Floats:
        """(items, classes) probabilities. An item with nothing to go on gets each class's share of `y`."""
        prediction = self._prediction(X)
        if prediction.probabilities is None:
            raise Error("this model gives no probabilities; train it with `probabilities: true`")
        probabilities = self._by_class(prediction.probabilities, absent=0.0)
        probabilities[prediction.blank] = self._shares
        return probabilities

    def decision_function(self, X: Samples) -> Floats:
        """(items, classes) scores; with two classes, as is usual here, only those of the second."""
        prediction = self._prediction(X)
        scores = self._by_class(np.nan_to_num(prediction.scores), absent=-1.0)
        return scores[:, 1] if scores.shape[1] == 2 and self._indicator_type is None else scores

    def _prediction(self, X: Samples, gives_labels: bool = False) -> Prediction:
        check_is_fitted(self, "model_")
        options = PredictOptions(deviations=False, gives_labels=gives_labels)
        with working(self.threads, self.memory), showing_progress():
            return whole_prediction(self._predictor, X, options)

    def _by_class(self, columns: Array, absent: float) -> Array:
        """The model's columns, which are sorted as text, in the order of `classes_`.

        A column of `y` that had no member was not learned, and is filled with `absent`.
        """
        ordered = np.full((len(columns), len(self.classes_)), absent, columns.dtype)
        ordered[:, self._places] = columns
        return ordered

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags


def _require_usable(overrides: Mapping[str, object]) -> None:
    for key in overrides:
        section, name = [*key.split("."), ""][:2]
        if key == "preset" or (section == "data" and name in ("", *_SETTLED)):
            raise Error(f"overrides: {key} is settled by X, y and preset; for more, use seqsvm.run")
        if section == "models" and name != "svm":
            raise Error(f"overrides: {key} would do nothing, because a Classifier trains only the svm")


def _names(classes: Array, target: Target, headings: list[object] | None) -> list[str]:
    """What the model calls each class. The columns of a 0/1 table go by their `headings`."""
    given = classes.tolist()
    if target.task.overlapping:
        headed = given if headings is None else headings
        given = [name if isinstance(name, str) else f"column {name}" for name in headed]
    names = [tidy(as_string(name)).strip() for name in given]
    counts = Counter(names)
    if odd := [repr(own) for own, name in zip(given, names, strict=True) if not name or counts[name] > 1]:
        raise Error(f"y has labels that are blank, or that differ only in spacing: {first_few(odd)}")
    return names


def _require_same_labels(dataset: Dataset, target: Target, names: list[str]) -> None:
    """Labels are read as in any table, where some have a meaning, such as `#N/A` or `['a', 'b']`."""
    expected = {names[column] for column in target.present()}
    if changed := sorted(expected - set(dataset.target.categories)):
        raise Error(f"y has labels that would not be read as plain classes; rename {first_few(changed)}")
