"""Reducing many categories to binary problems: one against the rest, or one against one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Literal, Protocol

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.state import require
from seqsvm.core.threads import spans
from seqsvm.learners.expansion import Expansion
from seqsvm.solvers.dual import AgainstRest, DualProblem
from seqsvm.tasks.base import Target

ClassWeight = Literal["balanced"] | Mapping[str, float] | None


class BinaryProblems(Protocol):
    """A description of some binary problems. It is small enough to send to a worker, which builds them."""

    def problems(self) -> Iterator[DualProblem]: ...


@dataclass(frozen=True, eq=False)
class _OneOf:
    """One category against all the other items."""

    every: AgainstRest
    category: int

    def problems(self) -> Iterator[DualProblem]:
        yield self.every.problem(self.category)


@dataclass(frozen=True, eq=False)
class _AgainstEach:
    """The first class against each of the others in turn."""

    classes: list[Indices]
    """Each class's rows."""
    weights: Floats

    def problems(self) -> Iterator[DualProblem]:
        first = self.classes[0]
        for second, weight in zip(self.classes[1:], self.weights[1:], strict=True):
            signed_weights = np.full(len(first) + len(second), -weight)
            signed_weights[: len(first)] = self.weights[0]
            yield DualProblem(np.concatenate([first, second]), np.sign(signed_weights), signed_weights)


def against_rest(rows: Indices, target: Target, class_weight: ClassWeight) -> AgainstRest:
    """A problem for each category."""
    by_category, total = target.members.T.tocsr(), len(rows)
    member_weights = _class_weights(target, class_weight)
    rest_weights: Floats = np.ones(len(member_weights))
    item_weights: Floats = np.ones(total)
    if class_weight == "balanced":
        member_weights = total / (2 * np.maximum(target.sizes, 1))
        rest_weights = total / (2 * np.maximum(total - target.sizes, 1))
    elif class_weight and target.task.exclusive:  # an item keeps its own class's weight among "the rest"
        item_weights = member_weights[target.labels]
    items, starts, members = (a.astype(np.int64) for a in (rows, by_category.indptr, by_category.indices))
    return AgainstRest(items, starts, members, member_weights, rest_weights, item_weights)


def one_vs_rest(every: AgainstRest, categories: Iterable[int]) -> list[BinaryProblems]:
    """The problems of some categories, as jobs in that order."""
    return [_OneOf(every, category) for category in categories]


def one_vs_one(
    rows: Indices, target: Target, class_weight: ClassWeight
) -> tuple[list[str], list[BinaryProblems]]:
    """A name for each pair of classes in the order of `OneVsOne.pairs`, and jobs with their problems."""
    classes = [rows[target.members_of(category)] for category in range(len(target.categories))]
    weights = _class_weights(target, class_weight)
    jobs: list[BinaryProblems] = [_AgainstEach(classes[c:], weights[c:]) for c in range(len(classes) - 1)]
    return [f"{first} vs {second}" for first, second in combinations(target.categories, 2)], jobs


def _class_weights(target: Target, class_weight: ClassWeight) -> Floats:
    if isinstance(class_weight, str):  # balanced
        balanced: Floats = len(target) / (len(target.categories) * np.maximum(target.sizes, 1))
        return balanced
    return np.array([(class_weight or {}).get(category, 1.0) for category in target.categories], float)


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
        """For each class but the last, the outputs that set it against the classes after it."""
        ends = np.cumsum(np.arange(self.classes - 1, 0, -1)).tolist()
        return [slice(start, end) for start, end in pairwise([0, *ends])]

    def check(self) -> None:
        super().check()
        pairs = self.classes * (self.classes - 1) // 2
        require(
            self.classes > 1 and len(self.bias) == pairs, "there should be one output per pair of classes"
        )
