"""What every learner provides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.items import Target, Task
from seqsvm.core.stage import Flow, Section, Stage
from seqsvm.core.state import State, require

if TYPE_CHECKING:
    from seqsvm.kernels.sources import GramSource
    from seqsvm.learners.fitted import Fitted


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


class Machine(State):
    """A trained learner. `inputs` is a GramSource, or a Matrix for a learner that reads features."""

    def outputs(self, inputs: Any, rows: Indices) -> Floats:
        """The raw (rows, outputs) values, in float64."""
        raise NotImplementedError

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


class Learner(Stage):
    """A stage that learns from labels, and so is trained again for every fold."""

    section: ClassVar[Section] = "models"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.KERNEL,)
    tasks: ClassVar[tuple[Task, ...]]
    label: ClassVar[str]
    """What heads its report column when the pipeline gives no title, such as "Naive Bayes"."""
    precise: ClassVar[bool] = False
    """Whether it needs its Gram matrix in float64."""
    path: ClassVar[str | None] = None
    """A setting along whose rising values `train_path` is quicker than training afresh."""

    def fit(self, gram: Any, y: Any = None) -> "Fitted":
        """Train on a square Gram matrix; or on feature rows, if that is what this learner takes.

        `y` holds one label per item, or is a boolean (items, categories) array, or holds numbers to
        regress on. A learner that can do both regresses on floats and classifies anything else.
        """
        from seqsvm.learners.fitted import fit

        return fit(self, gram, y)

    @property
    def takes_rows(self) -> bool:
        """Whether `fit` takes feature rows and not a Gram matrix."""
        return Flow.KERNEL not in self.reads

    @property
    def streams(self) -> bool:
        """Whether it reads each kernel value once at most, so that a large Gram matrix saves it nothing."""
        return False

    def with_solver(self, source: "GramSource", avoid_matrix: bool) -> Self:
        """These settings with `solver: auto` decided, for training on all the columns of `source`."""
        return self

    def check_target(self, target: Target) -> None:
        """Raise `Error` if the settings do not suit the task, or name a category that all the data lacks."""

    def train(self, inputs: Any, rows: Indices, target: Target) -> Machine:
        """Learn `target`, which has one entry for each of the sorted `rows` of `inputs`.

        Every category has a member among them, but may have no non-member. Work that needs memory
        beyond the Gram source asks `memory.reserve` first.
        """
        raise NotImplementedError

    def train_path(
        self, values: Sequence[Any], inputs: Any, rows: Indices, target: Target
    ) -> Sequence[Machine]:
        """One machine for each rising value of the `path` setting."""
        return [self.replace(**{str(self.path): value}).train(inputs, rows, target) for value in values]

    def matrices(self) -> int:
        """How many float64 (rows, rows) arrays training holds at once, for planning memory."""
        return 0
