"""Explaining a window kernel by k-mer and by letter, in bounded memory.

Both need each word's weight. If the weights of all the words for all the outputs fit in the term's room,
the support vectors are folded once. If not, they are folded for just what is asked: for one output when
its k-mers are listed, and for the words of one batch when items are explained.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse, lengths_of
from seqsvm.core.threads import checkpoint, in_threads, spans
from seqsvm.gram.points import Points
from seqsvm.kernels.counting.base import CountingKernel, CountingPoints
from seqsvm.kernels.counting.weights import WindowWeights, add_to_weights
from seqsvm.kernels.explaining import ByLetter, ByPiece, ScoreTerm, TermExplainer
from seqsvm.letters.alphabets import BREAK
from seqsvm.letters.windows import Shape, Shapes, WindowColumns

_MOST_NUMBERED = 2**23  # up to this many possible words, each has a row whether or not it occurs
_CELLS_PER_LISTED_WORD = 6  # a key and its hash table, with room to grow, in units of one weight
_MOST_OUTPUTS_PER_PASS = 8
_KMERS_PER_PIECE = 2**15

WordPoints = CountingPoints[WindowColumns]


@dataclass(frozen=True, eq=False)
class _WordTable:
    words: WindowColumns
    weights: Floats
    """(words, outputs): what one occurrence adds, before the item is normalised."""
    held: Indices
    """The rows of the words that some support vector holds."""


class WindowExplainer(TermExplainer):
    about = "A k-mer's weight is what one occurrence adds, before the item is normalised."

    def __init__(self, stage: CountingKernel, shapes: Shapes, term: ScoreTerm[WordPoints]) -> None:
        self._stage, self._shapes, self._term = stage, shapes, term
        self._batch: WordPoints | None = None
        self._batch_words = WindowColumns(shapes)
        self._batch_tables: dict[int, _WordTable] = {}

    def heaviest(self, output: int, top: int) -> ByPiece:
        if self._whole_kmers is None:
            keys, weights = self._kmers_of(self._fold(slice(output, output + 1)))
            values = weights[:, 0]
        else:
            keys, weights = self._whole_kmers
            values = weights[:, output]
        found = self._best(keys, values, top, sign=1) | self._best(keys, values, top, sign=-1)
        return ByPiece("k-mers", list(found), np.array(list(found.values())))

    def contributions(self, batch: Points, row: int, output: int) -> ByLetter:
        """Each window's weight is shared evenly among the letters that it reads."""
        assert isinstance(batch, CountingPoints)
        table, column = (self._whole, output) if self._whole else self._table_for(batch, output)
        string = batch.sequences[row]
        text = self._stage.encode([string])
        shares = np.zeros(len(text.codes))
        for number, shape in enumerate(self._shapes.each):
            rows = table.words.locate(text.codes, number)
            starts = np.flatnonzero(rows >= 0)
            offsets = shape.offsets or range(shape.span)  # a mask may hide every letter
            share = table.weights[rows[starts], column] / len(offsets)
            for offset in offsets:
                shares[starts + offset] += share
        letters = text.codes != BREAK
        by_letter = np.bincount(text.positions[letters], shares[letters], len(string))
        return ByLetter(by_letter * batch.scales()[row])

    @cached_property
    def _whole(self) -> _WordTable | None:
        """The weights of every word for every output, if the model holds them or they fit."""
        term = self._term
        if term.weights is not None:
            stored = WindowWeights.expect(term.weights)
            return _WordTable(stored.lookup(self._shapes).listed, stored.matrix, np.arange(len(stored.keys)))
        outputs = term.coefficients.shape[0]
        if self._shapes.possible <= _MOST_NUMBERED:
            cells = self._shapes.possible * outputs
        else:
            cells = self._most_words(self._support.sequences) * (outputs + _CELLS_PER_LISTED_WORD)
        return self._fold(slice(outputs)) if cells <= term.room else None

    @cached_property
    def _whole_kmers(self) -> tuple[Indices, Floats] | None:
        return self._kmers_of(self._whole) if self._whole else None

    def _table_for(self, batch: WordPoints, output: int) -> tuple[_WordTable, int]:
        """The weights of a batch's words for a few outputs, and this output's column among them."""
        if batch is not self._batch:
            self._batch, self._batch_words, self._batch_tables = batch, WindowColumns(self._shapes), {}
            for some in self._shapes.batches(batch.sequences):
                self._batch_words.count(self._stage.encode(batch.sequences[some]), learn=True)
        fitting = max(self._term.room // (self._batch_words.size + 1), 1)
        width = min(fitting, _MOST_OUTPUTS_PER_PASS)
        column = output % width
        first = output - column
        if first not in self._batch_tables:
            if (len(self._batch_tables) + 1) * width > fitting:
                self._batch_tables.clear()
            self._batch_tables[first] = self._fold(slice(first, first + width), self._batch_words)
        return self._batch_tables[first], column

    def _fold(self, outputs: slice, only: WindowColumns | None = None) -> _WordTable:
        """Some outputs' weights, for `only` these words or for all, without holding the support's counts."""
        coefficients: Sparse = self._term.coefficients[outputs]
        used = np.unique(coefficients.indices)
        sequences = [self._support.sequences[row] for row in used.tolist()]
        by_item = coefficients[:, used].T.tocsr()
        scales = self._support.scales()[used]
        words = only or WindowColumns(self._shapes, complete=self._shapes.possible <= _MOST_NUMBERED)
        learn = only is None and not words.complete
        # The rows that no word comes to have are never touched, and so take no memory.
        weights = np.zeros((self._most_words(sequences) if learn else words.size, coefficients.shape[0]))
        held = np.zeros(len(weights), bool)
        for some in self._shapes.batches(sequences):
            checkpoint()
            counts, _ = words.count(self._stage.encode(sequences[some]), learn=learn)
            scaled = np.ascontiguousarray(by_item[some].toarray() * scales[some, None])
            add_to_weights(counts.indptr, counts.indices, counts.data, scaled, weights)
            held[counts.indices] = True
        weights = weights[: words.size]
        weights *= words.column_weights()[:, None]
        return _WordTable(words, weights, np.flatnonzero(held).astype(np.int32))

    def _kmers_of(self, table: _WordTable) -> tuple[Indices, Floats]:
        """The keys of the words to show, and their weights.

        Where the shapes are masked copies of one window, only the unmasked k-mers are shown, and each
        weighs what all its copies do together.
        """
        shapes = self._shapes
        first = shapes.each[0]
        masked = len(first.offsets) == first.span and {shape.span for shape in shapes.each} == {first.span}
        if len(shapes.each) == 1 or not masked:
            return table.words.keys(table.held), table.weights[table.held]
        pieces = (table.words.keys(table.held[some]) for some in spans(len(table.held), 2**20))
        keys = np.concatenate([table.words.keys(table.held[:0]), *(keys[keys[:, 0] == 0] for keys in pieces)])
        totals = np.zeros((len(keys), table.weights.shape[1]))

        def add_copies(some: slice) -> None:
            letters = shapes.letters(keys[some], 0)
            for number in range(len(shapes.each)):
                rows = table.words.find(_masked_keys(shapes, letters, number))
                totals[some] += np.where(rows[:, None] >= 0, table.weights[rows], 0)

        in_threads(add_copies, spans(len(keys), _KMERS_PER_PIECE))
        return keys, totals

    def _best(self, keys: Indices, values: Floats, top: int, sign: int) -> dict[str, float]:
        """The `top` words on one side of 0, spelled out. Of a word and its reverse complement, only one."""
        found: dict[str, float] = {}
        for row in np.argsort(-sign * values, kind="stable"):
            if len(found) == top or sign * values[row] <= 0:
                break
            number = int(keys[row, 0])
            codes = self._shapes.letters(keys[row : row + 1], number)
            shape = self._shapes.each[number]
            # The reverse complement of a word has the mirrored shape, so otherwise it is not among these.
            symmetric = shape.offsets == tuple(shape.span - 1 - offset for offset in reversed(shape.offsets))
            if not symmetric or self._stage.is_leading_strand(codes)[0]:
                found[_spell(self._stage.decode(codes[0]), shape)] = float(values[row])
        return found

    @property
    def _support(self) -> WordPoints:
        assert self._term.support is not None
        return self._term.support

    def _most_words(self, sequences: list[str]) -> int:
        strands = 2 if self._stage.reverse_complement else 1
        return self._shapes.most_entries(lengths_of(sequences) * strands, self._stage.distinct_codes)


def _masked_keys(shapes: Shapes, letters: Indices, number: int) -> Indices:
    """The keys of what one shape reads in some (windows, span) letters: the inverse of `Shapes.letters`."""
    keys = np.zeros((shapes.key_size, len(letters)), np.int64)
    keys[0] = number
    for place, offset in enumerate(shapes.each[number].offsets):
        part = keys[1 + place // shapes.digits]
        part *= shapes.radix
        part += letters[:, offset]
    return keys.T


def _spell(letters: str, shape: Shape) -> str:
    """A word for people: `LQE`, or `C..C` and `C.{12}C` with a dot for each letter that is not read."""
    spelled, place = "", 0
    for letter, offset in zip([*letters, ""], [*shape.offsets, shape.span], strict=True):
        gap = offset - place
        spelled += ("." * gap if gap <= 5 else f".{{{gap}}}") + letter
        place = offset + 1
    return spelled
