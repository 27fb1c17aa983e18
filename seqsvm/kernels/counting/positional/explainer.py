"""Explaining the positional kernel by placed k-mer and by letter."""

from functools import cached_property
from math import inf

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint, spans
from seqsvm.gram.points import Points
from seqsvm.kernels.counting.positional.placing import PlacingKernel, placing
from seqsvm.kernels.counting.positional.points import PlacedWeights, PositionalPoints
from seqsvm.kernels.explaining import ByLetter, ByPiece, ScoreTerm, TermExplainer
from seqsvm.letters.alphabets import BREAK
from seqsvm.letters.windows import WindowColumns

_KMERS_PER_PIECE = 2**16


class PositionalExplainer(TermExplainer):
    about = (
        "A k-mer's weight at a position is what it and the shorter k-mers within it add there, before the "
        "item is normalised. Over a range of positions, it is the weight in the middle."
    )

    def __init__(self, stage: PlacingKernel, term: ScoreTerm[PositionalPoints]) -> None:
        self._stage, self._placing, self._term = stage, placing(stage), term
        self._batch: PositionalPoints | None = None
        self._batch_weights: dict[int, PlacedWeights] = {}

    def heaviest(self, output: int, top: int) -> ByPiece:
        """Of the longest k-mers that the support vectors hold."""
        weights, column = (self._whole, output) if self._whole else (self._fold(output), 0)
        length = int(weights.keys[:, 0].max(initial=0)) + 1
        keys = weights.keys[weights.keys[:, 0] == length - 1]
        totals = np.zeros(len(keys))
        for some in spans(len(keys), _KMERS_PER_PIECE):
            checkpoint()
            totals[some] = self._with_shorter(weights, column, keys[some], length)
        order = np.argsort(-totals, kind="stable")
        best = np.union1d(order[:top], order[-top:])
        letters, bins = self._placing.letters(keys[best], length), self._placing.bins(keys[best]).tolist()
        names = [
            f"{self._spell(codes)} at {self._where(number, length)}"
            for codes, number in zip(letters, bins, strict=True)
        ]
        return ByPiece("placed k-mers", names, totals[best])

    def contributions(self, batch: Points, row: int, output: int) -> ByLetter:
        """Each occurrence's weight is shared evenly among its letters."""
        assert isinstance(batch, PositionalPoints)
        weights, column = (self._whole, output) if self._whole else (self._fold_for(batch, output), 0)
        item = batch.take(np.array([row]))
        text = self._stage.encode(item.sequences)
        shares = np.zeros(len(text.codes))
        for part in item.lengths:
            found = self._placing.find(text, part.length)
            values = self._weigh(weights, column, found.positions, found.words, part.length)
            for offset in range(part.length):
                shares[found.starts + offset] += values * item.scales(part)[0] / part.length
        letters = text.codes != BREAK
        by_letter = np.bincount(text.positions[letters], shares[letters], len(item.sequences[0]))
        return ByLetter(by_letter.astype(np.float64))

    @cached_property
    def _whole(self) -> PlacedWeights | None:
        """The weights of every placed word for every output, if the model holds them or they fit."""
        term = self._term
        if term.weights is not None:
            return PlacedWeights.expect(term.weights)
        assert term.support is not None
        return term.support.fold(term.coefficients, term.room)

    def _fold(self, output: int, only: WindowColumns | None = None) -> PlacedWeights:
        assert self._term.support is not None
        coefficients = self._term.coefficients[[output]]
        used = np.unique(coefficients.indices)
        weights = self._term.support.take(used).fold(coefficients[:, used], inf, only)
        assert weights is not None
        return weights

    def _fold_for(self, batch: PositionalPoints, output: int) -> PlacedWeights:
        """One output's weights for just the placed words of a batch."""
        if batch is not self._batch:
            self._batch, self._batch_weights = batch, {}
        if output not in self._batch_weights:
            words = batch.lengths[0].new_columns()
            for part in batch.lengths:
                for some in part.batches():
                    part.count(some, words, learn=True)
            if 3 * words.size * (len(self._batch_weights) + 1) > self._term.room:
                self._batch_weights.clear()
            self._batch_weights[output] = self._fold(output, words)
        return self._batch_weights[output]

    def _weigh(
        self, weights: PlacedWeights, column: int, positions: Indices, words: Indices, length: int
    ) -> Floats:
        """What each of these occurrences adds, in shares."""
        values = np.zeros(len(words))
        for keys, shares in self._placing.shared(positions, words, length):
            rows = weights.columns(self._stage).find(keys)
            known = rows >= 0
            values[known] += shares[known] * weights.matrix[rows[known], column]
        return values

    def _with_shorter(self, weights: PlacedWeights, column: int, keys: Indices, length: int) -> Floats:
        """What each k-mer adds at the centre of its bin, with every shorter k-mer that it holds."""
        letters = self._placing.letters(keys, length)
        centres = np.clip(self._placing.bins(keys) * self._stage.shift, *self._placing.limits(length))
        totals = np.zeros(len(keys))
        for shorter in range(1, length + 1):
            for offset in range(length - shorter + 1):
                words = self._placing.words(letters[:, offset : offset + shorter])
                totals += self._weigh(weights, column, centres + offset, words, shorter)
        return totals / self._stage.shift

    def _spell(self, codes: Indices) -> str:
        """Text is quoted, since it may hold white space."""
        letters = self._stage.decode(codes)
        return repr(letters) if self._stage.alphabet == "text" else letters

    def _where(self, number: int, length: int) -> str:
        """The positions of a bin: `7` or `5–11` from the start, where the first letter is 1; `-9 to -3`
        from the end, where the last letter is -1; `+2 from the center`, where the middle letter is 0.
        """
        shift, (lowest, highest) = self._stage.shift, self._placing.limits(length)
        ends = sorted({max((number - 1) * shift + 1, lowest), min((number + 1) * shift - 1, highest)})
        if self._stage.anchor == "start":
            return "–".join(str(position + 1) for position in ends)
        signed = " to ".join(f"{position:+}" for position in ends)
        return signed if self._stage.anchor == "end" else f"{signed} from the center"
