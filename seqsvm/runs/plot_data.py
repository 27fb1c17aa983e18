"""Numbers for the report's pictures of a kernel and of a fit."""

import numpy as np

from seqsvm.core.items import Items
from seqsvm.core.stage import Flow
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import EigenMap, Surface
from seqsvm.gram.mercer import leading_axes
from seqsvm.gram.sources import GramSource
from seqsvm.model.predictor import Predictor

_MOST_PROJECTED = 600
_GRID_SIDES = {1: 300, 2: 70}


def project(kernel: str, source: GramSource, seed: int) -> EigenMap | None:
    """A sample of the training items on the first two axes of the kernel's eigen map."""
    rows = np.sort(np.random.default_rng(seed).permutation(source.shape[1])[:_MOST_PROJECTED])
    return EigenMap(kernel, rows, leading_axes(source.block(rows, rows), 2)) if len(rows) > 2 else None


def surface(predictor: Predictor, dataset: Dataset) -> Surface | None:
    """The fit on a grid, for data of one or two dimensions."""
    (name, vectors), *others = dataset.items.fields.items() or [("", [])]
    if others or not isinstance(vectors, np.ndarray) or vectors.shape[1] not in _GRID_SIDES:
        return None
    if any({Flow.IDS, Flow.CONTEXT} & set(node.stage.reads) for node in predictor.node.walk()):
        return None
    low, high = vectors.min(axis=0), vectors.max(axis=0)
    margin = 0.05 * np.where(high > low, high - low, 1)
    axes = tuple(np.linspace(low - margin, high + margin, _GRID_SIDES[len(low)]).T)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    points = grid.reshape(-1, len(axes))
    found = predictor.predict(Items([""] * len(points), {name: points}))
    if found.chosen is None:
        return Surface(axes, found.scores.reshape(grid.shape[:-1]))
    best = np.where(found.chosen.any(axis=1), found.chosen.argmax(axis=1), found.scores.argmax(axis=1))
    if dataset.target.task.classifies:
        names = dataset.target.categories
        best = np.array([*map(names.index, predictor.learned.classes), len(names)])[best]  # then "none"
    return Surface(axes, best.reshape(grid.shape[:-1]).astype(float))
