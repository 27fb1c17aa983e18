"""Clustering around training items, by kernel distance."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.state import require
from seqsvm.core.wording import count
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Summary, SupportMachine
from seqsvm.learners.terms import InputNames, Terms
from seqsvm.learners.training_rows import with_features
from seqsvm.solvers.medoids import find_medoids
from seqsvm.tasks.base import Target, TaskName


class KMedoids(Learner[GramSource]):
    """Clusters, each around the member that is nearest to the rest. It needs no labels.

    It minimises the sum over the items of `r² = k(x, x) + k(m, m) − 2 k(x, m)`, where `m` is the nearest of
    `k` chosen items, the medoids.

    >>> import numpy as np
    >>> x = np.array([[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]])
    >>> gram = np.exp(-((x - x.T) ** 2) / 8)
    >>> KMedoids(k=2).fit(gram).predict(gram).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    type: ClassVar[str] = "kmedoids"
    phrase: ClassVar[str] = "a k-medoids clustering"
    quoted: ClassVar[tuple[str, ...]] = ("k",)
    label: ClassVar[str] = "k-medoids"
    tasks: ClassVar[tuple[TaskName, ...]] = ("clustering",)

    k: int = Field(default=8, ge=1)
    """How many clusters to find."""
    starts: int = Field(default=10, ge=1)
    """How many random starts to try. The one with the least summed squared distance is kept."""
    seed: int = Field(default=0, ge=0)
    """Draws the starts."""

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> "Medoids":
        found = find_medoids(inputs, rows[with_features(inputs, rows)], self.k, self.starts, self.seed)
        if len(found.medoids) < self.k:
            distinct = count(len(found.medoids), "distinct item")
            raise Error(f"cannot make {self.k} clusters of the {distinct} that this kernel sees; lower k")
        advice = "the clusters did not settle; repair the kernel, or change seed"
        summary = Summary(
            problems=["clusters"],
            vectors=np.array([self.k]),
            iterations=np.array([found.iterations]),
            converged=np.array([found.converged]),
            objectives=np.array([found.cost]),
            advice="" if found.converged else advice,
        )
        return Medoids(found.medoids, inputs.diagonal[found.medoids], summary)


class Medoids(SupportMachine, tag="medoids"):
    """A cluster's score is minus the squared kernel distance to its medoid."""

    diagonal: Floats
    summary: Summary

    about_weights: ClassVar[str] = "Each cluster is the items that lie nearest to its medoid."
    about_contributions: ClassVar[str] = (
        "The score is minus the squared kernel distance to the cluster's medoid."
    )

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        scores = 2 * inputs.block(rows, self.support) - self.diagonal - inputs.diagonal[rows, None]
        return np.minimum(scores, 0)

    def output_terms(self, output: int, names: InputNames) -> Terms:
        return Terms("medoids", np.ones(1), lambda _: names.training_item(output))

    def item_terms(self, item: GramSource, output: int, names: InputNames) -> Terms:
        return replace(self.output_terms(output, names), values=self.outputs(item, np.arange(1))[:, output])

    def training_summary(self) -> Summary:
        return self.summary

    def check(self) -> None:
        require(self.support.ndim == 1 and self.support.shape == self.diagonal.shape, "mismatched medoids")
