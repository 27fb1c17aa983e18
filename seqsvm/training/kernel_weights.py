"""`weights: auto`: a sum's weights by centred kernel alignment (Cortes, Mohri and Rostamizadeh 2012)."""

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.model.graph import Node

MOST_ITEMS = 4000
"""Alignment is a mean over pairs, so a sample of the training items is enough."""


def open_sums(model: Node) -> list[Node]:
    """The sums whose weights are yet to be learned, inner ones first."""
    return [node for node in model.walk() if node.flow and node.transform.learns_from_labels]


def searched_sums(model: Node) -> list[Node]:
    """The sums whose mixes are yet to be searched for, inner ones first."""
    return [node for node in model.walk() if node.is_searched]


def with_weights(model: Node, weights: dict[str, Floats]) -> Node:
    return model.changed({f"{name}.weights": tuple(values.tolist()) for name, values in weights.items()})


def evenly_weighted(model: Node) -> Node:
    """A stand-in that can be computed before any labels are seen, for planning."""
    return with_weights(model, {s.name: np.full(len(s.inputs), 1 / len(s.inputs)) for s in open_sums(model)})


def alignment_sample(size: int, seed: int) -> Indices:
    """Which of `size` training items to learn weights from. Free memory has no say, so that runs repeat."""
    return np.sort(np.random.default_rng(seed).permutation(size)[:MOST_ITEMS])


def aligned_weights(blocks: list[Floats], values: Floats) -> Floats:
    """The non-negative mix of the centred blocks nearest to the centred `Y Yᵀ`, scaled to add up to 1.

    Diagonals are left out: every item resembles itself, which says nothing about new ones. The blocks
    are overwritten.
    """
    from scipy.optimize import nnls

    y = values.reshape(len(values), -1).astype(np.float64)
    y -= y.mean(axis=0)
    for block in blocks:
        np.fill_diagonal(block, 0)
        np.fill_diagonal(block, block.sum(axis=1) / max(len(block) - 1, 1))  # so that it moves no mean
        block -= block.mean(axis=0, dtype=np.float64)
        block -= block.mean(axis=1, keepdims=True, dtype=np.float64)
        np.fill_diagonal(block, 0)
    overlaps = np.array([[np.einsum("ij,ij->", a, b, dtype=np.float64) for b in blocks] for a in blocks])
    agreements = np.array([((block @ y.astype(block.dtype)) * y).sum() for block in blocks])
    norms = np.sqrt(np.diag(overlaps))
    norms[norms == 0] = 1
    # Minimising wᵀMw − 2wᵀa with M = LLᵀ is the least-squares problem ‖Lᵀw − L⁻¹a‖².
    lower = np.linalg.cholesky(overlaps / np.outer(norms, norms) + 1e-6 * np.eye(len(blocks)))
    weights: Floats = nnls(lower.T, np.linalg.solve(lower, agreements / norms))[0] / norms
    return weights / weights.sum() if weights.any() else np.full(len(blocks), 1 / len(blocks))
