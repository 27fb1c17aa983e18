"""Vectors already computed, kept on disk by item."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.files import cache_folder, caching
from seqsvm.core.progress import warn
from seqsvm.core.threads import checkpoint, spans

_MOST_BYTES = 2 * 10**9
_KEYS_PER_QUERY = 500
_SETUP = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum INTEGER);
"""


class VectorCache:
    """One SQLite file for all models. It only ever saves time: whatever goes wrong, we compute instead."""

    def __init__(self, spec: str) -> None:
        """`recipe` names everything but the item that a vector depends on."""
        self._recipe = hashlib.sha256(spec.encode()).digest()
        self._path = cache_folder() / "embeddings" / "vectors.sqlite"
        self._usable = caching()

    def read(self, texts: list[str]) -> Iterator[tuple[str, Floats]]:
        """Those of the texts that have an intact vector."""
        for span in spans(len(texts), _KEYS_PER_QUERY):
            checkpoint()
            wanted = {self._key(text): text for text in texts[span]}
            for key, vector, checksum in self._attempt(_select, list(wanted)) or ():
                if key in wanted and isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum:
                    yield wanted[key], np.frombuffer(vector, "<f4")

    def write(self, vectors: dict[str, Floats]) -> None:
        rows = [(self._key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()]
        self._attempt(_insert, [(key, vector, zlib.crc32(key + vector)) for key, vector in rows])

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self._recipe + text.encode()).digest()

    def _attempt(self, action: Callable[[sqlite3.Connection, list[Any]], Any], values: list[Any]) -> Any:
        if not (self._usable and values):
            return None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1)) as database, database:
                database.text_factory = bytes
                database.executescript(_SETUP)
                return action(database, values)
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                with suppress(OSError):
                    self._path.unlink()
            elif code != sqlite3.SQLITE_BUSY:  # another run has it just now
                self._usable = False
                warn(f"embeddings are not being cached, as {self._path} cannot be used: {error}")
            return None


def _select(database: sqlite3.Connection, keys: list[bytes]) -> list[Any]:
    marks = ",".join("?" * len(keys))
    return database.execute(
        f"SELECT key, vector, checksum FROM vectors WHERE key IN ({marks})", keys
    ).fetchall()


def _insert(database: sqlite3.Connection, rows: list[Any]) -> None:
    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    if (pages - free) * size > _MOST_BYTES:  # the oldest go, and new vectors take their pages
        database.execute(
            "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY rowid LIMIT ?)",
            [2 * len(rows)],
        )
