"""Arguments and options that several commands share."""

import glob
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import QuietListener
from seqsvm.core.errors import Error
from seqsvm.core.progress import listening
from seqsvm.core.wording import shell_quote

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
    int | None, typer.Option(min=1, metavar="N", help="Threads to use. By default, one per allowed core.")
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
Abstain = Annotated[
    bool, typer.Option("--abstain", help="Give no label to an item that is unlike the training items.")
]
Precision = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help="Give only labels that are right at least this often, as in 0.95."),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither reuse nor store stage results.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress, only warnings and results.")]


def overrides(assignments: list[str] | None) -> Mapping[str, object]:
    """The `--set` options, by dotted key."""
    from seqsvm.pipeline.extends import parse_assignments

    return parse_assignments(assignments or [])


@contextmanager
def quietly(quiet: bool) -> Iterator[None]:
    with listening(QuietListener()) if quiet else nullcontext():
        yield


def refuse_swapped(model: Path, inputs: list[str]) -> None:
    """Catch `seqsvm predict DATA MODEL`."""
    models_among_inputs = [name for name in inputs if name.endswith(".seqsvm")]
    if model.suffix != ".seqsvm" and models_among_inputs:
        in_order = f"{shell_quote(models_among_inputs[0])} {shell_quote(str(model))}"
        raise Error(f"the model comes first, and then the data: {in_order}")


def refuse_overwriting(output: Path | None, inputs: list[str | Path]) -> None:
    """Catch an output that would replace one of the inputs, which may be globs or folders."""
    if output is None or not output.is_file():
        return
    matches = (match for name in inputs for match in glob.glob(str(name), recursive=True))  # noqa: PTH207
    # os.path, because pathlib raises on a name that is too long.
    existing = [path for path in [*inputs, *matches] if os.path.exists(path)]  # noqa: PTH110
    if any(output.samefile(path) for path in existing):
        raise Error(f"{output} is one of the inputs; name another file with -o")
    if output.suffix in (".yaml", ".yml"):  # `init --force` may write its pipeline again beside the data
        return
    folders = [*output.parent.resolve().parents, output.parent]
    for path in existing:
        if any(folder.samefile(path) for folder in folders):
            raise Error(f"{output} is among the files of the input {path}; name a file outside it with -o")
