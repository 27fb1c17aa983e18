"""What several sections need to know about a run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.wording import first_few
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.metrics.figures import Figure
from seqsvm.metrics.marks import categories_of
from seqsvm.metrics.scored import ScoredItems, rows_by_fold
from seqsvm.metrics.tables import Rows
from seqsvm.report.blocks import Block, Cell, Tabs, shortened
from seqsvm.tasks.base import NONE

LISTED = 10
"""How many rows a list of the largest or the worst has."""
MOST_CATEGORIES = 500
"""With more, a report has no row or square for each, which would be slow to open and hard to read."""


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
        self.rows = self.models[0].predictions.rows
        """The dataset's rows that were tested."""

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
        """The categories' columns, in order of size."""
        return np.argsort(-self.target.sizes, kind="stable")

    def scored(self, model: ModelResult) -> ScoredItems:
        return model.predictions.against(self.target)

    def tabs(
        self, blocks: Callable[[ModelResult], Iterable[Block]], models: Sequence[ModelResult] | None = None
    ) -> Tabs:
        """The blocks of each model, starting with the best."""
        models = self.models if models is None else models
        best = self.task.leading[0].best({model.name: model.metrics for model in models})
        ordered = sorted(models, key=lambda model: model.name != best)
        return Tabs([model.title for model in ordered], lambda tab: blocks(ordered[tab]))

    def labels(self, row: int) -> str:
        """An item's true labels."""
        return first_few([self.target.categories[c] for c in categories_of(self.target.members, row)]) or NONE

    def identify(self, row: int) -> list[str]:
        """An item's id, and the start of its description or content."""
        items = self.dataset.items
        texts = [column[row] for column in items.fields.values() if isinstance(column, list)]
        description = items.descriptions[row] if items.descriptions else ""
        about = description or " ".join(text[:300] for text in texts)
        return [shortened(items.ids[row], 40), shortened(" ".join(about.split()), 60)]


def compared(figure: Figure, values: Sequence[float | None], asides: Sequence[str] = ()) -> list[Cell]:
    """One figure for several models, with the best in bold unless all look the same."""
    texts = [figure.show(value) for value in values]
    best = figure.best_of(values)
    winner = figure.show(best) if len(set(texts)) > 1 else None
    return [
        Cell(text, aside, value, strong=text == winner)
        for text, aside, value in zip(texts, asides or [""] * len(texts), values, strict=True)
    ]
