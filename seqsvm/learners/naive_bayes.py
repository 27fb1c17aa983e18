"""Naive Bayes: multinomial for counts, and Gaussian for measurements."""

from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.memory import reserve
from seqsvm.core.stage import Flow
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, spans
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.learners.selection import Selector
from seqsvm.tasks.base import Target, TaskName

_CELLS_PER_STRIP = 2**21


class NaiveBayes(Learner):
    """Naive Bayes, scored by each category's log-odds against the rest."""

    type: ClassVar[str] = "naive_bayes"
    label: ClassVar[str] = "Naive Bayes"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel")

    distribution: Literal["multinomial", "gaussian"] | None = None
    """By default multinomial for sparse features that are never negative, such as counts, else Gaussian."""
    smoothing: float = Field(default=1.0, gt=0)
    """Added to every count. For a Gaussian, how many items the overall variance counts as in each class."""
    select: int | None = Field(default=None, ge=1)
    """Keep only this many features, those of highest information gain. Multilabel categories each choose."""

    def train(self, inputs: Matrix, rows: Indices, target: Target) -> Machine:
        features = take(inputs, rows)
        sparse = scipy.sparse.issparse(features)
        negative = (features.data if sparse else features).min(initial=0) < 0
        if self.distribution == "multinomial" and negative:
            raise Error(
                "multinomial naive Bayes reads counts, but some features are negative; "
                "set distribution: gaussian, or give it counts"
            )
        exclusive = target.task == "multiclass" and len(target.categories) > 1
        chosen = self._chosen(features, target, exclusive)
        if self.distribution == "multinomial" or (self.distribution is None and sparse and not negative):
            return _multinomial(scipy.sparse.csr_array(features), target, exclusive, chosen, self.smoothing)
        return _gaussian(features, target, exclusive, chosen, self.smoothing)

    def _chosen(self, features: Matrix, target: Target, exclusive: bool) -> list[Indices] | None:
        """Each category's columns, or None for all."""
        if self.select is None or self.select >= features.shape[1]:
            return None
        selector = Selector(features)
        if exclusive:
            return [selector.best(target.values.T, self.select)] * len(target.categories)
        return [selector.best([members], self.select) for members in target.values.T]


class _Bayes(Machine):
    """Outputs are log-odds already, or, for `exclusive` classes, joint log-likelihoods."""

    exclusive: bool
    bias: Floats

    def scores(self, outputs: Floats) -> Floats:
        if not self.exclusive:
            return outputs
        # The rest's likelihood is summed without the best class, which would swamp it.
        best = np.arange(len(outputs)), outputs.argmax(axis=1)
        others = outputs.copy()
        others[best] = -np.inf
        second = others.max(axis=1, keepdims=True)
        shares = np.exp(others - second)
        total = shares.sum(axis=1, keepdims=True)
        lead = outputs[best][:, None] - second
        odds: Floats = outputs - second - lead - np.log1p((total - shares) * np.exp(-lead))
        odds[best] = (lead - np.log(total))[:, 0]
        return odds


