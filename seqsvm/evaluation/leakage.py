"""Near-duplicates: counting those that cross a split, and grouping them so that none does.

The similarity is fixed for each kind of data. A model's own kernel will not do: under some, nearly
all real proteins are "similar".
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.core.errors import Error
from seqsvm.core.items import Split, take
from seqsvm.core.progress import note, step, warn
from seqsvm.core.threads import checkpoint, spans
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import Leakage
from seqsvm.features.tfidf import Tfidf
from seqsvm.features.words import Words
from seqsvm.kernels.linear import Linear
from seqsvm.kernels.points import Points
from seqsvm.kernels.spectrum import Spectrum

EXACT = "exact match"

_BLOCK_ROWS, _BLOCK_COLUMNS = 512, 12_288
_MOST_PAIRS = 100_000_000
_FEWEST_CHECKED = 1000
_FLATTERING_SHARE = 0.05
_DECIMALS = 5  # float32 sums are no better, and a pair exactly on the threshold should count
_WINDOWS = {"protein": 3, "dna": 8}


@dataclass(frozen=True)
class _Similarity:
    name: str
    threshold: float
    points: Points | None

    def blocks(self, rows: Indices, columns: Indices, half: bool) -> Iterator[tuple[slice, slice, Floats]]:
        """The matrix in pieces that share one buffer. `half` skips those wholly below the diagonal."""
        if self.points is None:
            return
        buffer = np.empty(min(len(rows), _BLOCK_ROWS) * min(len(columns), _BLOCK_COLUMNS), np.float32)
        for across in spans(len(columns), _BLOCK_COLUMNS):
            others = self.points.take(columns[across])
            for down in spans(across.stop if half else len(rows), _BLOCK_ROWS):
                checkpoint()
                block = buffer[: len(rows[down]) * len(others)].reshape(-1, len(others))
                self.points.take(rows[down]).cross(others, block)
                yield down, across, block


def _similarity(dataset: Dataset) -> _Similarity:
    content = dataset.items.content()
    if dataset.kind in _WINDOWS:
        spectrum = Spectrum(k=_WINDOWS[dataset.kind]).in_pipeline(dataset.kind, 0)
        return _Similarity(f"spectrum({spectrum.k}) similarity", 0.5, spectrum.fit_apply(content)[1])
    if dataset.kind == "text":
        try:
            rows = Tfidf().fit_apply(Words().fit_apply(content)[1])[1]
        except Error:  # no words that tell the items apart: they may be codes or numbers
            return _Similarity(EXACT, 1.0, None)
        return _Similarity("TF-IDF cosine", 0.9, Linear().fit_apply(rows)[1])
    return _Similarity(EXACT, 1.0, None)


def _first_copies(dataset: Dataset) -> Indices:
    """For each item, the first one with the same content. An empty item is a copy of nothing."""
    content = dataset.items.content()
    keys: Iterable[Hashable]
    if isinstance(content, list):
        keys = (text.strip().upper() for text in content)
    elif sparse.issparse(content):
        entries = map(slice, content.indptr[:-1], content.indptr[1:])
        keys = (content.indices[row].tobytes() + content.data[row].tobytes() for row in entries)
    else:
        keys = ((row + 0).tobytes() for row in content)  # adding 0 turns -0.0 into 0.0
    first: dict[int, int] = {}  # by hash, so as to hold no second copy of the corpus
    return np.array([first.setdefault(hash(key), row) if key else row for row, key in enumerate(keys)])


def similar_groups(dataset: Dataset, threshold: float | None, folds: int) -> Indices:
    """A group number per item, joining near-duplicates, their near-duplicates, and the data's own groups."""
    size, rows = len(dataset.items), np.arange(len(dataset.items))
    if not dataset.items.fields or (dataset.kind == "vectors" and threshold is not None):
        raise Error(
            "group_similar needs text or sequences to measure similarity; "
            "vectors can only be grouped with their exact copies, by group_similar: true"
        )
    group = _joined(rows, rows, _first_copies(dataset))
    if dataset.groups is not None:
        _, first, number = np.unique(dataset.groups, return_index=True, return_inverse=True)
        group = _joined(group, rows, first[number])
    pairs = sum(across.stop * (across.stop - across.start) for across in spans(size, _BLOCK_COLUMNS))
    with step("Grouping similar items", pairs) as advance:
        similarity = _similarity(dataset)
        least = (similarity.threshold if threshold is None else threshold) - 0.5 * 10**-_DECIMALS
        for down, across, block in similarity.blocks(rows, rows, half=True):
            one, other = np.divmod(np.flatnonzero(block >= max(least, 1e-9)), block.shape[1])
            group = _joined(group, one + down.start, other + across.start)
            advance(block.size)
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    note(f"Grouped {count(size, 'item')} by {similarity.name} into {count(len(sizes), 'group')}")
    if sizes.max() > -(-size // max(folds, 1)):
        warn(
            f"group_similar put {sizes.max():,} of the {size:,} items in one group, which is more than one "
            f"of {folds} folds holds, so the folds are uneven; give group_similar a higher threshold, "
            "or use fewer folds"
        )
    return group


def _joined(group: Indices, one: Indices, other: Indices) -> Indices:
    """Union-find in bulk: the groups once each item in `one` is joined to its partner in `other`."""
    from scipy.sparse.csgraph import connected_components

    apart = group[one] != group[other]
    if not apart.any():
        return group
    ends = group[one[apart]], group[other[apart]]
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(group), len(group)))
    merged: Indices = connected_components(links, directed=False)[1][group]
    return merged


