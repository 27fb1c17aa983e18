"""Building a matrix of counts from batches of texts.

A stage that learns its vocabulary while it counts numbers the terms as it meets them. Each batch gives a
block of counts under those numbers. Once all are in, the stage chooses its terms, and the blocks are
moved to their final columns and stacked.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse, lengths_of
from seqsvm.core.compiled import compiled
from seqsvm.core.progress import step
from seqsvm.core.threads import in_threads, thread_count
from seqsvm.letters.pieces import count_in_pieces

CHARACTERS_PER_BATCH = 2**21
"""Some work is done once for each of a batch's distinct words, so larger batches are quicker."""
_CHARACTERS_PER_PIECE = 2**20  # of a text that is longer than a batch
_OVERLAP = 2**14  # between those pieces; no word or phrase is as long


def count_in_batches(title: str, count: Callable[[list[str]], Sparse], texts: list[str]) -> list[Sparse]:
    """The blocks that `count` gives for batches of the texts, computed on threads."""
    lengths = lengths_of(texts)
    ends, long_texts = np.cumsum(lengths + 1), np.flatnonzero(lengths > CHARACTERS_PER_BATCH)
    total = int(ends.max(initial=1))
    # Every thread gets the same number of equal batches, so that they finish together.
    rounds = -(-total // (CHARACTERS_PER_BATCH * thread_count()))
    size = max(total // (rounds * thread_count()) + 1, CHARACTERS_PER_BATCH // 16)
    # A long text is a batch by itself.
    starts = np.unique(
        np.concatenate([np.flatnonzero(np.diff(ends // size)) + 1, long_texts, long_texts + 1])
    )
    cuts = [0, *starts[(starts > 0) & (starts < len(texts))].tolist(), len(texts)]
    with step(title, len(texts)) as advance:

        def count_batch(rows: tuple[int, int]) -> Sparse:
            batch = texts[slice(*rows)]
            block = _count_long(count, batch[0]) if rows[0] in long_texts else count(batch)
            advance(block.shape[0])
            return block

        return in_threads(count_batch, pairwise(cuts))


def _count_long(count: Callable[[list[str]], Sparse], text: str) -> Sparse:
    counts = count_in_pieces(lambda piece: count([text[piece]]), len(text), _CHARACTERS_PER_PIECE, _OVERLAP)
    counts.data.clip(min=0, out=counts.data)  # a run of letters that spans a whole overlap is no word
    counts.eliminate_zeros()
    return counts


def tally(terms: Indices, bounds: Indices, width: int) -> Sparse:
    """(texts, width) counts, with unsorted indices, where text `i` holds `terms[bounds[i]:bounds[i + 1]]`.

    Negative terms are not counted.
    """
    indices, counts = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    pointers = np.zeros(len(bounds), np.int32)
    _tally(terms, bounds, np.zeros(width, np.int32), counts, indices, pointers)
    used = pointers[-1]
    return scipy.sparse.csr_array(
        (counts[:used].copy(), indices[:used].copy(), pointers), shape=(len(bounds) - 1, width)
    )


def document_frequencies(blocks: list[Sparse], width: int) -> Indices:
    """How many texts hold each term. Blocks that were counted early may be narrower than `width`."""
    frequencies = np.zeros(width, np.int64)
    for block in blocks:
        frequencies[: block.shape[1]] += np.bincount(block.indices, minlength=block.shape[1])
    return frequencies


def keep_terms(blocks: list[Sparse], terms: Indices, width: int) -> Sparse:
    """One matrix whose columns are `terms`, of the `width` that were numbered. It empties `blocks`."""
    columns = np.full(width, -1, np.int32)
    columns[terms] = np.arange(len(terms))

    def move(number: int) -> None:
        blocks[number] = in_columns(blocks[number], columns, len(terms))

    in_threads(move, range(len(blocks)))
    return stack_and_free(blocks, len(terms))


def in_columns(counts: Sparse, columns: Indices, width: int) -> Sparse:
    """Move each term's counts to its column, or drop them where that is -1. The indices come out sorted."""
    moved = np.where(columns < 0, width, columns).take(counts.indices)
    spare = scipy.sparse.csr_array((counts.data, moved, counts.indptr), shape=(counts.shape[0], width + 1))
    # Transposing twice sorts every row in linear time, and lets us cut off the spare column.
    return spare.tocsc()[:, :width].tocsr()


def stack_and_free(blocks: list[Sparse], width: int) -> Sparse:
    """The blocks one below another. Each leaves `blocks` once it is copied, so no count is held twice."""
    if len(blocks) == 1:
        return blocks.pop()
    pointers = np.cumsum(np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)]))
    end = int(pointers[-1])
    index_type = np.int32 if end < 2**31 else np.int64
    counts, indices = np.empty(end, np.float32), np.empty(end, index_type)
    while blocks:
        block = blocks.pop()
        start = end - block.nnz
        counts[start:end], indices[start:end] = block.data, block.indices
        end = start
    parts = counts, indices, pointers.astype(index_type)
    return scipy.sparse.csr_array(parts, shape=(len(pointers) - 1, width))


@compiled()
def _tally(
    terms: Indices, bounds: Indices, places: Indices, counts: Floats, indices: Indices, pointers: Indices
) -> None:
    """`places[term]` is one past where the term was last written."""
    used = 0
    for text in range(len(bounds) - 1):
        for entry in range(bounds[text], bounds[text + 1]):
            term = terms[entry]
            if term < 0:
                continue
            if places[term] > pointers[text]:
                counts[places[term] - 1] += 1
            else:
                indices[used], counts[used] = term, 1
                used += 1
                places[term] = used
        pointers[text + 1] = used
