"""Stage results kept on disk between runs."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.files import cache_folder, caching, written_aside
from seqsvm.core.memory import parse_size
from seqsvm.core.progress import note
from seqsvm.core.state import size_in_bytes
from seqsvm.storage.archive import opened_archive, read_arrays, read_contents, write_archive
from seqsvm.storage.codec import decode, encode

RESULT_FOLDERS = ("stages", "embeddings")
"""The cache's folders that can be computed again. Downloaded corpora are not among them."""

_LEAST_SECONDS = 0.5
_BYTES_PER_SECOND = 300e6  # a cautious rate for writing an entry and reading it back once
_ABANDONED_SECONDS = 3600


def size_limit() -> int:
    return parse_size(os.environ.get("SEQSVM_CACHE_SIZE") or "10GB")


def cached(key: Callable[[], str], compute: Callable[[], Any]) -> tuple[Any, bool]:
    """The stored result, or else a new one, and whether it was the stored one.

    A new result is stored if it took longer to compute than it will to read. The cache never fails a run.
    """
    if not caching():
        return compute(), False
    path = cache_folder() / "stages" / f"{key()}.zip"
    if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises in a folder that we may not read)
        try:
            with opened_archive(path) as archive:
                result = decode(read_contents(archive), read_arrays(archive))
        except Error:
            note("A cache entry could not be read, so it is computed again")
        else:
            with suppress(OSError):
                os.utime(path)
            return result, True
    start = time.perf_counter()
    result = compute()
    size = size_in_bytes(result)
    if _worth_storing(time.perf_counter() - start, size) and size <= size_limit():
        try:
            _make_room(path.parent, size)
            arrays: list[Array] = []
            with written_aside(path) as aside:
                write_archive(aside, encode(result, arrays), arrays)
        except (Error, OSError) as error:
            note(f"Not cached: {error}")
    return result, False


def _worth_storing(seconds: float, size: int) -> bool:
    return seconds > _LEAST_SECONDS + size / _BYTES_PER_SECOND


def _make_room(folder: Path, size: int) -> None:
    """Drop the entries used longest ago, and what killed runs left half written."""
    entries = []
    for path in folder.glob("*.zip"):
        with suppress(FileNotFoundError):  # another run got there first
            status = path.stat()
            if not path.name.startswith("."):
                entries.append((status.st_mtime, status.st_size, path))
            elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                path.unlink()
    for _, entry_size, path in sorted(entries, reverse=True):
        size += entry_size
        if size > size_limit():
            path.unlink(missing_ok=True)


def folder_size(name: str) -> int:
    return sum(path.stat().st_size for path in (cache_folder() / name).rglob("*") if path.is_file())


def clear_cache() -> None:
    for name in RESULT_FOLDERS:
        with suppress(FileNotFoundError):
            shutil.rmtree(cache_folder() / name)