def check_leakage(dataset: Dataset, splits: Sequence[Split]) -> Leakage | None:
    """Each test item's similarity to the nearest item that a model which tested it was trained on.

    Past a hundred million pairs it checks a fixed sample of the test items. None if nothing is held out.
    """
    trained, tested = np.zeros((2, len(dataset.items), len(splits)), bool)
    for number, split in enumerate(splits):
        trained[split.train, number] = tested[split.test, number] = True
    rows, columns = np.flatnonzero(tested.any(axis=1)), np.flatnonzero(trained.any(axis=1))
    if not len(rows) or not len(columns) or not dataset.items.fields or (trained & tested).any():
        return None
    most = max(_MOST_PAIRS // len(columns), _FEWEST_CHECKED)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    nearest = np.zeros(len(rows))
    with step("Looking for near-duplicates", len(rows) * len(columns)) as advance:
        first = _first_copies(dataset)
        copy_trained = np.zeros_like(trained)
        for number, split in enumerate(splits):
            copy_trained[first[split.train], number] = True
        duplicate = (copy_trained[first[rows]] & tested[rows]).sum(axis=1) > 0
        similarity = _similarity(dataset)
        for down, across, block in similarity.blocks(rows, columns, half=False):
            if len(splits) > 1:  # the product counts the splits that have the pair on opposite sides
                sides = take(tested, rows[down]), take(trained, columns[across]).T
                np.minimum(block, sides[0].astype(np.float32) @ sides[1].astype(np.float32), out=block)
            nearest[down] = np.maximum(nearest[down], block.max(axis=1))
            advance(block.size)
    nearest = np.where(duplicate, 1, nearest.round(_DECIMALS).clip(0, 1))
    leakage = Leakage(similarity.name, similarity.threshold, rows, nearest, duplicate)
    _warn_if_flattering(leakage, given=bool(dataset.splits))
    return leakage


def _near(leakage: Leakage) -> Mask:
    return leakage.nearest >= leakage.threshold


def _warn_if_flattering(leakage: Leakage, given: bool) -> None:
    near = _near(leakage)
    if near.mean() < _FLATTERING_SHARE:
        return
    remedy = (
        "the report gives the score without them"
        if given
        else "set evaluation: {group_similar: true} to keep them in one fold"
    )
    warn(
        f"{near.mean():.0%} of the test items have a duplicate or near-duplicate among the training items, "
        f"which flatters the scores; {remedy}"
    )


def describe_leakage(leakage: Leakage) -> dict[str, Any]:
    """The `leakage` entry of metrics.json. The two counts do not overlap."""
    return {
        "measure": leakage.measure,
        "threshold": leakage.threshold,
        "checked": len(leakage.rows),
        "duplicates": int(leakage.duplicate.sum()),
        "near_duplicates": int((_near(leakage) & ~leakage.duplicate).sum()),
    }
