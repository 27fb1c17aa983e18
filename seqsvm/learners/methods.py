"""Sharing out an SVM's binary problems among its solvers, and among threads or workers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from seqsvm.core.executor import spread
from seqsvm.core.threads import spans
from seqsvm.gram.sources import GramSource
from seqsvm.learners.miniature import categories_stood_for
from seqsvm.learners.multiclass import BinaryProblems, one_vs_rest
from seqsvm.solvers.dual import AgainstRest, DualProblem, DualSolution, is_hard
from seqsvm.solvers.linear.solver import FeatureRows, solve_linear
from seqsvm.solvers.low_rank.sketch import Sketch
from seqsvm.solvers.low_rank.solver import solve_low_rank
from seqsvm.solvers.rare import linear, smo
from seqsvm.solvers.smo.solver import solve_smo

_MOST_MEMBERS = 256  # of a rare category
_MANY_RARE = 160  # with fewer rare categories, their own solvers would not repay the time to compile them

Data = TypeVar("Data")

Path = list[DualSolution]
"""One problem's solution for each rising value of C."""


@dataclass(frozen=True, eq=False)
class Method(Generic[Data]):
    """A solver with the data that it reads. A solver also takes problems, the costs and the tolerance."""

    data: Data
    solver: Callable[[Data, list[DualProblem], list[float], float], list[Path]]
    together: int = 1
    """How many problems over the same items `solver` is best given at once."""
    rare_solver: Callable[[Data, AgainstRest, list[float], float], list[Path | None]] | None = None
    """It gives None for a problem that it leaves to `solver`."""
    rare_together: int = 1

    def solve_pairs(self, parts: list[BinaryProblems], costs: list[float], tolerance: float) -> list[Path]:
        return self._solve([[part] for part in parts], costs, tolerance)

    def solve_against_rest(self, problems: AgainstRest, costs: list[float], tolerance: float) -> list[Path]:
        categories = range(len(problems.member_weights))
        paths = self._solve_rare(problems, costs, tolerance)
        left = [category for category in categories if category not in paths]
        batches = [one_vs_rest(problems, left[span]) for span in spans(len(left), self.together)]
        paths.update(zip(left, self._solve(batches, costs, tolerance), strict=True))
        return [paths[category] for category in categories]

    def _solve(self, batches: list[list[BinaryProblems]], costs: list[float], tolerance: float) -> list[Path]:
        jobs = [_Job(self.solver, parts, costs, tolerance) for parts in batches]
        return [path for done in spread(_do_job, self.data, jobs) for path in done]

    def _solve_rare(self, problems: AgainstRest, costs: list[float], tolerance: float) -> dict[int, Path]:
        """The paths of those categories that can be solved on their hard negatives."""
        sizes = np.diff(problems.starts)
        rare = np.flatnonzero((sizes > 0) & (sizes <= min(_MOST_MEMBERS, len(problems.items) // 2)))
        if self.rare_solver is None or len(rare) * categories_stood_for() < _MANY_RARE or is_hard(costs[-1]):
            return {}
        batches = [problems.only(rare[span]) for span in spans(len(rare), self.rare_together)]
        jobs = [_RareJob(self.rare_solver, batch, costs, tolerance) for batch in batches]
        paths = [path for done in spread(_do_rare_job, self.data, jobs) for path in done]
        return {category: path for category, path in zip(rare.tolist(), paths, strict=True) if path}


AnyMethod = Method[GramSource] | Method[FeatureRows] | Method[Sketch]


def by_smo(source: GramSource) -> AnyMethod:
    if source.stored:
        return Method(source, _each_by_smo, 1, smo.solve_rare_by_smo, smo.PROBLEMS_PER_CALL)
    return Method(source, _each_by_smo)


def by_descent(rows: FeatureRows) -> Method[FeatureRows]:
    return Method(rows, solve_linear, rows.lanes, linear.solve_rare_by_descent, linear.PROBLEMS_PER_CALL)


def at_low_rank(sketch: Sketch) -> Method[Sketch]:
    return Method(sketch, solve_low_rank, sketch.features.lanes)


def _each_by_smo(
    source: GramSource, problems: list[DualProblem], costs: list[float], tolerance: float
) -> list[Path]:
    return [solve_smo(source, problem, costs, tolerance) for problem in problems]


@dataclass(frozen=True, eq=False)
class _Job(Generic[Data]):
    solver: Callable[[Data, list[DualProblem], list[float], float], list[Path]]
    parts: list[BinaryProblems]
    """If there are several, their problems are all over the same items."""
    costs: list[float]
    tolerance: float


@dataclass(frozen=True, eq=False)
class _RareJob(Generic[Data]):
    solver: Callable[[Data, AgainstRest, list[float], float], list[Path | None]]
    problems: AgainstRest
    costs: list[float]
    tolerance: float


def _do_job(data: Data, job: _Job[Data]) -> list[Path]:
    problems = (problem for part in job.parts for problem in part.problems())
    batches = [list(problems)] if len(job.parts) > 1 else ([problem] for problem in problems)
    return [path for batch in batches for path in job.solver(data, batch, job.costs, job.tolerance)]


def _do_rare_job(data: Data, job: _RareJob[Data]) -> list[Path | None]:
    return job.solver(data, job.problems, job.costs, job.tolerance)
