"""What every learner provides."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self

from numpy.typing import ArrayLike

from seqsvm.core.arrays import Indices, Matrix
from seqsvm.core.stage import Flow, Input, Section, Stage
from seqsvm.gram.sources import GramSource
from seqsvm.learners.fitted import Fitted, fit
from seqsvm.learners.machine import Machine
from seqsvm.tasks.base import Target, TaskName


@dataclass(frozen=True)
class Needs:
    """What a learner asks of its Gram source, for planning memory."""

    float64: bool = False
    """Whether float32 kernel values would lose too much."""
    single_pass: bool = False
    """Whether it reads each kernel value once at most, so that a large Gram matrix saves it nothing."""
    own_matrices: int = 0
    """How many float64 (rows, rows) arrays training holds at once."""
    landmarks: int = 0
    """From how many items it approximates the kernel, in place of reading a Gram matrix. 0 if it does not."""


class Learner(Stage, Generic[Input]):
    """A stage that learns from labels, and so is trained again for every fold.

    A subclass sets `type`, `label` and `tasks`, and defines `train`. Its input is a `GramSource`; or a
    `Matrix` if it sets `reads = (Flow.MATRIX,)`, or the items' strings with `(Flow.STRINGS,)`.

    >>> from seqsvm.learners import KNN
    >>> KNN(k=1).fit([[1, 0], [0, 1]], ["a", "b"]).predict([[0.1, 0.8]]).tolist()
    ['b']
    """

    section: ClassVar[Section] = "models"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.KERNEL,)
    tasks: ClassVar[tuple[TaskName, ...]]
    label: ClassVar[str]
    """What heads its report column when the pipeline gives no title, such as "Naive Bayes"."""
    warm_start_setting: ClassVar[str | None] = None
    """A setting along whose rising values `train_path` is quicker than training afresh."""
    is_yardstick: ClassVar[bool] = False
    """Whether it answers as a BLAST search would. The report's verdict holds the first model against it."""

    def fit(self: "Learner", gram: ArrayLike | Matrix, y: ArrayLike | Matrix | None = None) -> Fitted:
        """Train on plain arrays.

        Args:
            gram: A square Gram matrix; or feature rows or sequences, if that is what this learner takes.
                A 0 on a matrix's diagonal is taken for an item with no features, which is nobody's neighbour.
            y: One label per item, a boolean (items, categories) array, or numbers to regress on. A learner
                that can do both regresses on floats and classifies anything else.
        """
        return fit(self, gram, y)

    @property
    def takes_rows(self) -> bool:
        """Whether `fit` takes feature rows and not a Gram matrix."""
        return Flow.KERNEL not in self.reads

    @property
    def may_take_rows(self) -> bool:
        """Whether `with_solver` can spare it a Gram matrix, given a kernel with explicit features."""
        return self.takes_rows

    def needs(self) -> Needs:
        """What training with these settings asks of its Gram source."""
        return Needs()

    def with_solver(self, source: GramSource, avoid_matrix: bool) -> Self:
        """These settings with `solver: auto` decided, for training on all the columns of `source`."""
        return self

    def at_low_rank(self) -> list[Self]:
        """These settings with the kernel approximated, in each way that they allow, the closest first."""
        return []

    def with_landmarks(self, most: int) -> Self:
        """These settings with no more than so many landmarks, if they have any."""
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
