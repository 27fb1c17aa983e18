"""Learning the rule that turns a machine's scores into labels."""

from dataclasses import dataclass, field

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.wording import count, first_few
from seqsvm.learners.decision import Decision
from seqsvm.metrics.tables import ScoreTable
from seqsvm.metrics.thresholds import FEWEST_POSITIVES, Cut, best_cut, category_cuts
from seqsvm.tasks.base import Target
from seqsvm.training.calibration import calibrate, with_softmax
from seqsvm.training.out_of_fold import OutOfFold
from seqsvm.training.spec import Labelling, Precision


@dataclass
class Remarks:
    """What training has to tell the user. Notes go into the report and the model file."""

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
    """The rule for a machine trained on `target`. `pairs` are its one-vs-one problems, if it has any.

    With no `held_out` scores, whatever is learned from them is left out.
    """
    task = target.task
    columns = task.thresholded(target.categories, None if wanted.threshold is None else positive)
    thresholds = (
        _thresholds(wanted, target, columns, held_out, remarks) if columns or task.overlapping else None
    )
    calibration = None
    if wanted.probabilities and held_out:
        calibration = calibrate(held_out, target.members, pairs)
        if task.exclusive:
            calibration = with_softmax(calibration, held_out.scores, target.members)
        _remark_on_unscored_classes(target, held_out, remarks)
    positive_column = columns[0] if columns and task.exclusive else None
    return Decision(thresholds, positive_column, calibration, wanted.at_least_one, wanted.abstain_below)


def _thresholds(
    wanted: Labelling, target: Target, columns: list[int], held_out: OutOfFold | None, remarks: Remarks
) -> Floats:
    goal = wanted.threshold
    if isinstance(goal, float):
        return np.full(len(columns), goal)
    if goal is None or held_out is None:
        return np.zeros(len(columns))
    precision = goal.precision if isinstance(goal, Precision) else None
    if target.task.overlapping:
        cuts = _cuts_for_every_category(target, held_out.scores, precision, remarks)
    else:
        cuts = [_cut_for_one_class(target, column, held_out.scores, precision, remarks) for column in columns]
    missed = [
        f"{target.categories[column]} ({cut.precision:.2f})"
        for column, cut in zip(columns, cuts, strict=True)
        if not cut.reached
    ]
    if missed:
        remarks.warnings.append(
            f"{_aim(precision)} cannot be reached for {first_few(missed)}; each has its most precise "
            "threshold instead"
        )
    return np.array([cut.threshold for cut in cuts])


def _cuts_for_every_category(
    target: Target, scores: ScoreTable, precision: float | None, remarks: Remarks
) -> list[Cut]:
    cuts, rare = category_cuts(target.members, scores, precision)
    note = f"Thresholds were set for {_aim(precision)} on held-out training scores."
    if rare.any():
        sharing = count(int(rare.sum()), "category", "categories")
        note += f" {sharing} with fewer than {FEWEST_POSITIVES} members took a shared one."
    remarks.notes.append(note)
    return cuts


def _cut_for_one_class(
    target: Target, column: int, scores: ScoreTable, precision: float | None, remarks: Remarks
) -> Cut:
    (ranked,) = scores.by_category(target.members, np.array([column]))
    cut = best_cut(ranked, precision)
    remarks.notes.append(
        f"The threshold for {target.categories[column]}, {cut.threshold:.3g}, was set for {_aim(precision)} "
        "on held-out training scores."
    )
    return cut


def _aim(precision: float | None) -> str:
    return "the best F1" if precision is None else f"a precision of {precision:g}"


def _remark_on_unscored_classes(target: Target, held_out: OutOfFold, remarks: Remarks) -> None:
    """While a category's only item or group is held out, no machine knows the category.

    Calibration then never sees how its members score. That is harmless for a few rare categories, which
    take a fit shared with the others, but not when there are too few others.
    """
    scored = target.members.indices[np.isfinite(held_out.scores.of_members(target.members))]
    unscored = [
        target.categories[column] for column in np.setdiff1d(np.arange(len(target.categories)), scored)
    ]
    if not unscored:
        return
    which = f"{count(len(unscored), 'category was', 'categories were')} never both trained on and held out"
    if 2 * len(unscored) >= len(target.categories):
        remarks.warnings.append(
            f"its probabilities cannot be trusted, because {which} ({first_few(unscored)}). That needs two "
            "training items, groups or periods; add items, or set probabilities: false"
        )
    else:
        remarks.notes.append(f"For want of items, {which}. Probabilities there rest on the others' scores.")
