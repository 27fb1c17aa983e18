"""Gathering one model's predictions from every split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.evaluation.results import HeldOut
from seqsvm.model.predictor import Prediction
from seqsvm.tasks.base import Target


@dataclass(frozen=True, eq=False)
class SplitPrediction:
    """One split's predictions for its own test items."""

    columns: Indices
    """The dataset's categories that it scores."""
    prediction: Prediction | None
    """None for a split with no test items."""
    warnings: list[str]


class HeldOutCollector:
    """Lays the splits' predictions out in one table, with a row for each item that any split tests."""

    def __init__(self, target: Target, splits: Sequence[Split]) -> None:
        self._target, self._splits = target, splits
        self._rows = np.unique(np.concatenate([split.test for split in splits]))
        self._tested_by = np.full(len(self._rows), -1)
        self._tables: dict[str, Array] = {}
        self._warnings: list[tuple[str, str]] = []

    def add(self, number: int, result: SplitPrediction) -> None:
        """Take in the predictions of `splits[number]`."""
        split, prediction, task = self._splits[number], result.prediction, self._target.task
        self._warnings += [(split.name, warning) for warning in result.warnings]
        if prediction is None:
            return
        places = np.searchsorted(self._rows, split.test)
        columns = result.columns if task.classifies else np.arange(prediction.scores.shape[1])
        width = len(self._target.categories) if task.classifies else len(columns)
        if not task.per_category:
            self._tested_by[places] = number
        # `untested` stays where no split scores an item; `unseen` is for categories that this one never saw.
        for name, values, untested, unseen in [
            ("scores", prediction.scores, np.nan, -np.inf),
            ("chosen", prediction.chosen, False, False),
            ("probabilities", prediction.probabilities, np.nan, 0.0),
        ]:
            if values is None:
                continue
            if name not in self._tables:
                self._tables[name] = np.full((len(self._rows), width), untested)
            if not task.per_category:
                self._tables[name][places] = unseen
            self._tables[name][np.ix_(places, columns)] = values

    def predictions(self) -> HeldOut:
        tables = self._tables
        return HeldOut(
            self._rows, self._tested_by, tables["scores"], tables.get("chosen"), tables.get("probabilities")
        )

    def warn(self, model: str, final: list[str]) -> None:
        """Pass on the saved model's warnings. If it has none, pass on the first that a split gave."""
        for warning in final:
            warn(f"{model}: {warning}")
        if self._warnings and not final:
            name, warning = self._warnings[0]
            others = len({split for split, _ in self._warnings}) - 1
            where = f"{name} and {others} more" if others else name
            warn(f"{model}, in split {where}: {warning}")
