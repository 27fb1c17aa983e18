"""What precision can be promised, from labels that were given out of fold."""

from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.learners.decision import Decision
from seqsvm.learners.track_record import TrackRecord
from seqsvm.metrics.coverage import Tally
from seqsvm.training.labelling import Remarks

RISK = 0.01
"""The chance that the true precision at one cut is below its bound. Taking the lowest of many cuts adds to
the chance, and so does a small test set, yet the promise should be seen to hold nine times in ten."""
MOST_CUTS = 400


def track_record(confidences: Floats, right: Mask) -> TrackRecord:
    """From the confidence in each held-out label, and whether the label was right.

    The bound at each cut is Clopper and Pearson's: the `RISK` quantile of `Beta(right, wrong + 1)`. So the
    fewer the labels, the wider the margin. Here 70 labels in a row are right, which is too few for 0.99:

    >>> confidences = np.arange(100, 0, -1) / 100
    >>> record = track_record(confidences, right=confidences > 0.3)
    >>> record.cut_for(0.9), record.cut_for(0.99)
    (0.3, inf)
    """
    tally = Tally.of(confidences, right, MOST_CUTS)
    return TrackRecord(tally.cuts, tally.given, lower_bounds(tally.right, tally.given))


def lower_bounds(right: Indices, given: Indices) -> Floats:
    """On the precision behind each pair of counts."""
    return np.where(right > 0, betaincinv(np.maximum(right, 1), given - right + 1, RISK), 0.0)


def with_record(
    decision: Decision, record: TrackRecord, precision: float | None, remarks: Remarks
) -> Decision:
    """The rule with its record, and held to a `precision` if there is one."""
    if precision is not None and (shortfall := record.shortfall(precision)):
        remarks.warnings.append(shortfall)
    elif precision is not None:
        remarks.notes.append(
            f"The cut for a precision of {precision:g} kept {record.share_kept(precision):.1%} of "
            f"{record.labels:,} held-out training labels. It holds for data like the training data."
        )
    return replace(decision, record=record, precision=precision)
