"""A model's scores and labels for a batch of items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Array, Floats, Mask
from seqsvm.learners.decision import Decision
from seqsvm.learners.lineages.answers import Answers


@dataclass(frozen=True, eq=False)
class Prediction:
    """Predictions for a batch of items. Regression has one column of scores and nothing chosen."""

    scores: Floats
    chosen: Mask | None
    probabilities: Floats | None
    blank: Mask
    """The items in which the model found nothing to go on. They are given no label."""
    deviations: Floats | None = None
    """The standard deviation of each predicted value, if it was asked for and the machine has one."""
    familiarity: Floats | None = None
    """How like the training items each one is, from 0 to 1, if the model can tell."""
    lineages: Answers | None = None
    """A model of lineages' labels. One that stops early may be no category, and so not among `chosen`."""

    @property
    def is_labelled(self) -> Mask:
        """The items that a classifier gives any label."""
        assert self.chosen is not None
        labelled: Mask = (self.chosen.sum(axis=1) if self.lineages is None else self.lineages.depths) > 0
        return labelled

    def decided_by(self, decision: Decision) -> Self:
        """With the labels that a rule gives, in place of any that it has."""
        if decision.lineages is None:
            chosen = decision.choose(self.scores, self.probabilities)
            return replace(self, chosen=chosen & ~self.blank[:, None])
        answers = decision.answer(self.scores).erased(self.blank)
        columns = answers.columns_among(decision.lineages.lineages)
        return replace(self, chosen=columns[:, None] == np.arange(self.scores.shape[1]), lineages=answers)

    def without_labels(self, rows: Mask) -> Self:
        """With the labels of some items withheld."""
        return replace(
            self,
            chosen=None if self.chosen is None else self.chosen & ~rows[:, None],
            lineages=self.lineages and self.lineages.withheld(rows),
        )

    def erased(self, rows: Mask) -> "Prediction":
        """With no label and NaN for every number, for items that the model should not have been given."""
        if not rows.any():
            return self

        def with_nan(values: Floats) -> Floats:
            values = values.copy()
            values[rows] = np.nan
            return values

        return Prediction(
            scores=with_nan(self.scores),
            chosen=None if self.chosen is None else self.chosen & ~rows[:, None],
            probabilities=None if self.probabilities is None else with_nan(self.probabilities),
            blank=self.blank | rows,
            deviations=None if self.deviations is None else with_nan(self.deviations),
            familiarity=None if self.familiarity is None else with_nan(self.familiarity),
            lineages=self.lineages and self.lineages.erased(rows),
        )

    def of_first(self, categories: int) -> Self:
        """With only so many of its columns. An item that was given a later category then has no label."""
        if self.chosen is None or categories == self.scores.shape[1]:
            return self
        probabilities = None if self.probabilities is None else self.probabilities[:, :categories]
        return replace(
            self,
            scores=self.scores[:, :categories],
            chosen=self.chosen[:, :categories],
            probabilities=probabilities,
        )

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """One model's predictions for several batches, end to end. There is at least one."""
        answers = [batch.lineages for batch in batches if batch.lineages]
        return cls(
            scores=np.concatenate([batch.scores for batch in batches]),
            chosen=_end_to_end([batch.chosen for batch in batches]),
            probabilities=_end_to_end([batch.probabilities for batch in batches]),
            blank=np.concatenate([batch.blank for batch in batches]),
            deviations=_end_to_end([batch.deviations for batch in batches]),
            familiarity=_end_to_end([batch.familiarity for batch in batches]),
            lineages=Answers.joined(answers) if answers else None,
        )


def _end_to_end(parts: Sequence[Array | None]) -> Array | None:
    """For something that every batch has, or none does."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None
