"""From trained models to the figures that a run reports."""

from collections.abc import Sequence
from typing import Any

from seqsvm.core.items import Split
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.leakage import describe_leakage
from seqsvm.evaluation.metrics import describe_data, measure
from seqsvm.evaluation.results import Leakage, ModelResult
from seqsvm.runs.plot_data import surface
from seqsvm.storage.codec import plain
from seqsvm.training.experiment import ModelRun, has_test_set
from seqsvm.training.kernel_weights import open_sums

METRICS_FORMAT = 1


def model_result(outcome: ModelRun, dataset: Dataset, splits: Sequence[Split]) -> ModelResult:
    spec, trained = outcome.spec, outcome.trained
    metrics = measure(dataset.target, outcome.predictions, splits)
    kept, summary, tuning = trained.machine.columns(), trained.machine.training_summary(), trained.tuning
    final = {node.name: node.stage.model_dump() for node in trained.node.walk()}
    weights = {
        node.name: dict(zip((part.name for part in node.inputs), final[node.name]["weights"], strict=True))
        for node in open_sums(spec.node)
    }
    notes = list(trained.remarks.notes)
    if kept is not None:
        metrics["kept"] = len(kept)
    if summary:
        metrics["converged"] = bool(summary.converged.all())
    if weights:
        metrics["kernel_weights"] = weights
    if tuning:
        metrics["tuned"] = plain(dict(tuning.trials[tuning.best].settings))
    return ModelResult(
        name=spec.node.name,
        title=spec.title,
        predictions=outcome.predictions,
        metrics=metrics,
        trained_on=len(splits[0].train) if has_test_set(splits) else len(dataset.items),
        kept=kept,
        summary=summary,
        tuning=tuning,
        kernel_weights=weights,
        notes=tuple(notes),
        surface=surface(outcome.predictor, dataset),
    )


def all_metrics(
    dataset: Dataset,
    splits: Sequence[Split],
    models: Sequence[ModelResult],
    leakage: Leakage | None,
    seed: int,
) -> dict[str, Any]:
    """What metrics.json holds."""
    metrics: dict[str, Any] = {
        "format": METRICS_FORMAT,
        "data": describe_data(dataset.target, splits),
        "models": {model.name: model.metrics for model in models},
    }
    add_error_bars(
        metrics, dataset.target, {model.name: model.predictions for model in models}, dataset.groups, seed
    )
    if leakage:
        metrics["leakage"] = describe_leakage(leakage)
    return metrics
