"""The record that a run keeps of itself: versions, warnings and timings."""

import json
import platform
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from pydantic import BaseModel

from seqsvm.core.progress import Advance, Listener
from seqsvm.core.version import __version__
from seqsvm.runs.folder import RECORD
from seqsvm.runs.short_paths import with_short_paths


def versions() -> dict[str, str]:
    """The versions of seqsvm, Python and the libraries that a run's numbers depend on."""
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "scikit-learn", "nltk")}
    return {"seqsvm": __version__, "python": platform.python_version(), **libraries}


class StoredRecord(BaseModel):
    """As much of run.json as is read again."""

    pipeline: str = ""
    inputs: dict[str, str] = {}
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def read_record(folder: Path) -> StoredRecord | None:
    """None if it is missing or damaged."""
    try:
        # pydantic's own parser refuses the lone surrogates that stand for a file name's undecodable bytes.
        return StoredRecord.model_validate(json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


class Recorder(Listener):
    """Keeps a run's warnings and timings, and passes all on to `listener`, each warning only once."""

    def __init__(self, listener: Listener) -> None:
        self.started = datetime.now(UTC)
        self.warnings: list[str] = []
        """As the report gives them. Reports are shared, so these have no absolute paths."""
        self.seconds: dict[str, float] = {}
        """By title, the wall time during which any step of that title was under way."""
        self.forecast: dict[str, float] = {}
        """What was foreseen of the run before it trained, by its keys in run.json."""
        self._listener = listener
        self._lock = threading.Lock()
        self._heard: set[str] = set()
        self._open_steps: Counter[str] = Counter()
        self._opened_at: dict[str, float] = {}

    def elapsed(self) -> float:
        return round((datetime.now(UTC) - self.started).total_seconds(), 3)

    @contextmanager
    def step(self, title: str, total: int | None) -> Iterator[Advance]:
        # Steps of one title may nest, or overlap on threads. The first starts the clock; the last stops it.
        with self._lock:
            self._open_steps[title] += 1
            self._opened_at.setdefault(title, time.perf_counter())
        try:
            with self._listener.step(title, total) as advance:
                yield advance
        finally:
            with self._lock:
                self._open_steps[title] -= 1
                if not self._open_steps[title]:
                    seconds = time.perf_counter() - self._opened_at.pop(title)
                    self.seconds[title] = self.seconds.get(title, 0) + seconds

    def note(self, message: str) -> None:
        self._listener.note(message)

    def warn(self, message: str) -> None:
        with self._lock:
            if message in self._heard:
                return
            self._heard.add(message)
            self.warnings.append(with_short_paths(message))
        self._listener.warn(message)
