"""The types of the entries of metrics.json. A figure is a plain float, or None where it is undefined."""

from typing import Literal, NotRequired, TypedDict


class Ranking(TypedDict):
    """How well scores rank the members of a category, whatever the threshold."""

    break_even: float | None
    roc_auc: float | None
    roc50: float | None
    average_precision: float | None


class BinaryFigures(Ranking):
    """The figures of yes-or-no decisions: one category's, or an average over the categories."""

    precision: float | None
    recall: float | None
    f1: float | None
    mcc: float | None


class CategoryFigures(BinaryFigures):
    support: int
    """The category's members among the test items."""


class MicroFigures(BinaryFigures):
    break_even_per_category: float | None


class LevelEntry(TypedDict):
    """The figures of one rank of lineages."""

    level: int
    """Counted from 1, at the top."""
    name: str | None
    """Such as "genus", if the labels say."""
    support: int
    """The test items whose label reaches this rank."""
    accuracy: float | None
    """The share of those that were given the right name."""
    precision: float | None
    """The share of the names given that were right, less the `unchecked`."""
    coverage: float | None
    """The share of all the test items that were given a name."""
    unchecked: int
    """The names given to items whose label stops short of this rank."""


class LineageFigures(TypedDict):
    """Shares of the test items. The first three add up to the last."""

    exact: float | None
    shorter: float | None
    """Right, but it stops before the label does."""
    longer: float | None
    """Right as far as the label goes, and then it goes on."""
    no_wrong_name: float | None


class Figures(TypedDict, total=False):
    """One model's figures on some test items. The task decides which keys there are."""

    accuracy: float | None
    mcc: float | None
    coverage: float | None
    """The share of the items that were given a label."""
    micro: MicroFigures
    macro: BinaryFigures
    categories: dict[str, CategoryFigures]
    log_loss: float | None
    brier: float | None
    levels: list[LevelEntry]
    lineages: LineageFigures

    rmse: float | None
    mae: float | None
    r2: float | None
    spearman: float | None

    clusters: int
    sizes: list[int] | None
    adjusted_rand: float | None
    normalized_mutual_information: float | None
    purity: float | None


class FoldEntry(Figures):
    name: str
    train: int
    test: int


class CandidateEntry(TypedDict):
    score: float | None
    share: float
    left_out: str | None


class SearchEntry(TypedDict):
    """How a sum's mix was chosen."""

    measure: str
    score: float | None
    items: int
    candidates: dict[str, CandidateEntry]


class ModelEntry(Figures, total=False):
    folds: list[FoldEntry]
    intervals: dict[str, list[float] | None]
    """[low, high] for each headline figure, by its key."""
    approximate: bool
    """There, and true, if only each item's best scores were kept, so that ranking figures are estimates."""
    kept: int
    converged: bool
    kernel_weights: dict[str, dict[str, float]]
    tuned: dict[str, object]
    kernel_search: dict[str, SearchEntry]


class Lead(TypedDict):
    """How far the best model is ahead of another."""

    lead: float
    interval: list[float]
    p_value: float
    significant: bool


class PairedTest(TypedDict):
    """The best model on one figure, against each other model by name."""

    best: str
    others: dict[str, Lead]


UnitKind = Literal["items", "groups", "tasks"]
"""What the bootstrap draws. `tasks` are per-category splits."""


class ComparisonEntry(TypedDict):
    resampled: UnitKind
    units: int
    resamples: int
    confidence: float
    figures: dict[str, PairedTest]


class DataEntry(TypedDict):
    train: int
    test: int
    categories: int
    task: str


class BandEntry(TypedDict):
    """The test items within one range of similarity to the training items."""

    name: str
    items: int
    models: dict[str, float | None]


class LeakageEntry(TypedDict):
    measure: str
    threshold: float
    checked: int
    duplicates: int
    near_duplicates: int
    coverage: float | None
    """For identity: the share of the shorter sequence that an alignment must cover."""
    figure: str
    """The key of the figure that the bands give."""
    bands: list[BandEntry]
    without_near_duplicates: BandEntry


class ComparedModels(TypedDict):
    """Some models that were tested on the same items."""

    models: dict[str, ModelEntry]
    comparison: NotRequired[ComparisonEntry | None]


class RunMetrics(ComparedModels):
    """All of metrics.json."""

    format: int
    data: DataEntry
    leakage: NotRequired[LeakageEntry]
