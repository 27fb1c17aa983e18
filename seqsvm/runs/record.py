"""The record that a run keeps of itself: versions, warnings and timings."""

import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import metadata

from seqsvm.core.progress import Advance, Listener
from seqsvm.core.version import __version__


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "scikit-learn", "nltk")}
    return {"seqsvm": __version__, "python": platform.python_version(), **libraries}


class Recorder(Listener):
    """Passes everything on, each warning once, and keeps the warnings and the steps' times."""

    def __init__(self, listener: Listener) -> None:
        self.warnings: list[str] = []
        self.seconds: dict[str, float] = {}
        self.started = datetime.now(UTC)
        self._listener, self._lock = listener, threading.Lock()

    def elapsed(self) -> float:
        return round((datetime.now(UTC) - self.started).total_seconds(), 3)

    @contextmanager
    def step(self, title: str, total: int | None) -> Iterator[Advance]:
        start = time.perf_counter()
        with self._listener.step(title, total) as advance:
            yield advance
        with self._lock:
            self.seconds[title] = round(self.seconds.get(title, 0) + time.perf_counter() - start, 3)

    def note(self, message: str) -> None:
        self._listener.note(message)

    def warn(self, message: str) -> None:
        with self._lock:
            if message in self.warnings:
                return
            self.warnings.append(message)
        self._listener.warn(message)
