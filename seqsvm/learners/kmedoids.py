"""Clustering around training items, by kernel distance."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.errors import Error
from seqsvm.core.state import require
from seqsvm.core.wording import count
from seqsvm.gram.sources import GramSource
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine, Summary
from seqsvm.learners.training_rows import with_features
from seqsvm.solvers.medoids import find_medoids
from seqsvm.tasks.base import Target, TaskName


class KMedoids(Learner):
    """Clusters, each around the member that is nearest to the rest. It needs no labels."""

    type: ClassVar[str] = "kmedoids"
    label: ClassVar[str] = "k-medoids"
    tasks: ClassVar[tuple[TaskName, ...]] = ("clustering",)

    k: int = Field(default=8, ge=1)
    """How many clusters to find."""
    starts: int = Field(default=10, ge=1)
    """How many random starts to try. The one with the least summed squared distance is kept."""
    seed: int = Field(default=0, ge=0)
    """Draws the starts."""

    def train(self, inputs: GramSource, rows: Indices, target: Target) -> Machine:
        found = find_medoids(inputs, rows[with_features(inputs, rows)], self.k, self.starts, self.seed)
        if len(found.medoids) < self.k:
            distinct = count(len(found.medoids), "distinct item")
            raise Error(f"cannot make {self.k} clusters of the {distinct} that this kernel sees; lower k")
        summary = Summary(
            problems=["clusters"],
            vectors=np.array([self.k]),
            iterations=np.array([found.iterations]),
            converged=np.array([found.converged]),
            objectives=np.array([found.cost]),
            advice=""
            if found.converged
            else "the clusters did not settle; repair the kernel, or change seed",
        )
        return Medoids(found.medoids, inputs.diagonal[found.medoids], summary)


class Medoids(Machine, tag="medoids"):
    """A cluster's score is minus the squared kernel distance to its medoid."""

    support: Indices
    diagonal: Floats
    summary: Summary

    def outputs(self, inputs: GramSource, rows: Indices) -> Floats:
        scores = 2 * inputs.block(rows, self.support) - self.diagonal - inputs.diagonal[rows, None]
        return np.minimum(scores, 0)

    def columns(self) -> Indices:
        return self.support

    def compacted(self) -> Self:
        return replace(self, support=np.arange(len(self.support)))

    def training_summary(self) -> Summary:
        return self.summary

    def check(self) -> None:
        require(self.support.ndim == 1 and self.support.shape == self.diagonal.shape, "mismatched medoids")
