"""Rare categories on a Gram matrix. The steps are those of `solvers/smo`, and so is the notation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.compiled import compiled
from seqsvm.gram.sources import GramSource
from seqsvm.solvers.dual import AgainstRest, DualSolution, warm_start_factor
from seqsvm.solvers.rare import negatives
from seqsvm.solvers.smo import steps

PROBLEMS_PER_CALL = 16

_CAPACITY = steps.LARGEST_SET
_FEWEST_ADMITTED = 64
_ADMITTED_PER_FREE = 1.5  # or this many for each free variable, if that is more
_SMALL_SET = 512  # up to this size, to solve a set exactly costs less than one more check of all the items
_PROGRESS = 0.03  # in a larger set, a round cuts the violation to this share
_STEPS_PER_ROUND = 20_000
_EFFORT = 3e8  # for one problem, in kernel values read: about a tenth of a second

_warm_start_factor = compiled(inline="always")(warm_start_factor)


class _Found(NamedTuple):
    """Each array is indexed by problem, and then by cost."""

    vectors: Indices
    """The number of support vectors, or -1 where there is no solution."""
    iterations: Indices
    figures: Floats
    """The bias, `tᵀβ`, `βᵀKβ` and the violation."""
    positions: Indices
    """Of the support vectors, among the problems' items."""
    coefficients: Floats


def solve_rare_by_smo(
    source: GramSource, problems: AgainstRest, costs: Sequence[float], tolerance: float
) -> list[list[DualSolution] | None]:
    """For each problem, a solution for each rising value of C; or None if it needs `solve_smo`.

    The source must have a stored matrix.
    """
    stored = source.stored
    assert stored is not None
    shape = (len(problems.member_weights), len(costs))
    found = _Found(
        vectors=np.full(shape, -1, np.int64),
        iterations=np.zeros(shape, np.int64),
        figures=np.zeros((*shape, 4)),
        positions=np.empty((*shape, _CAPACITY), np.int64),
        coefficients=np.empty((*shape, _CAPACITY)),
    )
    columns = source.places(problems.items).astype(np.int64)
    scale = float(np.abs(stored.stored_diagonal[columns]).max()) or 1.0
    kernel = np.empty((_CAPACITY, _CAPACITY + 16), source.dtype)  # padded, as in `solve_smo`
    _solve_each(
        stored.matrix, stored.stored_diagonal, scale, problems, columns, np.array(costs, float),
        tolerance, kernel, found,
    )  # fmt: skip
    return [_path(found, problem, problems.items) for problem in range(shape[0])]


def _path(found: _Found, problem: int, items: Indices) -> list[DualSolution] | None:
    if found.vectors[problem, -1] < 0:
        return None
    path = []
    for step, (bias, linear_term, squared_norm, violation) in enumerate(found.figures[problem].tolist()):
        support = problem, step, slice(found.vectors[problem, step])
        solution = DualSolution(
            items=items[found.positions[support]],
            coefficients=found.coefficients[support].copy(),
            bias=bias,
            objective=linear_term - squared_norm / 2,
            squared_norm=squared_norm,
            violation=violation,
            iterations=int(found.iterations[problem, step]),
            converged=True,
        )
        path.append(solution)
    return path


