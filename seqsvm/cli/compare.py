"""The front of `seqsvm compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seqsvm.cli.console import results_console

if TYPE_CHECKING:
    pass


def compare(runs: Annotated[list[Path], typer.Argument(metavar="RUN RUN...", help="Run folders.")]) -> None:
    """Say which of several runs' models is best, and whether the differences are more than chance."""
    from seqsvm.commands.compare import compare_runs

    compare_runs(runs, results_console())
