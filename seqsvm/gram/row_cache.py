"""A bounded store of kernel rows, shared between threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.threads import checkpoint


class RowCache:
    """The most recently used rows of a square matrix, in the slots of one array."""

    def __init__(self, width: int, dtype: np.dtype[np.floating], size_in_bytes: int) -> None:
        self.capacity = min(max(size_in_bytes // (width * dtype.itemsize), 1), width)
        self.store = np.empty((self.capacity, width), dtype)
        self._slot_of = np.full(width, -1)
        self._row_in = np.full(self.capacity, -1)
        self._last_used = np.zeros(self.capacity, np.int64)
        self._readers = np.zeros(self.capacity, np.int64)
        self._clock = 0
        self._changed = threading.Condition()

    @contextmanager
    def holding(self, rows: Indices, fill: Callable[[Indices, Floats, Indices], None]) -> Iterator[Indices]:
        """The slots of up to `capacity` rows, which stay in `store` until the block ends.

        `fill(rows, store, slots)` computes the missing ones, outside the lock.
        """
        distinct, positions = np.unique(rows, return_inverse=True)
        slots, missing = self._claim(distinct)
        try:
            if len(missing):
                fill(distinct[missing], self.store, slots[missing])
                self._publish(distinct[missing], slots[missing])
            yield slots[positions]
        finally:
            with self._changed:
                self._readers[slots] -= 1
                self._changed.notify_all()

    def _claim(self, rows: Indices) -> tuple[Indices, Indices]:
        """A slot for each row, and which of them are empty. All are claimed at once, so none deadlocks."""
        with self._changed:
            while True:
                slots = self._slot_of[rows]
                missing = np.flatnonzero(slots < 0)
                idle = self._readers == 0
                idle[slots[slots >= 0]] = False
                if np.count_nonzero(idle) >= len(missing):
                    break
                self._changed.wait(0.1)
                checkpoint()
            spare = np.flatnonzero(idle)
            oldest = spare[np.argsort(self._last_used[spare], kind="stable")[: len(missing)]]
            evicted = self._row_in[oldest]
            self._slot_of[evicted[evicted >= 0]] = -1
            self._row_in[oldest] = -1
            slots[missing] = oldest
            self._clock += 1
            self._last_used[slots] = self._clock
            self._readers[slots] += 1
            return slots, missing

    def _publish(self, rows: Indices, slots: Indices) -> None:
        with self._changed:
            new = self._slot_of[rows] < 0  # another thread may have computed some meanwhile
            self._slot_of[rows[new]], self._row_in[slots[new]] = slots[new], rows[new]
            self._last_used[slots[~new]] = 0
