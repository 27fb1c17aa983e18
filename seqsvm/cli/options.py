"""Arguments and options that several commands share."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from seqsvm.cli.console import QuietListener
from seqsvm.core.errors import Error
from seqsvm.core.progress import listening

PipelineName = Annotated[str, typer.Argument(metavar="PIPELINE", help="A YAML file, or a bundled name.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, from a run's models folder.")]
Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files, folders or globs; - is standard input.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in models.svm.C=10. Repeatable."),
]
ReadingAssignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Read otherwise than in training, as in data.columns.content=body."
    ),
]
Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Threads to use. By default, one per core.")
]
Memory = Annotated[
    str | None, typer.Option(metavar="SIZE", help="Stay within this, as in 4GB. By default, what is free.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over a Dask cluster, or `local`.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither reuse nor store stage results.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress, only warnings and results.")]


def overrides(assignments: list[str] | None) -> dict[str, Any]:
    from seqsvm.pipeline.extends import parse_assignments

    return parse_assignments(assignments or [])


@contextmanager
def quietly(quiet: bool) -> Iterator[None]:
    with listening(QuietListener()) if quiet else nullcontext():
        yield


def refuse_swapped(model: Path, inputs: list[str]) -> None:
    if model.suffix != ".seqsvm" and (later := [name for name in inputs if name.endswith(".seqsvm")]):
        raise Error(f"the model comes first, and then the data: {shlex.join([later[0], str(model)])}")


def refuse_overwriting(output: Path | None, inputs: list[str | Path]) -> None:
    if output and output.is_file() and any(os.path.isfile(path) and output.samefile(path) for path in inputs):  # noqa: PTH113
        raise Error(f"{output} is one of the inputs; name another file with -o")
