"""A batch of items with their predictions, which is what every format writes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import Items
from seqsvm.learners.prediction import Prediction
from seqsvm.metrics.tables.selection import best_columns
from seqsvm.tasks.base import Task


class LabelLists(list[list[str]]):
    """A column with a list of labels in each cell. It has a class so that an empty one keeps its type."""


Column = list[str] | LabelLists | Floats | Indices
"""An empty string or NaN is an empty cell."""
Columns = dict[str, Column]
"""Some rows of a table, by column."""


@dataclass(frozen=True, eq=False)
class Added:
    """Something more about each item, which every format writes after all else.

    One column has `name` as its heading and its JSON key. Several are an object under that key in JSON,
    or null where they are all empty, and in a table each is headed `name_part`.

    >>> Added("nearest", {"id": ["P1"], "label": ["capsid"]}).columns()
    {'nearest_id': ['P1'], 'nearest_label': ['capsid']}
    """

    name: str
    cells: Column | Columns
    in_tables: bool = True
    """If false, only JSON Lines has it."""

    def columns(self) -> Columns:
        """As a table has it."""
        if not self.in_tables:
            return {}
        if isinstance(self.cells, dict):
            return {f"{self.name}_{part}": cells for part, cells in self.cells.items()}
        return {self.name: self.cells}


@dataclass(frozen=True, eq=False)
class Predicted:
    """A batch of items, and what a model predicts for them."""

    items: Items
    prediction: Prediction
    task: Task
    categories: Sequence[str]
    """The name of each column of scores. Regression has none."""
    notes: list[str]
    """For each item, a short code such as `no_features`, or an empty string."""
    kept: dict[str, list[str]]
    """The input's columns that are carried through to the output, by name."""
    added: tuple[Added, ...] = ()

    def adding(self, *added: Added) -> Self:
        return replace(self, added=(*self.added, *added))

    @property
    def preferences(self) -> Floats:
        """(items, categories): the figures that order an item's labels, highest first.

        A model that gives one label picks the most probable, which need not have the highest score.
        """
        probabilities = self.prediction.probabilities
        if probabilities is None or self.task.overlapping:
            return self.prediction.scores
        return probabilities

    def chosen_labels(self, names: Sequence[str]) -> list[list[str]]:
        """Each item's chosen labels, best first. `names` says how to write each category."""
        if self.prediction.lineages:
            return [[label] if label else [] for label in self.prediction.lineages.labels]
        labels: list[list[str]] = [[] for _ in range(len(self.items))]
        if self.prediction.chosen is not None:
            rows, columns = np.nonzero(self.prediction.chosen)
            order = np.argsort(-self.preferences[rows, columns], kind="stable")
            for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
                labels[row].append(names[column])
        return labels

    def top_categories(self, count: int) -> Indices:
        """(items, count): the numbers of each item's best categories, chosen or not, best first."""
        return best_columns(self.preferences, count)

    def kept_beside(self, taken: Iterable[str]) -> dict[str, list[str]]:
        """The kept columns, with `input_` before any name that the output has `taken`.

        A kept `description` is the exception: it fills the output's column of that name.
        """
        reserved, columns = set(taken) - {"description"}, {}
        for name, cells in self.kept.items():
            heading = name
            while heading in reserved or (heading != name and heading in self.kept):
                heading = f"input_{heading}"
            columns[heading] = cells
        return columns


Addition = Callable[[Predicted], Predicted]
"""Gives a batch more columns, with `Predicted.adding`. The batch may be empty."""
