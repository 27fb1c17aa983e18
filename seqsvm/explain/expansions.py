"""Explaining `f(x) = Σ_i c_i k(x_i, x) + b`. Sums and cosines are undone, and each kernel beneath is
explained by its features if it has them, and by its support vectors if not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Sparse
from seqsvm.core.stage import Flow, Transform
from seqsvm.explain.shares import (
    Columns,
    Explainer,
    Shares,
    Subject,
    flat,
    show_spaces,
    similarities,
    training_items,
)
from seqsvm.gram.engine import inverse_norms
from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.kernels.derived.combinations import Sum
from seqsvm.kernels.derived.cosine import Cosine
from seqsvm.kernels.linear import Linear
from seqsvm.learners.expansion import Expansion
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor

_OUTPUTS_PER_FOLD = 32
_STRETCH = 8  # letters; about the length of a motif


@dataclass(frozen=True, eq=False)
class _Part:
    """One kernel's term of the sum. It has either `weights`, or `reference` and `coefficients`.

    This base explains it by support vectors.
    """

    predictor: Predictor
    node: Node
    reference: Any
    coefficients: Sparse
    weights: Any
    cosines: tuple[Node, ...] = ()
    """The cosine kernels above it, each of which divides by the item's norm."""

    def heaviest(self, output: int, top: int) -> Shares:
        return self._by_vector(flat(self.coefficients[[output]]))

    def contributions(self, subject: Subject, output: int) -> Shares:
        values = similarities(self._points(subject), self.reference, self.predictor.learned.precise)
        return self._by_vector(values * flat(self.coefficients[[output]]))

    def _points(self, subject: Subject) -> Any:
        points = subject.output(self.node)
        return points.parts[0] if isinstance(self.node.stage, Cosine) else points

    def _by_vector(self, values: Floats) -> Shares:
        return Shares(self.node.name, "support vectors", values, training_items(self.predictor))


class _FeaturePart(_Part):
    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.predictor, self.node)

    def heaviest(self, output: int, top: int) -> Shares:
        return self._columns.shares(self._vector(output))

    def contributions(self, subject: Subject, output: int) -> Shares:
        return self._columns.shares(self._vector(output) * flat(self._points(subject).matrix), subject)

    def _vector(self, output: int) -> Floats:
        if self.reference is None:
            return flat(self.weights.matrix[:, output])
        return flat(self.coefficients[[output]] @ self.reference.matrix)


class _KmerPart(_Part):
    def heaviest(self, output: int, top: int) -> Shares:
        weights, opposite, column = self._folded(output)
        if weights is None:
            return super().heaviest(output, top)
        assert isinstance(self.node.stage, Transform)
        points = self.node.stage.apply(self.predictor.states[self.node.name], [])
        terms = dict(points.heaviest(weights, column, top))
        terms |= {kmer: -weight for kmer, weight in points.heaviest(opposite, column, top)}
        names = [show_spaces(kmer) for kmer in terms]
        return Shares(self.node.name, "k-mers", np.array(list(terms.values())), names.__getitem__)

    def contributions(self, subject: Subject, output: int) -> Shares:
        weights, _, column = self._folded(output)
        if weights is None:
            return super().contributions(subject, output)
        text, values = subject.text(self.node), subject.output(self.node).by_position(weights, 0, column)
        cuts = _stretches(values)

        def name(index: int) -> str:
            return f"{show_spaces(text[cuts[index] : cuts[index + 1]])} ({cuts[index] + 1}–{cuts[index + 1]})"

        sums = np.add.reduceat(values, cuts[:-1]) if text else np.zeros(0)
        return Shares(self.node.name, "stretches", sums, name, self.node.field, values)

    @cached_property
    def _recent(self) -> dict[int, tuple[Any, Any]]:
        return {}

    def _folded(self, output: int) -> tuple[Any, Any, int]:
        """Weights that cover the output, the same negated, and the output's column in them.

        One-vs-one has too many outputs to fold at once, and one at a time would repeat the work on k-mers.
        """
        block, column = (0, output) if self.reference is None else divmod(output, _OUTPUTS_PER_FOLD)
        if block not in self._recent:
            rows = slice(block * _OUTPUTS_PER_FOLD, (block + 1) * _OUTPUTS_PER_FOLD)
            weights = (
                self.weights if self.reference is None else self.reference.collapse(self.coefficients[rows])
            )
            self._recent.clear()
            self._recent[block] = weights, weights and replace(weights, matrix=-weights.matrix)
        return *self._recent[block], column


class ExpansionExplainer(Explainer):
    def __init__(self, predictor: Predictor, machine: Expansion) -> None:
        learned, (kernel,) = predictor.learned, predictor.node.inputs
        self._bias = machine.bias
        self._parts = list(
            _parts(_Part(predictor, kernel, learned.reference, machine.coefficients, learned.weights))
        )
        kinds = {type(part) for part in self._parts}
        self.about_model = " ".join(
            sentence
            for kind, sentence in [
                (_FeaturePart, "A feature's weight is what one unit of it adds to the score."),
                (_KmerPart, "A k-mer's weight is what one occurrence adds, before the item is normalised."),
                (_Part, "A support vector is a training item; its weight multiplies its similarity."),
            ]
            if kind in kinds
        )

    def weights(self, output: int, top: int) -> list[Shares]:
        # Parts without features share their support vectors, so one list will do.
        found = [part.heaviest(output, top) for part in self._parts]
        first = next((shares for shares in found if shares.unit == "support vectors"), None)
        return [shares for shares in found if shares.unit != "support vectors" or shares is first]

    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        found = []
        for part in self._parts:
            norms = [inverse_norms(subject.output(node).parts[0].diagonal())[0] for node in part.cosines]
            found.append(part.contributions(subject, output).times(float(np.prod(norms))))
        return float(self._bias[output]), found


def _parts(part: _Part) -> Iterator[_Part]:
    node, reference = part.node, part.reference
    if isinstance(node.stage, Sum):
        for number, source in enumerate(node.inputs):
            if reference is None:
                yield from _parts(replace(part, node=source, weights=part.weights.parts[number]))
            elif weight := reference.weights[number]:
                scaled = part.coefficients * weight
                yield from _parts(
                    replace(part, node=source, reference=reference.parts[number], coefficients=scaled)
                )
        return
    if isinstance(node.stage, Cosine):
        part = replace(part, cosines=(*part.cosines, node))
        if reference is not None:
            scaled = scipy.sparse.csr_array(part.coefficients * inverse_norms(reference.parts[0].diagonal()))
            part = replace(part, reference=reference.parts[0], coefficients=scaled)
        if node.inputs and node.inputs[0].flow is Flow.KERNEL:
            yield from _parts(replace(part, node=node.inputs[0]))
            return
    if isinstance(node.stage, Linear | Cosine):
        # An embedding's columns mean nothing to people, so its support vectors say more, if they were kept.
        opaque = Flow.STRINGS in node.walk()[0].stage.reads and not Columns(part.predictor, node).names
        yield part if opaque and reference is not None else _FeaturePart(**vars(part))
    else:
        yield _KmerPart(**vars(part)) if isinstance(node.stage, WindowKernel) else part


def _stretches(values: Floats) -> list[int]:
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
