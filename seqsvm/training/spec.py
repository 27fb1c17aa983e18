"""What a pipeline asks of one model, beyond its stage's own settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, field_validator

from seqsvm.core.settings import Settings
from seqsvm.core.stage import Flow
from seqsvm.evaluation.mixes import Mix
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.training.kernel_weights import open_sums


class Precision(Settings):
    precision: float = Field(gt=0, le=1)
    """The share of the labels given that must be right."""


class Labelling(Settings):
    """How a classifier's scores become labels. All of it is learned from out-of-fold training scores."""

    probabilities: bool = False
    """Give probabilities, by Platt scaling and, among many classes, a softmax."""
    threshold: Literal["f1"] | float | Precision | None = None
    """The score above which a label is given: `f1` to maximise F1, `{precision: 0.95}` for the best
    recall at that precision, or a number. For multilabel data, or two classes with `data.positive`."""
    at_least_one: bool = False
    """In multilabel data, give the best label to an item that passes no threshold."""
    abstain_below: float | None = Field(None, gt=0, le=1)
    """Give no label whose probability is below this. It needs `probabilities`."""
    precision: float | None = Field(None, gt=0, le=1)
    """Give only labels that are right at least this often, on data like the training data. The cut is set on
    out-of-fold scores, with a margin for their number."""

    @field_validator("threshold", mode="before")
    @classmethod
    def _not_a_switch(cls, threshold: object) -> object:
        """As a number, `True` would be a threshold of 1."""
        return str(threshold) if isinstance(threshold, bool) else threshold

    @property
    def is_learned(self) -> bool:
        learns_threshold = self.threshold == "f1" or isinstance(self.threshold, Precision)
        return self.probabilities or self.precision is not None or learns_threshold


class Evaluation(Settings):
    """How items are split for testing and tuning."""

    folds: int = Field(5, ge=2)
    """Folds of cross-validation, when the data brings no test set, folds or tasks of its own. With
    `data.columns.time`, the latest `1 / folds` of the items are tested."""
    inner_folds: int = Field(5, ge=2)
    """Folds within each training set, for `tune`, thresholds and probabilities."""
    group_similar: Annotated[Annotated[float, Field(gt=0, le=1)] | bool, Field(union_mode="smart")] = False
    """Keep near-duplicates on one side of every fold: `true`, or the similarity at which items are joined."""
    max_identity: float | None = Field(None, gt=0, le=1)
    """Keep sequences on one side of every fold if they have this identity or more, over at least half of the
    shorter one. 0.3 is usual for proteins."""

    @field_validator("max_identity", mode="before")
    @classmethod
    def _a_fraction(cls, identity: object) -> object:
        if isinstance(identity, bool) or (isinstance(identity, int | float) and identity > 1):
            raise ValueError("should be a fraction, such as 0.3 for 30% identity")
        return identity


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A model as the pipeline describes it: its stages, its title, what to tune and how to give labels."""

    node: Node
    title: str
    labelling: Labelling = field(default_factory=Labelling)
    tune: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    """Values to try, by setting: `C` for the model's own, `mismatch.k` for another stage's."""
    mixes: tuple[Mix, ...] = ()
    """What searches chose, for sums that had `weights: search`."""
    keep_items: bool | None = None
    """Whether the saved model keeps all its training items. With None, it does if it holds any."""
    most_items: int | None = None
    """With more training items than this, it is tuned and trained on a sample of them."""

    @property
    def has_fixed_inputs(self) -> bool:
        """Whether no stage that it reads is tuned or learns from labels."""
        return not open_sums(self.node) and not any("." in key for key in self.tune)

    @property
    def needs_inner_folds(self) -> bool:
        return bool(self.tune) or self.labelling.is_learned

    @cached_property
    def learns_from_items(self) -> bool:
        """Whether any stage depends on which items are the training set, under any setting to be tried."""
        by_stage: dict[str, list[str]] = {}
        for key in self.tune:
            if "." in key:
                by_stage.setdefault(key.rpartition(".")[0], []).append(key)
        variants = (
            self.node.changed(dict(zip(keys, values, strict=True)))
            for keys in by_stage.values()
            for values in product(*(self.tune[key] for key in keys))
        )
        return self.node.learns_from_items or any(variant.learns_from_items for variant in variants)

    def kernel_variants(self) -> list[Node]:
        """The model under each tuned value of a kernel's setting, one at a time."""
        kernels = {node.name for node in self.node.walk() if node.flow is Flow.KERNEL}
        return [
            self.node.changed({key: value})
            for key, values in self.tune.items()
            if key.rpartition(".")[0] in kernels
            for value in values
        ]

    def with_learner(self, learner: Learner) -> "ModelSpec":
        return replace(self, node=replace(self.node, stage=learner))

    def with_mix(self, mix: Mix) -> "ModelSpec":
        """The model with a searched sum's weights filled in, and without the candidates that got none."""
        weights = {part.name: part.weight for part in mix.chosen}
        node = self.node.with_inputs(mix.name, weights).changed(
            {f"{mix.name}.weights": tuple(weights.values())}
        )
        stages = {"", *(each.name for each in node.walk())}
        tune = {key: values for key, values in self.tune.items() if key.rpartition(".")[0] in stages}
        return replace(self, node=node, tune=tune, mixes=(*self.mixes, mix))
