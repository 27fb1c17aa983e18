"""What training gives: a machine, and a summary of how it went."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Generic, Self, TypeAlias

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix
from seqsvm.core.stage import Input
from seqsvm.core.state import State, require
from seqsvm.gram.sources import GramSource
from seqsvm.learners.terms import InputNames, Terms

LearnerInput: TypeAlias = GramSource | Matrix | list[str]
"""What a learner reads, with a row for each item: kernel values, features or the items' own strings."""


class Summary(State, tag="summary"):
    """How training went, for the report and `inspect`. Arrays have one entry per name in `problems`."""

    problems: list[str]
    """A category, a pair of them ("a vs b"), or "value" for regression."""
    vectors: Indices
    """How many training items each problem keeps."""
    iterations: Indices
    converged: Mask
    margins: Floats | None = None
    """`2 / |w|`."""
    objectives: Floats | None = None
    solver: str = ""
    advice: str = ""
    """When something did not converge or is not separable: which, and what to change."""

    def check(self) -> None:
        arrays = (self.vectors, self.iterations, self.converged, self.margins, self.objectives)
        shapes = {array.shape for array in arrays if array is not None}
        require(shapes == {(len(self.problems),)}, "the training summary should have one entry per problem")


class Machine(State, Generic[Input]):
    """A trained learner. Its input is a GramSource, unless its learner reads features or strings.

    Only `outputs` is required, and for a machine that reads a kernel, `columns` and `compacted`.
    """

    gives_deviations: ClassVar[bool] = False
    """Whether `deviations` gives any. A saved model must then keep the items of all its `columns`."""
    blank_note: ClassVar[str] = "no_features"
    """What `predict` notes of an item that has no features, or that is `unanswered`."""
    about_weights: ClassVar[str] = ""
    """For people: how to read `output_terms`."""
    about_contributions: ClassVar[str] = "The contributions and the bias add up to the score."
    """For people: how to read `item_terms`."""

    @abstractmethod
    def outputs(self, inputs: Input, rows: Indices) -> Floats:
        """The raw (rows, outputs) values, in float64."""

    def scores(self, outputs: Floats) -> Floats:
        """One finite score per category or cluster; for regression, one column of values.

        Higher is likelier, and above 0 means "yes" in multilabel data.
        """
        return outputs

    def unanswered(self, outputs: Floats) -> Mask:
        """The items for which it has nothing to go on. They are given no label."""
        return np.zeros(len(outputs), bool)

    def deviations(self, inputs: Input, rows: Indices, training: Input | None = None) -> Floats | None:
        """The standard deviation of each of the `outputs`, in their shape, or None if it has none.

        It may also read the training items against each other. A source that was trained on has them as
        its first rows. For a source of new items, `training` is a second one with the same columns, whose
        rows are those columns' items.
        """
        return None

    def pairs(self) -> Indices | None:
        """For one-vs-one: each output's two categories, the first being its positive side."""
        return None

    def columns(self) -> Indices | None:
        """The Gram source's columns that `outputs` reads, or None if it reads features."""
        return None

    def compacted(self) -> Self:
        """The same machine for a source whose columns are just `columns()`, in that order."""
        return self

    def training_summary(self) -> Summary | None:
        """How training went, if there is anything to say."""
        return None

    def output_terms(self, output: int, names: InputNames) -> Terms | None:
        """What counts towards an output whatever the item, or None if the machine cannot say."""
        return None

    def item_terms(self, item: Input, output: int, names: InputNames) -> Terms | None:
        """Contributions that add up, with their bias, to a score of the one item in `item`.

        If a machine gives None, `explain` measures how the score changes when each input is set to 0.
        """
        return None


class SupportMachine(Machine[GramSource]):
    """A machine that reads the kernel against some of the training items."""

    support: Indices
    """Their columns in the Gram source."""

    def columns(self) -> Indices:
        return self.support

    def compacted(self) -> Self:
        return replace(self, support=np.arange(len(self.support)))
