"""Asking a trained classifier to give fewer labels: none to unfamiliar items, or only precise ones."""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Mask
from seqsvm.core.errors import Error
from seqsvm.core.progress import option, warn
from seqsvm.learners.decision import Decision
from seqsvm.learners.lineages.rule import EVEN_ODDS
from seqsvm.learners.prediction import Prediction
from seqsvm.model.familiarity.drift import DriftWatch
from seqsvm.model.familiarity.gauges import UNFAMILIAR_BELOW
from seqsvm.model.predictor import Predictor
from seqsvm.tasks import TASKS


class Caution:
    """One use of a model with the options `abstain` and `precision`. What it cannot do is refused at once.

    `precision` takes the place of the model's own, if it has one.
    """

    def __init__(self, predictor: Predictor, abstain: bool = False, precision: float | None = None) -> None:
        if abstain:
            require_familiarity(predictor, option("abstain"))
        self.abstain, self._own = abstain, predictor.learned.decision
        self.decision = self._own if precision is None else _at_precision(predictor, precision)
        """The model's rule for giving labels, at the precision that was asked for."""
        if abstain and self.decision.lineages:  # a lineage may be familiar at its upper ranks alone
            least = max(self.decision.abstain_below or 0.0, EVEN_ODDS)
            self.decision = replace(self.decision, abstain_below=least)
        record, wanted = self.decision.record, self.decision.precision
        if record is not None and wanted is not None and (shortfall := record.shortfall(wanted)):
            warn(f"{predictor.node.name}: {shortfall}")
        self._drift = DriftWatch(predictor.familiarity, predictor.learned.classes)

    def applied(self, prediction: Prediction) -> Prediction:
        """The model's own prediction for a batch, with just the labels that this much caution allows."""
        if prediction.chosen is None:
            return prediction
        if self._own.precision is None:
            self._drift.see(prediction)
        else:  # the usual mix of labels was counted before any was withheld for a precision
            self._drift.see(prediction.decided_by(replace(self._own, precision=None)))
        if self.decision is not self._own:
            prediction = prediction.decided_by(self.decision)
        return prediction.without_labels(unfamiliar(prediction)) if self.abstain else prediction

    def warn_of_drift(self) -> None:
        """Say so if the batches, taken together, were unlike the training items."""
        self._drift.warn(self.abstain)


def unfamiliar(prediction: Prediction) -> Mask:
    """The items that are unlike the training items. A model that cannot tell finds none."""
    if prediction.familiarity is None:
        return np.zeros(len(prediction.blank), bool)
    return prediction.familiarity < UNFAMILIAR_BELOW


def withholding(decision: Decision, abstain: bool = False) -> str:
    """For people: when a label is withheld, or nothing if none ever is.

    >>> withholding(Decision(abstain_below=0.8), abstain=True)
    'if unfamiliar, and below a probability of 0.8'
    """
    reasons = []
    if abstain:
        reasons.append("if unfamiliar")
    if decision.abstain_below is not None:
        reasons.append(f"below a probability of {decision.abstain_below:g}")
    if decision.precision is not None:
        reasons.append(f"for a precision of {decision.precision:g}")
    return ", and ".join(reasons)


def require_familiarity(predictor: Predictor, asker: str) -> None:
    """Refuse `asker`, an option or a method, if the model cannot tell which items are familiar."""
    _require_classifier(predictor, asker)
    if predictor.familiarity is None:
        raise Error(
            f"{asker} needs a model that has learned which items are familiar, and this one was saved "
            "before seqsvm did that; train it again"
        )


def _at_precision(predictor: Predictor, precision: float) -> Decision:
    flag, decision = option("precision"), predictor.learned.decision
    if not 0 < precision <= 1:
        raise Error(f"{flag} should be a share above 0 and at most 1, such as 0.95, not {precision:g}")
    _require_classifier(predictor, flag)
    if decision.record is None:
        raise Error(
            f"{flag} needs a record of how the model did on held-out items, and this one has none; train "
            f"it again, with `precision: {precision:g}` or `probabilities: true` in its settings"
        )
    return replace(decision, precision=precision)


def _require_classifier(predictor: Predictor, asker: str) -> None:
    if not TASKS[predictor.learned.task].classifies:
        raise Error(f"{asker} is for classifiers, and this model is for {predictor.learned.task}")
