"""The resources that a piece of work may use, and the record that a run keeps of itself."""

import platform
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from importlib import metadata

from seqsvm.core.errors import Error
from seqsvm.core.executor import running_on
from seqsvm.core.files import use_cache
from seqsvm.core.memory import limit_memory, parse_size
from seqsvm.core.progress import Advance, Listener
from seqsvm.core.threads import limit_threads


@contextmanager
def resources(
    threads: int | None = None,
    memory: str | int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Iterator[None]:
    size = parse_size(memory) if isinstance(memory, str) else memory
    if threads is not None and threads < 1:
        raise Error(f"threads should be at least 1, not {threads}")
    if size is not None and size < 10**8:
        raise Error(f"a memory budget of {memory} is too small to run in; give it a unit, as in 4GB")
    with ExitStack() as stack:
        stack.enter_context(limit_threads(threads))
        stack.enter_context(limit_memory(size))
        stack.enter_context(use_cache(cache))
        if scheduler:
            from seqsvm.core.cluster import connected

            stack.enter_context(running_on(stack.enter_context(connected(scheduler))))
        yield


def versions() -> dict[str, str]:
    from seqsvm import __version__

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
