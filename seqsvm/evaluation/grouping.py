"""Groups of similar items, which then stay on one side of every fold: `group_similar` and `max_identity`."""

import math
from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.progress import note, step, warn
from seqsvm.core.threads import spans
from seqsvm.core.wording import count, percent
from seqsvm.data.dataset import Dataset
from seqsvm.data.duplicates import first_copies
from seqsvm.evaluation.identity import COVERAGE_IN_WORDS, SHORTEST_SEARCHED, IdentityClusters, Sequences
from seqsvm.evaluation.similarity import DECIMALS, EXACT, similarity_for
from seqsvm.evaluation.union import join_groups

_LARGEST_CLUSTER = 0.9  # of the sequences; if one cluster holds so many, no fair folds are left


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: Indices
    """A number for each item, from 0."""
    rule: str
    """What joins two items, in words."""


def similar_groups(dataset: Dataset, threshold: float | None, folds: int) -> Grouping:
    """Join near-duplicates, their near-duplicates, and the data's own groups."""
    size, rows = len(dataset.items), np.arange(len(dataset.items))
    if not dataset.items.fields or (dataset.kind == "vectors" and threshold is not None):
        raise Error(
            "group_similar needs text or sequences to measure similarity; "
            "vectors can only be grouped with their exact copies, by group_similar: true"
        )
    groups, similarity = _copies_and_given_groups(dataset), similarity_for(dataset)
    threshold = similarity.threshold if threshold is None else threshold
    least = max(threshold - 0.5 * 10**-DECIMALS, 1e-9)
    pairs = sum(across.stop * (across.stop - across.start) for across in spans(size, similarity.width))
    with step("Grouping similar items", pairs) as advance:
        for down, across, block in similarity.blocks(rows, rows, half=True):
            one, other = np.divmod(np.flatnonzero(block >= least), block.shape[1])
            one, other = one + down.start, other + across.start
            apart = groups[one] != groups[other]
            groups = join_groups(groups, *similarity.beyond_repeats(one[apart], other[apart], threshold))
            advance(block.size)
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    note(f"Grouped {count(size, 'item')} by {similarity.name} into {count(len(sizes), 'group')}")
    if outgrows_a_fold(groups, folds):
        remedy = _remedy(dataset, "group_similar", has_threshold=similarity.name != EXACT)
        _warn_of_uneven_folds("group_similar", sizes, folds, remedy)
    if similarity.name == EXACT:
        return Grouping(groups, "the same content")
    return Grouping(groups, f"a {similarity.name} of {threshold:g} or more")


def identity_groups(dataset: Dataset, identity: float, folds: int) -> Grouping:
    """Join relatives of this identity or more, their relatives in turn, and the data's own groups."""
    sequences = Sequences.of(dataset)
    if sequences is None:
        raise Error(
            f"evaluation.max_identity is for protein or DNA sequences, and these items are {dataset.kind}; "
            "to keep their near-duplicates together, use group_similar: true"
        )
    if sequences.are_short:
        warn(
            f"Most of the sequences have under {SHORTEST_SEARCHED[sequences.molecule]} residues, which is "
            "too short for max_identity to find their relatives; set group_similar: true as well"
        )
    with step(f"Clustering at {percent(identity)} identity"):
        groups = IdentityClusters(sequences).at(identity, _copies_and_given_groups(dataset))
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    size, largest = len(groups), int(sizes.max())
    note(
        f"Grouped {count(size, 'sequence')} at {percent(identity)} identity into {count(len(sizes), 'group')}"
    )
    if folds > 1 and not dataset.splits and largest >= _LARGEST_CLUSTER * size:
        raise Error(
            f"max_identity: {identity:g} joins {largest:,} of the {size:,} sequences into one cluster, so "
            f"too few are left to test on or to learn from; {_remedy(dataset, 'max_identity')}"
        )
    if outgrows_a_fold(groups, folds):
        _warn_of_uneven_folds("max_identity", sizes, folds, _remedy(dataset, "max_identity"))
    return Grouping(groups, f"{percent(identity)} identity or more {COVERAGE_IN_WORDS}")


def _copies_and_given_groups(dataset: Dataset) -> Indices:
    """The data's own groups, joined wherever two items are exact copies. Any grouping starts from these."""
    rows = np.arange(len(dataset.items))
    groups = join_groups(rows, rows, first_copies(dataset.items, dataset.kind))
    if dataset.groups is None:
        return groups
    _, first, number = np.unique(dataset.groups, return_index=True, return_inverse=True)
    return join_groups(groups, rows, first[number])


def outgrows_a_fold(groups: Indices, folds: int) -> bool:
    return bool(np.bincount(groups).max() > math.ceil(len(groups) / folds))


def _warn_of_uneven_folds(setting: str, sizes: Indices, folds: int, remedy: str) -> None:
    warn(
        f"{setting} put {sizes.max():,} of the {sizes.sum():,} items in one group, which is more than one "
        f"of {folds} folds holds, so the folds are uneven; {remedy}"
    )


def _remedy(dataset: Dataset, setting: str, has_threshold: bool = True) -> str:
    """How to get smaller groups. Where only exact copies are joined, there is no threshold to raise."""
    sequences = Sequences.of(dataset)
    if sequences and sequences.are_variants:
        return f"they are variants of one sequence, which are meant to be alike, so leave out {setting}"
    remedy = f"give {setting} a higher threshold" if has_threshold else "remove the repeated items"
    if dataset.groups is not None:
        remedy += ", or leave out the other groups, which it joins with its own"
    return remedy
