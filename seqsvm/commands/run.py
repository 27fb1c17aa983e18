"""`seqsvm run`: training and evaluating a pipeline's models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seqsvm.commands.prepare import preparing
from seqsvm.core.items import Split
from seqsvm.core.progress import current_listener, expect, listening, note, step
from seqsvm.core.threads import in_threads
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import EigenMap, ModelResult, RunResult
from seqsvm.model.predictor import About, Predictor
from seqsvm.pipeline.dump import resolved_config
from seqsvm.pipeline.load import Pipeline
from seqsvm.pipeline.wiring import Graph
from seqsvm.report.model_wording import trained_models_in_words
from seqsvm.runs.folder import check_destination, run_files
from seqsvm.runs.metrics import all_metrics, model_result
from seqsvm.runs.plot_data import project, surface
from seqsvm.runs.record import Recorder, versions
from seqsvm.runs.write import write_run
from seqsvm.training.experiment import Experiment, ModelRun
from seqsvm.training.forecast.whole import Forecast
from seqsvm.training.kept_items import with_training_items


def run_pipeline(pipeline: Pipeline, out: Path | None) -> tuple[RunResult, dict[str, Predictor]]:
    """A whole run, from the data to the run folder if there is an `out`. It gives the trained models too."""
    settings, recorder = pipeline.general, Recorder(current_listener())

    def check_folder(graph: Graph, dataset: Dataset) -> None:
        if out:
            names = [spec.node.name for spec in graph.specs]
            check_destination(out, run_files(names, grouped=dataset.groups is not None))

    with listening(recorder), preparing(pipeline, check_folder) as prepared:
        dataset, splits, experiment = prepared.dataset, prepared.splits, prepared.experiment
        leakage = prepared.leakage
        # With no folder to record it in, nobody would hear of the forecast.
        forecast = _announce(prepared.forecast(), recorder) if out else None
        model_runs, projection = _train(experiment, forecast, settings.seed, with_plots=out is not None)
        with step("Scoring"):
            models = _score(model_runs, dataset, splits, with_plots=out is not None)
            metrics = all_metrics(dataset, splits, models, leakage, settings.seed)
        result = RunResult(
            name=pipeline.name,
            dataset=dataset,
            splits=splits,
            models=models,
            metrics=metrics,
            config=resolved_config(dataset, experiment.specs, settings),
            versions=versions(),
            warnings=tuple(recorder.warnings),
            leakage=leakage,
            projection=projection,
            choices=prepared.graph.notes,
            learning_curve=model_runs[0].training.curve,
            methods=trained_models_in_words(model_runs, dataset.kind, settings.seed),
            stronger_preset=prepared.graph.stronger_preset,
        )
        predictors = saved_models(model_runs, dataset, experiment.results.training)
        if out:
            write_run(out, result, predictors, recorder, experiment.results.from_cache)
        expect(None)
    return result, predictors


def _announce(forecast: Forecast, recorder: Recorder) -> Forecast:
    recorder.forecast = {"estimated_seconds": round(forecast.seconds, 1), "planned_memory": forecast.peak}
    note(" ".join([forecast.about_memory(), *forecast.about_time()]))
    expect(forecast.seconds_after(()))
    return forecast


def _train(
    experiment: Experiment, forecast: Forecast | None, seed: int, with_plots: bool
) -> tuple[list[ModelRun], EigenMap | None]:
    """Run the experiment. The report's map of the items is drawn from the first kernel, while it is held."""
    model_runs, projection = [], None
    for model_run in experiment.run(with_curve=with_plots):
        model_runs.append(model_run)
        if forecast:
            expect(forecast.seconds_after([each.spec.node.name for each in model_runs]))
        model = model_run.training.node
        if with_plots and not projection and (source := experiment.gram_source(model)):
            projection = project(model.inputs[0].name, source, seed)
            del source  # or its matrix could not be dropped while the next model trains
    return model_runs, projection


def _score(
    model_runs: Sequence[ModelRun], dataset: Dataset, splits: Sequence[Split], with_plots: bool
) -> tuple[ModelResult, ...]:
    def score(model_run: ModelRun) -> ModelResult:
        result = model_result(model_run, dataset, splits)
        return replace(result, surface=surface(model_run.predictor, dataset)) if with_plots else result

    return tuple(in_threads(score, model_runs))


def saved_models(model_runs: Sequence[ModelRun], dataset: Dataset, training: int) -> dict[str, Predictor]:
    """By name, all that goes into each model's file. The dataset's first `training` items were theirs."""
    saved, libraries = {}, versions()
    for each, predictor in zip(model_runs, with_training_items(model_runs, dataset, training), strict=True):
        notes = list(each.training.remarks.notes)
        about = About(title=each.spec.title, trained_on=each.trained_on, notes=notes, versions=libraries)
        saved[each.spec.node.name] = replace(predictor, about=about)
    return saved
