"""What a model of lineages learns beyond its scores."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.lineages import NO_NODE, Tree
from seqsvm.core.state import State, require
from seqsvm.learners.lineages.answers import Answers
from seqsvm.learners.lineages.descent import SHORTLIST, Descent, descend
from seqsvm.metrics.tables.selection import best_columns
from seqsvm.solvers.platt import sigmoid

EVEN_ODDS = 0.5
KINDS_OF_EVIDENCE = 3

_LEAST_PERCENTILE = 0.01


class LineageRule(State, tag="lineage_rule"):
    """Gives each item a path in the tree, and at each rank `sigmoid(weights · evidence + intercept)`.

    >>> answers = LineageRule.unlearned(["a.x", "a.y"], ".").answer(np.log([[1, 3]]))
    >>> answers.labels, answers.confidences.round(2).tolist()
    (['a.y'], [[1.0, 0.75]])
    """

    lineages: list[str]
    """The model's categories."""
    joiner: str
    sharpness: float
    """Of the softmax that gives the classes their shares."""
    usual_scores: Floats
    """Evenly spaced quantiles of held-out items' best scores, including items whose class was held out."""
    weights: Floats
    """(ranks, kinds of evidence)."""
    intercepts: Floats
    last_is_none: bool = False

    @classmethod
    def unlearned(cls, lineages: Sequence[str], joiner: str, last_is_none: bool = False) -> Self:
        """A rule whose confidence in a node is just the node's share."""
        ranks = Tree(lineages, joiner).ranks
        weights = np.tile(np.eye(KINDS_OF_EVIDENCE)[0], (ranks, 1))
        return cls(list(lineages), joiner, 1.0, np.zeros(1), weights, np.zeros(ranks), last_is_none)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.lineages, self.joiner)

    def answer(self, scores: Floats) -> Answers:
        """From (items, categories) scores, with NaN for an item that has none."""
        scores = np.where(np.isnan(scores), -np.inf, scores)
        shortlist = best_columns(scores, SHORTLIST)
        return self.answer_from(shortlist, np.take_along_axis(scores, shortlist, axis=1))

    def answer_from(self, shortlist: Indices, scores: Floats) -> Answers:
        """From each item's best classes and their scores.

        Where the likeliest class is a short lineage, the answer goes further only at better than even odds.
        """
        descent = descend(self.tree.paths[shortlist], scores.astype(np.float64), self.sharpness)
        by_rank = sigmoid((self.evidence(descent) * self.weights).sum(axis=2) + self.intercepts)
        confidences = np.where(descent.paths == NO_NODE, np.nan, np.minimum.accumulate(by_rank, axis=1))
        stops = (descent.paths == NO_NODE) | (descent.is_optional & (confidences < EVEN_ODDS))
        depths = np.logical_and.accumulate(~stops, axis=1).sum(axis=1)
        answers = Answers(self.tree, descent.paths, confidences, depths)
        if self.last_is_none:
            return answers.erased(descent.paths[:, 0] == self.tree.paths[-1, 0])
        return answers

    def evidence(self, descent: Descent) -> Floats:
        """(items, ranks, kinds): a node's log-odds, its top score, and the log of that score's percentile.

        The last falls steeply among the lowest scores, which are those of items from unknown classes.
        """
        steps = np.linspace(_LEAST_PERCENTILE, 1, len(self.usual_scores))
        percentiles = np.interp(descent.top_scores, self.usual_scores, steps)
        return np.stack([descent.log_odds, descent.top_scores, np.log(percentiles)], axis=2)

    def check(self) -> None:
        require(bool(self.joiner), "its lineages have no mark between ranks")
        require(0 < self.sharpness < np.inf, "the sharpness of its lineages is out of range")
        require(self.usual_scores.ndim == 1 and len(self.usual_scores), "its usual scores are missing")
        ranks = self.tree.ranks
        fits = self.weights.shape == (ranks, KINDS_OF_EVIDENCE) and self.intercepts.shape == (ranks,)
        require(fits, "its confidences do not fit its ranks")
