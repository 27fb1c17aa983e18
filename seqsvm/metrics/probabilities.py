"""How true a classifier's probabilities are."""

from collections.abc import Iterator

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import strips
from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.marks import per_item
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.scored import ScoredItems

_LEAST_PROBABILITY = 1e-15
_PAIRS_AT_ONCE = 2**22


def measure_probabilities(items: ScoredItems, exclusive: bool) -> Figures:
    """Log loss and the Brier score, if there are probabilities.

    With `exclusive` classes they are means over items, and otherwise over (item, category) pairs.
    """
    if items.probabilities is None:
        return {}
    loss = squared_error = 0.0
    outcomes = pairs = 0
    for ranked in stated_probabilities(items):
        actual, stated, weights = ranked.weighted()
        stated = stated.astype(np.float64, copy=False)
        squared_error += float((weights * (stated - actual) ** 2).sum())
        pairs += ranked.size
        if exclusive:
            actual, stated, weights = actual[actual], stated[actual], weights[actual]
        of_outcome = np.where(actual, stated, 1 - stated)
        loss -= float((weights * np.log(np.maximum(of_outcome, _LEAST_PROBABILITY))).sum())
        outcomes += len(ranked.positives) if exclusive else ranked.size
    classes = len(items.categories)
    if exclusive and (is_none := per_item(items.truth) == 0).any():  # "none" is then one more class
        stated = _probabilities_of_none(items)
        is_none, stated = is_none[np.isfinite(stated)], stated[np.isfinite(stated)]
        loss -= float(np.log(np.maximum(stated[is_none], _LEAST_PROBABILITY)).sum())
        squared_error += float(((stated - is_none) ** 2).sum())
        outcomes, pairs, classes = outcomes + int(is_none.sum()), pairs + len(stated), classes + 1
    # With two classes both columns hold the same error, and the usual Brier score counts it once.
    cases = outcomes if classes > 2 else pairs
    return {"log_loss": ratio(loss, outcomes), "brier": ratio(squared_error, cases)}


def _probabilities_of_none(items: ScoredItems) -> Floats:
    """For each item, what its probabilities of the exclusive classes leave of 1."""
    assert items.probabilities is not None
    table, size = items.probabilities, items.truth.shape[0]
    totals = []
    for strip in strips(size, table.kept // max(size, 1), cells=_PAIRS_AT_ONCE):
        _, stated, weights = table.take(strip).weighted_rows()
        totals.append((weights * np.maximum(stated, 0)).sum(axis=1))  # short rows are padded with -inf
    left: Floats = np.maximum(1 - np.concatenate(totals), 0)
    return left


def stated_probabilities(items: ScoredItems) -> Iterator[Ranked]:
    """The probability and the truth of every pair that was tested, some items at a time."""
    assert items.probabilities is not None
    table, size = items.probabilities, items.truth.shape[0]
    for strip in strips(size, table.kept // max(size, 1), cells=_PAIRS_AT_ONCE):
        yield table.take(strip).pooled(items.truth[strip])
