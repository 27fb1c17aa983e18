"""The commands that work on saved models."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import results_console
from seqsvm.cli.options import (
    Inputs,
    ModelFile,
    NoCache,
    Output,
    Quiet,
    ReadingAssignments,
    Scheduler,
    Threads,
    overrides,
    quietly,
    refuse_overwriting,
    refuse_swapped,
)


class TableFormat(StrEnum):
    tsv = "tsv"
    csv = "csv"
    jsonl = "jsonl"
    xlsx = "xlsx"


def predict(
    model: ModelFile,
    inputs: Inputs,
    output: Output = None,
    table_format: Annotated[
        TableFormat | None,
        typer.Option(
            "--format", metavar="|".join(TableFormat), help="By default from the file's name, or tsv."
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Add each item's N best labels.")
    ] = None,
    rank: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Sort by this label's score, best first.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Carry an input column through. Repeatable.")
    ] = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Classify new documents or sequences."""
    from seqsvm.commands.predict import open_model, predict_files
    from seqsvm.core.resources import resources
    from seqsvm.report.predictions import write_predictions

    refuse_swapped(model, inputs)
    # Bars would be drawn over the rows if both went to the terminal.
    with quietly(quiet or not output), resources(threads, None, not no_cache, scheduler):
        refuse_overwriting(output, [model, *inputs])
        predictor, reading = open_model(model, overrides(assignments))
        batches = predict_files(predictor, inputs, reading, keep or [])
        write_predictions(batches, output, table_format and table_format.value, top, rank)


def evaluate(
    model: ModelFile,
    inputs: Inputs,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the report, metrics and scores here.")
    ] = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Score a saved model on new labelled data."""
    from seqsvm.commands.evaluate import evaluate_model
    from seqsvm.core.resources import resources
    from seqsvm.report.terminal import print_report

    refuse_swapped(model, inputs)
    with quietly(quiet), resources(threads, cache=not no_cache):
        print_report(evaluate_model(model, inputs, overrides(assignments), out), results_console())


def inspect(model: ModelFile) -> None:
    """Show what a model file holds."""
    from seqsvm.model.file import read_model
    from seqsvm.report.inspection import print_inspection

    print_inspection(model, read_model(model), results_console())
