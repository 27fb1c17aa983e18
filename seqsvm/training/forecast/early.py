"""Refusing a run before its features are computed, with a figure for all of it that a sample gives."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from seqsvm.core import memory
from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.memory import OverBudget, format_size
from seqsvm.core.progress import unheard
from seqsvm.core.stage import Flow
from seqsvm.core.state import size_in_bytes
from seqsvm.model.graph import Node
from seqsvm.training.forecast.peak import CODE_BYTES
from seqsvm.training.kernel_weights import evenly_weighted, searched_sums, with_weights
from seqsvm.training.sizes import KernelSizes, ScoreSizes, bytes_directly, bytes_on_features, working_bytes
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults

_SAMPLE = 500
_MARGIN = 1.1  # so that the figure, which rests on a sample, will do as a budget
_MOST_FEATURE_BYTES_PER_LETTER = 100


@dataclass(frozen=True, eq=False)
class EarlyCheck:
    items: Items
    training: int
    scores: ScoreSizes

    def refuse_too_many_features(self, specs: Sequence[ModelSpec]) -> None:
        """If the features alone would not fit, computing them would already break the budget."""
        most = _MOST_FEATURE_BYTES_PER_LETTER * self.items.letters()
        if len(self.items) < 4 * _SAMPLE or most < memory.headroom():
            return
        features, whole_run = self._sizes(specs)
        if features > memory.headroom():
            purpose = f"this run, with {format_size(features)} of features,"
            raise memory.beyond_budget(whole_run, purpose, "use fewer items or features")

    @contextmanager
    def giving_the_whole_figure(self, specs: Sequence[ModelSpec]) -> Iterator[None]:
        """For the kernel search. If that is refused, a budget that suits it alone might be refused again."""
        try:
            yield
        except OverBudget as refusal:
            needed = max(refusal.total + working_bytes(refusal.total), self._sizes(specs)[1])
            raise Error(f"{refusal}. The whole run may need {format_size(needed)}") from None

    def _sizes(self, specs: Sequence[ModelSpec]) -> tuple[int, int]:
        """The bytes of the features, and of the whole process. Both are 0 if the sample cannot tell."""
        rows = np.sort(np.random.default_rng(0).permutation(self.training)[:_SAMPLE])
        sample = StageResults(self.items.take(rows), len(rows))
        models = [_with_every_candidate(spec.node) for spec in specs]
        try:
            with unheard():
                features = sample.feature_bytes(node for model in models for node in model.walk())
                training = max(self._to_train(model, sample) for model in models)
        except Error:  # some settings need more items than the sample has
            return 0, 0
        features = features * len(self.items) // len(rows)
        scores = max(self.scores.while_training)
        # The trained models keep copies of some features, which take up to half as much again.
        whole_run = memory.resident() + CODE_BYTES + 1.5 * features + training + scores
        return features, int(_MARGIN * whole_run)

    def _to_train(self, model: Node, sample: StageResults) -> int:
        """By the lighter of two routes that are open to every kernel."""
        scale = len(self.items) / sample.training
        if Flow.KERNEL not in model.stage.reads:
            return bytes_on_features(int(scale * size_in_bytes(sample.features_for(model))), 2)
        points, matrix = sample.points(model.inputs[0]), 4 * len(self.items) * self.training
        by_rows = scale * KernelSizes(points, sample.training, np.float32).indexes_for_rows
        return working_bytes(matrix) + int(min(by_rows, matrix + scale * bytes_directly(points, 0)))


def _with_every_candidate(model: Node) -> Node:
    weights: dict[str, Floats] = {kernel.name: np.ones(len(kernel.inputs)) for kernel in searched_sums(model)}
    return evenly_weighted(with_weights(model, weights))
