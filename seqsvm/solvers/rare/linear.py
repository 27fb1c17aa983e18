"""Rare categories on feature rows. `linear_steps.py` has the compiled rounds that this file drives.

The check reads the common columns of every row, so `PER_PASS` problems share each pass over them. Problems
end at different rounds, and many advance together so that the passes stay full.
"""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.threads import checkpoint, spans
from seqsvm.solvers.dual import AgainstRest, DualSolution, warm_start_factor
from seqsvm.solvers.linear.solver import FeatureRows, least_coupling
from seqsvm.solvers.rare.linear_steps import PER_PASS, Pass, Rows, WorkingSets, take_round

PROBLEMS_PER_CALL = 16 * PER_PASS

_MOST_ROUNDS = 30  # for each value of C


def solve_rare_by_descent(
    features: FeatureRows, problems: AgainstRest, costs: Sequence[float], tolerance: float
) -> list[list[DualSolution] | None]:
    """For each problem, a solution for each rising value of C; or None if it needs `solve_linear`.

    The problems' items are all the rows, in order.
    """
    rows = Rows(features.starts, features.columns, features.values, features.squared_norms)
    index, coupling = features.index, least_coupling(features.squared_norms)
    sets, space = WorkingSets.of_members(problems), Pass.empty(features.width, len(problems.items))
    paths: list[list[DualSolution]] = [[] for _ in sets.sizes]
    solved = np.arange(len(paths))
    for step, cost in enumerate(costs):
        if step:
            for problem in solved.tolist():
                _warm_start(sets, problem, paths[problem][-1], cost / costs[step - 1])
        unfinished = solved
        for _ in range(_MOST_ROUNDS):
            unfinished = unfinished[(sets.violation[unfinished] > tolerance) & ~sets.given_up[unfinished]]
            for together in spans(len(unfinished), PER_PASS):
                checkpoint()
                take_round(
                    rows, index, problems, unfinished[together], cost, coupling, tolerance, sets, space
                )
        solved = np.flatnonzero(sets.violation <= tolerance)
        for problem in solved.tolist():
            paths[problem].append(_solution(problems, sets, problem))
    return [path if len(path) == len(costs) else None for path in paths]


def _warm_start(sets: WorkingSets, problem: int, last: DualSolution, cost_ratio: float) -> None:
    """Scale the last solution towards the bounds of a new C. If none held it back, it is still optimal."""
    sets.updates[problem] = 0
    if sets.bounded[problem]:
        factor = warm_start_factor(last.objective + last.squared_norm / 2, last.squared_norm, cost_ratio)
        sets.alpha[problem, : sets.sizes[problem]] *= factor
        sets.bias[problem] *= factor
        sets.violation[problem] = np.inf


def _solution(problems: AgainstRest, sets: WorkingSets, problem: int) -> DualSolution:
    alpha = sets.alpha[problem, : sets.sizes[problem]]
    support, members = alpha.nonzero()[0], problems.starts[problem + 1] - problems.starts[problem]
    alpha, squared_norm = alpha[support], float(sets.squared_norm[problem])
    return DualSolution(
        items=sets.items[problem, support],
        coefficients=np.where(support < members, alpha, -alpha),
        bias=float(sets.bias[problem]),
        objective=float(alpha.sum()) - squared_norm / 2,
        squared_norm=squared_norm,
        violation=float(sets.violation[problem]),
        iterations=int(sets.updates[problem]),
        converged=True,
    )
