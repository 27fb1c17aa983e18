"""What goes into a run folder."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from operator import call
from pathlib import Path

from seqsvm.core.files import flush_to_disk
from seqsvm.core.memory import budget
from seqsvm.core.progress import step
from seqsvm.core.threads import in_threads, thread_count
from seqsvm.evaluation.results import HeldOut, RunResult
from seqsvm.model.file import write_model
from seqsvm.model.predictor import Predictor
from seqsvm.report.html import html_report
from seqsvm.report.markdown import markdown_report
from seqsvm.report.outline import full_report
from seqsvm.runs.folder import RECORD, new_run_folder, run_files
from seqsvm.runs.record import Recorder
from seqsvm.runs.scores import GROUPS_FILE, write_groups, write_scores

RECORD_FORMAT = 1


def write_run(
    out: Path,
    result: RunResult,
    predictors: Mapping[str, Predictor],
    recorder: Recorder,
    reused: Mapping[str, bool],
) -> None:
    """Write a run's folder, in place of any run that `out` holds.

    `predictors` are the models to save, of which an evaluation has none. `reused` says of each stage
    whether it came from the cache.
    """
    dataset, models = result.dataset, result.models
    grouped = dataset.groups is not None
    files = run_files([model.name for model in models], trained=bool(predictors), grouped=grouped)
    with new_run_folder(out, files) as folder:
        # Compressing and flushing release the GIL, so threads let them overlap with the reports.
        writers: list[Callable[[], None]] = [partial(_write_reports, folder, result)]
        for name, predictor in predictors.items():
            writers.append(partial(write_model, predictor, folder / "models" / f"{name}.seqsvm"))
        for model in models:
            path = folder / "scores" / f"{model.name}.tsv"
            writers.append(partial(_write_scores, path, result, model.predictions))
        if grouped:
            writers.append(partial(write_groups, folder / GROUPS_FILE, dataset, models[0].predictions.rows))
        with step("Writing the results"):
            in_threads(call, writers)
        _write_json(folder / RECORD, _record(result, recorder, reused, files))


def _record(
    result: RunResult, recorder: Recorder, reused: Mapping[str, bool], files: list[str]
) -> dict[str, object]:
    """What run.json holds."""
    return {
        "format": RECORD_FORMAT,
        "pipeline": result.name,
        "started": recorder.started.isoformat(timespec="seconds"),
        "seconds": recorder.elapsed(),
        **recorder.forecast,
        "timings": {title: round(seconds, 3) for title, seconds in recorder.seconds.items()},
        "cache": {name: "reused" if hit else "computed" for name, hit in reused.items()},
        "threads": thread_count(),
        "memory_budget": budget(),
        "versions": dict(result.versions),
        "inputs": dict(result.dataset.hashes),
        "warnings": result.warnings,
        "learning_curve": result.learning_curve and asdict(result.learning_curve),
        "files": files,
    }


def _write_reports(folder: Path, result: RunResult) -> None:
    _write_text(folder / "config.yaml", result.config)
    report = full_report(result)
    _write_text(folder / "report.md", markdown_report(report))
    _write_text(folder / "report.html", html_report(report))
    _write_json(folder / "metrics.json", result.metrics)


def _write_scores(path: Path, result: RunResult, predictions: HeldOut) -> None:
    write_scores(path, result.dataset, result.splits, predictions)
    flush_to_disk(path)  # these are the large files, and the disk can work while the report is made


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def _write_json(path: Path, values: Mapping[str, object]) -> None:
    _write_text(path, json.dumps(values, indent=1, allow_nan=False) + "\n")
