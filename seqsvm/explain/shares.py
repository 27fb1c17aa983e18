"""The parts that every kind of model is explained in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats
from seqsvm.core.items import Items, take
from seqsvm.core.stage import Flow
from seqsvm.explain.results import Listing
from seqsvm.features.base import Features
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor

_SNIPPET, _TERMS_NAMED = 24, 3
_UNITS = {"words": "words", "kmers": "k-mers"}


@dataclass(frozen=True, eq=False)
class Shares:
    """One number for each of a stage's terms. Only the few that are shown get named."""

    stage: str
    unit: str
    values: Floats
    name: Callable[[int], str]
    field: str | None = None
    by_position: Floats | None = None
    """The same numbers, spread over the characters of `field`, or of all the text."""

    def times(self, factor: float) -> "Shares":
        by_position = None if self.by_position is None else self.by_position * factor
        return replace(self, values=self.values * factor, by_position=by_position)

    def listing(self, top: int) -> Listing:
        sides = []
        for sign in (1, -1):
            found = np.flatnonzero(sign * self.values > 0)
            best = found[np.argsort(-sign * self.values[found], kind="stable")[:top]]
            sides.append([(self.name(index), float(self.values[index])) for index in best.tolist()])
        listed = sum(value for side in sides for _, value in side)
        return Listing(self.stage, self.unit, sides[0], sides[1], float(self.values.sum()) - listed)


@dataclass(frozen=True, eq=False)
class Subject:
    """The item being explained: one row of a batch, with every stage's output for that batch."""

    items: Items
    outputs: Mapping[str, Any]
    row: int

    def output(self, node: Node) -> Any:
        """The node's output for just this item. For the learner, its input."""
        return take(self.outputs[node.name], np.array([self.row]))

    def text(self, node: Node) -> str:
        return str(node.read(self.items.take(np.array([self.row])))[0])


class Explainer(ABC):
    """Takes one kind of machine apart."""

    about_model = ""
    about_items = "The contributions and the bias add up to the score."

    @abstractmethod
    def weights(self, output: int, top: int) -> list[Shares]:
        """What counts most towards an output, whatever the item."""

    @abstractmethod
    def contributions(self, subject: Subject, output: int) -> tuple[float, list[Shares]]:
        """A bias, and the shares that make up the rest of the item's score."""


class Columns:
    """The features that a node reads, traced back to the words or k-mers that they stand for."""

    def __init__(self, predictor: Predictor, reader: Node) -> None:
        chain = [node for node in reader.walk() if isinstance(node.stage, Features)]
        self._states, self._first = predictor.states, chain[0] if chain else reader
        self.stage = chain[-1].name if chain else reader.name
        self.unit = _UNITS.get(self._first.stage.type, "columns")
        self.names: list[str] | None = None
        for node in chain:
            assert isinstance(node.stage, Features)
            self.names = node.stage.column_names(predictor.states[node.name], self.names)
        as_given = all(Flow.MATRIX in node.stage.reads for node in chain)
        widths = list(predictor.reading.widths.values())
        self._headings = (
            predictor.reading.vector_columns(widths[0]) if as_given and len(widths) == 1 else None
        )

    def name(self, column: int) -> str:
        if not self.names:
            return self._headings[column] if self._headings else f"column {column + 1}"
        name = self.names[column]
        return show_spaces(name) if self.unit == "k-mers" else name

    def shares(self, values: Floats, subject: Subject | None = None) -> Shares:
        """For an item, each column's value is also split evenly between the places where it occurs."""
        first, by_position = self._first, None
        if subject and self.names and isinstance(first.stage, Features):
            text = subject.text(first)
            found = first.stage.occurrences(self._states[first.name], text)
            times = np.bincount([column for column, _, _ in found], minlength=1)
            by_position = np.zeros(len(text))
            for column, start, end in found:
                by_position[start:end] += values[column] / times[column] / (end - start)
        return Shares(self.stage, self.unit, values, self.name, first.field, by_position)


def flat(row: Any) -> Floats:
    """A matrix of one row, sparse or dense, as a float64 vector."""
    return np.asarray(row.toarray() if scipy.sparse.issparse(row) else row, np.float64).ravel()


def show_spaces(letters: str) -> str:
    """A run of characters in which white space can be seen."""
    return "".join("␣" if letter.isspace() else letter for letter in letters)


def training_items(predictor: Predictor) -> Callable[[int], str]:
    """Names a support vector: its id, with the start of its text or its heaviest words if we have them."""
    ids = predictor.learned.reference_ids or []
    parts: list[Any] = [predictor.learned.reference]
    for points in parts:
        parts += getattr(points, "parts", ())
    texts = next((points.sequences for points in parts if hasattr(points, "sequences")), None)
    matrix = getattr(parts[-1], "matrix", None)
    one_kind = scipy.sparse.issparse(matrix) and all(len(node.inputs) < 2 for node in predictor.node.walk())
    terms = Columns(predictor, predictor.node).names if one_kind else None

    def name(index: int) -> str:
        if texts is not None:
            text = " ".join(texts[index].split())
            return f"{ids[index]}: {text[:_SNIPPET]}{'…' * (len(text) > _SNIPPET)}"
        if terms:
            row = parts[-1].matrix[[index]]
            heaviest = row.indices[np.argsort(-row.data, kind="stable")[:_TERMS_NAMED]]
            return f"{ids[index]}: {', '.join(show_spaces(terms[column]) for column in heaviest)}"
        return ids[index]

    return name


def similarities(subject_points: Any, reference: Any, precise: bool) -> Floats:
    """The kernel between one item and each training item, in the precision that prediction uses."""
    block = np.empty((1, len(reference)), np.float64 if precise else np.float32)
    if block.size:
        subject_points.cross(reference, block)
    return flat(block)
