"""A machine with its decision rule: the one path from a learner's input to predictions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Mask, Matrix, Sparse
from seqsvm.core.memory import pieces_needed
from seqsvm.core.state import State, require, size_in_bytes
from seqsvm.core.threads import spans, strips
from seqsvm.gram.fill import cross_in_pieces
from seqsvm.gram.points import Points, Weights
from seqsvm.gram.sources import LazyGram, MatrixGram
from seqsvm.learners.decision import Decision
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.machine import LearnerInput, Machine
from seqsvm.learners.prediction import Prediction
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Target, Task, TaskName
from seqsvm.tasks.lineages import Lineages

CELLS_PER_BATCH = 2**23
"""How many scores and kernel values a batch of items has. Under a tight memory budget it has fewer."""
BYTES_PER_BATCH_CELL = 36  # outputs, scores, probabilities and a temporary in float64, and masks


def items_per_batch(machine: Machine, categories: int, kernel_values: int = 0) -> int:
    """How many items to score at once, if each also needs so many kernel values."""
    pairs = machine.pairs()
    cells = CELLS_PER_BATCH // pieces_needed(BYTES_PER_BATCH_CELL * CELLS_PER_BATCH)
    return cells // (max(categories, 0 if pairs is None else len(pairs), 1) + kernel_values) + 1


def mean_of(count: int) -> Sparse:
    """Coefficients for one output, which is the mean kernel value against `count` items."""
    return scipy.sparse.csr_array(np.full((1, count), 1 / max(count, 1)))


class Learned(State, tag="learned"):
    """What a model's last stage learned, with all that it needs of the training items."""

    task: TaskName
    categories: list[str]
    machine: Machine
    decision: Decision
    reference: Points | None = None
    """The training items that a kernel machine rests on, in the order of its columns."""
    reference_ids: list[str] | None = None
    weights: Weights | None = None
    """Stored in place of `reference` where that is smaller."""
    precise: bool = False
    """Whether kernel values are computed in float64."""
    last_is_none: bool = False
    """Whether the last category stands for "none of the classes". Users' predictions leave it out."""
    gives_overlaps: bool = False
    """Whether `outputs_and_overlaps` gives overlaps, which familiarity reads. The weights then have one
    more output, which is last."""

    @classmethod
    def of(cls, target: Target, machine: Machine, decision: Decision | None = None) -> Self:
        """For a machine that was trained on `target`. By default, multilabel thresholds are at 0."""
        if decision is None:
            decision = Decision(np.zeros(len(target.categories)) if target.task.overlapping else None)
        support = machine.columns()  # a clustering machine keeps one item for each cluster
        width = len(target.categories) or (0 if support is None else len(support))
        names = target.task.output_names(target.categories, width)
        return cls(target.task.name, names, machine, decision, last_is_none=target.last_is_none)

    @property
    def classes(self) -> list[str]:
        """The categories that can be an item's label."""
        return self.categories[:-1] if self.last_is_none else self.categories

    @property
    def tested_as(self) -> Task:
        """The task that measures it."""
        rule = self.decision.lineages
        return TASKS[self.task] if rule is None else Lineages(rule.joiner)

    @cached_property
    def collapsed(self) -> Weights | None:
        """One weight per feature and output, if the kernel and the machine allow it."""
        if self.reference is not None and isinstance(self.machine, Expansion):
            coefficients = self.machine.coefficients
            if self.gives_overlaps:
                coefficients = scipy.sparse.vstack([coefficients, mean_of(len(self.reference))], format="csr")
            return self.reference.collapse(coefficients)
        return self.weights

    def smallest(self) -> "Learned":
        """The same model as a file should hold it: as support vectors or as weights."""
        if self.machine.gives_deviations:  # they need the training items themselves
            return self
        if self.collapsed is not None and size_in_bytes(self.collapsed) < size_in_bytes(self.reference):
            return replace(self, reference=None, reference_ids=None, weights=self.collapsed)
        return self

    def batch_size(self) -> int:
        """How many items' outputs and kernel values to hold at once."""
        kernel_values = len(self.reference or ()) if self.collapsed is None else 0
        return items_per_batch(self.machine, len(self.categories), kernel_values)

    def predict_rows(self, inputs: LearnerInput, rows: Indices, blank: Mask | None = None) -> Prediction:
        """For some rows of an input whose columns are those that the machine reads."""
        return Prediction.joined([batch for _, batch in self.batches(inputs, rows, blank)])

    def batches(
        self, inputs: LearnerInput, rows: Indices, blank: Mask | None = None
    ) -> Iterator[tuple[slice, Prediction]]:
        """`predict_rows` in pieces of bounded size, each with the part of `rows` that it covers."""
        blank = np.zeros(len(rows), bool) if blank is None else blank
        for batch in spans(len(rows), self.batch_size()) or [slice(0, 0)]:
            yield batch, self.predict(self.machine.outputs(inputs, rows[batch]), blank[batch])

    def outputs(self, value: Points | Matrix | list[str], count: int) -> Floats:
        """The machine's raw outputs for `count` new items, from what the stage before it gave for them."""
        return self.outputs_and_overlaps(value, count)[0]

    def outputs_and_overlaps(
        self, value: Points | Matrix | list[str], count: int
    ) -> tuple[Floats, Floats | None]:
        """The `outputs`, and from the same pass each item's mean kernel value against the `reference`."""
        if not isinstance(value, Points):
            return self.machine.outputs(value, np.arange(count)), None
        if self.collapsed is not None and isinstance(self.machine, Expansion):
            sums = value.score(self.collapsed)
            if self.gives_overlaps:
                return sums[:, :-1] + self.machine.bias, sums[:, -1]
            return sums + self.machine.bias, None
        source = self._against_reference(value)
        overlaps = source.matrix.mean(axis=1, dtype=np.float64) if self.gives_overlaps else None
        return self.machine.outputs(source, np.arange(count)), overlaps

    def deviations(self, value: Points | Matrix | list[str]) -> Floats | None:
        """The standard deviation of each new item's predicted value, if the machine gives one."""
        if not self.machine.gives_deviations or self.reference is None or not isinstance(value, Points):
            return None
        training = LazyGram(self.reference, len(self.reference), np.float64, 0)
        columns = []
        for strip in strips(len(value), len(self.reference)):
            inputs = self._against_reference(value.take(np.arange(strip.start, strip.stop)))
            deviations = self.machine.deviations(inputs, np.arange(inputs.shape[0]), training)
            assert deviations is not None
            columns.append(deviations[:, 0])
        return np.concatenate(columns)

    def _against_reference(self, points: Points) -> MatrixGram:
        assert self.reference is not None
        block = np.empty((len(points), len(self.reference)), np.float64 if self.precise else np.float32)
        if block.size:
            cross_in_pieces(points, self.reference, block, self._reference_pieces)
        return MatrixGram(block, points.diagonal(), points)

    @cached_property
    def _reference_pieces(self) -> int:
        """In how many pieces the `reference` is indexed, to fit in memory.

        It is decided once, because an index of the whole is kept for later batches, and then takes up the
        very memory that made it look affordable.
        """
        assert self.reference is not None
        return pieces_needed(self.reference.least_cross_bytes() + size_in_bytes(self.reference))

    def predict(self, outputs: Floats, blank: Mask) -> Prediction:
        """From the machine's raw outputs."""
        scores, blank = self.machine.scores(outputs), blank | self.machine.unanswered(outputs)
        if TASKS[self.task].numeric:
            return Prediction(scores, None, None, blank)
        probabilities = self.decision.probabilities(outputs, scores)
        return Prediction(scores, None, probabilities, blank).decided_by(self.decision)

    def check(self) -> None:
        columns = self.machine.columns()
        if columns is not None and self.weights is None:
            require(self.reference is not None, "its support vectors are missing")
            size = len(self.reference or ())
            require(np.array_equal(columns, np.arange(size)), "its support vectors do not fit its machine")
            require(len(self.reference_ids or ()) == size, "its support vectors do not fit their ids")
        require(bool(self.classes) or not self.last_is_none, "it has no class")
        require(self.decision.fits(len(self.categories)), "its thresholds do not fit its categories")
        rule = self.decision.lineages
        require(rule is None or rule.lineages == self.categories, "its lineages are not its categories")
