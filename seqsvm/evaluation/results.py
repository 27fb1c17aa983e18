"""What a run found: all that the metrics, the score tables and the report are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.items import Split
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.evaluation.mixes import Mix
from seqsvm.learners.machine import Summary
from seqsvm.metrics.entries import ComparedModels, ModelEntry, RunMetrics
from seqsvm.metrics.marks import no_marks
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable
from seqsvm.tasks.base import Target, Task


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One model's predictions for the items that it did not train on. Each such item appears once."""

    rows: Indices
    """Sorted rows of the dataset, the same for every model of a run."""
    split: Indices
    """Which split tested each row; -1 with per-category splits, where it differs by category."""
    scores: ScoreTable
    """Regression has one column of values, and clustering one for each cluster."""
    chosen: Sparse | None
    """Marks on the labels or cluster given; a row may have none. None for regression."""
    probabilities: ScoreTable | None = None
    """It keeps the same pairs as `scores`."""

    def against(self, target: Target) -> ScoredItems:
        """The predictions beside their items' truth. `target` is the whole dataset's."""
        tested = target.take(self.rows)
        chosen = no_marks(len(self.rows), 0) if self.chosen is None else self.chosen
        values = tested.values if target.task.numeric else None
        return ScoredItems(
            target.categories, tested.members, self.scores, chosen, self.probabilities, self.split, values
        )


@dataclass(frozen=True)
class Trial:
    """One point of a tuning grid, scored by inner cross-validation."""

    settings: Mapping[str, object]
    score: float
    vectors: float | None
    """The mean number of training items kept."""


@dataclass(frozen=True)
class Tuning:
    metric: str
    """In words, such as "accuracy"."""
    trials: tuple[Trial, ...]
    best: int
    scheme: str = "cross-validation"
    """How the trials were scored, in words."""


@dataclass(frozen=True, eq=False)
class Surface:
    """A model's fit over one or two input dimensions."""

    axes: tuple[Floats, ...]
    values: Floats
    """Shaped (len(axes[0]),) or (len(axes[0]), len(axes[1])): the value, or the best category's number."""


@dataclass(frozen=True, eq=False)
class ModelResult:
    """Apart from `predictions` and `metrics`, these describe the model that is saved."""

    name: str
    title: str
    predictions: HeldOut
    metrics: ModelEntry
    """Its entry in metrics.json."""
    trained_on: int
    kept: Indices | None = None
    """The dataset rows that it rests on: support vectors, relevance vectors, or medoids by cluster."""
    summary: Summary | None = None
    tuning: Tuning | None = None
    kernel_weights: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Learned weights, by `sum` stage and then by its input."""
    notes: tuple[str, ...] = ()
    """Sentences on its solver route, thresholds and calibration."""
    surface: Surface | None = None
    mixes: tuple[Mix, ...] = ()
    """What `weights: search` chose."""
    withholds: str = ""
    """If it abstains, then when, in words."""
    is_yardstick: bool = False
    """Whether it stands for the field's usual tool."""
    advice: tuple[str, ...] = ()
    """Sentences on settings that might do better, such as a wider list to tune over."""


@dataclass(frozen=True, eq=False)
class EigenMap:
    """Some training items on the first two axes of a kernel's eigen map."""

    kernel: str
    rows: Indices
    coordinates: Floats


@dataclass(frozen=True, eq=False)
class Leakage:
    """How close test items lie to training items, by a fixed similarity. Arrays follow `rows`."""

    measure: str
    """In words, such as "identity" or "TF-IDF cosine"."""
    threshold: float
    rows: Indices
    """The dataset rows that were checked."""
    nearest: Floats
    duplicate: Mask

    @property
    def near(self) -> Mask:
        """The items that have a duplicate or a near-duplicate."""
        return self.nearest >= self.threshold


@dataclass(frozen=True, eq=False)
class RunResult:
    name: str
    dataset: Dataset
    splits: tuple[Split, ...]
    models: tuple[ModelResult, ...]
    metrics: RunMetrics
    config: str
    """The resolved YAML."""
    versions: Mapping[str, str]
    warnings: tuple[str, ...] = ()
    leakage: Leakage | None = None
    projection: EigenMap | None = None
    choices: tuple[str, ...] = ()
    """Sentences on what was chosen for the user, such as the default kernel."""
    learning_curve: LearningCurve | None = None
    methods: str = ""
    """The models and their training in prose, for the report's methods paragraph."""
    stronger_preset: str | None = None
    """A preset that has more to offer for such data, if the models are a preset's."""


@dataclass(frozen=True, eq=False)
class RunComparison:
    """The models of several runs, measured together on their common test items."""

    task: Task
    runs: int
    test_items: int
    metrics: ComparedModels
    """Each model is named by its folder and then its own name, as in `runs/first/svm`."""
