"""How near each test item lies to the items that its model was trained on."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.items import Split, take
from seqsvm.core.progress import step, warn
from seqsvm.core.wording import percent
from seqsvm.data.dataset import Dataset
from seqsvm.data.duplicates import first_copies
from seqsvm.evaluation.identity import IDENTITY, NEAR_DUPLICATE_IDENTITY, Sequences, nearest_identity
from seqsvm.evaluation.results import Leakage
from seqsvm.evaluation.similarity import DECIMALS, Similarity, similarity_for

_TITLE = "Looking for near-duplicates"
_MOST_PAIRS = {"text": 400_000_000, "protein": 100_000_000, "dna": 100_000_000}
_FEWEST_CHECKED = 1000
_MOST_LETTER_PAIRS = 10**11
_FEWEST_SEARCHED, _MOST_SEARCHED = 200, 2000
_FLATTERING_SHARE = 0.05
_DOMINANT_SHARE = 0.75


def check_leakage(
    dataset: Dataset,
    splits: Sequence[Split],
    seed: int = 0,
    max_identity: float | None = None,
    search_all: bool = False,
) -> Leakage | None:
    """Each test item's similarity to the nearest item that a model which tested it was trained on.

    On large data it checks a sample of the test items, drawn by `seed`, so that its time grows only with the
    training items. With `search_all`, for a run that searches for every sequence anyway, it checks them all.
    None if nothing is held out.
    """
    per_category = dataset.target.task.per_category
    trained, tested = np.zeros((2, len(dataset.items), len(splits)), bool)
    for number, split in enumerate(splits):
        trained[split.train, number] = tested[split.test, number] = True
    rows: Indices = np.flatnonzero(tested.any(axis=1))
    columns = np.flatnonzero(trained.any(axis=1))
    if not len(rows) or not len(columns) or (trained & tested).any():
        return None
    if dataset.groups is not None and not per_category:
        _warn_if_one_group_dominates(dataset.groups, splits)
    if not dataset.items.fields:
        return None

    sequences = Sequences.of(dataset)
    if sequences and not sequences.are_short:
        if not search_all:
            rows = _sample(rows, _most_searched(sequences.take(columns)), seed)
        measure, threshold = IDENTITY, max_identity or NEAR_DUPLICATE_IDENTITY[sequences.molecule]
        nearest = _nearest_by_search(sequences, rows, splits)
    else:
        if dataset.kind in _MOST_PAIRS:
            rows = _sample(rows, max(_MOST_PAIRS[dataset.kind] // len(columns), _FEWEST_CHECKED), seed)
        similarity = similarity_for(dataset)
        measure, threshold = similarity.name, similarity.threshold
        nearest = _nearest_in_blocks(similarity, rows, trained, tested)
    duplicate = _has_copy_in_training(dataset, rows, splits, tested)
    leakage = Leakage(measure, threshold, rows, np.where(duplicate, 1, nearest), duplicate)
    # Among many per-category splits, nearly every pair of items is apart in one or another.
    if not per_category and not (sequences and sequences.are_variants):
        _warn_if_flattering(leakage, dataset)
    return leakage


def _most_searched(training: Sequences) -> int:
    letters = sum(map(len, training.strings))
    per_query = max(letters * letters // len(training.strings), 1)
    return min(max(_MOST_LETTER_PAIRS // per_query, _FEWEST_SEARCHED), _MOST_SEARCHED)


def _sample(rows: Indices, most: int, seed: int) -> Indices:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def _has_copy_in_training(dataset: Dataset, rows: Indices, splits: Sequence[Split], tested: Mask) -> Mask:
    first, copy_trained = first_copies(dataset.items, dataset.kind), np.zeros_like(tested)
    for number, split in enumerate(splits):
        copy_trained[first[split.train], number] = True
    has_copy: Mask = np.count_nonzero(copy_trained[first[rows]] & tested[rows], axis=1) > 0
    return has_copy


def _nearest_by_search(sequences: Sequences, rows: Indices, splits: Sequence[Split]) -> Floats:
    """Each row's greatest identity across a split."""
    nearest = np.zeros(len(rows))
    with step(_TITLE, len(splits)) as advance:
        for split in splits:
            if len(places := np.flatnonzero(np.isin(rows, split.test))):
                found = nearest_identity(take(sequences.strings, rows[places]), sequences.take(split.train))
                nearest[places] = np.maximum(nearest[places], found)
            advance(1)
    return nearest


def _nearest_in_blocks(similarity: Similarity, rows: Indices, trained: Mask, tested: Mask) -> Floats:
    """Each row's greatest similarity across a split. `trained` and `tested` are (items, splits)."""
    columns, nearest = np.flatnonzero(trained.any(axis=1)), np.zeros(len(rows))
    with step(_TITLE, len(rows) * len(columns)) as advance:
        for down, across, block in similarity.blocks(rows, columns, half=False):
            if trained.shape[1] > 1:
                # The product counts the splits that part each pair. Where it is 0, so is the similarity.
                test_sides = take(tested, rows[down]).astype(np.float32)
                train_sides = take(trained, columns[across]).astype(np.float32)
                np.minimum(block, test_sides @ train_sides.T, out=block)
            nearest[down] = np.maximum(nearest[down], block.max(axis=1))
            advance(block.size)
    return nearest.round(DECIMALS).clip(0, 1)


def _warn_if_one_group_dominates(groups: Indices, splits: Sequence[Split]) -> None:
    """A group stays in one fold, so a very large one leaves the model that tests it little to learn from."""
    if len(splits) > 1:
        items, effect = "items", "the figures are mostly those of a model that"
    else:
        groups = groups[splits[0].train]
        items, effect = "training items", "tuning, thresholds and probabilities rest mostly on a model that"
    largest = int(np.unique(groups, return_counts=True)[1].max())
    if _DOMINANT_SHARE * len(groups) <= largest < len(groups):
        warn(
            f"One group holds {largest:,} of the {len(groups):,} {items}, so {effect} trained on no more "
            f"than the other {len(groups) - largest:,}; use finer groups if you can"
        )


def _warn_if_flattering(leakage: Leakage, dataset: Dataset) -> None:
    share = leakage.near.mean()
    if share < _FLATTERING_SHARE:
        return
    what, settings = "a duplicate or near-duplicate among the training items", "{group_similar: true}"
    if leakage.measure == IDENTITY:
        what += f" ({percent(leakage.threshold)} identity or more)"
        settings = f"{{max_identity: {leakage.threshold:g}}} or {settings}"
    remedy = f"set evaluation: {settings} to keep them in one fold"
    if dataset.splits or dataset.times is not None:
        remedy = "see Near-duplicates in the report for the scores without them"
    warn(f"{share:.0%} of the test items have {what}, which may flatter the scores; {remedy}")
