"""The one object that supplies what a learner trains on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from seqsvm.core.arrays import Mask
from seqsvm.gram.sources import GramSource, LazyGram
from seqsvm.learners.machine import LearnerInput
from seqsvm.model.graph import Node
from seqsvm.training.gram_store import GramStore
from seqsvm.training.plan import row_cache_bytes
from seqsvm.training.route import Route, RouteKind
from seqsvm.training.stage_results import StageResults


class Inputs(ABC):
    """Gives a model its Gram source or its features, under whatever settings tuning tries."""

    route: Route

    @abstractmethod
    def of(self, model: Node) -> LearnerInput:
        """What the model's learner reads, with a row for every item."""

    @abstractmethod
    def blank(self, model: Node) -> Mask:
        """The items in which none of the model's stages finds anything."""

    def kernel_for(self, model: Node, kernel: Node) -> GramSource:
        """The Gram source that the model would get if it read another of its kernels."""
        source = self.of(Node(model.name, model.stage, (kernel,)))
        assert isinstance(source, GramSource)
        return source


@dataclass(frozen=True, eq=False)
class ComputedInputs(Inputs):
    """Follows a route: it computes stages and matrices when they are first asked for."""

    route: Route
    results: StageResults
    store: GramStore

    def of(self, model: Node) -> LearnerInput:
        route, results = self.route, self.results
        if route.kind is RouteKind.FEATURES:
            self.store.leave_free(route.least_bytes)
            return results.features_for(model)
        kernel = model.inputs[0]
        points = results.points(kernel)
        dtype = route.float_type(points)
        if route.kind is RouteKind.WHOLE_MATRIX:
            source: GramSource
            if route.skips_repeats:
                source = self.store.get_without_repeats(results, kernel, dtype)
            else:
                source = self.store.get(results, kernel, dtype, route.expendable)
            if route.checks_eigenvalues:
                self.store.warn_if_indefinite(kernel, source)
            return source
        self.store.make_room(route.least_bytes + route.optional_bytes)
        return LazyGram(points, results.training, dtype, row_cache_bytes(route))

    def blank(self, model: Node) -> Mask:
        return self.results.blank(model)

    def fixed(self, model: Node) -> "FixedInputs":
        return FixedInputs(self.route, _input_keys(model), self.of(model), self.blank(model))


@dataclass(frozen=True, eq=False)
class FixedInputs(Inputs):
    """One model's input, computed already, which threads can share and a cluster's workers can be sent."""

    route: Route
    keys: tuple[str, ...]
    value: LearnerInput
    blank_items: Mask

    def of(self, model: Node) -> LearnerInput:
        assert _input_keys(model) == self.keys, "only the learner's own settings may change"
        return self.value

    def blank(self, model: Node) -> Mask:
        return self.blank_items


def _input_keys(model: Node) -> tuple[str, ...]:
    return tuple(source.key for source in model.inputs)
