"""`seqsvm.compare`: the models of several runs, side by side."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqsvm.api.frames import figures_frame
from seqsvm.api.progress import showing_progress
from seqsvm.api.run import Run
from seqsvm.commands.compare import by_name, compare_runs
from seqsvm.core.errors import Error
from seqsvm.core.progress import step
from seqsvm.evaluation.results import RunComparison
from seqsvm.report.comparison import print_comparison
from seqsvm.report.notebook import show_comparison
from seqsvm.report.terminal import as_text
from seqsvm.runs.scored import ScoredRun

if TYPE_CHECKING:
    from pandas import DataFrame

RunOrFolder = Run | str | os.PathLike[str]


class Comparison:
    """What `seqsvm.compare` gives. It prints the verdict, and shows it in a notebook."""

    def __init__(self, found: RunComparison) -> None:
        self._found = found

    @property
    def metrics(self) -> dict[str, Any]:
        """`models` and `comparison`, as in metrics.json. Each model is named as in `first/svm`."""
        return dict(self._found.metrics)

    def table(self) -> "DataFrame":
        """Each model's headline figures, with their 95% intervals."""
        return figures_frame(self._found.task.headlines, self._found.metrics["models"])

    def __repr__(self) -> str:
        return as_text(lambda console: print_comparison(self._found, console))

    def _repr_html_(self) -> str:
        return show_comparison(self._found)


def compare(*runs: RunOrFolder | Mapping[str, RunOrFolder]) -> Comparison:
    """Say which of several runs' models is best, and whether the differences are more than chance.

    Args:
        runs: Runs or their folders, which tested the same items in the same splits. They are named by their
            folders, or else by number. To name them yourself, give one mapping of names to runs.

    >>> import seqsvm
    >>> runs = {f"C={C}": seqsvm.run("xor", overrides={"models.svm.C": C}) for C in (1, 10)}
    >>> compare(runs).table().index.str.split("/").str[0].unique().tolist()
    ['C=1', 'C=10']
    """
    with showing_progress():
        with step("Reading the scores"):
            if len(runs) == 1 and isinstance(runs[0], Mapping):
                named = {str(name): _scored(each) for name, each in runs[0].items()}
            else:
                named = by_name(list(map(_scored, runs)))
        return Comparison(compare_runs(named))


def _scored(run: object) -> ScoredRun:
    if isinstance(run, Run):
        return run._scored
    if not isinstance(run, str | os.PathLike):
        raise Error(f"compare takes runs or their folders, each as an argument, not a {type(run).__name__}")
    return ScoredRun.read(Path(run))
