"""Learning the rule that turns a machine's scores into labels."""

from dataclasses import dataclass, field

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.wording import count, first_few
from seqsvm.learners.decision import Decision
from seqsvm.tasks.base import Target
from seqsvm.training.calibration import calibrate
from seqsvm.training.out_of_fold import OutOfFold
from seqsvm.training.spec import Labelling, Precision
from seqsvm.training.thresholds import FEWEST_POSITIVES, best_cut, category_cuts


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def learn_decision(
    wanted: Labelling,
    target: Target,
    positive: str | None,
    held_out: OutOfFold | None,
    pairs: Indices | None,
    remarks: Remarks,
) -> Decision:
    """With no held-out scores, whatever is learned from them is left out."""
    column = None
    if target.task == "multiclass" and wanted.threshold is not None and positive in target.categories:
        column = target.categories.index(str(positive))
    thresholds = None
    if target.task == "multilabel" or column is not None:
        thresholds = _thresholds(wanted, target, column, held_out, remarks)
    calibration = calibrate(held_out, target.values, pairs) if wanted.probabilities and held_out else None
    return Decision(thresholds, column, calibration, wanted.at_least_one, wanted.abstain_below)


def _thresholds(
    wanted: Labelling, target: Target, column: int | None, held_out: OutOfFold | None, remarks: Remarks
) -> Floats:
    goal = wanted.threshold
    names = target.categories if column is None else target.categories[column : column + 1]
    if goal is None or isinstance(goal, float) or held_out is None:
        return np.full(len(names), goal if isinstance(goal, float) else 0.0)
    precision = goal.precision if isinstance(goal, Precision) else None
    aim = "the best F1" if precision is None else f"a precision of {precision:g}"
    if column is None:
        cuts, rare = category_cuts(target.values, held_out.scores, precision)
        sharing = (
            f" {count(rare.sum(), 'category', 'categories')} with fewer than {FEWEST_POSITIVES} members "
            "took a shared one."
        )
        remarks.notes.append(
            f"Thresholds were set for {aim} on held-out training scores.{sharing * bool(rare.any())}"
        )
    else:
        cuts = [best_cut(target.values[:, column], held_out.scores[:, column], precision)]
        remarks.notes.append(
            f"The threshold for {names[0]}, {cuts[0].threshold:.3g}, was set for {aim} on held-out "
            "training scores."
        )
    if missed := [
        f"{name} ({cut.precision:.2f})" for name, cut in zip(names, cuts, strict=True) if not cut.reached
    ]:
        remarks.warnings.append(
            f"{aim} cannot be reached for {first_few(missed)}; each has its most precise threshold instead"
        )
    return np.array([cut.threshold for cut in cuts])
