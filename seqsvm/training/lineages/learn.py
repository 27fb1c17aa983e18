"""Learning how sure a model is at each rank of a lineage, and where to stop for a precision."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.lineages import NO_NODE
from seqsvm.learners.lineages.descent import SHORTLIST, descend
from seqsvm.learners.lineages.rule import LineageRule
from seqsvm.learners.track_record import TrackRecord
from seqsvm.metrics.lineages import Marking
from seqsvm.solvers.platt import sigmoid
from seqsvm.solvers.softmax import fit_softmax
from seqsvm.training.calls import FoldScores
from seqsvm.training.precision import MOST_CUTS, lower_bounds
from seqsvm.training.training_set import TrainingSet

STRANGERS_PER_MEMBER = 0.1
"""Confidences allow for this many items from new branches beside each item like the training items."""

_MOST_FITTED = 5000  # of members, and of strangers; they settle the few numbers of a rank
_QUANTILES = 100
_PENALTY = 0.03  # on the weights; a small set has few strangers, which a heavier one would drown out
_FEWEST_NAMES = 30  # for a rank's own precision to count
_WIDEST_LOG_ODDS = 8.0


@dataclass(frozen=True, eq=False)
class Shortlisted:
    """Held-out items, each with its best classes and their scores."""

    classes: Indices
    scores: Floats
    labels: Indices
    """Each item's own class."""

    @classmethod
    def of(cls, held_out: FoldScores) -> "Shortlisted":
        classes, best = held_out.scores.best(min(SHORTLIST, held_out.scores.shape[1]))
        return cls(classes, best.astype(np.float64), held_out.training_set.scored_target.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def sample(self, size: int, seed: int) -> "Shortlisted":
        rows = np.random.default_rng(seed).permutation(len(self))[:size]
        return Shortlisted(self.classes[rows], self.scores[rows], self.labels[rows])

    def followed_by(self, other: "Shortlisted") -> "Shortlisted":
        return Shortlisted(*map(np.concatenate, zip(astuple(self), astuple(other), strict=True)))


def learn_lineages(
    training_set: TrainingSet, held_out: FoldScores | None, strangers: FoldScores | None
) -> tuple[LineageRule, TrackRecord | None]:
    """A model's rule, and its record if it has held-out scores. Strangers play no part in the record."""
    target = training_set.target
    assert target.task.joiner is not None
    rule = LineageRule.unlearned(target.categories, target.task.joiner, target.last_is_none)
    if held_out is None:
        return rule, None
    members = Shortlisted.of(held_out)
    others = [] if strangers is None else [Shortlisted.of(strangers)]
    rule = _fitted(rule, *(items.sample(_MOST_FITTED, training_set.seed) for items in (members, *others)))
    return rule, _record(rule, members)


def _fitted(rule: LineageRule, members: Shortlisted, strangers: Shortlisted | None = None) -> LineageRule:
    """The rule with its scales, and for each rank a logistic regression of "right" on the evidence."""
    items, counts = members, np.ones(len(members))
    if strangers is not None:
        items = members.followed_by(strangers)
        weight = STRANGERS_PER_MEMBER * len(members) / len(strangers)
        counts = np.append(counts, np.full(len(strangers), weight))
    usual_scores = np.quantile(items.scores.max(axis=1), np.linspace(0, 1, _QUANTILES))
    rule = replace(rule, sharpness=_sharpness(members), usual_scores=usual_scores)
    descent = descend(rule.tree.paths[items.classes], items.scores, rule.sharpness)
    evidence, marking = rule.evidence(descent), _marking(rule, items.labels, descent.paths)
    weights, intercepts = rule.weights.copy(), rule.intercepts.copy()
    for rank in range(rule.tree.ranks):
        right = marking.right[:, rank]
        if (judged := right | marking.wrong[:, rank]).any():
            weights[rank], intercepts[rank] = _fit_rank(evidence[judged, rank], right[judged], counts[judged])
    return replace(rule, weights=weights, intercepts=intercepts)


def _marking(rule: LineageRule, labels: Indices, given: Indices) -> Marking:
    is_none = rule.last_is_none & (labels == len(rule.lineages) - 1)
    return Marking.of(rule.tree.paths_of(labels + is_none), given)


def _sharpness(held_out: Shortlisted) -> float:
    """That under which the items' own classes are likeliest, of those that are on their shortlists."""
    is_listed = np.isfinite(held_out.scores)
    is_own = is_listed & (held_out.classes == held_out.labels[:, None])
    rows = is_own.any(axis=1)
    margins = np.where(is_listed[rows], held_out.scores[rows] - held_out.scores[is_own][:, None], 0)
    if not margins.any():
        return 1.0
    scale = float(np.abs(margins[margins != 0]).mean())  # learners' scores have any unit
    return float(fit_softmax(margins[None] / scale, is_listed[rows] * 1.0, prior=np.ones(1))[0]) / scale


def _fit_rank(evidence: Floats, is_right: Mask, counts: Floats) -> tuple[Floats, float]:
    """Weights, which are positive so that more evidence is never worse, and an intercept."""
    centre, spread = evidence.mean(axis=0), evidence.std(axis=0)
    spread = np.where(spread > 1e-6 * np.abs(centre), spread, np.inf)  # what never varies says nothing
    # This is a softmax of two outcomes, whose intercept is the difference of two positive weights.
    kinds = np.vstack([((evidence - centre) / spread).T, np.ones(len(counts)), -np.ones(len(counts))])
    margins = np.stack([np.zeros_like(kinds), np.where(is_right, -kinds, kinds)], axis=2)
    *fitted, up, down = fit_softmax(
        margins, np.ones(margins.shape[1:]), np.ones(len(kinds)), counts / _PENALTY
    )
    weights = np.array(fitted) / spread
    return weights, float(up - down - weights @ centre)


def _record(rule: LineageRule, held_out: Shortlisted) -> TrackRecord:
    """At each cut: how many held-out items get a label, and the precision that can be promised.

    That is a bound on the share of the labels that hold no wrong name. Sure upper ranks must not hide a poor
    lower one, so it is also at most the share of right names at any one rank.
    """
    answers = rule.answer_from(held_out.classes, held_out.scores)
    is_given = np.arange(rule.tree.ranks) < answers.depths[:, None]
    marking = _marking(rule, held_out.labels, np.where(is_given, answers.paths, NO_NODE))
    cuts = _cuts(answers.confidences[is_given])

    def reaching(names: Mask) -> Indices:
        """At each cut, how many items are given any of these names."""
        highest = np.sort(np.where(names, answers.confidences, -np.inf).max(axis=1))
        return len(highest) - np.searchsorted(highest, cuts)

    given = reaching(is_given)
    bounds = lower_bounds(given - reaching(marking.wrong), given)
    for is_rank in np.eye(rule.tree.ranks, dtype=bool):
        right, wrong = reaching(marking.right & is_rank), reaching(marking.wrong & is_rank)
        telling = right + wrong >= _FEWEST_NAMES
        bounds[telling] = np.minimum(bounds[telling], right[telling] / (right + wrong)[telling])
    return TrackRecord(cuts, given, bounds)


def _cuts(confidences: Floats) -> Floats:
    """Falling cuts, evenly spaced in log-odds. The last lets every name pass."""
    cuts = sigmoid(np.linspace(_WIDEST_LOG_ODDS, -_WIDEST_LOG_ODDS, MOST_CUTS))
    lowest = confidences.min(initial=1.0)
    return np.append(cuts[cuts > lowest], lowest)
