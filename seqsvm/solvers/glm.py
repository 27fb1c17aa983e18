"""Penalised linear models: minimise `Σ loss(y, Φw + b) + λ ½|w|²`, or with `λ |w|₁`.

One quasi-Newton method, L-BFGS-B, serves every loss. For L1 it works on `w = u − v` with `u, v ≥ 0`,
whose bounds give exact zeros, and only on the columns that are in use or most want to be.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint, in_threads, spans

Loss = Literal["squared", "huber", "logistic", "softmax"]

_FIRST_COLUMNS = 16
_ROUGH = 0.01  # how far the gradient must fall before the working set is looked at again
_CELLS_PER_PIECE, _MOST_PIECES = 2**20, 8


@dataclass(frozen=True, eq=False)
class Objective:
    """`y` is (items, outputs): values, or +1 and -1 for the logistic and softmax losses."""

    y: Floats
    loss: Loss
    delta: float
    penalty: float
    l1: bool

    def measure(self, basis: Floats, weights: Floats, bias: Floats) -> tuple[float, Floats, Floats]:
        """The loss, and its gradients by the weights and by the bias."""

        def part(rows: slice) -> tuple[float, Floats, Floats]:
            loss, slope = self._at(basis[rows] @ weights + bias, self.y[rows])
            return loss, (slope.T @ basis[rows]).T, slope.sum(axis=0)

        checkpoint()
        pieces = min(basis.size // _CELLS_PER_PIECE + 1, _MOST_PIECES)
        parts = in_threads(part, spans(len(basis), -(-len(basis) // pieces)))
        loss, by_weights, by_bias = (reduce(np.add, column) for column in zip(*parts, strict=True))
        return loss, by_weights, by_bias

    def _at(self, f: Floats, y: Floats) -> tuple[float, Floats]:
        if self.loss == "logistic":
            losses = np.logaddexp(0, -y * f)
            return float(losses.sum()), y * np.expm1(-losses)
        if self.loss == "softmax":
            logs = f - f.max(axis=1, keepdims=True)
            logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
            return -float(logs[y > 0].sum()), np.exp(logs) - (y > 0)
        residual = f - y
        slope = residual.clip(-self.delta, self.delta) if self.loss == "huber" else residual
        return float((slope * (residual - slope / 2)).sum()), slope


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    """(columns, outputs)."""
    bias: Floats
    objective: float
    iterations: int
    converged: bool


def solve_glm(basis: Floats, objective: Objective, tolerance: float, max_iterations: int) -> Solution:
    """Stop when no gradient is over `tolerance` times the largest at the start. `basis` is overwritten."""
    # Centring and one common scale leave the problem as it is, and put the bias on a par with the weights.
    centre = basis.mean(axis=0)
    basis -= centre
    scale = float(np.sqrt(np.einsum("ij,ij->j", basis, basis).max() / len(basis))) or 1.0
    basis /= scale
    penalty = objective.penalty / (scale if objective.l1 else scale**2)
    weights = np.zeros((basis.shape[1], objective.y.shape[1]))
    regression = objective.loss in ("squared", "huber")
    bias = objective.y.mean(axis=0) if regression else np.zeros(weights.shape[1])
    iterations, limit, value = 0, None, np.inf
    while True:
        loss, gradient, by_bias = objective.measure(basis, weights, bias)
        before, value = value, loss + penalty * (np.abs(weights) if objective.l1 else weights**2 / 2).sum()
        if objective.l1:
            pull = np.abs(gradient + penalty * np.sign(weights)) - penalty * (weights == 0)
        else:
            pull = np.abs(gradient + penalty * weights)
        worst = max(pull.max(), np.abs(by_bias).max())
        limit = limit or tolerance * worst
        # A round that lowers nothing has reached the limit of floating point.
        converged = bool(worst <= limit or value >= before)
        if converged or iterations >= max_iterations:
            weights /= scale
            return Solution(weights, bias - centre @ weights, float(value), iterations, converged)
        used = _working_set(weights, pull, limit) if objective.l1 else slice(None)
        options = {
            "gtol": max(limit / 2, _ROUGH * worst * objective.l1),
            "maxiter": max_iterations - iterations,
        }
        weights[used], bias, steps = _descend(
            basis[:, used], objective, penalty, weights[used], bias, options
        )
        iterations += max(steps, 1)


def _working_set(weights: Floats, pull: Floats, limit: float) -> Indices:
    used = weights.any(axis=1)
    eager = np.where(used, 0, pull.max(axis=1))
    joining = np.argsort(-eager, kind="stable")[: max(_FIRST_COLUMNS, int(used.sum()))]
    return np.union1d(np.flatnonzero(used), joining[eager[joining] > limit])


def _descend(
    basis: Floats,
    objective: Objective,
    penalty: float,
    weights: Floats,
    bias: Floats,
    options: dict[str, Any],
) -> tuple[Floats, Floats, int]:
    from scipy.optimize import Bounds, minimize

    width = len(weights)

    def unpack(flat: Floats) -> tuple[Floats, Floats]:
        rows = flat.reshape(-1, len(bias))
        return rows[:width] - rows[width:-1] if objective.l1 else rows[:-1], rows[-1]

    def evaluate(flat: Floats) -> tuple[float, Floats]:
        w, b = unpack(flat)
        loss, gradient, by_bias = objective.measure(basis, w, b)
        if objective.l1:
            size, parts = flat[: -len(b)].sum(), [penalty + gradient, penalty - gradient]
        else:
            size, parts = (w**2).sum() / 2, [gradient + penalty * w]
        return loss + penalty * size, np.vstack([*parts, by_bias]).ravel()

    parts = [np.maximum(weights, 0), np.maximum(-weights, 0)] if objective.l1 else [weights]
    start = np.vstack([*parts, bias]).ravel()
    lowest = np.where(np.arange(len(start)) < len(start) - len(bias), 0, -np.inf)
    options = {**options, "ftol": 0, "maxcor": 20, "maxfun": 10**9}
    bounds = Bounds(lowest, np.inf) if objective.l1 else None
    result = minimize(evaluate, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return *unpack(result.x), int(result.nit)
