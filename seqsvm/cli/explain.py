"""The front of `seqsvm explain`."""

from enum import StrEnum
from typing import Annotated

import typer

from seqsvm.cli.console import results_console, say
from seqsvm.cli.options import (
    Memory,
    ModelFile,
    NoCache,
    Output,
    Quiet,
    ReadingAssignments,
    Threads,
    overrides,
    quietly,
    refuse_overwriting,
    refuse_swapped,
)

_ITEMS_SHOWN = 100


class ExplanationFormat(StrEnum):
    text = "text"
    html = "html"
    tsv = "tsv"


def explain(
    model: ModelFile,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT...]", help="Items to explain; - is standard input. With none, the model."
        ),
    ] = None,
    output: Output = None,
    chosen_format: Annotated[
        ExplanationFormat | None,
        typer.Option(
            "--format", metavar="|".join(ExplanationFormat), help="By default from the file's name, or text."
        ),
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Explain this one, and not all or the predicted ones.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Terms to list for and against.")] = 10,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Items to explain. By default {_ITEMS_SHOWN}, or all in tsv."),
    ] = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    memory: Memory = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Show a model's heaviest words or k-mers, or what gave items their scores."""
    from seqsvm.commands.explain import explain as explain_files
    from seqsvm.commands.explain import format_of, write_explanation
    from seqsvm.core.resources import resources
    from seqsvm.predictions.text import opened_for_text

    form = chosen_format or format_of(output)
    refuse_overwriting(output, [model, *(inputs or [])])
    refuse_swapped(model, inputs or [])
    # Bars would be drawn over the results if both went to the terminal.
    with (
        quietly(quiet or not output),
        resources(threads, memory, cache=not no_cache),
        opened_for_text(output) as stream,
    ):
        explanation = explain_files(
            model,
            inputs or [],
            overrides(assignments),
            category=category,
            top=top,
            limit=limit,
            default_limit=None if form == ExplanationFormat.tsv else _ITEMS_SHOWN,
        )
        write_explanation(explanation, form, stream, None if output else results_console())
    if output and not quiet:
        say(f"Wrote {output}", "note")
