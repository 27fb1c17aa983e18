"""How work in any layer tells the user what is happening."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import takewhile
from pathlib import Path

Advance = Callable[[int], None]

_PACKAGE = f"{Path(__file__).parent.parent}{os.sep}"


class Listener:
    """Hears of progress. This one, the default in Python, passes on warnings and nothing else."""

    def step(self, title: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda amount: None)

    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        ours = takewhile(lambda file: file.startswith(_PACKAGE), files)
        warnings.warn(message, stacklevel=len(list(ours)) + 1)  # so that it points at the caller's line


_listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039


def current_listener() -> Listener:
    return _listener.get()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def step(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work that may take a while: `with step("Aligning", pairs) as advance: advance(done)`.

    Any thread may call `advance`. A step inside another gets a bar but no line of its own in a log.
    """
    return _listener.get().step(title, total)


def note(message: str) -> None:
    """Say what was found or decided."""
    _listener.get().note(message)


def warn(message: str) -> None:
    """Say what the user should look into. A run shows each warning once, and keeps it for the report."""
    _listener.get().warn(message)
