"""Penalised linear models: minimise `Σ loss(y, Φw + b) + λ ½|w|²`, or with `λ |w|₁`.

One quasi-Newton method, L-BFGS-B, serves every loss. For L1 it works on `w = u − v` with `u, v ≥ 0`,
whose bounds give exact zeros. It then also keeps to a working set: the columns of Φ that are in use, and
those that most violate the optimality conditions.
"""

from dataclasses import dataclass
from functools import reduce
from math import ceil
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint, in_threads, spans

Loss = Literal["squared", "huber", "logistic", "softmax"]

_FEWEST_ADMITTED = 16  # columns; or as many as are in use, if that is more
_PROGRESS = 0.01  # the gradient falls to this share before the working set is chosen again
_CELLS_PER_PIECE, _MOST_PIECES = 2**20, 8


@dataclass(frozen=True, eq=False)
class Objective:
    """What is minimised."""

    y: Floats
    """(items, outputs): values, or +1 and -1 for the logistic and softmax losses."""
    loss: Loss
    huber_delta: float
    penalty: float
    l1: bool

    def loss_and_gradients(
        self, design: Floats, weights: Floats, bias: Floats
    ) -> tuple[float, Floats, Floats]:
        """The summed loss, and its gradients by the weights and by the bias."""

        def of_rows(rows: slice) -> tuple[float, Floats, Floats]:
            loss, by_output = self._loss_and_derivative(design[rows] @ weights + bias, self.y[rows])
            return loss, (by_output.T @ design[rows]).T, by_output.sum(axis=0)

        checkpoint()
        # The pieces depend on the size alone, so that the sums do not depend on the number of threads.
        pieces = min(design.size // _CELLS_PER_PIECE + 1, _MOST_PIECES)
        parts = in_threads(of_rows, spans(len(design), ceil(len(design) / pieces)))
        loss, by_weights, by_bias = (reduce(np.add, terms) for terms in zip(*parts, strict=True))
        return loss, by_weights, by_bias

    def _loss_and_derivative(self, f: Floats, y: Floats) -> tuple[float, Floats]:
        if self.loss == "logistic":
            losses = np.logaddexp(0, -y * f)
            return float(losses.sum()), y * np.expm1(-losses)
        if self.loss == "softmax":
            log_p = f - f.max(axis=1, keepdims=True)
            log_p -= np.log(np.exp(log_p).sum(axis=1, keepdims=True))
            return -float(log_p[y > 0].sum()), np.exp(log_p) - (y > 0)
        residual = f - y
        derivative = residual.clip(-self.huber_delta, self.huber_delta) if self.loss == "huber" else residual
        return float((derivative * (residual - derivative / 2)).sum()), derivative


@dataclass(frozen=True, eq=False)
class GlmSolution:
    weights: Floats
    """(columns, outputs)."""
    bias: Floats
    iterations: int
    converged: bool


def solve_glm(design: Floats, objective: Objective, tolerance: float, max_iterations: int) -> GlmSolution:
    """Stop when no gradient is over `tolerance` times the largest at the start.

    `design` is the (items, columns) matrix Φ, and is overwritten.
    """
    # Centring and one common scale leave the problem as it is, and put the bias on a par with the weights.
    means = design.mean(axis=0)
    design -= means
    scale = float(np.sqrt(np.einsum("ij,ij->j", design, design).max() / len(design))) or 1.0
    design /= scale
    penalty = objective.penalty / (scale if objective.l1 else scale**2)

    weights = np.zeros((design.shape[1], objective.y.shape[1]))
    fits_values = objective.loss in ("squared", "huber")
    bias = objective.y.mean(axis=0) if fits_values else np.zeros(weights.shape[1])
    iterations, goal, last_value = 0, 0.0, np.inf
    while True:
        loss, gradient, by_bias = objective.loss_and_gradients(design, weights, bias)
        if objective.l1:
            value = loss + penalty * np.abs(weights).sum()
            # A weight at 0 is optimal so long as the loss's gradient is within the penalty.
            violations = np.abs(gradient + penalty * np.sign(weights)) - penalty * (weights == 0)
        else:
            value = loss + penalty * (weights**2 / 2).sum()
            violations = np.abs(gradient + penalty * weights)
        worst = max(violations.max(), np.abs(by_bias).max())
        if iterations == 0:
            goal = tolerance * worst
        # A round that lowers nothing has reached the limit of floating point.
        converged = bool(worst <= goal or value >= last_value)
        if converged or iterations >= max_iterations:
            weights /= scale
            return GlmSolution(weights, bias - means @ weights, iterations, converged)

        columns: Indices | slice = slice(None)
        round_goal = goal / 2
        if objective.l1:
            columns = _working_set(weights, violations, goal)
            round_goal = max(round_goal, _PROGRESS * worst)
        weights[columns], bias, steps = _minimise(
            design[:, columns],
            objective,
            penalty,
            weights[columns],
            bias,
            round_goal,
            max_iterations - iterations,
        )
        iterations += max(steps, 1)
        last_value = value


def _working_set(weights: Floats, violations: Floats, goal: float) -> Indices:
    in_use = weights.any(axis=1)
    of_unused = np.where(in_use, 0, violations.max(axis=1))
    worst = np.argsort(-of_unused, kind="stable")[: max(_FEWEST_ADMITTED, int(in_use.sum()))]
    return np.union1d(np.flatnonzero(in_use), worst[of_unused[worst] > goal])


def _minimise(
    design: Floats,
    objective: Objective,
    penalty: float,
    weights: Floats,
    bias: Floats,
    goal: float,
    max_steps: int,
) -> tuple[Floats, Floats, int]:
    """Run L-BFGS-B from `weights` and `bias`. Gives the new ones, and the number of steps.

    Its variables are the rows of w, or for L1 those of u and of v, and then the bias.
    """
    from scipy.optimize import Bounds, minimize  # slow to import, and most runs never need it

    width, outputs = weights.shape

    def unpack(variables: Floats) -> tuple[Floats, Floats]:
        rows = variables.reshape(-1, outputs)
        w = rows[:width] - rows[width:-1] if objective.l1 else rows[:-1]
        return w, rows[-1]

    def value_and_gradient(variables: Floats) -> tuple[float, Floats]:
        w, b = unpack(variables)
        loss, by_w, by_bias = objective.loss_and_gradients(design, w, b)
        if objective.l1:
            norm = variables[:-outputs].sum()
            gradient = np.vstack([penalty + by_w, penalty - by_w, by_bias])
        else:
            norm = (w**2).sum() / 2
            gradient = np.vstack([by_w + penalty * w, by_bias])
        return float(loss + penalty * norm), gradient.ravel()

    if objective.l1:
        start = np.vstack([np.maximum(weights, 0), np.maximum(-weights, 0), bias]).ravel()
        lowest = np.zeros(len(start))
        lowest[-outputs:] = -np.inf
        bounds = Bounds(lowest, np.inf)
    else:
        start, bounds = np.vstack([weights, bias]).ravel(), None
    result = minimize(
        value_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"gtol": goal, "maxiter": max_steps, "ftol": 0, "maxcor": 20, "maxfun": 10**9},
    )
    return *unpack(result.x), int(result.nit)
