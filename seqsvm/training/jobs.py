"""The trainings that a run is made of."""

from dataclasses import dataclass

from seqsvm.core.arrays import Indices
from seqsvm.model.graph import Node
from seqsvm.training.held_out import HeldOutCollector, Keeper
from seqsvm.training.kernel_weights import evenly_weighted
from seqsvm.training.route import Route
from seqsvm.training.spec import ModelSpec
from seqsvm.training.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class SplitJob:
    """One training of one model, with the items that it is then tested on."""

    spec: ModelSpec
    training_set: TrainingSet
    columns: Indices
    """Which of the dataset's categories the training set has."""
    test: Indices
    keeper: Keeper


@dataclass(frozen=True, eq=False)
class PlannedModel:
    """One model with its route and all its trainings."""

    route: Route
    folds: list[SplitJob]
    """Of a cross-validation. With a given test set there are none, as the final model is the one tested."""
    final: SplitJob
    held_out: HeldOutCollector

    @property
    def name(self) -> str:
        return self.final.spec.node.name

    @property
    def jobs(self) -> list[SplitJob]:
        return [*self.folds, self.final]

    @property
    def population(self) -> TrainingSet:
        """All the run's training items, though the model may train on only a sample of them."""
        return self.final.training_set.population or self.final.training_set

    @property
    def kernel(self) -> Node:
        """What the saved model reads, if it reads a kernel, with any weights yet to be learned made even."""
        return evenly_weighted(self.final.spec.node.inputs[0])

    @property
    def refits(self) -> bool:
        """Whether folds have stages of their own: ones that learn from items, or a searched mix."""
        return any(job.spec.learns_from_items or job.spec.mixes for job in self.folds)

    def stage_keys(self) -> set[str]:
        """Of every stage that it reads in any fold, less each fold's own mix."""
        keys = {node.key for node in self.final.spec.node.walk()}
        for job in self.folds:
            mixed = {mix.name for mix in job.spec.mixes}
            keys.update(node.key for node in job.spec.node.walk() if node.name not in mixed)
        return keys
