"""Sparse Bayesian learning by Tipping and Faul's fast marginal likelihood maximisation (2003).

Each weight has the prior `N(0, 1/α)`. With the others fixed, a column's part in the log evidence is
`½ (log α − log(α + s) + q² / (α + s))`, where `s` is its overlap with the columns in use and `q` is its
fit to their errors. That is greatest at `α = s² / (q² − s)`, or, if `q² ≤ s`, with the column left out.

Both tasks are put as regression on working targets with a precision per item: the noise's, or that of
the Laplace approximation. Those are held for a few steps at a time, since renewing them costs the most.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint

_LEAST_NOISE = 1e-6  # as a share of the targets' variance
_PARALLEL = 1 - 1e-9  # a squared cosine at which one column merely repeats another
_PATIENCE = 25  # rounds with no better evidence; the Laplace approximation can cycle
_NEWTON_STEPS = 50
_HALVINGS = 20


@dataclass(frozen=True, eq=False)
class Solution:
    columns: Indices
    weights: Floats
    evidence: float
    """The log marginal likelihood, up to a constant."""
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class _Posterior:
    """The most probable weights, and the Gaussian problem that holds around them."""

    weights: Floats
    precisions: Floats
    pulls: Floats
    """Each item's working target times its precision."""
    evidence: float


def solve_rvm(basis: Floats, y: Floats, logistic: bool, tolerance: float, max_iterations: int) -> Solution:
    """`y` is ±1 if `logistic`, and else has unit variance. Stop when no step gains `tolerance`."""
    used, alpha, weights = np.zeros(0, np.intp), np.zeros(0), np.zeros(0)
    noise, iterations, stalled = 0.1, 0, 0
    best: tuple[Indices, Floats, float] = (used, weights, -np.inf)
    while True:
        design = basis[:, used]
        if logistic:
            posterior = _laplace(design, y, alpha, weights)
        else:
            posterior, noise = _gaussian(design, y, alpha, noise)
        stalled = 0 if posterior.evidence > best[2] + tolerance else stalled + 1
        if posterior.evidence > best[2]:
            best = used, posterior.weights, posterior.evidence
        if stalled >= _PATIENCE or iterations >= max_iterations:
            return Solution(*best, iterations, converged=stalled >= _PATIENCE)
        used, alpha, weights, steps = _revise(basis, posterior, used, alpha, tolerance)
        if not steps and stalled:
            return Solution(*best, iterations, converged=True)
        iterations += max(steps, 1)


def _revise(
    basis: Floats, posterior: _Posterior, used: Indices, alpha: Floats, tolerance: float
) -> tuple[Indices, Floats, Floats, int]:
    """A few steps, each adding, dropping or reweighing the one column that gains the most."""
    precisions = posterior.precisions
    lengths = np.einsum("i,ij,ij->j", precisions, basis, basis)
    fits = posterior.pulls @ basis
    overlaps = (basis[:, used].T * precisions) @ basis  # (used, columns)
    most_steps, steps = 1 + len(used) // 4, 0
    while True:
        checkpoint()
        root = _covariance_root(overlaps[:, used], alpha)
        weights = root.T @ (root @ fits[used])
        if steps == most_steps:
            return used, alpha, weights, steps
        s, q = lengths - ((root @ overlaps) ** 2).sum(axis=0), fits - weights @ overlaps
        s[(overlaps**2 >= _PARALLEL * lengths[used, None] * lengths).any(axis=0)] = 0
        variances = (root**2).sum(axis=0)
        s[used], q[used] = np.maximum(1 / variances - alpha, 0), weights / variances
        wanted = (s > 1e-12 * lengths) & (q**2 > s)
        ratio = np.divide(q**2, s, out=np.ones_like(s), where=wanted)
        gains = (ratio - 1 - np.log(ratio)) / 2
        gains[used] -= (q[used] ** 2 / (alpha + s[used]) - np.log1p(s[used] / alpha)) / 2
        unwanted = used[~wanted[used]]
        column = int(unwanted[gains[unwanted].argmax()] if len(unwanted) else gains.argmax())
        if not len(unwanted) and gains[column] < tolerance:
            return used, alpha, weights, steps
        steps += 1
        if not wanted[column]:
            kept = used != column
            used, alpha, overlaps = used[kept], alpha[kept], overlaps[kept]
            continue
        if column not in used:
            used, alpha = np.append(used, column), np.append(alpha, 0)
            overlaps = np.vstack([overlaps, (basis[:, column] * precisions) @ basis])
        alpha = np.where(used == column, s[column] / (ratio[column] - 1), alpha)


def _covariance_root(curvature: Floats, alpha: Floats) -> Floats:
    """The lower triangular `R` with `RᵀR = (curvature + diag α)⁻¹`."""
    # Rounding in nearly parallel columns must not outweigh their priors.
    lower = np.linalg.cholesky(curvature + np.diag(np.maximum(alpha, 1e-12 * curvature.diagonal())))
    root: Floats = scipy.linalg.solve_triangular(lower, np.eye(len(alpha)), lower=True, check_finite=False)
    return root


def _prior_evidence(root: Floats, alpha: Floats, weights: Floats) -> float:
    return float(np.log(root.diagonal()).sum() + (np.log(alpha) - alpha * weights**2).sum() / 2)


def _gaussian(design: Floats, y: Floats, alpha: Floats, noise: float) -> tuple[_Posterior, float]:
    """The posterior under this noise variance, and a better estimate of that."""
    root = _covariance_root(design.T @ design / noise, alpha)
    weights = root.T @ (root @ (y @ design)) / noise
    error = float(((y - design @ weights) ** 2).sum())
    evidence = _prior_evidence(root, alpha, weights) - (error / noise + len(y) * np.log(noise)) / 2
    determined = float((1 - alpha * (root**2).sum(axis=0)).sum())
    estimate = max(error / max(len(y) - determined, 1e-3), _LEAST_NOISE)
    posterior = _Posterior(weights, np.full(len(y), 1 / noise), y / noise, evidence)
    # With no columns yet, an estimate would put all of the signal down to noise.
    return posterior, estimate if len(alpha) else noise


def _laplace(design: Floats, y: Floats, alpha: Floats, weights: Floats) -> _Posterior:
    """Newton's method for the mode, from `weights`."""

    def cost(w: Floats) -> float:
        return float(np.logaddexp(0, -y * (design @ w)).sum() + alpha @ w**2 / 2)

    for remaining in reversed(range(_NEWTON_STEPS)):
        checkpoint()
        f = design @ weights
        losses = np.logaddexp(0, -y * f)
        errors = -y * np.expm1(-losses)
        precisions = np.abs(errors) * np.exp(-losses)
        root = _covariance_root((design.T * precisions) @ design, alpha)
        whitened = root @ (errors @ design - alpha * weights)
        if whitened @ whitened < 1e-10 or not remaining:
            break
        step, now = root.T @ whitened, cost(weights)
        trials = (weights + step / 2**halvings for halvings in range(_HALVINGS))
        weights = next((trial for trial in trials if cost(trial) < now), weights)
    evidence = _prior_evidence(root, alpha, weights) - float(losses.sum())
    return _Posterior(weights, precisions, precisions * f + errors, evidence)
