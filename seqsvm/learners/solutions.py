"""From the SVM solvers' answers to a machine."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse

from seqsvm.core.wording import first_few
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.machine import Summary
from seqsvm.solvers.dual import DualSolution, is_hard


def expansion_of(solutions: Sequence[DualSolution], names: list[str], solver: str, cost: float) -> Expansion:
    """One output for each solution. Variables that share an item are summed."""
    items = np.concatenate([solution.items for solution in solutions]).astype(np.int64, copy=False)
    used = np.bincount(items) > 0
    support = np.flatnonzero(used)
    places = np.cumsum(used, dtype=np.int32) - 1  # each used item's position in `support`
    values = np.concatenate([solution.coefficients for solution in solutions])
    starts = np.cumsum([0, *(len(solution.items) for solution in solutions)], dtype=np.int32)
    coefficients = scipy.sparse.csr_array((values, places[items], starts), (len(solutions), len(support)))
    coefficients.sum_duplicates()

    norms = np.sqrt(np.maximum([solution.squared_norm for solution in solutions], 0.0))
    unconverged = [name for name, solution in zip(names, solutions, strict=True) if not solution.converged]
    summary = Summary(
        problems=names,
        vectors=np.diff(coefficients.indptr).astype(np.int64),
        iterations=np.array([solution.iterations for solution in solutions], np.int64),
        converged=np.array([solution.converged for solution in solutions]),
        margins=np.divide(2.0, norms, out=np.zeros(len(norms)), where=norms > 0),
        objectives=np.array([solution.objective for solution in solutions]),
        solver=solver,
        advice=_advice(unconverged, cost) if unconverged else "",
    )
    return Expansion(support, coefficients, np.array([solution.bias for solution in solutions]), summary)


def _advice(unconverged: list[str], cost: float) -> str:
    failure = f"the solver did not converge for {first_few(unconverged)}"
    if is_hard(cost):
        return (
            f"{failure}: the items are not separable with this kernel, or only by a margin too thin to find; "
            "set a finite C, such as 1, for a soft margin"
        )
    return (
        f"{failure} at C = {cost:g}, and kept its last solution; "
        "lower C, raise tol, or normalise the features or the kernel"
    )
