"""The front of `seqsvm compare`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.console import results_console


def compare(runs: Annotated[list[Path], typer.Argument(metavar="RUN RUN...", help="Run folders.")]) -> None:
    """Say which of several runs' models is best, and whether the differences are more than chance."""
    from seqsvm.commands.compare import compare as compare_runs
    from seqsvm.report.comparison import print_comparison

    print_comparison(compare_runs(runs), results_console())
