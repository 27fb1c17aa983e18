"""Sparse Bayesian learning by Tipping and Faul's fast marginal likelihood maximisation (2003).

Each weight has the prior `N(0, 1/α)`. With the others fixed, a column's part in the log evidence is
`½ (log α − log(α + s) + q² / (α + s))`, where its sparsity `s` falls as it overlaps the columns in
use, and its quality `q` measures its fit to their errors. That is greatest at `α = s² / (q² − s)`, or, if
`q² ≤ s`, with the column left out.

Regression and classification are both put as regression on working targets `t̂`, with a precision `B` per
item: the noise's, or that of the Laplace approximation. Renewing those is the costly part, so they are held
fixed for a round of several steps.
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
class RvmSolution:
    columns: Indices
    weights: Floats
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class _Posterior:
    """The most probable weights, and the Gaussian problem that holds around them."""

    weights: Floats
    precisions: Floats
    weighted_targets: Floats
    """`B t̂`: each item's working target times its precision."""
    evidence: float
    """The log marginal likelihood, up to a constant."""


def solve_rvm(basis: Floats, y: Floats, logistic: bool, tolerance: float, max_iterations: int) -> RvmSolution:
    """`y` is ±1 if `logistic`, and else has unit variance. Stop when no step gains `tolerance`."""
    used: Indices = np.zeros(0, np.intp)
    alpha: Floats = np.zeros(0)
    weights: Floats = np.zeros(0)
    noise, iterations, stalled = 0.1, 0, 0
    best_used, best_weights, best_evidence = used, weights, -np.inf
    while True:
        design = basis[:, used]
        if logistic:
            posterior = _laplace(design, y, alpha, weights)
        else:
            posterior, noise = _gaussian(design, y, alpha, noise)
        stalled = 0 if posterior.evidence > best_evidence + tolerance else stalled + 1
        if posterior.evidence > best_evidence:
            best_used, best_weights, best_evidence = used, posterior.weights, posterior.evidence
        if stalled >= _PATIENCE or iterations >= max_iterations:
            return RvmSolution(best_used, best_weights, iterations, converged=stalled >= _PATIENCE)
        search, steps = _EvidenceSearch(basis, posterior, used, alpha), 0
        while steps <= len(used) // 2 and search.step(tolerance):
            steps += 1
        used, alpha, weights = search.used, search.alpha, search.weights
        if not steps and stalled:
            return RvmSolution(best_used, best_weights, iterations, converged=True)
        iterations += max(steps, 1)


