"""How well calibrated a classifier's probabilities are: log loss and the Brier score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Mask
from seqsvm.core.threads import strips
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.marks import per_item
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable

_LEAST_PROBABILITY = 1e-15
_PAIRS_AT_ONCE = 2**22


def measure_probabilities(items: ScoredItems, exclusive: bool) -> Figures:
    """Log loss and the Brier score, if there are probabilities.

    With `exclusive` classes they are means over items, and otherwise over (item, category) pairs.
    """
    if items.probabilities is None:
        return {}
    totals, classes = _Totals(exclusive), len(items.categories)
    for ranked in stated_probabilities(items):
        totals.add(ranked)
    has_no_class = per_item(items.truth) == 0
    if exclusive and has_no_class.any():
        totals.add(_none_as_a_class(items.probabilities, has_no_class))
        classes += 1
    # With two classes both columns hold the same error, and the usual Brier score counts it once.
    cases = totals.outcomes if classes > 2 else totals.pairs
    return {"log_loss": ratio(totals.log_loss, totals.outcomes), "brier": ratio(totals.squared_error, cases)}


def stated_probabilities(items: ScoredItems) -> Iterator[Ranked]:
    """The probability and the truth of every pair that was tested, some items at a time."""
    assert items.probabilities is not None
    for strip in _strips_of(items.probabilities):
        yield items.probabilities.take(strip).pooled(items.truth[strip])


@dataclass
class _Totals:
    """Sums over (item, category) pairs."""

    exclusive: bool
    squared_error: float = 0.0
    pairs: int = 0
    log_loss: float = 0.0
    outcomes: int = 0
    """How many terms the log loss has. Among exclusive classes, only an item's true class gives one."""

    def add(self, ranked: Ranked) -> None:
        actual, stated, weights = ranked.weighted()
        stated = stated.astype(np.float64, copy=False)
        self.squared_error += float((weights * (stated - actual) ** 2).sum())
        self.pairs += ranked.size
        if self.exclusive:
            actual, stated, weights = actual[actual], stated[actual], weights[actual]
        of_outcome = np.where(actual, stated, 1 - stated)
        self.log_loss -= float((weights * np.log(np.maximum(of_outcome, _LEAST_PROBABILITY))).sum())
        self.outcomes += len(ranked.positives) if self.exclusive else ranked.size


def _none_as_a_class(probabilities: ScoreTable, has_no_class: Mask) -> Ranked:
    """An item's probability of "none" is what those of the exclusive classes leave of 1."""
    totals = []
    for strip in _strips_of(probabilities):
        _, stated, weights = probabilities.take(strip).weighted_rows()
        totals.append((weights * np.maximum(stated, 0)).sum(axis=1))  # short rows are padded with -inf
    left = np.maximum(1 - np.concatenate(totals), 0)
    tested = np.isfinite(left)
    return Ranked(has_no_class[tested], left[tested])


def _strips_of(table: ScoreTable) -> list[slice]:
    items = table.shape[0]
    return strips(items, table.kept // max(items, 1), cells=_PAIRS_AT_ONCE)
