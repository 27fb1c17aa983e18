"""Results kept on disk between runs.

An entry is one archive file. All entries share one size limit, and those used longest ago go first. The
cache only ever saves time: an entry that cannot be read or written never fails a run.
"""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.files import cache_folder, caching, written_aside
from seqsvm.core.memory import parse_size
from seqsvm.core.progress import note
from seqsvm.core.state import size_in_bytes
from seqsvm.storage.archive import opened_archive, read_arrays, read_contents, write_archive
from seqsvm.storage.codec import decode, encode

Result = TypeVar("Result")

STAGES, EMBEDDINGS = "stages", "embeddings"
RESULT_FOLDERS = (STAGES, EMBEDDINGS)
"""The cache's folders that can be computed again. Downloaded corpora are not among them."""

# The cache may be given a folder that holds other files, so only those with our names are ever deleted.
# The first release left its embeddings in vectors.sqlite.
_ENTRY_NAME = re.compile(r"(\.partial-\w+-)?([0-9a-f]{32}[0-9a-f-]*\.zip|vectors\.sqlite)")
_LEAST_SECONDS = 0.5
_BYTES_PER_SECOND = 300e6  # a cautious rate for writing an entry and reading it back once
_ABANDONED_SECONDS = 3600


def size_limit() -> int:
    """The most bytes that all entries may take."""
    return parse_size(os.environ.get("SEQSVM_CACHE_SIZE") or "10GB")


def cached(key: Callable[[], str], compute: Callable[[], Result]) -> tuple[Result, bool]:
    """The stored result, or else a new one, and whether it was the stored one.

    `key` gives a digest, in 32 hexadecimal digits, of all that the result depends on; it is not called when
    caching is off. A new result is stored if it took longer to compute than it will to read.
    """
    if not caching():
        return compute(), False
    path = cache_folder() / STAGES / f"{key()}.zip"
    result: Result | None = read_entry(path)
    if result is not None:
        return result, True
    start = time.perf_counter()
    result = compute()
    if _worth_storing(time.perf_counter() - start, size_in_bytes(result)):
        write_entry(path, result)
    return result, False


def read_entry(path: Path) -> Any:
    """What was written there, or None if it is absent or damaged. Reading counts as use."""
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises in a folder that we may not read)
        return None
    try:
        with opened_archive(path) as archive:
            value = decode(read_contents(archive), read_arrays(archive))
    except Error:
        note("A cache entry could not be read, so it is computed again")
        return None
    with suppress(OSError):
        os.utime(path)
    return value


def write_entry(path: Path, value: object) -> bool:
    """Store anything that a `State` can hold, at a `.zip` path in a result folder. True if that worked."""
    size = size_in_bytes(value)
    if size > size_limit():
        return False
    try:
        _make_room(size)
        arrays: list[Array] = []
        with written_aside(path) as aside:
            write_archive(aside, encode(value, arrays), arrays)
    except (Error, OSError) as error:
        note(f"Not cached: {error}")
        return False
    return True


def folder_size(name: str) -> int:
    """The bytes in one of the cache's folders."""
    return sum(path.stat().st_size for path in (cache_folder() / name).rglob("*") if path.is_file())


def clear_cache() -> None:
    """Delete every entry."""
    for path in _entries():
        path.unlink(missing_ok=True)


def _entries() -> list[Path]:
    """With any that are half written."""
    paths = (path for name in RESULT_FOLDERS for path in (cache_folder() / name).glob("*"))
    return [path for path in paths if _ENTRY_NAME.fullmatch(path.name)]


def _worth_storing(seconds: float, size: int) -> bool:
    return seconds > _LEAST_SECONDS + size / _BYTES_PER_SECOND


def _make_room(needed: int) -> None:
    """Drop the entries used longest ago, and what killed runs left half written."""
    entries = []
    for path in _entries():
        with suppress(FileNotFoundError):  # another run got there first
            status = path.stat()
            if not path.name.startswith("."):
                entries.append((status.st_mtime, status.st_size, path))
            elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                path.unlink()
    room = size_limit() - needed
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            path.unlink(missing_ok=True)
