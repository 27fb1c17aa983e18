"""The front of `seqsvm explain`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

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
from seqsvm.core.errors import Error

if TYPE_CHECKING:
    from rich.console import Console

    from seqsvm.explain.results import ItemExplanations, ModelExplanation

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
    from seqsvm.core.resources import resources
    from seqsvm.predictions.text import opened_for_text

    form = chosen_format or _format_of(output)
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
            default_limit=None if form is ExplanationFormat.tsv else _ITEMS_SHOWN,
        )
        _write(explanation, form, stream)
    if output and not quiet:
        say(f"Wrote {output}", "note")


def _write(
    explanation: "ModelExplanation | ItemExplanations", form: ExplanationFormat, stream: IO[str]
) -> None:
    from seqsvm.explain.results import ModelExplanation
    from seqsvm.report.explanation.html import explanation_html
    from seqsvm.report.explanation.terminal import print_items, print_model
    from seqsvm.report.explanation.tsv import write_tsv

    if form is ExplanationFormat.html:
        stream.write(explanation_html(explanation))
    elif form is ExplanationFormat.tsv:
        write_tsv(explanation, stream)
    elif isinstance(explanation, ModelExplanation):
        print_model(explanation, _console(stream))
    else:
        print_items(explanation.items, _console(stream))


def _format_of(output: Path | None) -> ExplanationFormat:
    from seqsvm.predictions.text import format_ending

    suffix = format_ending(output) if output else ""
    if suffix in (".csv", ".xlsx", ".json", ".jsonl", ".pdf"):
        raise Error(f"explain does not write {suffix} files; name a .html, .tsv or .txt file with -o")
    return ExplanationFormat({".html": "html", ".htm": "html", ".tsv": "tsv"}.get(suffix, "text"))


def _console(stream: IO[str]) -> "Console":
    from rich.console import Console

    return results_console() if stream is sys.stdout else Console(file=stream, width=110, color_system=None)
