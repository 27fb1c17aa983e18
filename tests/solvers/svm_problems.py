"""Made-up problems for the SVM solvers, and slow, obvious checks of their answers."""

import numpy as np
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from seqsvm.gram.sources import MatrixGram
from seqsvm.solvers.dual import DualProblem

KERNELS = {
    "linear": lambda points: points @ points.T,
    "rbf": rbf_kernel,
    "narrow": lambda points: rbf_kernel(points, gamma=3),
    "flat": lambda points: rbf_kernel(points, gamma=1e-3),
    "cubic": polynomial_kernel,
}


def blobs(count, seed=0, width=5, noise=0.7, cut=0.3):
    """Points, and ±1 labels that overlap."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, width))
    return points, np.where(points[:, 0] + noise * random.normal(size=count) > cut, 1.0, -1.0)


def source_of(matrix):
    return MatrixGram(matrix, matrix.diagonal().astype(float))


def problem_of(signs, items=None):
    return DualProblem(np.arange(len(signs)) if items is None else items, signs, signs)


def spread_out(solution, count):
    return np.bincount(solution.items, solution.coefficients, count)


def objective(matrix, signs, beta):
    return signs @ beta - beta @ matrix @ beta / 2


def worst_violation(matrix, signs, cost, beta, bias):
    """Items with α below C lie on or outside the margin, and those with α above 0 on or inside it."""
    alpha, excess = signs * beta, signs * (matrix.astype(float) @ beta + bias) - 1
    assert alpha.min() >= 0 and alpha.max() <= cost
    return max((-excess[alpha < cost]).max(initial=0), excess[alpha > 0].max(initial=0))
