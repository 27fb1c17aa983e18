"""Reusing embeddings item by item.

A file for each item would swamp the disk, so an entry of the cache holds a group of them: an array of the
items' hashes, and an array of their vectors.
"""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.files import cache_folder, caching
from seqsvm.core.threads import checkpoint
from seqsvm.storage.archive import opened_archive, read_array
from seqsvm.storage.cache import EMBEDDINGS, read_entry, write_entry

_ENTRY_BYTES = 2**22
_SECONDS_BETWEEN_ENTRIES = 10  # the most work that a killed run loses
# Predicting an item at a time writes many small entries, which are merged once there are enough of them.
_SMALL_BYTES, _MOST_SMALL_ENTRIES = 2**20, 16


class VectorCache:
    """The stored vectors of one `recipe`, which names everything but the item that a vector depends on.

    Call `add` inside a `with` block. Leaving it writes what is still waiting, also after Ctrl-C.
    """

    def __init__(self, recipe: str) -> None:
        self._name = hashlib.sha256(recipe.encode()).hexdigest()[:32]
        self._folder = cache_folder() / EMBEDDINGS
        self._waiting: dict[bytes, Floats] = {}
        self._last_written = time.monotonic()
        self._writable = caching()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._write()

    def read(self, texts: list[str]) -> Iterator[tuple[str, Floats]]:
        """Those of the texts that have an intact vector, each once."""
        entries = self._entries()
        if not (entries and texts):
            return
        wanted = {_hash(text): text for text in texts}
        beginnings = np.sort(_beginnings(_as_rows(list(wanted))))
        for path in entries:
            checkpoint()
            if _share_a_value(beginnings, _index(path)):
                for key, vector in _vectors_in(path).items():
                    if key in wanted:
                        yield wanted.pop(key), vector

    def add(self, text: str, vector: Floats) -> None:
        if not self._writable:
            return
        self._waiting[_hash(text)] = vector
        is_full = len(self._waiting) * vector.nbytes >= _ENTRY_BYTES
        if is_full or time.monotonic() - self._last_written > _SECONDS_BETWEEN_ENTRIES:
            self._write()

    def _write(self) -> None:
        vectors, self._waiting = self._waiting, {}
        if not vectors:
            return
        small = [path for path, size in self._entries().items() if size < _SMALL_BYTES]
        merged = small if len(small) >= _MOST_SMALL_ENTRIES else []
        for path in merged:
            vectors |= _vectors_in(path)
        entry = _as_rows(list(vectors)), np.array(list(vectors.values()), np.float32)
        self._writable = write_entry(self._folder / f"{self._name}-{secrets.token_hex(8)}.zip", entry)
        self._last_written = time.monotonic()
        if self._writable:
            for path in merged:
                _remove(path)

    def _entries(self) -> dict[Path, int]:
        """The size of each of this recipe's entries."""
        sizes = {}
        if caching():
            with suppress(OSError):
                for path in self._folder.glob(f"{self._name}-*.zip"):
                    with suppress(FileNotFoundError):  # another run has just merged it
                        sizes[path] = path.stat().st_size
        return sizes


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _as_rows(hashes: list[bytes]) -> Array:
    return np.frombuffer(b"".join(hashes), np.uint8).reshape(len(hashes), -1)


def _beginnings(hashes: Array) -> Array:
    """The first eight bytes of each hash as a number: enough to tell which entries are worth reading."""
    return hashes[:, :8].copy().view(np.uint64).ravel()


@lru_cache(maxsize=2**14)
def _index(path: Path) -> Array:
    """The sorted beginnings of an entry's hashes. An entry never changes, so a stream reads this once."""
    try:
        with opened_archive(path) as archive:
            return np.sort(_beginnings(read_array(archive, 0)))
    except Error:
        _remove(path)
        return np.empty(0, np.uint64)


def _share_a_value(first: Array, second: Array) -> bool:
    """For sorted arrays. It takes time by the length of the shorter."""
    shorter, longer = sorted([first, second], key=len)
    return bool((longer.take(np.searchsorted(longer, shorter), mode="clip") == shorter).any())


def _vectors_in(path: Path) -> dict[bytes, Floats]:
    entry: tuple[Array, Floats] | None = read_entry(path)
    if entry is None:
        _remove(path)
        return {}
    return {key.tobytes(): vector for key, vector in zip(*entry, strict=True)}


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
