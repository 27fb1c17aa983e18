"""Progress in a Jupyter notebook: one output below the cell, which is redrawn while the work goes on."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field

from seqsvm.core.progress import Advance, Listener, listening, on_command_line
from seqsvm.core.wording import duration
from seqsvm.report.html import template

_SECONDS_BETWEEN_DRAWINGS = 0.5  # so a quick call, perhaps one of thousands, draws nothing
_LEAST_SECONDS_LEFT = 10


@dataclass(eq=False)
class _Step:
    title: str
    total: int | None
    done: int = 0
    started: float = field(default_factory=time.perf_counter)

    def advance(self, amount: int) -> None:
        self.done += amount

    @property
    def elapsed(self) -> str:
        return f"{time.perf_counter() - self.started:.0f} s"


class NotebookListener(Listener):
    """Keeps the notes so far and the steps under way. Warnings are Python's, as anywhere else."""

    def __init__(self) -> None:
        self._notes: list[str] = []
        self._steps: list[_Step] = []
        self._expected_end = 0.0

    @contextmanager
    def step(self, title: str, total: int | None) -> Iterator[Advance]:
        self._steps.append(step := _Step(title, total))
        try:
            yield step.advance
        finally:
            self._steps.remove(step)

    def note(self, message: str) -> None:
        self._notes.append(message)

    def expect(self, seconds: float | None) -> None:
        self._expected_end = 0.0 if seconds is None else time.perf_counter() + seconds

    def drawing(self) -> dict[str, str]:
        """The output as it now is, by MIME type."""
        notes, steps = list(self._notes), list(self._steps)  # other threads go on changing them
        seconds = self._expected_end - time.perf_counter()
        left = f"About {duration(seconds)} left in all" if steps and seconds >= _LEAST_SECONDS_LEFT else ""
        return {
            "text/plain": "\n".join([*notes, *(step.title for step in steps)]),
            "text/html": template("progress.html").render(notes=notes, steps=steps, left=left),
        }


@contextmanager
def showing_progress(keep_notes: bool = False) -> Iterator[None]:
    """In a notebook, show the block's progress until it ends; and with `keep_notes`, its notes after that."""
    if not _in_a_notebook() or on_command_line():
        yield
        return
    from IPython.display import DisplayHandle

    listener, output = NotebookListener(), DisplayHandle()
    ended, is_shown = threading.Event(), threading.Event()

    def draw(drawing: dict[str, str]) -> None:
        (output.update if is_shown.is_set() else output.display)(drawing, raw=True)
        is_shown.set()

    def keep_drawing() -> None:
        while not ended.wait(_SECONDS_BETWEEN_DRAWINGS):
            draw(listener.drawing())

    # The kernel knows which cell an output belongs to by a context variable.
    drawer = threading.Thread(target=copy_context().run, args=[keep_drawing], daemon=True)
    drawer.start()
    try:
        with listening(listener):
            yield
    finally:
        ended.set()
        drawer.join()
        if keep_notes:
            draw(listener.drawing())
        elif is_shown.is_set():
            draw({"text/plain": "", "text/html": ""})


def _in_a_notebook() -> bool:
    """A kernel has imported IPython already. Its shell in a terminal has no kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
