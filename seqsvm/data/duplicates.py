"""The one definition of a duplicate, which `check`, the leakage count and `group_similar` all use.

Sequences are copies if they have the same residues, whatever their case, gaps and final stops. Texts are
copies if they differ only in case, or in the white space around them. Vectors must be equal.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from seqsvm.core.arrays import Indices, Matrix
from seqsvm.core.items import Items
from seqsvm.core.stage import Kind
from seqsvm.core.threads import spans
from seqsvm.letters.residues import residues

_ITEMS_PER_PART = 512


def first_copies(items: Items, kind: Kind) -> Indices:
    """For each item, the row of the first one with the same content. An empty item is a copy of nothing."""
    # By hash, so as to hold no second copy of the corpus.
    hashes = np.fromiter(map(hash, comparable_contents(items, kind)), np.int64, len(items))
    _, first, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
    is_empty = np.isin(hashes, [hash(""), hash(b"")])
    return np.where(is_empty, np.arange(len(items)), first[copy_of])


def comparable_contents(items: Items, kind: Kind) -> Iterator[str | bytes]:
    """Each item's content, in a form that is equal for copies. It is empty for an empty item."""
    for part in spans(len(items), _ITEMS_PER_PART):  # in parts, since joining fields copies their text
        content = items.take(np.arange(part.start, part.stop)).content()
        if not isinstance(content, list):
            yield from _row_bytes(content)
        elif kind in ("protein", "dna"):
            yield from (_residues_by_field(sequences, kind) for sequences in content)
        else:
            yield from [text.strip().upper() for text in content]


def _residues_by_field(sequences: str, kind: Kind) -> str:
    """Line ends join an item's fields. They stay, so that AB beside C is no copy of A beside BC."""
    return "\n".join([residues(sequence, kind) for sequence in sequences.split("\n")]).strip()


def _row_bytes(matrix: Matrix) -> Iterator[bytes]:
    if isinstance(matrix, np.ndarray):
        return ((row + 0).tobytes() for row in matrix)  # adding 0 turns -0.0 into 0.0
    return (
        matrix.indices[start:end].astype(np.int64).tobytes() + matrix.data[start:end].tobytes()
        for start, end in pairwise(matrix.indptr)
    )
