"""Near-duplicates: counting those that cross a split, and grouping them so that none does."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.core.items import Split, take
from seqsvm.core.progress import Advance, note, step, warn
from seqsvm.core.threads import spans
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.data.duplicates import first_copies
from seqsvm.evaluation.results import Leakage
from seqsvm.evaluation.similarity import Similarity, similarity_for
from seqsvm.letters.variants import is_variant_library
from seqsvm.metrics.entries import LeakageEntry

_MOST_PAIRS = {"text": 400_000_000, "protein": 100_000_000, "dna": 100_000_000}
_FEWEST_CHECKED = 1000
_FLATTERING_SHARE = 0.05
_DOMINANT_SHARE = 0.75
_DECIMALS = 5  # float32 sums are no better, and a pair exactly on the threshold should count


def similar_groups(dataset: Dataset, threshold: float | None, folds: int) -> Indices:
    """A group number per item, joining near-duplicates, their near-duplicates, and the data's own groups."""
    size, rows = len(dataset.items), np.arange(len(dataset.items))
    if not dataset.items.fields or (dataset.kind == "vectors" and threshold is not None):
        raise Error(
            "group_similar needs text or sequences to measure similarity; "
            "vectors can only be grouped with their exact copies, by group_similar: true"
        )
    group = _joined(rows, rows, first_copies(dataset.items, dataset.kind))
    if dataset.groups is not None:
        _, first, number = np.unique(dataset.groups, return_index=True, return_inverse=True)
        group = _joined(group, rows, first[number])
    similarity = similarity_for(dataset)
    pairs = sum(across.stop * (across.stop - across.start) for across in spans(size, similarity.width))
    with step("Grouping similar items", pairs) as advance:
        least = (similarity.threshold if threshold is None else threshold) - 0.5 * 10**-_DECIMALS
        for down, across, block in similarity.blocks(rows, rows, half=True):
            one, other = np.divmod(np.flatnonzero(block >= max(least, 1e-9)), block.shape[1])
            group = _joined(group, one + down.start, other + across.start)
            advance(block.size)
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    note(f"Grouped {count(size, 'item')} by {similarity.name} into {count(len(sizes), 'group')}")
    if sizes.max() > math.ceil(size / max(folds, 1)):
        warn(
            f"group_similar put {sizes.max():,} of the {size:,} items in one group, which is more than one "
            f"of {folds} folds holds, so the folds are uneven; give group_similar a higher threshold, "
            "or use fewer folds"
        )
    return group


def _joined(group: Indices, one: Indices, other: Indices) -> Indices:
    """Union-find in bulk: the groups once each item in `one` is joined to its partner in `other`."""
    from scipy.sparse.csgraph import connected_components  # slow to import, and most runs do not group

    apart = group[one] != group[other]
    if not apart.any():
        return group
    ends = group[one[apart]], group[other[apart]]
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(group), len(group)))
    merged: Indices = connected_components(links, directed=False)[1][group]
    return merged


def check_leakage(dataset: Dataset, splits: Sequence[Split], seed: int = 0) -> Leakage | None:
    """Each test item's similarity to the nearest item that a model which tested it was trained on.

    On large data it checks a sample of the test items, drawn by `seed`. None if nothing is held out.
    """
    per_category = dataset.target.task.per_category
    trained, tested = np.zeros((2, len(dataset.items), len(splits)), bool)
    for number, split in enumerate(splits):
        trained[split.train, number] = tested[split.test, number] = True
    rows, columns = np.flatnonzero(tested.any(axis=1)), np.flatnonzero(trained.any(axis=1))
    if not len(rows) or not len(columns) or (trained & tested).any():
        return None
    if dataset.groups is not None and not per_category:
        _warn_if_one_group_dominates(dataset.groups, splits)
    if not dataset.items.fields:
        return None
    most = max(_MOST_PAIRS.get(dataset.kind, 0) // len(columns), _FEWEST_CHECKED)
    if dataset.kind in _MOST_PAIRS and len(rows) > most:
        rows = np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
    with step("Looking for near-duplicates", len(rows) * len(columns)) as advance:
        first = first_copies(dataset.items, dataset.kind)
        copy_trained = np.zeros_like(trained)
        for number, split in enumerate(splits):
            copy_trained[first[split.train], number] = True
        duplicate = np.count_nonzero(copy_trained[first[rows]] & tested[rows], axis=1) > 0
        similarity = similarity_for(dataset)
        nearest = _nearest(similarity, rows, trained, tested, advance)
    leakage = Leakage(similarity.name, similarity.threshold, rows, np.where(duplicate, 1, nearest), duplicate)
    # Among many per-category splits, nearly every pair of items is apart in one or another. And variants of
    # one protein are meant to be near-duplicates.
    if not per_category and not _are_variants(dataset):
        _warn_if_flattering(leakage, given=bool(dataset.splits))
    return leakage


def _are_variants(dataset: Dataset) -> bool:
    content = dataset.items.content()
    return dataset.kind == "protein" and isinstance(content, list) and is_variant_library(content)


def _nearest(similarity: Similarity, rows: Indices, trained: Mask, tested: Mask, advance: Advance) -> Floats:
    """Each row's greatest similarity across a split. `trained` and `tested` are (items, splits)."""
    columns, nearest = np.flatnonzero(trained.any(axis=1)), np.zeros(len(rows))
    for down, across, block in similarity.blocks(rows, columns, half=False):
        if trained.shape[1] > 1:
            # The product counts the splits that part each pair. Where it is 0, so is the similarity.
            test_sides = take(tested, rows[down]).astype(np.float32)
            train_sides = take(trained, columns[across]).astype(np.float32)
            np.minimum(block, test_sides @ train_sides.T, out=block)
        nearest[down] = np.maximum(nearest[down], block.max(axis=1))
        advance(block.size)
    return nearest.round(_DECIMALS).clip(0, 1)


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


def _near(leakage: Leakage) -> Mask:
    return leakage.nearest >= leakage.threshold


def _warn_if_flattering(leakage: Leakage, given: bool) -> None:
    near = _near(leakage)
    if near.mean() < _FLATTERING_SHARE:
        return
    remedy = (
        "see Near-duplicates in the report for the scores without them"
        if given
        else "set evaluation: {group_similar: true} to keep them in one fold"
    )
    warn(
        f"{near.mean():.0%} of the test items have a duplicate or near-duplicate among the training items, "
        f"which may flatter the scores; {remedy}"
    )


def describe_leakage(leakage: Leakage) -> LeakageEntry:
    """The `leakage` entry of metrics.json. The two counts do not overlap."""
    return {
        "measure": leakage.measure,
        "threshold": leakage.threshold,
        "checked": len(leakage.rows),
        "duplicates": int(leakage.duplicate.sum()),
        "near_duplicates": int((_near(leakage) & ~leakage.duplicate).sum()),
    }
