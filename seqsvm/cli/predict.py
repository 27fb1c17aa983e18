"""The front of `seqsvm predict`."""

from enum import StrEnum
from typing import Annotated

import typer

from seqsvm.cli.options import (
    Abstain,
    Inputs,
    Memory,
    ModelFile,
    NoCache,
    Output,
    Precision,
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
    """The keys of `predictions.write.FORMATS`, which `--help` should not have to import."""

    tsv = "tsv"
    csv = "csv"
    jsonl = "jsonl"
    xlsx = "xlsx"
    parquet = "parquet"


def predict(
    model: ModelFile,
    inputs: Inputs,
    output: Output = None,
    table_format: Annotated[
        TableFormat | None,
        typer.Option(
            "--format",
            metavar="|".join(TableFormat),
            help="By default from the file's name, or tsv.",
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
    nearest: Annotated[
        bool, typer.Option("--nearest", help="Add each item's closest training item, with its label.")
    ] = False,
    window: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Score each stretch of N residues, or for text N words."),
    ] = None,
    step: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How far apart windows start. By default half of one."),
    ] = None,
    mutations: Annotated[
        bool, typer.Option("--mutations", help="Give the change in score for every single substitution.")
    ] = False,
    abstain: Abstain = False,
    precision: Precision = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Classify new documents or sequences."""
    from seqsvm.commands import predict as command
    from seqsvm.core.memory import reuse_freed_memory
    from seqsvm.core.resources import resources

    refuse_swapped(model, inputs)
    refuse_overwriting(output, [model, *inputs])
    options = command.PredictOptions(
        format=table_format,
        top=top,
        rank=rank,
        keep=keep or [],
        nearest=nearest,
        window=window,
        step=step,
        mutations=mutations,
        abstain=abstain,
        precision=precision,
    )
    reuse_freed_memory()
    # Bars would be drawn over the rows if both went to the terminal.
    with quietly(quiet or not output), resources(threads, memory, cache=not no_cache, scheduler=scheduler):
        command.predict(model, inputs, output, options, overrides(assignments))
