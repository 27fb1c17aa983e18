"""The figures that reports lead with: where metrics.json has each, how to show it, and what it means."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Figure:
    """A figure of metrics.json, and how to show it."""

    key: str
    """Its path within a model's entry, joined by dots."""
    name: str
    """As it reads in the middle of a sentence."""
    style: Literal["percent", "fraction", "amount"] = "percent"
    lower_is_better: bool = False
    bounds: tuple[float, float] = (0, 1)
    """The values that it can take. Its interval is clipped to them."""
    meaning: str = ""
    """A sentence for a caption."""

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def heading(self) -> str:
        """The title, with its unit."""
        return f"{self.title} %" if self.style == "percent" else self.title

    def of(self, entry: Mapping[str, object]) -> float | None:
        """Its value in a model's entry. None if it is undefined or absent."""
        value: object = entry
        for part in self.key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else None
        return float(value) if isinstance(value, int | float) else None

    def best_of(self, values: Iterable[float | None]) -> float | None:
        pick = min if self.lower_is_better else max
        return pick((value for value in values if value is not None), default=None)

    def best(self, entries: Mapping[str, Mapping[str, object]]) -> str | None:
        """The name of the entry that does best; of equals, the first."""
        values = {name: value for name, entry in entries.items() if (value := self.of(entry)) is not None}
        best = self.best_of(values.values())
        return next((name for name, value in values.items() if value == best), None)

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


def _error(key: str, name: str, meaning: str = "") -> Figure:
    return Figure(key, name, "amount", lower_is_better=True, bounds=(0, math.inf), meaning=meaning)


ACCURACY = Figure(
    "accuracy", "accuracy", meaning="Accuracy is the share of test items given the right label."
)
BREAK_EVEN = Figure(
    "micro.break_even",
    "break-even",
    meaning="Break-even says how well the scores rank: it is the precision when just as many labels are "
    "given as there truly are.",
)
MICRO_F1 = Figure(
    "micro.f1",
    "micro F1",
    meaning="Micro F1 balances the precision and recall of the labels that the model really gives.",
)
MACRO_F1 = Figure(
    "macro.f1",
    "macro F1",
    meaning="Macro F1 balances precision and recall in each category, and counts rare ones as much as "
    "common ones.",
)
ROC = Figure(
    "macro.roc_auc",
    "ROC",
    "fraction",
    meaning="ROC is the chance that a member scores above a non-member, averaged over the tasks: 0.5 is "
    "guessing and 1 is perfect.",
)
ROC50 = Figure(
    "macro.roc50",
    "ROC50",
    "fraction",
    meaning="ROC50 judges only the top of each ranking, down to the 50th false positive.",
)
COVERAGE = Figure("coverage", "coverage", meaning="Coverage is the share of test items given a label.")
MICRO_PRECISION = Figure(
    "micro.precision", "precision", meaning="Precision is the share of the labels given that are right."
)
EXACTLY_RIGHT = Figure("lineages.exact", "exactly right")
STOPS_EARLY = Figure(
    "lineages.shorter",
    "stops early",
    meaning="An answer that stops early is right as far as it goes, but the label goes further.",
)
GOES_FURTHER = Figure(
    "lineages.longer",
    "goes further",
    meaning="One that goes further has every name of a short label, and then more, which cannot be checked.",
)
NO_WRONG_NAME = Figure("lineages.no_wrong_name", "no wrong name")
LOG_LOSS = _error("log_loss", "log loss")
BRIER = _error("brier", "Brier score")

SPEARMAN = Figure(
    "spearman",
    "Spearman",
    "fraction",
    bounds=(-1, 1),
    meaning="Spearman's correlation says how well the predictions put the items in order: 0 is guessing "
    "and 1 is perfect.",
)
RMSE = _error(
    "rmse",
    "RMSE",
    "RMSE and MAE are the root mean square and the mean of the errors, in the target's own units.",
)
MAE = _error("mae", "MAE")
R2 = Figure(
    "r2",
    "R²",
    "fraction",
    bounds=(-math.inf, 1),
    meaning="R² is the share of the target's variance that the model explains.",
)

ADJUSTED_RAND = Figure(
    "adjusted_rand",
    "adjusted Rand index",
    "fraction",
    bounds=(-1, 1),
    meaning="Agreement with labels that the clustering never saw. The Rand index is 0 by chance, and like "
    "the normalised mutual information it is 1 at best.",
)
MUTUAL_INFORMATION = Figure("normalized_mutual_information", "mutual information", "fraction")
PURITY = Figure(
    "purity", "purity", meaning="Purity is the share of items in their cluster's commonest class."
)
