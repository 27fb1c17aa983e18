"""What several sections need to know about a run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.wording import first_few
from seqsvm.evaluation.headlines import Figure, headlines
from seqsvm.evaluation.metrics import has_tasks
from seqsvm.evaluation.results import ModelResult, RunResult
from seqsvm.report.blocks import Block, Cell, Tabs, shortened

NONE = "(none)"


class Run:
    def __init__(self, result: RunResult) -> None:
        self.result, self.dataset, self.target = result, result.dataset, result.dataset.target
        uses = Counter(model.title for model in result.models)
        self.models = [
            replace(model, title=f"{model.title} ({model.name})") if uses[model.title] > 1 else model
            for model in result.models
        ]
        self.titles = [model.title for model in self.models]
        self.rows = self.models[0].predictions.rows
        self.tasks = has_tasks(self.models[0].predictions)
        self.classifies = self.target.task in ("multiclass", "multilabel")
        self.figures = headlines(self.target.task, self.tasks)

    @cached_property
    def truth(self) -> Array:
        """The target of each tested row."""
        return self.target.values[self.rows]

    @cached_property
    def largest_first(self) -> Indices:
        return np.argsort(-self.target.values.sum(axis=0), kind="stable")

    def tabs(
        self, blocks: Callable[[ModelResult], Iterable[Block]], models: Sequence[ModelResult] | None = None
    ) -> Tabs:
        """The blocks of each model, starting with the best."""
        models = self.models if models is None else models
        best = self.figures[0].best({model.name: model.metrics for model in models})
        ordered = sorted(models, key=lambda model: model.name != best)
        return Tabs([model.title for model in ordered], lambda tab: blocks(ordered[tab]))

    def labels(self, row: int) -> str:
        """An item's true labels."""
        return first_few([self.target.categories[c] for c in np.flatnonzero(self.target.values[row])]) or NONE

    def identify(self, row: int) -> list[str]:
        """An item's id, and the start of its description or content."""
        items = self.dataset.items
        texts = [column[row] for column in items.fields.values() if isinstance(column, list)]
        about = (items.descriptions and items.descriptions[row]) or " ".join(text[:300] for text in texts)
        return [shortened(items.ids[row], 40), shortened(" ".join(about.split()), 60)]


def compared(figure: Figure, values: Sequence[float | None], asides: Sequence[str] = ()) -> list[Cell]:
    """One figure for several models, with the best in bold unless all look the same."""
    texts = [figure.show(value) for value in values]
    best = (min if figure.lower_is_better else max)((v for v in values if v is not None), default=None)
    winner = figure.show(best) if len(set(texts)) > 1 else None
    return [
        Cell(text, aside, value, strong=text == winner)
        for text, aside, value in zip(texts, asides or [""] * len(texts), values, strict=True)
    ]
