"""What training gives: a machine, and a summary of how it went."""

from abc import abstractmethod
from typing import Generic, Self

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.stage import Input
from seqsvm.core.state import State, require


class Summary(State, tag="summary"):
    """How training went, for the report and `inspect`. Arrays have one entry per name in `problems`."""

    problems: list[str]
    """A category, a pair of them ("a vs b"), or "value" for regression."""
    vectors: Indices
    """The training items that each keeps."""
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
    """A trained learner. `inputs` is a GramSource, or a Matrix for a learner that reads features."""

    @abstractmethod
    def outputs(self, inputs: Input, rows: Indices) -> Floats:
        """The raw (rows, outputs) values, in float64."""

    def scores(self, outputs: Floats) -> Floats:
        """One finite score per category or cluster; for regression, one column of values.

        Higher is likelier, and above 0 means "yes" in multilabel data.
        """
        return outputs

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
        return None