@compiled()
def _solve_each(
    matrix: Floats, diagonal: Floats, scale: float, problems: AgainstRest, columns: Indices,
    costs: Floats, tolerance: float, kernel: Floats, found: _Found,
) -> None:  # fmt: skip
    """`columns` has the place in `matrix` of each of the problems' items. Two may share one."""
    # The working set begins with the category's members. It lists each variable's position among the
    # problems' items, and in `items` its place in the matrix. `filled` counts each row of `kernel`.
    positions, items = np.empty(_CAPACITY, np.int64), np.empty(_CAPACITY, np.int64)
    filled, slots = np.empty(_CAPACITY, np.int64), np.arange(_CAPACITY)
    own_diagonal, variables = np.empty(_CAPACITY, matrix.dtype), np.empty((6, _CAPACITY))
    beta, signed_weights, signs = variables[0], variables[1], variables[2]
    lower, upper, gradient = variables[3], variables[4], variables[5]
    # Room for a list of items with a number each: those that changed, or those to admit.
    listed, numbers = np.empty(_CAPACITY, np.int64), np.empty(_CAPACITY)
    k_beta, outside = np.empty(columns.max() + 1), np.empty(len(columns))
    zero = int(np.int64(0))  # for a literal, numba would compile each step a second time

    for problem in range(len(problems.member_weights)):
        members = problems.starts[problem + 1] - problems.starts[problem]
        ready, size = 0, _first_set(matrix, problems, problem, columns, k_beta, outside, positions)
        step, effort, is_due_a_check = 0, _EFFORT, False
        while step < len(costs) and effort > 0:
            for t in range(ready, size):  # those just admitted
                items[t] = columns[positions[t]]
                rest_weight = problems.rest_weights[problem] * problems.item_weights[positions[t]]
                signed_weights[t] = problems.member_weights[problem] if t < members else -rest_weight
                beta[t], own_diagonal[t], filled[t] = 0.0, diagonal[items[t]], 0
            _set_bounds(costs[step], signed_weights[:size], signs, lower, upper)
            steps.set_gradient(gradient[:size], signs, k_beta, items, zero)
            i, _, violation, bias, free = steps.maximal_violating_pair(gradient, beta[:size], lower, upper)

            if is_due_a_check and (violation <= tolerance or size > _SMALL_SET):
                quota = min(max(_FEWEST_ADMITTED, int(_ADMITTED_PER_FREE * free)), _CAPACITY // 4)
                offset = gradient[i] + 1  # a negative outside the set violates by its Kβ plus this
                floor = min(violation, -negatives.SLACK) - offset
                worst = _hardest(
                    k_beta, columns, positions[:size], floor, outside, numbers[:quota], listed[:quota]
                )
                violation = max(violation, worst + offset)
                if violation <= tolerance:
                    bias = bias if free else gradient[i] - violation / 2
                    _record(
                        positions[:size], items, beta, signs, k_beta, bias, violation, found, problem, step
                    )
                    step += 1
                    if step < len(costs):
                        figures = found.figures[problem, step - 1]
                        factor = _warm_start_factor(figures[1], figures[2], costs[step] / costs[step - 1])
                        _rescale(beta[:size], signed_weights, k_beta, costs[step - 1], costs[step], factor)
                    continue
                if size + quota > _CAPACITY:
                    ready = size = _drop_idle(
                        positions[:size], items, beta, signed_weights, own_diagonal, filled
                    )
                if size + quota > _CAPACITY:
                    break
                size, is_due_a_check = negatives.admit(listed[:quota], positions, size), False
                continue

            ready, is_due_a_check = size, True
            goal = 0.9 * tolerance if size <= _SMALL_SET else max(0.9 * tolerance, _PROGRESS * violation)
            taken, changed = steps.optimise(
                matrix, items, own_diagonal, slots[:size], kernel, filled, gradient, beta, lower, upper,
                bias, scale, goal, int(np.int64(_STEPS_PER_ROUND)), listed, numbers,
            )  # fmt: skip
            if not changed:  # the steps that are left are lost in rounding
                break
            steps.add_rows(matrix, listed[:changed], numbers[:changed], zero, k_beta)
            found.iterations[problem, step] += taken
            effort -= taken * (size + 200) + changed * len(k_beta)


@compiled()
def _first_set(
    matrix: Floats, problems: AgainstRest, problem: int, columns: Indices, k_beta: Floats,
    outside: Floats, positions: Indices,
) -> int:  # fmt: skip
    """List a category's members in `positions`, and then the items most like them. Gives their number."""
    first, members = problems.starts[problem], problems.starts[problem + 1] - problems.starts[problem]
    rows = np.empty(members, np.int64)
    for t in range(members):
        positions[t] = problems.members[first + t]
        rows[t] = columns[positions[t]]
    k_beta.fill(0)
    steps.add_rows(matrix, rows, np.full(members, 1.0), int(np.int64(0)), k_beta)
    scores, nearest = np.empty(_FEWEST_ADMITTED + members), np.empty(_FEWEST_ADMITTED + members, np.int64)
    _hardest(k_beta, columns, positions[:members], -np.inf, outside, scores, nearest)
    k_beta.fill(0)
    return negatives.admit(nearest, positions, members)


@compiled()
def _set_bounds(cost: float, signed_weights: Floats, signs: Floats, lower: Floats, upper: Floats) -> None:
    for t in range(len(signed_weights)):
        bound = cost * signed_weights[t]
        signs[t], lower[t], upper[t] = 1.0 if bound > 0 else -1.0, min(bound, 0.0), max(bound, 0.0)


@compiled()
def _hardest(
    k_beta: Floats, columns: Indices, working_set: Indices, floor: float, outside: Floats, scores: Floats,
    positions: Indices,
) -> float:  # fmt: skip
    """`negatives.find_highest` of Kβ, among the items whose positions are not in the working set."""
    for position in range(len(columns)):
        outside[position] = k_beta[np.uint64(columns[position])]
    for position in working_set:
        outside[position] = -np.inf
    return negatives.find_highest(outside, floor, scores, positions)


@compiled()
def _drop_idle(
    positions: Indices, items: Indices, beta: Floats, signed_weights: Floats, diagonal: Floats,
    filled: Indices,
) -> int:  # fmt: skip
    """Drop the negatives whose β is 0 from the working set, and give the size that is left."""
    kept = 0
    for t in range(len(positions)):
        if signed_weights[t] > 0 or beta[t] != 0:
            positions[kept], items[kept] = positions[t], items[t]
            beta[kept], signed_weights[kept] = beta[t], signed_weights[t]
            diagonal[kept], filled[kept] = diagonal[t], 0
            kept += 1
    return kept


@compiled()
def _rescale(
    beta: Floats, signed_weights: Floats, k_beta: Floats, old_cost: float, cost: float, factor: float
) -> None:
    """Multiply a solution by `factor`, within the bounds of the new cost."""
    for t in range(len(beta)):
        bound = cost * signed_weights[t]
        stays_at_bound = factor == cost / old_cost and beta[t] == old_cost * signed_weights[t]
        beta[t] = bound if stays_at_bound or abs(factor * beta[t]) > abs(bound) else factor * beta[t]
    for column in range(len(k_beta)):
        k_beta[column] *= factor


@compiled()
def _record(
    positions: Indices, items: Indices, beta: Floats, signs: Floats, k_beta: Floats, bias: float,
    violation: float, found: _Found, problem: int, step: int,
) -> None:  # fmt: skip
    vectors, linear_term, squared_norm = 0, 0.0, 0.0
    for t in range(len(positions)):
        if beta[t] != 0:
            found.positions[problem, step, vectors] = positions[t]
            found.coefficients[problem, step, vectors] = beta[t]
            linear_term += beta[t] * signs[t]
            squared_norm += beta[t] * k_beta[items[t]]
            vectors += 1
    found.vectors[problem, step] = vectors
    figures = found.figures[problem, step]
    figures[0], figures[1], figures[2], figures[3] = bias, linear_term, squared_norm, max(violation, 0.0)
