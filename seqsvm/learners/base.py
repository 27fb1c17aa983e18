"""What every learner provides."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self

from seqsvm.core.arrays import Indices
from seqsvm.core.stage import Flow, Input, Section, Stage
from seqsvm.learners.machine import Machine
from seqsvm.tasks.base import Target, TaskName

if TYPE_CHECKING:
    from seqsvm.gram.sources import GramSource
    from seqsvm.learners.fitted import Fitted


@dataclass(frozen=True)
class Needs:
    """What a learner asks of its Gram source, for planning memory."""

    float64: bool = False
    """Whether float32 kernel values would lose too much."""
    single_pass: bool = False
    """Whether it reads each kernel value once at most, so that a large Gram matrix saves it nothing."""
    own_matrices: int = 0
    """How many float64 (rows, rows) arrays training holds at once."""


class Learner(Stage, Generic[Input]):
    """A stage that learns from labels, and so is trained again for every fold."""

    section: ClassVar[Section] = "models"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.KERNEL,)
    tasks: ClassVar[tuple[TaskName, ...]]
    label: ClassVar[str]
    """What heads its report column when the pipeline gives no title, such as "Naive Bayes"."""
    warm_start_setting: ClassVar[str | None] = None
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

    def needs(self) -> Needs:
        """What training with these settings asks of its Gram source."""
        return Needs()

    def with_solver(self, source: "GramSource", avoid_matrix: bool) -> Self:
        """These settings with `solver: auto` decided, for training on all the columns of `source`."""
        return self

    def check_target(self, target: Target) -> None:
        """Raise `Error` if the settings do not suit the task, or name a category that all the data lacks."""

    @abstractmethod
    def train(self, inputs: Input, rows: Indices, target: Target) -> Machine[Input]:
        """Learn `target`, which has one entry for each of the sorted `rows` of `inputs`.

        Every category has a member among them, but may have no non-member. Work that needs memory
        beyond the Gram source asks `memory.reserve` first.
        """

    def train_path(
        self, values: Sequence[float], inputs: Input, rows: Indices, target: Target
    ) -> Sequence[Machine[Input]]:
        """One machine for each rising value of the `warm_start_setting`."""
        return [
            self.replace(**{str(self.warm_start_setting): value}).train(inputs, rows, target)
            for value in values
        ]
