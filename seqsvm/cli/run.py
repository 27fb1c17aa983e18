"""The front of `seqsvm run`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import results_console, say
from seqsvm.cli.options import (
    Assignments,
    Memory,
    NoCache,
    Quiet,
    Scheduler,
    Threads,
    overrides,
    quietly,
)
from seqsvm.core.errors import Error


def run(
    pipelines: Annotated[
        list[str], typer.Argument(metavar="PIPELINE...", help="YAML files, or bundled names.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. By default runs/<pipeline name>.")
    ] = None,
    assignments: Assignments = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Train and evaluate a pipeline's models, and write the report and the model files."""
    from seqsvm.commands.run import run_pipeline
    from seqsvm.core.resources import resources
    from seqsvm.pipeline.load import load_pipeline
    from seqsvm.report.terminal import print_report

    loaded = [load_pipeline(pipeline, overrides(assignments), "--set") for pipeline in pipelines]
    names = [pipeline.name for pipeline in loaded]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise Error(f"two pipelines are named {repeated} and would share a run folder; run them separately")
    with quietly(quiet), resources(threads, memory, not no_cache, scheduler):
        for pipeline in loaded:
            folder = out if out and len(loaded) == 1 else (out or Path("runs")) / pipeline.name
            print_report(run_pipeline(pipeline, folder)[0], results_console())
            if not quiet:
                say(f"The report is {folder / 'report.html'}, and the models are in {folder / 'models'}")
