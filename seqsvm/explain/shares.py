"""The parts that every kind of model is explained in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Matrix
from seqsvm.core.items import ContextTable, Items, take
from seqsvm.core.stage import Flow
from seqsvm.explain.results import Listing
from seqsvm.features.base import Features
from seqsvm.gram.points import Points
from seqsvm.model.graph import Node, Value
from seqsvm.model.predictor import Predictor

_SNIPPET, _TERMS_NAMED = 24, 3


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
    outputs: Mapping[str, Value]
    row: int

    def output(self, node: Node) -> Points | Matrix | list[str]:
        """The node's output for just this item. For the learner, its input."""
        batch = self.outputs[node.name]
        assert not isinstance(batch, ContextTable)
        return take(batch, np.array([self.row]))

    def points(self, kernel: Node) -> Points:
        """A kernel's output for the whole batch."""
        points = self.outputs[kernel.name]
        assert isinstance(points, Points)
        return points

    def text(self, node: Node) -> str:
        texts = node.read(self.items.take(np.array([self.row])))
        assert isinstance(texts, list)
        return texts[0]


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
        stages = {node: node.stage for node in reader.walk() if isinstance(node.stage, Features)}
        chain = list(stages)
        self._states, self._first = predictor.states, chain[0] if chain else reader
        self.stage = chain[-1].name if chain else reader.name
        self.unit = first.unit if isinstance(first := self._first.stage, Features) else Features.unit
        self.names: list[str] | None = None
        for node, stage in stages.items():
            self.names = stage.column_names(predictor.states[node.name], self.names)
        as_given = all(Flow.MATRIX in node.stage.reads for node in chain)
        widths = list(predictor.reading.widths.values())
        self._headings = (
            predictor.reading.vector_columns(widths[0]) if as_given and len(widths) == 1 else None
        )

    @property
    def readable(self) -> bool:
        """Whether the columns mean something to people: they have names, or are the user's own numbers."""
        return bool(self.names) or Flow.STRINGS not in self._first.stage.reads

    def name(self, column: int) -> str:
        if not self.names:
            return self._headings[column] if self._headings else f"column {column + 1}"
        name = self.names[column]
        return show_spaces(name) if self.unit == "k-mers" else name

    def shares(self, values: Floats, subject: Subject | None = None) -> Shares:
        """For an item, each column's value is also split evenly between the places where it occurs."""
        first, by_position = self._first, None
        if subject and self.names and isinstance(first.stage, Features) and Flow.STRINGS in first.stage.reads:
            text = subject.text(first)
            found = first.stage.occurrences(self._states[first.name], text)
            times = np.bincount([column for column, _, _ in found], minlength=1)
            by_position = np.zeros(len(text))
            for column, start, end in found:
                by_position[start:end] += values[column] / times[column] / (end - start)
        return Shares(self.stage, self.unit, values, self.name, first.field, by_position)


def show_spaces(letters: str) -> str:
    """A run of characters in which white space can be seen."""
    return "".join("␣" if letter.isspace() else letter for letter in letters)


def training_items(predictor: Predictor) -> Callable[[int], str]:
    """Names the training items that a model's last stage rests on."""
    learned = predictor.learned
    if learned.machine.columns() is None:
        return all_training_items(predictor)
    return item_names(predictor, predictor.node, learned.reference, learned.reference_ids)


def all_training_items(predictor: Predictor) -> Callable[[int], str]:
    """Names any training item, from its place in the training set: by id and label, if those were kept."""
    known = predictor.training_items

    def name(index: int) -> str:
        if known is None:
            return f"training item {index + 1}"
        return f"{known.ids[index]}: {known.label_in_words(index)}"

    return name


def item_names(
    predictor: Predictor, reader: Node, points: Points | None, ids: list[str] | None
) -> Callable[[int], str]:
    """Names an item of `points`, which `reader` reads or gives: by its id or else its number, and by the
    start of its text or its heaviest words if those are kept.
    """
    content = None if points is None else points.content()
    one_chain = all(len(node.inputs) < 2 for node in reader.walk())
    columns = Columns(predictor, reader) if one_chain and scipy.sparse.issparse(content) else None

    def name(index: int) -> str:
        label = ids[index] if ids else f"training item {index + 1}"
        if isinstance(content, list):
            text = " ".join(content[index].split())
            return f"{label}: {text[:_SNIPPET]}…" if len(text) > _SNIPPET else f"{label}: {text}"
        if columns and columns.names and isinstance(content, scipy.sparse.csr_array):
            row = content[[index]]
            heaviest = row.indices[np.argsort(-row.data, kind="stable")[:_TERMS_NAMED]]
            return f"{label}: {', '.join(columns.name(column) for column in heaviest)}"
        return label

    return name
