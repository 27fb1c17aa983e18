"""What several sections need to know about a run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.wording import first_few
from seqsvm.data.guess.separators import lineage_separator
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.explain.typical_terms import TypicalTerms, typical_terms
from seqsvm.letters.variants import library_consensus, substitutions
from seqsvm.metrics.figures import Figure
from seqsvm.metrics.marks import categories_of, per_category
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.scored import ScoredItems, rows_by_fold
from seqsvm.metrics.tables import Rows
from seqsvm.report.blocks import Block, Cell, Tabs, shortened
from seqsvm.report.names import lineage_names
from seqsvm.tasks.base import NONE

LISTED = 10
"""How many rows a list of the largest or the worst has."""
MOST_CATEGORIES = 500
"""With more, a report has no row for each, which would be slow to open and hard to read."""
ITEM_HEADINGS = ("Item", "Content")

_LISTED_OF_MANY = 100
_ENOUGH_TESTED = (5, 3, 1)


class RunView:
    """A run's result, with titles that tell its models apart and the look-ups that sections share."""

    def __init__(self, result: RunResult) -> None:
        self.result, self.dataset = result, result.dataset
        self.target = result.dataset.target
        self.task = self.target.task
        uses = Counter(model.title for model in result.models)
        self.models = [
            replace(model, title=f"{model.title} ({model.name})") if uses[model.title] > 1 else model
            for model in result.models
        ]
        self.titles = [model.title for model in self.models]
        self.best = self.best_of(self.models)
        """The model that the verdict names."""
        self.rows = self.models[0].predictions.rows
        """The dataset's rows that were tested."""

    def best_of(self, models: Sequence[ModelResult], figure: Figure | None = None) -> ModelResult:
        """By the task's leading figure, unless another is given. Of equals, the first."""
        best = (figure or self.task.leading[0]).best({model.name: model.metrics for model in models})
        return next((model for model in models if model.name == best), models[0])

    @property
    def is_evaluation(self) -> bool:
        """Whether a saved model was tested, and nothing trained."""
        return not len(self.result.splits[0].train)

    @cached_property
    def training_rows(self) -> Indices:
        """The training set if there is just one, and otherwise all the items."""
        first, *others = self.result.splits
        return np.arange(len(self.target)) if others or self.is_evaluation else first.train

    @cached_property
    def training_sizes(self) -> Indices:
        """Each category's members among the `training_rows`."""
        return per_category(self.target.members[self.training_rows])

    @cached_property
    def truth(self) -> Sparse:
        """Marks on each tested row's labels."""
        return self.target.members[self.rows]

    @cached_property
    def folds(self) -> list[Rows]:
        """Which of the tested rows each fold has. Scores can be ranked only within one of these."""
        return rows_by_fold(self.models[0].predictions.split)

    @cached_property
    def largest_first(self) -> Indices:
        """The categories' columns in order of size. Of lineages, only those that have a member."""
        present = self.target.present() if self.task.joiner else np.arange(len(self.target.categories))
        return present[np.argsort(-self.target.sizes[present], kind="stable")]

    @cached_property
    def listed(self) -> Indices:
        """The categories that get a row in the long tables: all of them, or of very many the largest."""
        is_long = len(self.largest_first) > MOST_CATEGORIES
        return self.largest_first[:_LISTED_OF_MANY] if is_long else self.largest_first

    @cached_property
    def fewest_judged(self) -> int:
        """The tested members that a category needs to be called weak. With fewer, its figures are luck."""
        tested = per_category(self.truth)
        wanted = min(LISTED, int(np.count_nonzero(tested)))
        return next((least for least in _ENOUGH_TESTED if np.count_nonzero(tested >= least) >= wanted), 1)

    @cached_property
    def weakest(self) -> list[int]:
        """The categories in which the best model has the lowest F1. Of equals, the larger comes first."""
        entries = [self.best.metrics["categories"][name] for name in self.target.categories]
        judged = [column for column, entry in enumerate(entries) if entry["support"] >= self.fewest_judged]
        return sorted(judged, key=lambda c: (entries[c]["f1"] or 0, -entries[c]["support"]))[:LISTED]

    @cached_property
    def terms(self) -> TypicalTerms | None:
        """For the weakest and the listed categories. None for vectors, or with nothing to contrast."""
        items, kind = self.dataset.items, self.dataset.kind
        if kind == "vectors" or not items.fields or not isinstance(strings := items.content(), list):
            return None
        categories = list(dict.fromkeys([*self.weakest, *self.listed.tolist()]))
        found = typical_terms(strings, kind, self.target, self.training_rows, categories)
        return found if any(found.by_category.values()) else None

    @cached_property
    def names(self) -> dict[str, str]:
        """How each category is shown. A long lineage goes by its last ranks, even as a flat class."""
        categories = self.target.categories
        joiner = self.task.joiner or lineage_separator(set(categories))
        return dict(zip(categories, lineage_names(categories, joiner) if joiner else categories, strict=True))

    def named(self, category: str) -> Cell:
        name = self.names.get(category, category)
        return Cell(name, whole=category if name != category else "")

    def scored(self, model: ModelResult) -> ScoredItems:
        return model.predictions.against(self.target)

    def rankings(self, model: ModelResult, columns: Indices | None = None) -> Iterator[Ranked]:
        """Each fold's ranking of its (item, category) pairs, in some of the categories or in all."""
        scores, truth = model.predictions.scores, self.truth
        if columns is not None:
            scores, truth = scores.only(columns), truth[:, columns]
        return (scores.take(rows).pooled(truth[rows]) for rows in self.folds)

    def back_to_front(self) -> list[tuple[int, ModelResult]]:
        """Each model with its series, in the order to draw them: the best last, so that nothing hides it."""
        return sorted(enumerate(self.models), key=lambda pair: pair[1] is self.best)

    def tabs(
        self, blocks: Callable[[ModelResult], Iterable[Block]], models: Sequence[ModelResult] | None = None
    ) -> Tabs:
        """The blocks of each model, starting with the best."""
        models = self.models if models is None else models
        best = self.best_of(models)
        ordered = sorted(models, key=lambda model: model is not best)
        return Tabs([model.title for model in ordered], lambda tab: blocks(ordered[tab]))

    def labels(self, row: int) -> str:
        """An item's true labels."""
        own = [self.target.categories[category] for category in categories_of(self.target.members, row)]
        return first_few([self.names[name] for name in own]) or NONE

    def identify(self, row: int) -> list[str]:
        """An item's id, and the start of its description or content: the cells under `ITEM_HEADINGS`."""
        items = self.dataset.items
        texts = [column[row] for column in items.fields.values() if isinstance(column, list)]
        description = items.descriptions[row] if items.descriptions else ""
        about = description or self._as_variant(texts) or " ".join(text[:300] for text in texts)
        about = " ".join(about.split())
        return [shortened(items.ids[row], 40), shortened(about, 60 if " " in about else 40)]

    def _as_variant(self, texts: list[str]) -> str:
        """The variants of one protein mostly begin alike, so they go by their substitutions."""
        parent = self._library_consensus
        if parent is None or len(texts[0]) != len(parent):
            return ""
        changes = substitutions(parent, texts[0].upper())
        return f"consensus with {', '.join(changes)}" if changes else "consensus"

    @cached_property
    def _library_consensus(self) -> str | None:
        fields = self.dataset.items.take(self.training_rows).fields if self.dataset.kind == "protein" else {}
        columns = [column for column in fields.values() if isinstance(column, list)]
        return library_consensus(columns[0]) if len(columns) == 1 else None


def figure_cells(figure: Figure, values: Sequence[float | None], asides: Sequence[str] = ()) -> list[Cell]:
    """One figure for several models."""
    pairs = zip(values, asides or [""] * len(values), strict=True)
    return [Cell(figure.show(value), aside, value) for value, aside in pairs]


def with_best_in_bold(figure: Figure, cells: Sequence[Cell]) -> list[Cell]:
    """Only for a figure that the verdict speaks of, so that bold never seems to name another winner.

    It marks just the models that the verdict calls best, even if another's figure rounds alike.
    """
    values = [cell.value for cell in cells]
    best = figure.best_of(values) if len(set(values)) > 1 else None
    return [replace(cell, strong=best is not None and cell.value == best) for cell in cells]


def in_prose(figure: Figure, value: float | None) -> str:
    """The value with its unit."""
    return figure.show(value) + ("%" if figure.style == "percent" else "")
