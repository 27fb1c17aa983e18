"""The most memory that a planned run will hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqsvm.core import memory
from seqsvm.core.stage import Flow
from seqsvm.core.state import size_in_bytes
from seqsvm.gram.points import MOST_WEIGHTS
from seqsvm.kernels.counting.base import BYTES_PER_COUNT
from seqsvm.training.jobs import PlannedModel
from seqsvm.training.route import RouteKind
from seqsvm.training.sizes import ScoreSizes
from seqsvm.training.stage_results import StageResults

CODE_BYTES = 50 * 10**6
"""Libraries and compiled loops that are loaded only once training has begun."""

_MARGIN = 1.03  # on a figure that the user may give back as the budget, since no two processes are alike
_COPIES_TO_COMPUTE_FEATURES = 1.5
_COPIES_TO_SAVE = 2  # of a model's arrays


@dataclass(frozen=True)
class Phase:
    """A part of a run, with what the whole process holds during it."""

    title: str
    least: int
    most: int
    """With what it takes only if the budget allows."""
    remedy: str


def phases_of(models: Sequence[PlannedModel], results: StageResults, scores: ScoreSizes) -> list[Phase]:
    """The features are held already, and are let go after the last model is trained."""
    memory.give_back()
    features = results.feature_bytes(node for model in models for node in model.final.spec.node.walk())
    held = memory.resident() + CODE_BYTES
    fold_features = 0
    if any(model.refits for model in models):
        fold_features = int(_COPIES_TO_COMPUTE_FEATURES * features)

    phases, saved, weights = [], 0, 0
    for model, score_bytes in zip(models, scores.while_training, strict=True):
        route, own = model.route, saved_bytes(model, results)
        least = held + max(saved, fold_features) + route.least_bytes + score_bytes
        remedy = "use fewer items or " + (
            "features" if route.kind is RouteKind.FEATURES else "a lighter kernel"
        )
        own_weights = _weight_bytes(model, results)
        scores_by_weights = own_weights if route.kind is RouteKind.LINEAR_SOLVER else 0
        most = least + own + route.optional_bytes + scores_by_weights + scores.batch
        phases.append(Phase(f"training {model.name}", least, most, remedy))
        saved, weights = saved + own, weights + own_weights
    least = held - features + _COPIES_TO_SAVE * saved + scores.held + scores.reporting
    return [*phases, Phase("scoring and writing", least, least + weights, "keep fewer models")]


def refuse_beyond_budget(phases: Sequence[Phase]) -> None:
    largest = max(phases, key=lambda phase: phase.least)
    if largest.least > memory.budget():
        purpose = f"this run, at its peak in {largest.title},"
        raise memory.beyond_budget(largest.least * _MARGIN, purpose, largest.remedy)


def saved_bytes(model: PlannedModel, results: StageResults) -> int:
    """At most what a trained model keeps of the training items."""
    if model.route.kind is RouteKind.FEATURES:
        return 0
    return size_in_bytes(results.points(model.kernel))


def _weight_bytes(model: PlannedModel, results: StageResults) -> int:
    """What folding a model into one weight for each feature and category takes, where that can be done."""
    if model.route.kind is RouteKind.FEATURES or model.route.learner.needs().single_pass:
        return 0
    kernel = model.kernel
    if not results.points(kernel).explicit:
        return 0
    counts = results.points(kernel).total_scratch_bytes()
    # A string kernel's words are not counted yet, but there are no more of them than of its counts.
    width = sum(results.width(node) for node in kernel.walk() if node.flow is Flow.KERNEL)
    width += counts // BYTES_PER_COUNT
    return 8 * min(width * max(len(model.final.columns), 1), 2 * MOST_WEIGHTS)
