"""From the vectors of an item's tokens to one vector."""

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.threads import strips
from seqsvm.features.embedding.state import PoolingMode, Usage

_VALUES_PER_STRIP = 2**20


class Pool:
    """Pools the windows of one item.

    With one window, each mode is as in sentence-transformers. With more, `max` is over all their tokens,
    and the other modes average the windows, weighting each by its number of tokens.
    """

    def __init__(self, modes: tuple[PoolingMode, ...], size: int) -> None:
        self._modes: tuple[PoolingMode, ...] = modes or ("mean",)
        self._totals = np.array([np.full(size, -np.inf if mode == "max" else 0.0) for mode in self._modes])
        self._tokens = 0

    def add(self, states: Floats, first_position: int) -> None:
        """Take in a window's (tokens, size) vectors, of which the first stood at `first_position`."""
        for mode, total in zip(self._modes, self._totals, strict=True):
            if mode == "max":
                np.maximum(total, states.max(axis=0), out=total)
            else:
                total += len(states) * _pool_window(mode, states, first_position)
        self._tokens += len(states)

    def vector(self) -> Floats:
        divisors = {"max": 1, "mean_sqrt_len_tokens": np.sqrt(self._tokens)}
        parts = zip(self._modes, self._totals, strict=True)
        return np.concatenate(
            [total / divisors.get(mode, self._tokens) for mode, total in parts], dtype=np.float32
        )


def _pool_window(mode: PoolingMode, states: Floats, first_position: int) -> Floats:
    vector: Floats
    if mode == "cls":
        vector = states[0].astype(np.float64)
    elif mode == "lasttoken":
        vector = states[-1].astype(np.float64)
    elif mode == "weightedmean":  # the token at position i, counted from 1, has the weight i
        vector = np.average(states, axis=0, weights=first_position + 1.0 + np.arange(len(states)))
    else:
        vector = states.mean(axis=0, dtype=np.float64)
    return vector


def finish(pooled: Floats, usage: Usage) -> Floats:
    """Apply the dense layers and the scaling to length 1. It may overwrite `pooled`. Zero rows stay zero."""
    if not (usage.layers or usage.normalize):
        return pooled
    out = np.empty((len(pooled), len(usage.layers[-1].bias)), np.float32) if usage.layers else pooled
    for strip in strips(len(pooled), pooled.shape[1], _VALUES_PER_STRIP):
        vectors = pooled[strip].astype(np.float64)
        is_empty = ~vectors.any(axis=1)
        for layer in usage.layers:
            vectors = vectors @ layer.weights.T + layer.bias
            if layer.tanh:
                vectors = np.tanh(vectors)
        vectors[is_empty] = 0
        if usage.normalize:
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            vectors /= np.where(lengths > 0, lengths, 1)
        out[strip] = vectors
    return out
