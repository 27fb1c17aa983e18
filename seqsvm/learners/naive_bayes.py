"""Naive Bayes: multinomial for counts, and Gaussian for measurements."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Matrix, Sparse, dense
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.memory import reserve
from seqsvm.core.stage import Flow
from seqsvm.core.state import require
from seqsvm.core.threads import checkpoint, in_threads, strips
from seqsvm.gram.blocks import sparse_product, with_short_indices
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.learners.selection import FeatureSelector
from seqsvm.learners.terms import InputNames, Terms, feature_terms
from seqsvm.solvers.softmax import softmax
from seqsvm.tasks.base import Target, TaskName

_CELLS_PER_STRIP, _CELLS_IN_CACHE = 2**21, 2**15


class NaiveBayes(Learner[Matrix]):
    """Naive Bayes, scored by each category's log-odds against the rest.

    It takes `P(c | x) ∝ P(c) Π_f P(x_f | c)`. For counts, each occurrence of a feature has the probability
    `(n_cf + smoothing) / Σ_g (n_cg + smoothing)`. For measurements, each has a Gaussian in each class. It
    reads feature rows.

    >>> counts = [[3, 0], [0, 3]]  # each class gives its own word 4/5, and the other's 1/5
    >>> fitted = NaiveBayes(distribution="multinomial").fit(counts, ["oil", "wheat"])
    >>> fitted.decision_function([[1, 0]]).round(3).tolist()  # log 4
    [[1.386, -1.386]]
    """

    type: ClassVar[str] = "naive_bayes"
    phrase: ClassVar[str] = "a naive Bayes classifier"
    quoted: ClassVar[tuple[str, ...]] = ("smoothing",)
    label: ClassVar[str] = "Naive Bayes"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel")

    distribution: Literal["multinomial", "gaussian"] | None = None
    """By default multinomial for sparse features that are never negative, such as counts, else Gaussian."""
    smoothing: float = Field(default=1.0, gt=0)
    """Added to every count. For a Gaussian, how many items the overall variance counts as in each class."""
    select: int | None = Field(default=None, ge=1)
    """Keep only this many features, those of highest information gain. Multilabel categories each choose."""

    def train(self, inputs: Matrix, rows: Indices, target: Target) -> Machine[Matrix]:
        features = take(inputs, rows)
        sparse = not isinstance(features, np.ndarray)
        stored_values = features if isinstance(features, np.ndarray) else features.data
        negative = stored_values.min(initial=0) < 0
        if self.distribution == "multinomial" and negative:
            raise Error(
                "multinomial naive Bayes reads counts, but some features are negative; "
                "set distribution: gaussian, or give it counts"
            )
        exclusive = target.task.exclusive and len(target.categories) > 1
        chosen = self._chosen(features, target, exclusive)
        if self.distribution == "multinomial" or (self.distribution is None and sparse and not negative):
            return _multinomial(scipy.sparse.csr_array(features), target, exclusive, chosen, self.smoothing)
        return _gaussian(features, target, exclusive, chosen, self.smoothing)

    def _chosen(self, features: Matrix, target: Target, exclusive: bool) -> list[Indices] | None:
        """Each category's columns, or None for all."""
        if self.select is None or self.select >= features.shape[1]:
            return None
        selector = FeatureSelector(features)
        if exclusive:
            return [selector.best(target.members, self.select)] * len(target.categories)
        return selector.best_for_each(target.members, self.select)


class _Bayes(Machine[Matrix]):
    """Outputs are log-odds already, or, for `exclusive` classes, joint log-likelihoods."""

    exclusive: bool
    bias: Floats

    about_contributions: ClassVar[str] = "The contributions and the bias add up to the log-odds."

    def scores(self, outputs: Floats) -> Floats:
        if not self.exclusive:
            return outputs
        odds = np.empty(outputs.shape)

        def fill(strip: slice) -> None:
            odds[strip] = _log_odds(outputs[strip])

        in_threads(fill, strips(len(outputs), outputs.shape[1], _CELLS_IN_CACHE))
        return odds

    def item_terms(self, item: Matrix, output: int, names: InputNames) -> Terms:
        """Among exclusive classes a score is `o_c − log Σ_k exp(o_k)`, over the rival classes `k`.

        With `q` the rivals' posterior, that logarithm equals `Σ q_k o_k − Σ q_k log q_k`. So the score is a
        weighted sum of the outputs, which divides between the features as they do, plus a constant.
        """
        contrast = self._contrast(output, self.outputs(item, np.arange(1))[0])
        rivals = -contrast[contrast < 0]
        bias = float(contrast @ self.bias + rivals @ np.log(rivals))
        return feature_terms(self._by_feature(dense(item)[0].astype(np.float64), contrast), names, bias)

    def _contrast(self, output: int, log_likelihoods: Floats) -> Floats:
        """A weight for each output: 1 for this one, and for each rival minus its share of the rivals."""
        is_own = np.arange(len(log_likelihoods)) == output
        contrast: Floats = is_own.astype(np.float64)
        if self.exclusive:
            contrast -= softmax(np.where(is_own, -np.inf, log_likelihoods))
        return contrast

    @abstractmethod
    def _by_feature(self, features: Floats, contrast: Floats) -> Floats:
        """What each of one item's features adds to `contrast @ outputs`."""


