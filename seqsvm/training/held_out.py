"""Gathering one model's predictions from every split."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.evaluation.results import HeldOut
from seqsvm.model.predictor import Prediction
from seqsvm.tasks.base import Target

_FILLS = {"scores": (np.nan, -np.inf), "chosen": (False, False), "probabilities": (np.nan, 0.0)}
"""For what no split gave, and for a category that the item's own split never trained on."""


@dataclass(frozen=True, eq=False)
class SplitPrediction:
    """What one split's model made of that split's test items."""

    columns: Indices
    """The dataset's categories that it scores."""
    prediction: Prediction | None
    warnings: list[str]


class HeldOutCollector:
    def __init__(self, target: Target, splits: Sequence[Split]) -> None:
        self._target, self._splits = target, splits
        self._rows = np.unique(np.concatenate([split.test for split in splits]))
        self._tested_by = np.full(len(self._rows), -1)
        self._arrays: dict[str, Any] = {}
        self._warnings: list[tuple[str, str]] = []

    def add(self, number: int, verdict: SplitPrediction) -> None:
        split, found = self._splits[number], verdict.prediction
        self._warnings += [(split.name, warning) for warning in verdict.warnings]
        if found is None:
            return
        places = np.searchsorted(self._rows, split.test)
        is_task = split.category is not None
        if not is_task:
            self._tested_by[places] = number
        by_category = self._target.task in ("multiclass", "multilabel")
        columns = verdict.columns if by_category else np.arange(found.scores.shape[1])
        width = len(self._target.categories) if by_category else len(columns)
        for name, (untested, unseen) in _FILLS.items():
            if (values := getattr(found, name)) is not None:
                if name not in self._arrays:
                    self._arrays[name] = np.full((len(self._rows), width), untested)
                if not is_task:
                    self._arrays[name][places] = unseen
                self._arrays[name][np.ix_(places, columns)] = values

    def predictions(self) -> HeldOut:
        arrays = self._arrays
        return HeldOut(
            self._rows, self._tested_by, arrays["scores"], arrays.get("chosen"), arrays.get("probabilities")
        )

    def warn(self, model: str, final: list[str]) -> None:
        """The saved model's warnings; if it has none, the first split's stands for all the splits'."""
        for warning in final:
            warn(f"{model}: {warning}")
        if self._warnings and not final:
            name, warning = self._warnings[0]
            others = len({split for split, _ in self._warnings}) - 1
            warn(f"{model}, in split {name}{f' and {others} more' if others else ''}: {warning}")
