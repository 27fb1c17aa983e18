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

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.threads import checkpoint

_LEAST_NOISE = 1e-6  # as a share of the targets' variance
_PARALLEL = 1 - 1e-9  # a squared cosine at which one column merely repeats another
_PATIENCE = 12  # rounds with no better evidence; the Laplace approximation can cycle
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
    used: Indices = np.zeros(0, np.intp)
    alpha: Floats = np.zeros(0)
    weights: Floats = np.zeros(0)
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
        search, steps = _Search(basis, posterior, used, alpha), 0
        while steps <= len(used) // 2 and search.step(tolerance):
            steps += 1
        used, alpha, weights = search.used, search.alpha, search.weights
        if not steps and stalled:
            return Solution(*best, iterations, converged=True)
        iterations += max(steps, 1)


class _Search:
    """Steps on one Gaussian problem. Each adds, drops or reweighs a column, by a rank-one update.

    `sparsity` and `quality` are the paper's `S` and `Q`, which are `s` and `q` for a column not in use.
    """

    def __init__(self, basis: Floats, posterior: _Posterior, used: Indices, alpha: Floats) -> None:
        self.basis, self.precisions, self.used, self.alpha = basis, posterior.precisions, used, alpha.copy()
        self.lengths = np.einsum("i,ij,ij->j", self.precisions, basis, basis)
        self.overlaps = (basis[:, used].T * self.precisions) @ basis  # (used, columns)
        root, fits = _covariance_root(self.overlaps[:, used], alpha), posterior.pulls @ basis
        self.covariance, self.weights = root.T @ root, root.T @ (root @ fits[used])
        self.sparsity = self.lengths - ((root @ self.overlaps) ** 2).sum(axis=0)
        self.quality = fits - self.weights @ self.overlaps
        self.repeats = self._parallel(self.overlaps, self.lengths[used, None]).any(axis=0)

    def step(self, tolerance: float) -> bool:
        """Take the step that gains the most, or any drop first. False if there is none worth taking."""
        checkpoint()
        used, alpha, variances = self.used, self.alpha, self.covariance.diagonal()
        if (variances <= 0).any():  # rounding has built up, and the next round starts afresh
            return False
        s, q = np.where(self.repeats, 0, self.sparsity), self.quality.copy()
        s[used], q[used] = np.maximum(1 / variances - alpha, 0), self.weights / variances
        wanted = (s > 1e-12 * self.lengths) & (q**2 > s)
        ratio = np.divide(q**2, s, out=np.ones_like(s), where=wanted)
        gains = (ratio - 1 - np.log(ratio)) / 2
        gains[used] -= (q[used] ** 2 / (alpha + s[used]) - np.log1p(s[used] / alpha)) / 2
        unwanted = used[~wanted[used]]
        column = int(unwanted[gains[unwanted].argmax()] if len(unwanted) else gains.argmax())
        if not len(unwanted) and gains[column] < tolerance:
            return False
        best = s[column] / (ratio[column] - 1) if wanted[column] else np.inf
        if column in used:
            self._reweigh(int((used == column).argmax()), best)
        else:
            self._add(column, best)
        return True

    def _reweigh(self, place: int, alpha: float) -> None:
        row, weight = self.covariance[place].copy(), self.weights[place]
        share, along = 1 / (row[place] + 1 / (alpha - self.alpha[place])), row @ self.overlaps
        self.sparsity += share * along**2
        self.quality += share * weight * along
        self.weights -= share * weight * row
        self.covariance -= np.outer(share * row, row)
        self.alpha[place] = alpha
        if alpha == np.inf:
            kept = np.isfinite(self.alpha)
            self.used, self.alpha, self.weights = self.used[kept], self.alpha[kept], self.weights[kept]
            self.overlaps, self.covariance = self.overlaps[kept], self.covariance[kept][:, kept]

    def _add(self, column: int, alpha: float) -> None:
        variance = 1 / (alpha + self.sparsity[column])
        weight = variance * self.quality[column]
        overlap = (self.basis[:, column] * self.precisions) @ self.basis
        direction = np.append(-self.covariance @ self.overlaps[:, column], 1)
        self.used, self.alpha = np.append(self.used, column), np.append(self.alpha, alpha)
        self.overlaps = np.vstack([self.overlaps, overlap])
        along = direction @ self.overlaps
        self.sparsity -= variance * along**2
        self.quality -= weight * along
        self.weights = np.append(self.weights, 0) + weight * direction
        self.covariance = np.pad(self.covariance, (0, 1)) + np.outer(variance * direction, direction)
        self.repeats |= self._parallel(overlap, self.lengths[column])

    def _parallel(self, overlaps: Floats, lengths: Floats) -> Mask:
        parallel: Mask = overlaps**2 >= _PARALLEL * lengths * self.lengths
        return parallel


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
