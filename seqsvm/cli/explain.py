"""The command that explains a saved model."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from seqsvm.cli.console import results_console
from seqsvm.cli.options import (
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

if TYPE_CHECKING:
    from rich.console import Console

    from seqsvm.core.items import Items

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
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Show a model's heaviest words or k-mers, or what gave items their scores."""
    from seqsvm.commands.predict import open_model
    from seqsvm.core.resources import resources
    from seqsvm.data.stream import read_batches
    from seqsvm.explain.explanations import explain_model, item_explainer, reads_residues
    from seqsvm.model.model import Model
    from seqsvm.report.cells import TableWriter
    from seqsvm.report.explanation import item_rows, model_rows, print_items, print_model
    from seqsvm.report.explanation_html import items_html, model_html

    form = chosen_format or _format_of(output)
    refuse_overwriting(output, [model, *(inputs or [])])
    refuse_swapped(model, inputs or [])
    # Bars would be drawn over the results if both went to the terminal.
    with quietly(quiet or not output), resources(threads, cache=not no_cache), _opened(output) as stream:
        predictor, reading = open_model(model, overrides(assignments))
        if not inputs:
            whole = explain_model(Model(predictor), top, category)
            if form == "html":
                stream.write(model_html(whole))
            elif form == "tsv":
                TableWriter(stream, "\t").writerows(model_rows(whole))
            else:
                print_model(whole, _console(stream))
            return
        explain_batch = item_explainer(predictor, category, top)
        batches: Iterable[Items] = (batch.items for batch in read_batches(inputs, predictor.reading, reading))
        if limit or form != "tsv":
            batches = _first(batches, limit or _ITEMS_SHOWN, tell=not limit)
        found = (item for batch in batches for item in explain_batch(batch))
        if form == "html":
            stream.write(items_html(predictor.about.get("title") or predictor.node.name, found))
        elif form == "tsv":
            TableWriter(stream, "\t").writerows(item_rows(found, reads_residues(predictor)))
        else:
            print_items(found, _console(stream))


def _format_of(output: Path | None) -> ExplanationFormat:
    from seqsvm.core.errors import Error

    suffix = output.suffix.lower() if output else ""
    if suffix in (".csv", ".xlsx", ".json", ".jsonl", ".pdf"):
        raise Error(f"explain does not write {suffix} files; name a .html, .tsv or .txt file with -o")
    return ExplanationFormat({".html": "html", ".htm": "html", ".tsv": "tsv"}.get(suffix, "text"))


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[str]]:
    from seqsvm.core.files import written_aside
    from seqsvm.core.progress import note

    if output is None:
        yield sys.stdout
        return
    with (
        written_aside(output) as aside,
        aside.open("w", encoding="utf-8", errors="replace", newline="") as stream,
    ):
        yield stream
    note(f"Wrote {output}")


def _console(stream: IO[str]) -> "Console":
    from rich.console import Console

    return results_console() if stream is sys.stdout else Console(file=stream, width=110, color_system=None)


def _first(batches: Iterable["Items"], limit: int, tell: bool) -> Iterator["Items"]:
    import numpy as np

    from seqsvm.core.progress import warn

    left = limit
    for items in batches:
        yield items.take(np.arange(min(len(items), left)))
        left -= len(items)
        if left < 0:
            if tell:
                warn(f"only the first {limit} items are explained; raise --limit, or use --format tsv")
            return
