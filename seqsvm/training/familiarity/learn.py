"""Choosing the clues that suit a model, and trying each on training items as if they were new."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Indices
from seqsvm.core.items import take
from seqsvm.features.base import Features
from seqsvm.gram.sources import GramSource
from seqsvm.learners.learned import mean_of
from seqsvm.learners.machine import Machine
from seqsvm.model.familiarity.clues import (
    Closeness,
    KnownPieces,
    TopScore,
    comparable_rows,
    per_character,
)
from seqsvm.model.familiarity.gauges import UNFAMILIAR_BELOW, Familiarity
from seqsvm.model.graph import Node
from seqsvm.training.calls import Calls
from seqsvm.training.familiarity.cuts import TriedClue, outlier_gauge, parting_gauge
from seqsvm.training.familiarity.families import try_matches
from seqsvm.training.inputs import ComputedInputs
from seqsvm.training.training_set import TrainingSet

_MOST_TRIED = 5000
_ROUNDING = 1e-5  # of a float32 kernel value, as a share of it


def learn_familiarity(
    model: Node, machine: Machine, training_set: TrainingSet, inputs: ComputedInputs, calls: Calls | None
) -> Familiarity:
    """For a classifier that was trained on all of `inputs`' training items.

    Two of the clues need no folds, so a model with no out-of-fold `calls` still knows what is far from
    its training items.
    """
    positions = np.arange(len(training_set.rows)) if calls is None else calls.positions
    is_usable = ~inputs.blank(model)[training_set.rows[positions]]
    usable = np.flatnonzero(is_usable if calls is None else is_usable & calls.is_answered)
    tried = np.sort(np.random.default_rng(training_set.seed).permutation(usable)[:_MOST_TRIED])
    rows = training_set.rows[positions[tried]]

    trials: list[TriedClue] = []
    if len(rows):
        trials += _try_closeness(model, machine, inputs, rows)
        trials += _try_known_pieces(model, inputs, rows)
    if len(rows) and calls is not None:
        trials += _try_top_score(training_set, calls, tried)
        trials += try_matches(model, training_set, inputs, calls, tried)

    clues, gauges, unfamiliar = [], [], np.zeros(len(rows), bool)
    for trial in trials:
        if trial.gauge is not None:
            clues.append(trial.clue)
            gauges.append(trial.gauge)
            unfamiliar |= trial.gauge.read(trial.evidence) < UNFAMILIAR_BELOW
    target = training_set.target
    labels = target.sizes if calls is None else np.bincount(calls.labels, minlength=len(target.categories))
    shares = labels / max(labels.sum(), 1)
    return Familiarity(tuple(clues), tuple(gauges), len(rows), int(unfamiliar.sum()), shares)


def _try_closeness(
    model: Node, machine: Machine, inputs: ComputedInputs, rows: Indices
) -> Iterator[TriedClue]:
    """An item that is part of the centre is measured against the centre of the others."""
    source, support = inputs.of(model), machine.columns()
    if isinstance(source, list):
        return
    if isinstance(source, GramSource):
        if support is None or len(support) < 2:
            return
        size, is_part, centre = len(support), np.isin(rows, support), None
        overlaps, squares = source.multiply(rows, support, mean_of(size))[:, 0], source.diagonal[rows]
    else:
        features, squares = comparable_rows(take(source, rows))
        size, is_part, centre = len(rows), np.ones(len(rows), bool), features.mean(axis=0, dtype=np.float64)
        overlaps = features @ centre
    with_others = size * overlaps - is_part * squares
    with_others[np.abs(with_others) < _ROUNDING * squares * is_part] = 0
    clue = Closeness(float(np.median(squares)), centre)
    evidence = clue.of(with_others / np.maximum(size - is_part, 1), squares)
    yield TriedClue(clue, evidence, outlier_gauge(evidence))


def _try_known_pieces(model: Node, inputs: ComputedInputs, rows: Indices) -> Iterator[TriedClue]:
    """For the stage with the largest vocabulary, if any has one.

    The rarest pieces are in the vocabulary only thanks to each item that holds them, so they do not count.
    """
    results = inputs.results
    counted = {
        node: results.features(node)
        for node in model.walk()
        if isinstance(node.stage, Features) and node.stage.has_vocabulary
    }
    if not counted:
        return
    node = max(counted, key=lambda node: counted[node].shape[1])
    counts, texts = counted[node], node.read(results.items.take(rows))
    assert isinstance(counts, scipy.sparse.csr_array)
    assert isinstance(texts, list)
    holders = np.bincount(counts.indices[: counts.indptr[results.training]], minlength=counts.shape[1])
    evidence = per_character(counts[rows] @ (holders > holders.min()).astype(np.float64), texts)
    yield TriedClue(KnownPieces(node.name), evidence, outlier_gauge(evidence))


def _try_top_score(training_set: TrainingSet, calls: Calls, tried: Indices) -> Iterator[TriedClue]:
    """An item's best score among the wrong classes is what it would get if its own class were unknown.

    Two classes share one boundary, and in multilabel data "no" from every category is a proper answer. So in
    neither does a low score mark a stranger. Lineages read the score rank by rank, since a new species still
    has a family.
    """
    target = training_set.target
    if not target.task.exclusive or len(target.categories) < 3 or target.task.joiner:
        return
    top, wrong = calls.top_scores[tried], calls.best_wrong_scores[tried]
    yield TriedClue(TopScore(), top, parting_gauge(top[np.isfinite(top)], wrong[np.isfinite(wrong)]))
