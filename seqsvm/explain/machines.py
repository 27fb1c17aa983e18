"""Explaining a machine in its own terms, or by experiment if it offers none."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix, dense
from seqsvm.core.errors import Error
from seqsvm.core.threads import checkpoint
from seqsvm.explain.shares import Columns, Explainer, Shares, Subject, training_items
from seqsvm.gram.points import Points
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.kernels.explaining import similarities
from seqsvm.learners.machine import LearnerInput
from seqsvm.learners.terms import Terms, feature_terms
from seqsvm.model.predictor import Predictor

_MOST_ABLATED = 256  # inputs of one item; each costs a prediction
_ABOUT_ABLATION = (
    "A contribution is how far the score falls when that one input is set to 0. The bias is all the rest."
)


class MachineExplainer(Explainer):
    """Asks a machine for its terms, and traces them back to words, residues and training items."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._machine = predictor.learned.machine
        self._names = _Names(predictor)
        self.about_model = self._machine.about_weights
        self.about_items = self._machine.about_contributions

    def weights(self, output: int, top: int) -> list[Shares]:
        terms = self._machine.output_terms(output, self._names)
        if terms is None:
            kind = self._predictor.node.stage.type
            raise Error(
                f"a {kind} model has no weights to show; give it items, to see what their scores rest on"
            )
        return self._shares(terms, None)

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        item = self._input_for(subject)
        terms = self._machine.item_terms(item, output, self._names)
        if terms is None:
            if isinstance(item, list):
                raise Error(f"a {self._predictor.node.stage.type} model cannot say what its scores rest on")
            terms = self._by_ablation(item, output)
            self.about_items = _ABOUT_ABLATION
        return float(terms.bias), self._shares(terms, subject)

    def _input_for(self, subject: Subject) -> LearnerInput:
        """The one item, as the machine reads it."""
        item = subject.output(self._predictor.node)
        if not isinstance(item, Points):
            return item
        learned = self._predictor.learned
        assert learned.reference is not None
        return MatrixGram(similarities(item, learned.reference, learned.precise)[None], item.diagonal(), item)

    def _by_ablation(self, item: GramSource | Matrix, output: int) -> Terms:
        """Set each of the largest inputs to 0 in turn. For a linear machine this gives its true terms."""
        first = np.arange(1)
        row = item.block(first, np.arange(item.shape[1])) if isinstance(item, GramSource) else item
        inputs = dense(row)[0].astype(np.float64)

        def score(values: Floats) -> float:
            checkpoint()
            outputs = self._machine.outputs(_with_values(item, values), first)
            by_pair = self._machine.pairs() is not None
            return float((outputs if by_pair else self._machine.scores(outputs))[0, output])

        whole = score(inputs)
        falls = np.zeros(len(inputs))
        largest_first = np.argsort(-np.abs(inputs), kind="stable")
        for column in largest_first[: min(int(np.count_nonzero(inputs)), _MOST_ABLATED)]:
            without = inputs.copy()
            without[column] = 0
            falls[column] = whole - score(without)
        bias = whole - float(falls.sum())
        if isinstance(item, GramSource):
            return Terms("training items", falls, self._names.training_item, bias)
        return feature_terms(falls, self._names, bias)

    def _shares(self, terms: Terms, subject: Subject | None) -> list[Shares]:
        if terms.by_feature is not None:
            placed = self._names.columns.shares(terms.by_feature, subject)
            return [replace(placed, unit=terms.unit, values=terms.values, name=terms.name)]
        if not len(terms.values):
            return []
        node = self._predictor.node
        stage = node.inputs[0] if node.inputs else node
        return [Shares(stage.name, terms.unit, terms.values, terms.name)]


def _with_values(item: GramSource | Matrix, values: Floats) -> GramSource | Matrix:
    """An input of the same form as `item`, whose one row holds `values`."""
    row = values[None]
    if isinstance(item, GramSource):
        return MatrixGram(row, item.diagonal, item.points)
    return row if isinstance(item, np.ndarray) else scipy.sparse.csr_array(row)


class _Names:
    """A model's `InputNames`. A machine reads either features or training items, so each is found late."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    @cached_property
    def columns(self) -> Columns:
        return Columns(self._predictor, self._predictor.node)

    @cached_property
    def _training_items(self) -> Callable[[int], str]:
        return training_items(self._predictor)

    @property
    def feature_unit(self) -> str:
        return self.columns.unit

    def feature(self, column: int) -> str:
        return self.columns.name(column)

    def training_item(self, column: int) -> str:
        return self._training_items(column)
