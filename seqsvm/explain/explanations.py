"""Why a model scores as it does."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.items import Items
from seqsvm.core.progress import note
from seqsvm.core.threads import checkpoint, spans
from seqsvm.core.wording import first_few
from seqsvm.explain.expansions import ExpansionExplainer
from seqsvm.explain.machines import (
    BayesExplainer,
    MedoidsExplainer,
    NeighboursExplainer,
    NetworkExplainer,
    TreeExplainer,
)
from seqsvm.explain.results import ItemExplanation, ModelExplanation, Track
from seqsvm.explain.shares import Explainer, Shares, Subject
from seqsvm.learners.centroids import Network
from seqsvm.learners.expansion import Expansion
from seqsvm.learners.kmedoids import Medoids
from seqsvm.learners.knn import Neighbours
from seqsvm.learners.naive_bayes import Gaussian, Multinomial
from seqsvm.learners.tree import Forest
from seqsvm.model.graph import featureless
from seqsvm.model.model import Model
from seqsvm.model.predictor import Predictor

_ITEMS_PER_BATCH = 64
_MOST_PAIRS = 300
_EXPLAINERS: dict[type, Callable[[Predictor, Any], Explainer]] = {
    Expansion: ExpansionExplainer,
    Multinomial: BayesExplainer,
    Gaussian: BayesExplainer,
    Forest: TreeExplainer,
    Neighbours: NeighboursExplainer,
    Medoids: MedoidsExplainer,
    Network: NetworkExplainer,
}


def explain_model(model: Model, top: int = 10, category: str | None = None) -> ModelExplanation:
    """The `top` words, k-mers, columns or support vectors for and against each category, or just one."""
    predictor = model._predictor
    explainer, outputs = _explainer(predictor, top), _Outputs(predictor)
    views = outputs.all() if category is None else outputs.of(outputs.find(category))
    categories = {}
    for name, output, sign in views:
        checkpoint()
        categories[name] = [shares.times(sign).listing(top) for shares in explainer.weights(output, top)]
    title = predictor.about.get("title") or predictor.node.name
    return ModelExplanation(str(title), explainer.about_model, categories)


def item_explainer(
    predictor: Predictor, category: str | None, top: int
) -> Callable[[Items], Iterator[ItemExplanation]]:
    """Why each item of a batch has its score for `category`; by default, for each label that it is given.

    An item with no label is explained by its best category. One-vs-one explains a category against the
    rival that it did worst against.
    """
    explainer, outputs, learned = _explainer(predictor, top), _Outputs(predictor), predictor.learned
    wanted = [] if category is None else [outputs.find(category)]
    residues = reads_residues(predictor)
    by_pair = " It is that of one pair of classes." if outputs.pairs is not None else ""

    def explain_batch(items: Items) -> Iterator[ItemExplanation]:
        stages = predictor.transform(items)
        raw = learned.outputs(stages[predictor.node.name], len(items))
        found = learned.predict(raw, featureless(predictor.node, items, stages))
        for row in range(len(items)):
            checkpoint()
            chosen = [] if found.chosen is None else np.flatnonzero(found.chosen[row]).tolist()
            chosen.sort(key=lambda column: -found.scores[row, column])
            for column in wanted or chosen or [int(found.scores[row].argmax())]:
                name, output, sign = min(outputs.of(column), key=lambda view: view[2] * raw[row, view[1]])
                bias, parts = explainer.contributions(Subject(items, stages, row), output)
                parts = [shares.times(sign) for shares in parts]
                yield ItemExplanation(
                    id=items.ids[row],
                    description=items.descriptions[row] if items.descriptions else "",
                    labels=[outputs.categories[label] for label in chosen],
                    blank=bool(found.blank[row]),
                    category=name,
                    score=float(sign * raw[row, output] if by_pair else found.scores[row, output]),
                    bias=sign * bias,
                    listings=[shares.listing(top) for shares in parts],
                    tracks=_tracks(items, row, parts, residues),
                    method=explainer.about_items + by_pair,
                )

    def explain(items: Items) -> Iterator[ItemExplanation]:
        for span in spans(len(items), _ITEMS_PER_BATCH):
            yield from explain_batch(items.take(np.arange(span.start, span.stop)))

    return explain


def reads_residues(predictor: Predictor) -> bool:
    return predictor.reading.kind in ("protein", "dna")


class _Outputs:
    """Which of a machine's outputs speak of which categories. A view is (name, output, sign)."""

    def __init__(self, predictor: Predictor) -> None:
        self.categories = predictor.learned.categories or ["value"]
        self.pairs = predictor.learned.machine.pairs()

    def find(self, category: str) -> int:
        if category not in self.categories:
            hint = did_you_mean(category, self.categories) or f"; it has {first_few(self.categories, 10)}"
            raise Error(f"the model has no category named {category}{hint}")
        return self.categories.index(category)

    def of(self, column: int) -> list[tuple[str, int, int]]:
        """The category's own output, or its pairs turned so that it is on the positive side."""
        if self.pairs is None:
            return [(self.categories[column], column, 1)]
        return [self._pair(output, side) for output, side in np.argwhere(self.pairs == column).tolist()]

    def all(self) -> list[tuple[str, int, int]]:
        if self.pairs is None:
            return [(name, column, 1) for column, name in enumerate(self.categories)]
        if len(self.pairs) > _MOST_PAIRS:
            note(f"Showing the first {_MOST_PAIRS} of {len(self.pairs):,} pairs; name a category for its own")
        return [self._pair(output, 0) for output in range(min(len(self.pairs), _MOST_PAIRS))]

    def _pair(self, output: int, side: int) -> tuple[str, int, int]:
        assert self.pairs is not None
        first, second = (self.categories[self.pairs[output, at]] for at in (side, 1 - side))
        return f"{first} vs {second}", output, -1 if side else 1


def _explainer(predictor: Predictor, top: int) -> Explainer:
    if top < 1:
        raise Error(f"top should be at least 1, not {top}")
    machine = predictor.learned.machine
    for kind, explainer in _EXPLAINERS.items():
        if isinstance(machine, kind):
            return explainer(predictor, machine)
    raise Error(f"{predictor.node.stage.type} models cannot be explained")


def _tracks(items: Items, row: int, parts: list[Shares], residues: bool) -> list[Track]:
    """Each field's contributions from every stage, whether it read that field or all of them joined."""
    texts = {name: column[row] for name, column in items.fields.items() if isinstance(column, list)}
    sums: dict[str, Floats] = {}
    for shares in parts:
        if shares.by_position is not None:
            start = 0
            for name in texts if shares.field is None else [shares.field]:
                sums[name] = sums.get(name, 0) + shares.by_position[start : start + len(texts[name])]
                start += len(texts[name]) + 1
    return [Track(name, text, sums[name], residues) for name, text in texts.items() if name in sums and text]
