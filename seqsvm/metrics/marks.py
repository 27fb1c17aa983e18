"""Marks: which items have, or were given, which categories, as a boolean (items, categories) `Sparse`.

They take room for the labels that exist, and not for items × categories.
"""

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.arrays import Indices, Mask, Sparse


def marks_at(items: Indices, categories: Indices, shape: tuple[int, int]) -> Sparse:
    """Marks on some (item, category) pairs, which may come in any order and more than once.

    >>> marks_at(np.array([1, 0]), np.array([2, 0]), (2, 3)).toarray().astype(int).tolist()
    [[1, 0, 0], [0, 0, 1]]
    """
    # SciPy keeps the type of the indices that it is given, and narrow ones take half the room.
    pairs = (items.astype(np.int32), categories.astype(np.int32))
    return csr_array((np.ones(len(items), bool), pairs), shape=shape)


def one_label_each(categories: Indices, width: int) -> Sparse:
    return marks_at(np.arange(len(categories)), categories, (len(categories), width))


def no_marks(items: int, categories: int) -> Sparse:
    return csr_array((items, categories), dtype=np.bool_)


def as_marks(mask: Mask) -> Sparse:
    items, categories = np.divmod(np.flatnonzero(mask), max(mask.shape[1], 1))
    return marks_at(items, categories, (len(mask), mask.shape[1]))


def pairs_of(marks: Sparse) -> tuple[Indices, Indices]:
    """The item and the category of each mark, item by item."""
    return np.repeat(np.arange(marks.shape[0]), per_item(marks)), marks.indices


def per_item(marks: Sparse) -> Indices:
    """How many marks each item has."""
    return np.diff(marks.indptr)


def per_category(marks: Sparse) -> Indices:
    """How many marks each category has."""
    return np.bincount(marks.indices, minlength=marks.shape[1])


def categories_of(marks: Sparse, item: int) -> Indices:
    return marks.indices[marks.indptr[item] : marks.indptr[item + 1]]


def first_label(marks: Sparse) -> Indices:
    """Each item's first category, or the number of categories for an item with none."""
    first, labelled = np.full(marks.shape[0], marks.shape[1]), per_item(marks) > 0
    first[labelled] = marks.indices[marks.indptr[:-1][labelled]]
    return first


def with_column_for_none(marks: Sparse) -> Sparse:
    """The marks, and a last column that marks the items which had none."""
    items, categories = pairs_of(marks)
    bare, (size, width) = np.flatnonzero(per_item(marks) == 0), marks.shape
    return marks_at(
        np.append(items, bare), np.append(categories, np.full(len(bare), width)), (size, width + 1)
    )


def in_both(one: Sparse, other: Sparse) -> Sparse:
    return csr_array(one.multiply(other))


def without(marks: Sparse, others: Sparse) -> Sparse:
    return csr_array(marks > others)


def same_labels(one: Sparse, other: Sparse) -> Mask:
    """Whether each item has the same marks in both."""
    same: Mask = per_item(without(one, other)) + per_item(without(other, one)) == 0
    return same


def moved(marks: Sparse, columns: Indices, width: int) -> Sparse:
    """The same marks among `width` categories, of which `columns` are their own."""
    items, categories = pairs_of(marks)
    return marks_at(items, columns[categories], (marks.shape[0], width))
