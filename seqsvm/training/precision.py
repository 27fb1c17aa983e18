"""What precision can be promised, from labels that were given out of fold."""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from seqsvm.core.arrays import Floats, Mask
from seqsvm.learners.decision import Decision
from seqsvm.learners.track_record import TrackRecord
from seqsvm.metrics.coverage import Tally
from seqsvm.training.calls import Calls
from seqsvm.training.labelling import Remarks

RISK = 0.01
"""The chance that the true precision at one cut is below its bound. Taking the lowest of many cuts adds to
the chance, and so does a small test set, yet the promise should be seen to hold nine times in ten."""
_MOST_CUTS = 400


def track_record(confidences: Floats, right: Mask) -> TrackRecord:
    """From the confidence in each held-out label, and whether the label was right.

    The bound at each cut is Clopper and Pearson's: the `RISK` quantile of `Beta(right, wrong + 1)`. So the
    fewer the labels, the wider the margin. Here 70 labels in a row are right, which is too few for 0.99:

    >>> confidences = np.arange(100, 0, -1) / 100
    >>> record = track_record(confidences, right=confidences > 0.3)
    >>> record.cut_for(0.9), record.cut_for(0.99)
    (0.3, inf)
    """
    tally = Tally.of(confidences, right, _MOST_CUTS)
    bounds = betaincinv(np.maximum(tally.right, 1), tally.given - tally.right + 1, RISK)
    return TrackRecord(tally.cuts, tally.given, np.where(tally.right > 0, bounds, 0.0))


def with_record(decision: Decision, calls: Calls, precision: float | None, remarks: Remarks) -> Decision:
    """The rule that made some `calls`, with its record, and held to a `precision` if there is one."""
    record = track_record(calls.confidences, calls.right)
    if precision is not None and (shortfall := record.shortfall(precision)):
        remarks.warnings.append(shortfall)
    elif precision is not None:
        remarks.notes.append(
            f"The cut for a precision of {precision:g} kept {record.share_kept(precision):.1%} of "
            f"{record.labels:,} held-out training labels. It holds for data like the training data."
        )
    return replace(decision, record=record, precision=precision)
