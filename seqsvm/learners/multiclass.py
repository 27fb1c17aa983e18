"""How a classifier with two sides learns many categories."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, Protocol

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.state import require
from seqsvm.core.threads import spans
from seqsvm.learners.expansion import Expansion
from seqsvm.solvers.dual import Problem
from seqsvm.tasks.base import Target

ClassWeight = Literal["balanced"] | Mapping[str, float] | None


class Contests(Protocol):
    """Some two-sided problems, as a job small enough to send to a worker, which sets them up."""

    def problems(self) -> Iterator[Problem]: ...


@dataclass(frozen=True, eq=False)
class _AgainstRest:
    rows: Indices
    members: Mask
    member_weight: float
    other_weights: float | Floats

    def problems(self) -> Iterator[Problem]:
        shares = np.where(self.members, self.member_weight, -self.other_weights)
        yield Problem(self.rows, np.sign(shares), shares)


@dataclass(frozen=True, eq=False)
class _AgainstEach:
    """The first class against each of the others in turn."""

    classes: list[Indices]
    weights: Floats

    def problems(self) -> Iterator[Problem]:
        first = self.classes[0]
        for second, weight in zip(self.classes[1:], self.weights[1:], strict=True):
            shares = np.full(len(first) + len(second), -weight)
            shares[: len(first)] = self.weights[0]
            yield Problem(np.concatenate([first, second]), np.sign(shares), shares)


def one_vs_rest(rows: Indices, target: Target, class_weight: ClassWeight) -> tuple[list[str], list[Contests]]:
    """The name of each problem, and the jobs that hold them in that order."""
    sizes, total = target.values.sum(axis=0).tolist(), len(rows)
    weights = _class_weights(target, class_weight)
    others = weights[target.values.argmax(axis=1)] if class_weight and target.task == "multiclass" else 1.0
    jobs: list[Contests] = []
    for members, size, weight in zip(target.values.T, sizes, weights, strict=True):
        if class_weight == "balanced":
            weight, others = total / (2 * max(size, 1)), total / (2 * max(total - size, 1))
        jobs.append(_AgainstRest(rows, members, weight, others))
    return list(target.categories), jobs


def one_vs_one(rows: Indices, target: Target, class_weight: ClassWeight) -> tuple[list[str], list[Contests]]:
    """As `one_vs_rest`, for each pair of classes in the order of `OneVsOne.pairs`."""
    classes = [rows[members] for members in target.values.T]
    weights = _class_weights(target, class_weight)
    jobs: list[Contests] = [_AgainstEach(classes[c:], weights[c:]) for c in range(len(classes) - 1)]
    return [f"{first} vs {second}" for first, second in combinations(target.categories, 2)], jobs


def _class_weights(target: Target, class_weight: ClassWeight) -> Floats:
    if isinstance(class_weight, str):
        balanced: Floats = len(target) / (len(target.categories) * np.maximum(target.values.sum(axis=0), 1))
        return balanced
    return np.array([(class_weight or {}).get(category, 1.0) for category in target.categories])


class OneVsOne(Expansion, tag="one_vs_one"):
    """One output for each pair of classes. A class scores its votes, plus a fraction that breaks ties.

    The fraction is `s / (3 (|s| + 1))`, where `s` sums the class's decision values over its pairs. It lies
    within ±⅓, so it never outweighs a vote. A value of exactly 0 votes for the class that sorts first.
    """

    classes: int

    def pairs(self) -> Indices:
        return np.column_stack(np.triu_indices(self.classes, 1))

    def scores(self, outputs: Floats) -> Floats:
        votes, sums = np.zeros((2, len(outputs), self.classes))
        for strip in spans(len(outputs), 1024):
            for first, columns in enumerate(self._against_later):
                values = outputs[strip, columns]
                wins = values >= 0
                votes[strip, first] += wins.sum(axis=1)
                votes[strip, first + 1 :] += ~wins
                sums[strip, first] += values.sum(axis=1)
                sums[strip, first + 1 :] -= values
        scores: Floats = votes + sums / (3 * (np.abs(sums) + 1))
        return scores

    @cached_property
    def _against_later(self) -> list[slice]:
        ends = np.cumsum(np.arange(self.classes - 1, 0, -1)).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def check(self) -> None:
        super().check()
        pairs = self.classes * (self.classes - 1) // 2
        require(
            self.classes > 1 and len(self.bias) == pairs, "there should be one output per pair of classes"
        )
