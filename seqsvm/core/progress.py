"""How work in any layer tells the user what is happening."""

import contextlib
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import takewhile
from pathlib import Path

from seqsvm.core.scoped import scoped
from seqsvm.core.wording import shell_quote

Advance = Callable[[int], None]
"""Tells a step that so many more of its units are done."""

_PACKAGE = f"{Path(__file__).parent.parent}{os.sep}"


class Listener:
    """Hears of progress. This one, the default in Python, passes on warnings and nothing else."""

    is_command_line = False
    """Whether the user typed a command, and so should be told of flags and not of Python arguments."""

    def step(self, title: str, total: int | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda amount: None)

    def note(self, message: str) -> None:
        pass

    def expect(self, seconds: float | None) -> None:
        pass

    def warn(self, message: str) -> None:
        # Python shows a warning with a line of code. That should be the first line that is not ours, nor
        # contextlib's between two of ours.
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        our_frames = list(takewhile(lambda file: file.startswith((_PACKAGE, contextlib.__file__)), files))
        warnings.warn(message, stacklevel=len(our_frames) + 1)


# Innermost last. Only that one hears, and it may pass on what it hears.
_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=(Listener(),))


def current_listener() -> Listener:
    return _listeners.get()[-1]


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Within the block, this listener hears of all progress."""
    with scoped(_listeners, (*_listeners.get(), listener)):
        yield


def on_command_line() -> bool:
    """Whether this work was asked for by a `seqsvm` command, and not by a Python call."""
    return any(listener.is_command_line for listener in _listeners.get())


class _WithoutWarnings(Listener):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def step(self, title: str, total: int | None) -> AbstractContextManager[Advance]:
        return self._listener.step(title, total)

    def warn(self, message: str) -> None:
        pass


def without_warnings() -> AbstractContextManager[None]:
    """For a trial on items that are not the user's whole data: progress shows, but no note or warning."""
    return listening(_WithoutWarnings(current_listener()))


class _Deaf(Listener):
    def warn(self, message: str) -> None:
        pass


def unheard() -> AbstractContextManager[None]:
    """For a rehearsal, of which the user should hear nothing."""
    return listening(_Deaf())


def option(name: str, value: str | int | None = None) -> str:
    """An option as the user would type it, for a message that advises it.

    On the command line these are `--memory` and `--scheduler local`. In Python:

    >>> option("memory"), option("scheduler", "local")
    ('`memory=`', "`scheduler='local'`")

    Where the two differ by more than spelling, ask `on_command_line`.
    """
    if on_command_line():
        flag = "--" + name.replace("_", "-")
        return flag if value is None else f"{flag} {shell_quote(str(value))}"
    return f"`{name}=`" if value is None else f"`{name}={value!r}`"


def step(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce work that may take a while: `with step("Aligning", pairs) as advance: advance(done)`.

    Any thread may call `advance`. A step inside another gets a bar but no line of its own in a log.
    """
    return current_listener().step(title, total)


def note(message: str) -> None:
    """Say what was found or decided."""
    current_listener().note(message)


def expect(seconds: float | None) -> None:
    """Say about how long all the work that is left will take, or with None that this is no longer known."""
    for listener in _listeners.get():
        listener.expect(seconds)


def warn(message: str) -> None:
    """Say what the user should look into. A run shows each warning once, and keeps it for the report."""
    current_listener().warn(message)