class _EvidenceSearch:
    """Steps on one Gaussian problem. Each adds, drops or reweighs a column, by a rank-one update.

    `sparsity` and `quality` are the paper's `S` and `Q`, which are `s` and `q` for a column not in use.
    """

    def __init__(self, basis: Floats, posterior: _Posterior, used: Indices, alpha: Floats) -> None:
        self.basis, self.precisions, self.used, self.alpha = basis, posterior.precisions, used, alpha.copy()
        self.squared_lengths = np.einsum("i,ij,ij->j", self.precisions, basis, basis)  # φᵀB φ
        self.overlaps = (basis[:, used].T * self.precisions) @ basis  # ΦᵀB φ, as (used, columns)
        fits = posterior.weighted_targets @ basis  # φᵀB t̂
        root = _covariance_root(self.overlaps[:, used], alpha)
        self.covariance = root.T @ root  # Σ
        self.weights = root.T @ (root @ fits[used])  # μ
        self.sparsity = self.squared_lengths - ((root @ self.overlaps) ** 2).sum(axis=0)
        self.quality = fits - self.weights @ self.overlaps
        self.repeats = self._parallel(self.overlaps, self.squared_lengths[used, None]).any(axis=0)

    def step(self, tolerance: float) -> bool:
        """Take the step that gains the most, or any drop first. False if there is none worth taking."""
        checkpoint()
        used, alpha, variances = self.used, self.alpha, self.covariance.diagonal()
        if (variances <= 0).any():  # rounding has built up, and the next round starts afresh
            return False
        s = np.where(self.repeats, 0, self.sparsity)
        q = self.quality.copy()
        s[used] = np.maximum(1 / variances - alpha, 0)
        q[used] = self.weights / variances
        wanted = (s > 1e-12 * self.squared_lengths) & (q**2 > s)
        ratio = np.divide(q**2, s, out=np.ones_like(s), where=wanted)
        # A step gains the column's part in the log evidence at its best α, less its part now.
        gains = (ratio - 1 - np.log(ratio)) / 2
        gains[used] -= (q[used] ** 2 / (alpha + s[used]) - np.log1p(s[used] / alpha)) / 2
        unwanted = used[~wanted[used]]
        if len(unwanted):
            column = int(unwanted[gains[unwanted].argmax()])
        else:
            column = int(gains.argmax())
            if gains[column] < tolerance:
                return False
        best_alpha = s[column] / (ratio[column] - 1) if wanted[column] else np.inf
        if column in used:
            self._reweigh(int((used == column).argmax()), best_alpha)
        else:
            self._add(column, best_alpha)
        return True

    def _reweigh(self, place: int, alpha: float) -> None:
        """Change the α of the column at this place in `used`. An infinite α drops it."""
        row, weight = self.covariance[place].copy(), self.weights[place]
        kappa = 1 / (row[place] + 1 / (alpha - self.alpha[place]))
        projections = row @ self.overlaps
        self.sparsity += kappa * projections**2
        self.quality += kappa * weight * projections
        self.weights -= kappa * weight * row
        self.covariance -= np.outer(kappa * row, row)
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
        projections = direction @ self.overlaps
        self.sparsity -= variance * projections**2
        self.quality -= weight * projections
        self.weights = np.append(self.weights, 0) + weight * direction
        self.covariance = np.pad(self.covariance, (0, 1)) + np.outer(variance * direction, direction)
        self.repeats |= self._parallel(overlap, self.squared_lengths[column])

    def _parallel(self, overlaps: Floats, squared_lengths: Floats) -> Mask:
        """Which columns merely repeat one with these overlaps and this squared length."""
        parallel: Mask = overlaps**2 >= _PARALLEL * squared_lengths * self.squared_lengths
        return parallel


def _covariance_root(curvature: Floats, alpha: Floats) -> Floats:
    """The lower triangular `R` with `RᵀR = (curvature + diag α)⁻¹`."""
    # Rounding in nearly parallel columns must not outweigh their priors.
    lower = np.linalg.cholesky(curvature + np.diag(np.maximum(alpha, 1e-12 * curvature.diagonal())))
    root: Floats = scipy.linalg.solve_triangular(lower, np.eye(len(alpha)), lower=True, check_finite=False)
    return root


def _prior_evidence(root: Floats, alpha: Floats, weights: Floats) -> float:
    """`½ (log |Σ| + Σ log α − μᵀAμ)`: the terms of the log evidence other than the likelihood."""
    return float(np.log(root.diagonal()).sum() + (np.log(alpha) - alpha * weights**2).sum() / 2)


def _gaussian(design: Floats, y: Floats, alpha: Floats, noise: float) -> tuple[_Posterior, float]:
    """The posterior under this noise variance, and a better estimate of that."""
    root = _covariance_root(design.T @ design / noise, alpha)
    weights = root.T @ (root @ (y @ design)) / noise
    error = float(((y - design @ weights) ** 2).sum())
    evidence = _prior_evidence(root, alpha, weights) - (error / noise + len(y) * np.log(noise)) / 2
    determined = float((1 - alpha * (root**2).sum(axis=0)).sum())  # Σ γ, the effective number of weights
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
        step, current_cost = root.T @ whitened, cost(weights)
        for halvings in range(_HALVINGS):
            trial = weights + step / 2**halvings
            if cost(trial) < current_cost:
                weights = trial
                break
    evidence = _prior_evidence(root, alpha, weights) - float(losses.sum())
    return _Posterior(weights, precisions, precisions * f + errors, evidence)
