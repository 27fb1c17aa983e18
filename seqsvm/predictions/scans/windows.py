"""`--window`: a prediction for each stretch of a long item."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import option
from seqsvm.data.stream import NOT_RESIDUES, Batch
from seqsvm.letters.positions import position_starts
from seqsvm.letters.residues import STOP
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.batch import Added, Predicted
from seqsvm.predictions.scans.base import Rows, Scan, in_batches, scanned_field


class Span(NamedTuple):
    """A window's first and last positions, counted from 1."""

    start: int
    end: int


class Slider:
    """Cuts items into windows of `size` positions that start `step` apart. An item may come in parts.

    If an item's end is left over, one more window lies flush with it. A short item is one window.

    >>> slider = Slider(4, 3, "dna")
    >>> list(slider.windows("ACGTA", unfinished=True))
    [('ACGT', Span(start=1, end=4))]
    >>> list(slider.windows("CGT"))
    [('TACG', Span(start=4, end=7)), ('ACGT', Span(start=5, end=8))]
    """

    def __init__(self, size: int, step: int, kind: str) -> None:
        self._size, self._step, self._kind = size, step, kind
        self._begin_item()

    def _begin_item(self) -> None:
        self._held = ""
        """The end of the item's parts so far, which later windows may need."""
        self._passed = 0
        """How many positions lie before `_held`."""
        self._next = 0
        """Where in the item the next window starts, counted from 0."""

    def windows(self, part: str, unfinished: bool = False) -> Iterator[tuple[str, Span]]:
        """The windows that end within this part. `unfinished` says that the item has more parts."""
        content, size, passed = self._held + part, self._size, self._passed
        if not unfinished and self._kind != "text":
            content = content.rstrip(STOP)
        offsets = position_starts(content, self._kind)
        length = passed + len(offsets)

        def window(start: int) -> tuple[str, Span]:
            end = min(start + size, length)
            first = offsets[start - passed] if offsets else 0
            last = offsets[end - passed] if end < length else len(content)
            return content[first:last].rstrip(), Span(start + 1, end)

        while self._next + size <= length:
            yield window(self._next)
            self._next += self._step
        flush_start = max(length - size, 0)
        if unfinished:
            self._held = content[offsets[flush_start - passed] :] if offsets else ""
            self._passed = flush_start
            return
        if length < size or flush_start % self._step:
            yield window(flush_start)
        self._begin_item()


class WindowScan(Scan):
    """A row for each of an item's windows. By default each overlaps half of the one before."""

    noun = "window"

    def __init__(self, predictor: Predictor, size: int, step: int | None) -> None:
        self._field, self._kind = scanned_field(predictor, option("window")), predictor.reading.kind
        self._slider = Slider(size, step or max(size // 2, 1), self._kind)
        self._rows_at_once, self._within_item = predictor.rows_at_once, False

    def rows(self, batch: Batch) -> Iterator[Rows]:
        for windows, spans in in_batches(batch, self._field, self._windows(batch), self._rows_at_once):
            yield Rows(windows, partial(self._describe, spans))

    def _windows(self, batch: Batch) -> Iterator[tuple[int, str, Span]]:
        for row, part in enumerate(batch.items.strings(self._field)):
            unfinished = row in batch.unfinished
            if (unfinished or self._within_item) and batch.notes[row] == NOT_RESIDUES:
                raise Error(f"part of {batch.items.ids[row]} is not residues, so its positions are unknown")
            self._within_item = unfinished
            for content, span in self._slider.windows(part, unfinished):
                yield row, content, span

    def _describe(self, spans: list[Span], predicted: Predicted) -> Predicted:
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        predicted = predicted.adding(Added("start", starts), Added("end", ends))
        if self._kind != "text":
            return predicted
        # No one can find a word by its number, so the words themselves are given too.
        passages = [" ".join(passage.split()) for passage in predicted.items.strings(self._field)]
        return predicted.adding(Added("passage", passages))
