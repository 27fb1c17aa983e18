"""What a pipeline asks of one model, beyond its stage's own settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from seqsvm.core.settings import Settings
from seqsvm.model.graph import Node
from seqsvm.training.kernel_weights import open_sums


class Precision(Settings):
    precision: float = Field(gt=0, le=1)
    """The share of the labels given that must be right."""


class Labelling(Settings):
    """How a classifier's scores become labels. All of it is learned from out-of-fold training scores."""

    probabilities: bool = False
    """Give probabilities, by Platt scaling."""
    threshold: Literal["f1"] | float | Precision | None = None
    """The score above which a label is given: `f1` to maximise F1, `{precision: 0.95}` for the best
    recall at that precision, or a number. For multilabel data, or two classes with `data.positive`."""
    at_least_one: bool = False
    """In multilabel data, give the best label to an item that passes no threshold."""
    abstain_below: float | None = Field(None, gt=0, le=1)
    """Give no label whose probability is below this. It needs `probabilities`."""

    @field_validator("threshold", mode="before")
    @classmethod
    def _not_a_switch(cls, threshold: Any) -> Any:
        """As a number, `True` would be a threshold of 1."""
        return str(threshold) if isinstance(threshold, bool) else threshold

    @property
    def is_learned(self) -> bool:
        return self.probabilities or self.threshold == "f1" or isinstance(self.threshold, Precision)


class Evaluation(Settings):
    """How items are split for testing and tuning."""

    folds: int = Field(5, ge=2)
    """Folds of cross-validation, when the data brings no test set, folds or tasks of its own."""
    inner_folds: int = Field(5, ge=2)
    """Folds within each training set, for `tune`, thresholds and probabilities."""
    group_similar: Annotated[Annotated[float, Field(gt=0, le=1)] | bool, Field(union_mode="smart")] = False
    """Keep near-duplicates on one side of every fold: `true`, or the similarity at which items are joined."""


@dataclass(frozen=True, eq=False)
class ModelSpec:
    node: Node
    title: str
    labelling: Labelling = field(default_factory=Labelling)
    tune: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """Values to try, by setting: `C` for the model's own, `mismatch.k` for another stage's."""

    @property
    def has_fixed_inputs(self) -> bool:
        """Whether no stage that it reads is tuned or learns from labels."""
        return not open_sums(self.node) and not any("." in key for key in self.tune)

    @property
    def needs_inner_folds(self) -> bool:
        return bool(self.tune) or self.labelling.is_learned
