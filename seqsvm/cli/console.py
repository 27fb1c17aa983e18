"""Progress and warnings on standard error: bars on a terminal, plain lines elsewhere."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from seqsvm.core.progress import Advance, Listener
from seqsvm.core.scoped import scoped
from seqsvm.core.wording import duration, printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_STYLES = {"note": "dim", "warning": "yellow", "error": "red", "": ""}
_SECONDS_BETWEEN_LINES = 20
_LEAST_SECONDS_LEFT = 10  # less is not worth saying

# How many steps the running code is inside.
_depth: ContextVar[int] = ContextVar("depth", default=0)


def results_console() -> "Console":
    """Standard output, for tables. In a file or a pipe they have a fixed width."""
    from rich.console import Console

    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 110)


@cache
def _terminal() -> "Console":
    from rich.console import Console

    return Console(stderr=True, highlight=False, markup=False, emoji=False)


def from_here(message: str) -> str:
    """A pipeline's paths are absolute. Those below the current folder read better as the user typed them."""
    try:
        here = f"{Path.cwd()}{os.sep}"
    except OSError:  # it has been deleted
        return message
    return re.sub(rf"(?<![^\s(]){re.escape(here)}(?=\S)", "", message)


def say(message: str, level: Literal["note", "warning", "error", ""] = "") -> None:
    """Write one line to standard error."""
    line = printable(from_here(message))
    if level in ("warning", "error"):
        line = f"{level}: {line}"
    if sys.stderr.isatty():
        _terminal().print(line, style=_STYLES[level], soft_wrap=True)
    else:
        print(line, file=sys.stderr, flush=True)


class QuietListener(Listener):
    """Warnings only, each once."""

    is_command_line = True

    def __init__(self) -> None:
        self._warned: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            say(message, "warning")


class ConsoleListener(QuietListener):
    """Notes and steps as well as warnings."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: Progress | None = None
        self._lock = threading.Lock()
        self._expected_end: float | None = None

    def expect(self, seconds: float | None) -> None:
        self._expected_end = None if seconds is None else time.perf_counter() + seconds

    def time_left(self) -> str:
        """Of all the work, in words; or nothing if that is unknown, short or overdue."""
        seconds = (self._expected_end or 0) - time.perf_counter()
        return f"about {duration(seconds)} left in all" if seconds >= _LEAST_SECONDS_LEFT else ""

    def note(self, message: str) -> None:
        say(message, "note")

    @contextmanager
    def step(self, title: str, total: int | None) -> Iterator[Advance]:
        start, depth = time.perf_counter(), _depth.get()
        show = self._bar if sys.stderr.isatty() else self._lines
        with scoped(_depth, depth + 1), show("  " * depth + title, total) as advance:
            yield advance
        if not depth:
            say(_joined(f"{title} ({time.perf_counter() - start:.1f} s)", self.time_left()), "note")

    @contextmanager
    def _lines(self, title: str, total: int | None) -> Iterator[Advance]:
        """In a log, a long step shows now and then that it is alive."""
        done = 0
        start = last = time.perf_counter()

        def advance(amount: int) -> None:
            nonlocal done, last
            done += amount
            if total and done and time.perf_counter() - last > _SECONDS_BETWEEN_LINES:
                last = time.perf_counter()
                to_go = duration((last - start) * (total - done) / done)
                say(_joined(f"{title}: {done / total:.0%}, about {to_go} to go", self.time_left()))

        yield advance

    @contextmanager
    def _bar(self, title: str, total: int | None) -> Iterator[Advance]:
        """A bar in the one live display, which lasts for as long as it has any."""
        with self._lock:
            if self._bars is None:
                self._bars = _new_bars(self.time_left)
                self._bars.start()
            bars = self._bars
            task = bars.add_task(printable(title), total=total)
        try:
            yield lambda amount: bars.advance(task, amount)
        finally:
            with self._lock:
                bars.remove_task(task)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


def _joined(line: str, time_left: str) -> str:
    return f"{line}; {time_left}" if time_left else line


def _new_bars(time_left: Callable[[], str]) -> "Progress":
    from rich import progress, text

    class TimeLeft(progress.ProgressColumn):
        """A step's own time to go, if it counts its work; or else that of all the work, on the first bar."""

        def render(self, task: progress.Task) -> text.Text:
            if task.time_remaining:
                return text.Text(f"about {duration(task.time_remaining)} to go")
            return text.Text(time_left() if task.id == 0 else "")

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        TimeLeft(),
        console=_terminal(),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
