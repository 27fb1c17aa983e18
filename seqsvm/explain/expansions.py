"""Explaining `f(x) = Σ_i c_i k(x_i, x) + b`.

Each kernel is asked to split its term among its inputs, or else to explain it (`kernels/explaining.py`).
Here the answers get their names: words, stretches of the item, or training items.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.stage import Flow
from seqsvm.explain.shares import (
    Columns,
    Explainer,
    Shares,
    Subject,
    all_training_items,
    item_names,
    show_spaces,
    training_items,
)
from seqsvm.gram.points import Points
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.explaining import (
    Breakdown,
    ByColumn,
    ByLetter,
    ByPiece,
    BySupportVector,
    ByTrainingItem,
    ScoreTerm,
    SupportExplainer,
    TermExplainer,
)
from seqsvm.learners.expansion import Expansion
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor

_STRETCH = 8  # letters; about the length of a motif
_SUPPORT_VECTORS = "support vectors"

Scale = tuple[Node, Callable[[Points], Floats]]
"""A kernel that multiplies the terms beneath it by a factor for each item, and what gives that factor."""


class ExpansionExplainer(Explainer):
    def __init__(self, predictor: Predictor, machine: Expansion) -> None:
        learned, (kernel,) = predictor.learned, predictor.node.inputs
        weights = learned.weights if learned.reference is None else None
        term = ScoreTerm(
            machine.coefficients, learned.reference, weights, learned.reference_ids, learned.precise
        )
        self._bias = machine.bias
        self._parts = list(_parts(predictor, kernel, term, scales=()))
        self.about_model = " ".join(sorted({part.explainer.about for part in self._parts}))

    def weights(self, output: int, top: int) -> list[Shares]:
        found, support_listed = [], False
        for part in self._parts:
            shares = part.heaviest(output, top)
            # The parts of a sum have the same support vectors, so one list of them will do.
            lists_support = shares.unit == _SUPPORT_VECTORS and part.term.ids is not None
            if not (lists_support and support_listed):
                found.append(shares)
            support_listed |= lists_support
        return found

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        return float(self._bias[output]), [part.contributions(subject, output) for part in self._parts]


@dataclass(frozen=True, eq=False)
class _Part:
    """A kernel whose term is split no further."""

    predictor: Predictor
    node: Node
    term: ScoreTerm
    explainer: TermExplainer
    scales: tuple[Scale, ...]

    def heaviest(self, output: int, top: int) -> Shares:
        return self._named(self.explainer.heaviest(output, top), subject=None)

    def contributions(self, subject: Subject, output: int) -> Shares:
        breakdown = self.explainer.contributions(subject.points(self.node), subject.row, output)
        factors = [scale(subject.points(node))[subject.row] for node, scale in self.scales]
        return self._named(breakdown, subject).times(float(np.prod(factors)))

    def _named(self, breakdown: Breakdown, subject: Subject | None) -> Shares:
        match breakdown:
            case BySupportVector(values):
                return Shares(self.node.name, _SUPPORT_VECTORS, values, self._support_names)
            case ByTrainingItem(unit, values):
                return Shares(self.node.name, unit, values, all_training_items(self.predictor))
            case ByColumn(values):
                return self._columns.shares(values, subject)
            case ByPiece(unit, names, values):
                shown = [show_spaces(name) for name in names] if unit == "k-mers" else names
                return Shares(self.node.name, unit, values, shown.__getitem__)
            case ByLetter(values):
                assert subject is not None, "only an item has letters"
                return _by_stretch(self.node, subject.text(self.node), values)

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.predictor, self.node)

    @cached_property
    def _support_names(self) -> Callable[[int], str]:
        if self.term.ids is None:
            return item_names(self.predictor, self.node, self.term.support, ids=None)
        return training_items(self.predictor)  # another part may keep text that this one does not


def _parts(predictor: Predictor, node: Node, term: ScoreTerm, scales: tuple[Scale, ...]) -> Iterator[_Part]:
    kernel, state = node.stage, predictor.states[node.name]
    assert isinstance(kernel, Kernel)
    over_kernels = bool(node.inputs) and node.inputs[0].flow is Flow.KERNEL
    if over_kernels and (split := kernel.split(state, term)):
        if split.scale:
            scales = (*scales, (node, split.scale))
        for source, inner in zip(node.inputs, split.terms, strict=True):
            if inner:
                yield from _parts(predictor, source, inner, scales)
        return
    explainer = kernel.explainer(state, term)
    # An embedding's columns mean nothing to people, so its support vectors say more, if they were kept.
    if explainer.needs_column_names and term.support is not None and not Columns(predictor, node).readable:
        explainer = SupportExplainer(term, term.support)
    yield _Part(predictor, node, term, explainer, scales)


def _by_stretch(node: Node, text: str, by_letter: Floats) -> Shares:
    cuts = _stretch_ends(by_letter)

    def name(index: int) -> str:
        start, end = cuts[index], cuts[index + 1]
        return f"{show_spaces(text[start:end])} ({start + 1}–{end})"

    sums = np.add.reduceat(by_letter, cuts[:-1]) if text else np.zeros(0)
    return Shares(node.name, "stretches", sums, name, node.field, by_letter)


def _stretch_ends(values: Floats) -> list[int]:
    """Where to cut a sequence so that each of its heaviest windows is one piece."""
    width = min(_STRETCH, len(values))
    if not width:
        return [0]
    sums = np.abs(np.convolve(values, np.ones(width), "valid"))
    free, cuts = np.ones(len(sums), bool), {0, len(values)}
    for start in np.argsort(-sums, kind="stable").tolist():
        if free[start]:
            free[max(start - width + 1, 0) : start + width] = False
            cuts |= {start, start + width}
    return sorted(cuts)
