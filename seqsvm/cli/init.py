"""The front of `seqsvm init`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import from_here
from seqsvm.cli.options import refuse_overwriting
from seqsvm.core.errors import Error
from seqsvm.core.wording import printable, shell_quote


def init(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Your labelled files or folder.")],
    test: Annotated[
        list[str] | None, typer.Option(metavar="DATA", help="A test set. Without one, cross-validation.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default pipeline.yaml.")
    ] = None,
    content: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column of text or sequences. Repeatable.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="The label column; repeat it for 0/1 columns.")
    ] = None,
    label_from: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="header, filename or folder; or a table of ids and labels."),
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Its first group is the label in a header.")
    ] = None,
    separator: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What separates an item's labels.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="text, protein, dna or vectors.")
    ] = None,
    task: Annotated[
        str | None,
        typer.Option("--task", metavar="TASK", help="multiclass, multilabel, regression or clustering."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="SEQUENCE", help="For variants like V39I: the sequence, or its FASTA file."),
    ] = None,
    negatives: Annotated[
        str | None,
        typer.Option(metavar="shuffle", help="For sequences that are all positives: make negatives."),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option("--preset", metavar="PRESET", help="quick, standard (the default) or best."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Look at your data and write a pipeline for it."""
    from seqsvm.commands.init.starter import write_starter

    def one_or_many(columns: list[str] | None) -> str | list[str] | None:
        return columns[0] if columns and len(columns) == 1 else columns or None

    is_table = label_from not in (None, "header", "filename", "folder")
    given = {
        "kind": kind,
        "task": task,
        "reference": reference,
        "negatives": negatives,
        "columns.content": one_or_many(content),
        "columns.label": one_or_many(label),
        "labels.from": "table" if is_table else label_from,
        "labels.path": label_from if is_table else None,
        "labels.pattern": pattern,
        "labels.separator": separator,
    }
    output = output or Path("pipeline.yaml")
    refuse_overwriting(output, [*data, *(test or []), *filter(None, [label_from, reference])])
    if output.exists() and not force:
        raise Error(f"{output} exists already; name another file with -o, or replace it with --force")
    chosen = {f"data.{key}": value for key, value in given.items() if value is not None}
    for finding in write_starter(output, data, test or [], chosen, preset):
        print(printable(from_here(finding)))
    print(f"\nWrote {output}. Next: seqsvm run {shell_quote(str(output))}")
