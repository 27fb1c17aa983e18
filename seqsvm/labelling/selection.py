"""Which unlabelled items to label next: those that the model is unsure of, but not many that are alike.

The least certain items make a shortlist. From it they are chosen one at a time, so that each item on the
shortlist has a chosen one near it. That is weighted facility location, and the greedy choice maximises

    Σ_j uncertainty(j) · max over chosen i of similarity(i, j).

An item in a dense, uncertain region comes early, a near-copy of a chosen one comes late, and any first part
of the order is as good a batch as if only that many had been asked for.
"""

import heapq

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step
from seqsvm.core.stage import Flow
from seqsvm.core.threads import checkpoint
from seqsvm.core.wording import count
from seqsvm.gram.fill import gram_matrix
from seqsvm.gram.points import Points
from seqsvm.kernels.linear import Linear
from seqsvm.model.predictor import Predictor
from seqsvm.tasks import TASKS

SHORTLIST = 4000
"""Any further items follow in order of uncertainty alone."""


def label_next(predictor: Predictor, items: Items, most: int) -> Indices:
    """The rows of at `most` so many items, best first. Those with no features are last."""
    with step(f"Choosing among {count(len(items), 'unlabelled item')}"):
        margins = _margins(predictor, items)
        order = np.argsort(margins, kind="stable")
        shortlist, rest = np.split(order, [min(SHORTLIST, np.isfinite(margins).sum())])
        if len(shortlist) and (similarities := _similarities(predictor, items.take(shortlist))) is not None:
            # Margins are in each learner's own units, so the weights go by rank.
            uncertainties = np.linspace(1, 0, len(shortlist), endpoint=False, dtype=np.float32)
            shortlist = shortlist[covering_order(similarities, uncertainties, most)]
    return np.concatenate([shortlist, rest])[:most]


def likeliest_labels(predictor: Predictor, items: Items) -> list[list[str]]:
    """Each item's best class, however unsure the model is; or in multilabel data, its predicted labels."""
    learned, labels = predictor.learned, []
    for _, batch in predictor.batches(items) if len(items) else ():
        assert batch.chosen is not None
        chosen = batch.chosen
        if TASKS[learned.task].exclusive:
            best = learned.decision.likeliest(batch.scores, batch.probabilities)
            chosen = (best[:, None] == np.arange(chosen.shape[1])) & ~batch.blank[:, None]
        classes = learned.classes
        labels += [[classes[column] for column in np.flatnonzero(row[: len(classes)])] for row in chosen]
    return labels


def covering_order(similarities: Floats, weights: Floats, most: int) -> Indices:
    """The greedy order of weighted facility location.

    An item's gain can only fall as others are chosen, so it is recomputed only when it reaches the top of
    the heap (Minoux's lazy greedy algorithm). Here the first two items are copies:

    >>> similarities = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1.0]])
    >>> covering_order(similarities, np.array([1, 0.9, 0.2]), 3).tolist()
    [0, 2, 1]
    """
    covered = np.full(len(weights), similarities.min())
    heap = [(-np.inf, item) for item in range(len(weights))]
    order: list[int] = []
    while heap and len(order) < most:
        _, item = heapq.heappop(heap)
        entry = (-float(np.maximum(similarities[item] - covered, 0) @ weights), item)
        if heap and entry > heap[0]:
            heapq.heappush(heap, entry)
            continue
        checkpoint()
        order.append(item)
        covered = np.maximum(covered, similarities[item])
    return np.array(order, np.intp)


def _margins(predictor: Predictor, items: Items) -> Floats:
    """How near each item is to another answer: the top two scores' gap, or the least gap to a threshold."""
    margins, decision = np.empty(len(items)), predictor.learned.decision
    for rows, batch in predictor.batches(items):
        gaps = np.abs(decision.confidences(batch.scores, None)).min(axis=1)
        margins[rows] = np.where(batch.blank, np.inf, gaps)
    return margins


def _similarities(predictor: Predictor, items: Items) -> Floats | None:
    """Cosines in the model's own kernel or features. None if it has no way to compare two new items."""
    if any(Flow.IDS in node.stage.reads for node in predictor.node.walk()):
        return None  # a precomputed kernel need only hold their values against the training items
    value = predictor.transform(items)[predictor.node.name]
    if isinstance(value, list | ContextTable):
        return None
    points = value if isinstance(value, Points) else Linear().apply(None, value)
    reserve(4 * len(points) ** 2, "comparing the unlabelled items", "give fewer of them")
    matrix = gram_matrix(points, len(points), np.float32)
    lengths = np.sqrt(np.maximum(matrix.diagonal(), np.finfo(np.float32).tiny))
    matrix /= lengths
    matrix /= lengths[:, None]
    return np.clip(matrix, -1, 1, out=matrix)
