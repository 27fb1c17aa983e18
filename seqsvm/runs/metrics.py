"""From trained models to the figures that a run reports."""

from collections.abc import Sequence

from seqsvm.core.items import Split
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.bands import describe_leakage
from seqsvm.evaluation.intervals import add_error_bars
from seqsvm.evaluation.metrics import describe_data, measure
from seqsvm.evaluation.results import Leakage, ModelResult
from seqsvm.metrics.entries import RunMetrics
from seqsvm.model.caution import withholding
from seqsvm.storage.codec import plain
from seqsvm.training.experiment import ModelRun
from seqsvm.training.kernel_weights import open_sums
from seqsvm.training.tuning import edge_remarks

METRICS_FORMAT = 1


def model_result(model_run: ModelRun, dataset: Dataset, splits: Sequence[Split]) -> ModelResult:
    spec, training = model_run.spec, model_run.training
    metrics = measure(dataset.target, model_run.held_out, splits)
    kept, summary, tuning = (
        training.learned.machine.columns(),
        training.learned.machine.training_summary(),
        training.tuning,
    )
    final = {node.name: node.stage.model_dump() for node in training.node.walk()}
    weights = {
        node.name: dict(zip((part.name for part in node.inputs), final[node.name]["weights"], strict=True))
        for node in open_sums(spec.node)
    }
    notes = list(training.remarks.notes)
    if kept is not None:
        metrics["kept"] = len(kept)
    if summary:
        metrics["converged"] = bool(summary.converged.all())
    searched = {mix.name: {part.name: part.weight for part in mix.chosen} for mix in spec.mixes}
    if weights or searched:
        metrics["kernel_weights"] = weights | searched
    if searched:
        metrics["kernel_search"] = {mix.name: mix.entry() for mix in spec.mixes}
    if tuning:
        metrics["tuned"] = plain(dict(tuning.trials[tuning.best].settings))
    return ModelResult(
        name=spec.node.name,
        title=spec.title,
        predictions=model_run.held_out,
        metrics=metrics,
        trained_on=model_run.trained_on,
        kept=kept,
        summary=summary,
        tuning=tuning,
        kernel_weights=weights,
        notes=tuple(notes),
        mixes=spec.mixes,
        withholds=withholding(training.learned.decision),
        is_yardstick=spec.node.learner.is_yardstick,
        advice=tuple(edge_remarks(spec, tuning)) if tuning else (),
    )


def all_metrics(
    dataset: Dataset,
    splits: Sequence[Split],
    models: Sequence[ModelResult],
    leakage: Leakage | None,
    seed: int,
) -> RunMetrics:
    """What metrics.json holds."""
    metrics: RunMetrics = {
        "format": METRICS_FORMAT,
        "data": describe_data(dataset.target, splits),
        "models": {model.name: model.metrics for model in models},
    }
    predictions = {model.name: model.predictions for model in models}
    add_error_bars(metrics, dataset.target, predictions, dataset.groups, seed)
    if leakage:
        metrics["leakage"] = describe_leakage(leakage, dataset.target, predictions)
    return metrics
