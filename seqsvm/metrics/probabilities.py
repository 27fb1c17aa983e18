"""How true a classifier's probabilities are."""

import numpy as np

from seqsvm.metrics.arithmetic import ratio
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.scored import ScoredItems

_LEAST_PROBABILITY = 1e-15


def measure_probabilities(items: ScoredItems, exclusive: bool) -> Figures:
    """Log loss and the Brier score, if there are probabilities.

    With `exclusive` classes they are means over items, and otherwise over (item, category) pairs.
    """
    if items.probabilities is None:
        return {}
    tested = ~np.isnan(items.scores) & ~np.isnan(items.probabilities)
    actual, stated = items.truth[tested], items.probabilities[tested]
    of_outcome = stated[actual] if exclusive else np.where(actual, stated, 1 - stated)
    loss = -np.log(np.maximum(of_outcome, _LEAST_PROBABILITY)).sum()
    # With two classes both columns hold the same error, and the usual Brier score counts it once.
    cases = len(of_outcome) if len(items.categories) > 2 else len(stated)
    return {"log_loss": ratio(loss, len(of_outcome)), "brier": ratio(((stated - actual) ** 2).sum(), cases)}
