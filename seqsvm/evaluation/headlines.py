"""The few figures that sum up a model, for each kind of task."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Figure:
    """A figure of metrics.json, and how to show it."""

    key: str
    """Its path within a model's entry, joined by dots."""
    name: str
    """As it reads in the middle of a sentence."""
    style: Literal["percent", "fraction", "amount"] = "percent"
    lower_is_better: bool = False

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def heading(self) -> str:
        """The title, with its unit."""
        return self.title + " %" * (self.style == "percent")

    def of(self, entry: Mapping[str, Any]) -> float | None:
        value: Any = entry
        for part in self.key.split("."):
            value = value and value.get(part)
        return None if value is None or isinstance(value, Mapping) else float(value)

    def best(self, entries: Mapping[str, Mapping[str, Any]]) -> str | None:
        """The name of the entry that does best; of equals, the first."""
        values = {name: value for name, entry in entries.items() if (value := self.of(entry)) is not None}
        return (min if self.lower_is_better else max)(values, key=values.__getitem__, default=None)

    def show(self, value: float | None) -> str:
        """The value for people.

        >>> ACCURACY.show(0.8749), ROC.show(0.8749), RMSE.show(12345.6), RMSE.show(None)
        ('87.5', '0.875', '12,346', '–')
        """
        if value is None:
            return "–"
        if self.style == "amount":
            return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:#.4g}"
        return f"{100 * value:z.1f}" if self.style == "percent" else f"{value:z.3f}"


ACCURACY = Figure("accuracy", "accuracy")
BREAK_EVEN = Figure("micro.break_even", "break-even")
MICRO_F1 = Figure("micro.f1", "micro F1")
MACRO_F1 = Figure("macro.f1", "macro F1")
ROC = Figure("macro.roc_auc", "ROC", "fraction")
ROC50 = Figure("macro.roc50", "ROC50", "fraction")
RMSE = Figure("rmse", "RMSE", "amount", lower_is_better=True)
MAE = Figure("mae", "MAE", "amount", lower_is_better=True)
R2 = Figure("r2", "R²", "fraction")
AGREEMENT = (
    Figure("adjusted_rand", "adjusted Rand index", "fraction"),
    Figure("normalized_mutual_information", "mutual information", "fraction"),
    Figure("purity", "purity"),
)


def headlines(task: str, per_category_tasks: bool) -> tuple[Figure, ...]:
    """The first is the one that ranks the models."""
    if per_category_tasks:
        return ROC, ROC50
    return {
        "multiclass": (ACCURACY, MACRO_F1),
        "multilabel": (BREAK_EVEN, MICRO_F1, MACRO_F1),
        "regression": (RMSE, MAE, R2),
        "clustering": AGREEMENT,
    }[task]