class Multinomial(_Bayes, tag="multinomial_bayes"):
    """Feature `f` counts `weights[c, f] + by_feature[f] + by_category[c]` towards category `c`.

    Split this way, `weights` is zero wherever a category never had the feature, and so stays small.
    """

    weights: Sparse
    by_feature: Floats
    by_category: Floats

    about_weights: ClassVar[str] = (
        "A weight is the log of how much likelier a term is in the category than in the rest."
    )

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        by_feature = self._transposed

        def fill(strip: slice) -> None:
            counts = scipy.sparse.csr_array(take(inputs, rows[strip]).astype(np.float64, copy=False))
            block = out[strip]
            sparse_product(counts, by_feature, block)
            block += (counts @ self.by_feature)[:, None]
            block += counts.sum(axis=1)[:, None] * self.by_category + self.bias

        stored_per_row = inputs.size // max(inputs.shape[0], 1)
        in_threads(fill, strips(len(rows), max(len(self.bias), stored_per_row), _CELLS_PER_STRIP // 4))
        return out

    def output_terms(self, output: int, names: InputNames) -> Terms:
        contrast = self._contrast(output, self.bias)
        if not self.exclusive:
            return feature_terms(self._by_feature(np.ones(len(self.by_feature)), contrast), names)
        # The rest's probability of a term is the mean of its classes', not of their logarithms.
        rivals = np.maximum(-contrast, 0) * np.exp(self.by_category)
        in_rest = rivals.sum() + rivals @ self.weights.expm1()
        log_in_own = dense(self.weights[[output]])[0] + self.by_category[output]
        return feature_terms((log_in_own - np.log(in_rest)).round(12), names)

    def _by_feature(self, features: Floats, contrast: Floats) -> Floats:
        per_count = contrast @ self.weights + contrast.sum() * self.by_feature + contrast @ self.by_category
        values: Floats = features * per_count
        return values

    @cached_property
    def _transposed(self) -> Sparse:
        return with_short_indices(self.weights.T.tocsr())

    def check(self) -> None:
        categories, features = self.weights.shape
        require(self.by_feature.shape == (features,), "naive Bayes has the wrong number of features")
        require(self.bias.shape == self.by_category.shape == (categories,), "naive Bayes's categories differ")


class Gaussian(_Bayes, tag="gaussian_bayes"):
    """With `z = x - centre`, the outputs are `z² quadraticᵀ + z linearᵀ + bias`."""

    centre: Floats
    quadratic: Floats
    linear: Floats

    about_weights: ClassVar[str] = (
        "A weight is the slope of the log-odds along one column, at the training items' mean."
    )

    def outputs(self, inputs: Matrix, rows: Indices) -> Floats:
        out = np.empty((len(rows), len(self.bias)))
        for strip in strips(len(rows), len(self.centre), _CELLS_PER_STRIP):
            centred = _centred(inputs[rows[strip]], self.centre)
            out[strip] = centred**2 @ self.quadratic.T + centred @ self.linear.T + self.bias
        return out

    def output_terms(self, output: int, names: InputNames) -> Terms:
        return feature_terms(self._contrast(output, np.zeros(len(self.bias))) @ self.linear, names)

    def _by_feature(self, features: Floats, contrast: Floats) -> Floats:
        centred = features - self.centre
        return centred**2 * (contrast @ self.quadratic) + centred * (contrast @ self.linear)

    def check(self) -> None:
        shape = (*self.bias.shape, *self.centre.shape)
        require(
            len(shape) == 2 and self.linear.shape == self.quadratic.shape == shape, "mismatched Gaussians"
        )


def _log_odds(outputs: Floats) -> Floats:
    """Each class's output less the log-sum-exp of the others'.

    The best class would swamp that sum, so the sum is taken without it, relative to the second best, and
    it is added back after.
    """
    best = np.arange(len(outputs)), outputs.argmax(axis=1)
    others = outputs.copy()
    others[best] = -np.inf
    second = others.max(axis=1, keepdims=True)
    relative = np.exp(others - second)
    total = relative.sum(axis=1, keepdims=True)
    lead = outputs[best][:, None] - second
    odds: Floats = outputs - second - lead - np.log1p((total - relative) * np.exp(-lead))
    odds[best] = (lead - np.log(total))[:, 0]
    return odds


def _log_prior(target: Target, exclusive: bool) -> Floats:
    """Each exclusive class's log-probability, or each overlapping category's log-odds."""
    members = target.sizes
    rest = len(target) if exclusive else np.maximum(len(target) - members, 0.5)
    prior: Floats = np.log(members / rest)
    return prior


def _multinomial(
    counts: Sparse, target: Target, exclusive: bool, chosen: list[Indices] | None, smoothing: float
) -> Multinomial:
    categories, width = len(target.categories), counts.shape[1]
    totals = (target.members.T.tocsr().astype(np.float64) @ counts).sorted_indices()
    overall = np.asarray(counts.sum(axis=0, dtype=np.float64))
    # A category has a weight for each feature that it chose, or else for each that it has.
    if chosen:
        starts, columns = np.cumsum([0, *map(len, chosen)]), np.concatenate(chosen)
    else:
        starts, columns = totals.indptr, totals.indices
    owners = np.repeat(np.arange(categories), np.diff(starts))
    own = totals[owners, columns] if chosen else totals.data
    used = np.diff(starts) if chosen else width
    own_totals = np.bincount(owners, own, categories)
    log_ratios, norms = np.log1p(own / smoothing), np.log(own_totals / smoothing + used)
    if not exclusive:
        all_totals = np.bincount(owners, overall[columns], categories) if chosen else overall.sum()
        log_ratios -= np.log1p(np.maximum(overall[columns] - own, 0) / smoothing)
        norms -= np.log(np.maximum(all_totals - own_totals, 0) / smoothing + used)

    # What a feature counts for in a category that never had it, before normalising.
    by_feature = np.zeros(width) if exclusive or chosen else np.log(smoothing / (overall + smoothing))
    log_ratios -= norms[owners] if chosen else by_feature[columns]
    by_category = np.zeros(categories) if chosen else -norms
    weights = scipy.sparse.csr_array((log_ratios, columns, starts), (categories, width))
    weights.eliminate_zeros()
    return Multinomial(exclusive, _log_prior(target, exclusive), weights, by_feature, by_category)


def _gaussian(
    features: Matrix, target: Target, exclusive: bool, chosen: list[Indices] | None, smoothing: float
) -> Gaussian:
    shape = (len(target.categories), features.shape[1])
    reserve(96 * shape[0] * shape[1], "Gaussian naive Bayes", "use fewer features")
    centre = np.asarray(features.sum(axis=0, dtype=np.float64)) / len(target)
    moments = np.zeros((2, shape[0] + 1, shape[1]))  # Σ z and Σ z², per category and then over all items
    for strip in strips(len(target), shape[1], _CELLS_PER_STRIP):
        centred = _centred(features[strip], centre)
        members = target.members[strip].T.astype(np.float64)
        for sums, values in zip(moments, (centred, centred**2), strict=True):
            sums[:-1] += members @ values
            sums[-1] += values.sum(axis=0)
    overall_variance = moments[1, -1] / len(target)
    # A feature that varies by no more than rounding says nothing, and would divide by 0.
    used = np.tile(overall_variance > (1e-12 * centre) ** 2, (shape[0], 1))
    for category, columns in enumerate(chosen or []):
        used[category] &= np.isin(np.arange(shape[1]), columns)

    def log_density(sums: Floats, sizes: Indices) -> Floats:
        """The coefficients of z², z and 1."""
        mean = sums[0] / np.maximum(sizes, 1)
        scatter = np.maximum(sums[1] - mean * sums[0], 0)
        variance = np.where(used, (scatter + smoothing * overall_variance) / (sizes + smoothing), 1)
        terms: Floats = np.array(
            [-0.5 / variance, mean / variance, -(mean**2 / variance + np.log(variance)) / 2]
        )
        terms *= used
        return terms

    sizes = target.sizes[:, None]
    terms = log_density(moments[:, :-1], sizes)
    if not exclusive:
        terms -= log_density(moments[:, -1:] - moments[:, :-1], len(target) - sizes)
    return Gaussian(
        exclusive, _log_prior(target, exclusive) + terms[2].sum(axis=1), centre, terms[0], terms[1]
    )


def _centred(rows: Matrix, centre: Floats) -> Floats:
    checkpoint()
    centred: Floats = dense(rows) - centre
    return centred
