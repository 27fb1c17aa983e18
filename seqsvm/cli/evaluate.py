"""The front of `seqsvm evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import results_console
from seqsvm.cli.options import (
    Abstain,
    Inputs,
    Memory,
    ModelFile,
    NoCache,
    Precision,
    Quiet,
    ReadingAssignments,
    Threads,
    overrides,
    quietly,
    refuse_swapped,
)


def evaluate(
    model: ModelFile,
    inputs: Inputs,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the report, metrics and scores here.")
    ] = None,
    abstain: Abstain = False,
    precision: Precision = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    memory: Memory = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Score a saved model on new labelled data."""
    from seqsvm.commands.evaluate import evaluate_model
    from seqsvm.core.resources import resources
    from seqsvm.report.terminal import print_report

    refuse_swapped(model, inputs)
    with quietly(quiet), resources(threads, memory, cache=not no_cache):
        result = evaluate_model(model, inputs, overrides(assignments), out, abstain, precision)
        print_report(result, results_console())