class Multinomial(_Bayes, tag="multinomial_bayes"):
    """Feature `f` counts `weights[c, f] + by_feature[f] + by_category[c]` towards category `c`.

    Split this way, `weights` is zero wherever a category never had the feature, and so stays small.
    """

    weights: Sparse
    by_feature: Floats
    by_category: Floats

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        for strip in spans(len(rows), _CELLS_PER_STRIP // len(self.bias) + 1):
            checkpoint()
            counts = scipy.sparse.csr_array(take(inputs, rows[strip]), dtype=np.float64)
            out[strip] = (counts @ self._transposed).toarray() + (counts @ self.by_feature)[:, None]
            out[strip] += counts.sum(axis=1)[:, None] * self.by_category + self.bias
        return out

    @cached_property
    def _transposed(self) -> Sparse:
        return self.weights.T.tocsr()

    def check(self) -> None:
        categories, features = self.weights.shape
        require(self.by_feature.shape == (features,), "naive Bayes has the wrong number of features")
        require(self.bias.shape == self.by_category.shape == (categories,), "naive Bayes's categories differ")


class Gaussian(_Bayes, tag="gaussian_bayes"):
    """With `z = x - centre`, the outputs are `z² quadraticᵀ + z linearᵀ + bias`."""

    centre: Floats
    quadratic: Floats
    linear: Floats

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        for strip in spans(len(rows), _CELLS_PER_STRIP // len(self.centre) + 1):
            centred = _centred(inputs[rows[strip]], self.centre)
            out[strip] = centred**2 @ self.quadratic.T + centred @ self.linear.T + self.bias
        return out

    def check(self) -> None:
        shape = (*self.bias.shape, *self.centre.shape)
        require(
            len(shape) == 2 and self.linear.shape == self.quadratic.shape == shape, "mismatched Gaussians"
        )


def _log_prior(target: Target, exclusive: bool) -> Floats:
    members = target.values.sum(axis=0)
    rest = len(target) if exclusive else np.maximum(len(target) - members, 0.5)
    prior: Floats = np.log(members / rest)
    return prior


def _multinomial(
    counts: Sparse, target: Target, exclusive: bool, chosen: list[Indices] | None, smoothing: float
) -> Multinomial:
    width = counts.shape[1]
    inside = scipy.sparse.csr_array(target.values.T).astype(np.float64) @ counts
    overall = np.asarray(counts.sum(axis=0, dtype=np.float64))
    by_category = np.zeros(len(target.categories))
    # What a feature counts for in a category that never had it, before normalising.
    by_feature = np.zeros(width) if exclusive or chosen else np.log(smoothing / (overall + smoothing))
    weights = []
    for category in range(len(target.categories)):
        checkpoint()
        columns = chosen[category] if chosen else np.arange(width)
        mine = inside[[category]].toarray()[0, columns]
        rest = np.maximum(overall[columns] - mine, 0)
        log_ratio = np.log1p(mine / smoothing)
        norm = np.log(mine.sum() / smoothing + len(columns))
        if not exclusive:
            log_ratio -= np.log1p(rest / smoothing)
            norm -= np.log(rest.sum() / smoothing + len(columns))
        row = np.zeros(width)
        if chosen:
            row[columns] = log_ratio - norm
        else:
            row, by_category[category] = np.where(mine > 0, log_ratio - by_feature, 0), -norm
        weights.append(scipy.sparse.csr_array(row[None]))
    stacked = scipy.sparse.vstack(weights, format="csr")
    return Multinomial(exclusive, _log_prior(target, exclusive), stacked, by_feature, by_category)


def _gaussian(
    features: Matrix, target: Target, exclusive: bool, chosen: list[Indices] | None, smoothing: float
) -> Gaussian:
    shape = (len(target.categories), features.shape[1])
    reserve(96 * shape[0] * shape[1], "Gaussian naive Bayes", "use fewer features")
    centre = np.asarray(features.sum(axis=0, dtype=np.float64)) / len(target)
    moments = np.zeros((2, shape[0] + 1, shape[1]))  # Σ z and Σ z², per category and then over all items
    for strip in spans(len(target), _CELLS_PER_STRIP // shape[1] + 1):
        centred = _centred(features[strip], centre)
        members = np.vstack([target.values[strip].T, np.ones(len(centred))])
        moments += [members @ centred, members @ centred**2]
    spread = moments[1, -1] / len(target)
    used = np.tile(spread > (1e-12 * centre) ** 2, (shape[0], 1))
    for category, columns in enumerate(chosen or []):
        used[category] &= np.isin(np.arange(shape[1]), columns)

    def log_density(sums: Floats, sizes: Indices) -> Floats:
        """The coefficients of z², z and 1."""
        mean = sums[0] / np.maximum(sizes, 1)
        scatter = np.maximum(sums[1] - mean * sums[0], 0)
        variance = np.where(used, (scatter + smoothing * spread) / (sizes + smoothing), 1)
        terms: Floats = np.array(
            [-0.5 / variance, mean / variance, -(mean**2 / variance + np.log(variance)) / 2]
        )
        terms *= used
        return terms

    sizes = target.values.sum(axis=0)[:, None]
    terms = log_density(moments[:, :-1], sizes)
    if not exclusive:
        terms -= log_density(moments[:, -1:] - moments[:, :-1], len(target) - sizes)
    return Gaussian(
        exclusive, _log_prior(target, exclusive) + terms[2].sum(axis=1), centre, terms[0], terms[1]
    )


def _centred(rows: Matrix, centre: Floats) -> Floats:
    checkpoint()
    centred: Floats = (rows.toarray() if scipy.sparse.issparse(rows) else rows) - centre
    return centred
