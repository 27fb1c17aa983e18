"""Solving on a `Sketch` with the linear solver, and turning that answer into one under the true kernel.

Where the sketch is close to the kernel, `w·z(x) = (U Λ^-½ w)·k_m(x)` is an expansion over the landmarks, and
that is the model. Where it is not, the linear model only ranks the items by their margins. SMO then solves
the true problem on those that rank first, since the others are unlikely to be support vectors. Neither
depends on how much memory there is.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import in_threads, thread_count
from seqsvm.gram.fill import gram_matrix
from seqsvm.gram.sources import GramSource, LazyGram, MatrixGram
from seqsvm.solvers.dual import DualProblem, DualSolution
from seqsvm.solvers.linear.solver import solve_linear
from seqsvm.solvers.low_rank.sketch import WHOLE_PER_LANDMARK, Sketch
from seqsvm.solvers.smo.solver import solve_smo

_RANKING_TOLERANCE = 0.1
_KEPT_PER_VECTOR = 1.5  # on each side, for each support vector of the linear model
_FEWEST_KEPT = 200  # on each side


def solve_low_rank(
    sketch: Sketch, problems: Sequence[DualProblem], costs: Sequence[float], tolerance: float
) -> list[list[DualSolution]]:
    """As `solve_linear`. The items of the problems and the solutions are positions among `sketch.rows`."""
    if sketch.close:
        paths = solve_linear(sketch.features, problems, costs, tolerance)
        return [[_over_landmarks(sketch, solution) for solution in path] for path in paths]
    rough = solve_linear(sketch.features, problems, costs, max(tolerance, _RANKING_TOLERANCE))
    near = [np.zeros(len(problem.items), bool) for problem in problems]
    for at_one_cost in zip(*rough, strict=True):
        weights = [sketch.weights(solution.items, solution.coefficients) for solution in at_one_cost]
        scores = sketch.features.products(problems[0].items, weights)
        for marks, problem, solution, own in zip(near, problems, at_one_cost, scores, strict=True):
            marks[_nearest_to_the_boundary(problem, solution, own)] = True
    return in_threads(
        lambda number: _finish(sketch, problems[number], np.flatnonzero(near[number]), costs, tolerance),
        range(len(problems)),
    )


def _over_landmarks(sketch: Sketch, solution: DualSolution) -> DualSolution:
    weights = sketch.weights(solution.items, solution.coefficients)
    return replace(
        solution,
        items=np.searchsorted(sketch.rows, sketch.landmarks),
        coefficients=np.einsum("ij,j->i", sketch.projection, weights),
        bias=solution.bias - float((sketch.centre * weights).sum()),
    )


def _nearest_to_the_boundary(problem: DualProblem, solution: DualSolution, scores: Floats) -> Indices:
    """The variables with the smallest margins on each side."""
    nearest = []
    for side in 1, -1:
        variables = np.flatnonzero(problem.targets * side > 0)
        vectors = np.count_nonzero(solution.coefficients * side > 0)
        order = np.argsort(side * scores[variables], kind="stable")
        nearest.append(variables[order[: int(_KEPT_PER_VECTOR * vectors) + _FEWEST_KEPT]])
    return np.concatenate(nearest)


def _finish(
    sketch: Sketch, problem: DualProblem, variables: Indices, costs: Sequence[float], tolerance: float
) -> list[DualSolution]:
    """The exact solutions of the problem that has only these variables."""
    positions = problem.items[variables]
    smaller = DualProblem(
        np.arange(len(variables)), problem.targets[variables], problem.signed_weights[variables]
    )
    solutions = solve_smo(_among(sketch, sketch.rows[positions]), smaller, costs, tolerance)
    return [replace(solution, items=positions[solution.items]) for solution in solutions]


def _among(sketch: Sketch, rows: Indices) -> GramSource:
    """The kernel among some rows: whole if they are few, or else with one thread's share of the cache."""
    source = sketch.source
    points, dtype = source.points.take(rows), source.dtype.type
    if len(rows) <= WHOLE_PER_LANDMARK * len(sketch.landmarks):
        return MatrixGram(gram_matrix(points, len(rows), dtype), points.diagonal())
    return LazyGram(points, len(rows), dtype, source.cache_bytes // thread_count())
