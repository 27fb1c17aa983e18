"""The front of `seqsvm review`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import say
from seqsvm.cli.options import Memory, NoCache, Quiet, ReadingAssignments, Threads, overrides, quietly
from seqsvm.core.errors import Error
from seqsvm.core.wording import shell_quote
from seqsvm.labelling import USUAL_COUNT


def review(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    unlabelled: Annotated[
        list[str] | None,
        typer.Argument(metavar="[UNLABELLED...]", help="Files, folders or globs of items to choose from."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A new .xlsx, .csv or .tsv, with a pipeline beside it. By default, standard output.",
        ),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"Unlabelled items to list. By default {USUAL_COUNT}."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to ask. By default svm, or else the first.")
    ] = None,
    assignments: ReadingAssignments = None,
    threads: Threads = None,
    memory: Memory = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """List the training labels that are probably wrong, and the items to label next."""
    from seqsvm.commands.review import ReviewedRun, Unlabelled, review_run
    from seqsvm.core.resources import resources
    from seqsvm.labelling.write import SheetFiles, write_sheet, write_text
    from seqsvm.pipeline.extends import nested

    changes, new = overrides(assignments), None
    if refused := [key for key in changes if not key.startswith("data.")]:
        raise Error(f"--set {refused[0]}: a review takes only data.…, to say how the new items are read")
    if unlabelled:
        new = Unlabelled(unlabelled, count or USUAL_COUNT, nested(changes).get("data", {}))
    elif count or changes:
        raise Error(f"{'--count' if count else '--set'} is for unlabelled items; name them after the run")
    files = SheetFiles.at(output) if output else None
    with quietly(quiet), resources(threads, memory, cache=not no_cache):
        result = review_run(ReviewedRun.in_folder(run, model), new)
        if files:
            write_sheet(result.sheet, result.stages, files)
            command = f"seqsvm run {shell_quote(str(files.pipeline))}"
            next_step = f"Edit the column `label` of {output}, and then train on it with: {command}"
        else:
            write_text(result.sheet.columns, None, "\t")
            next_step = "For a sheet with a pipeline that trains on it, add -o review.xlsx"
    if not quiet:
        say(f"{result.summary}. {next_step}")
