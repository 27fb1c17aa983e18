"""The memory budget."""

import ctypes
import math
import re
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import psutil
from pydantic import ByteSize, TypeAdapter, ValidationError

from seqsvm.core import cgroups
from seqsvm.core.errors import Error
from seqsvm.core.progress import on_command_line, option
from seqsvm.core.scoped import scoped

# Taking memory back from the system is slow, so what we free is kept until we hold this share of the budget.
_SHARE_BEFORE_TRIMMING = 0.15
LEAST_PIECE = 2 * 10**7
"""However little memory is left, a piece of work may take this many bytes."""

_budget: ContextVar[int | None] = ContextVar("budget", default=None)


class OverBudget(Error):
    """Work was refused because the process would then hold `total` bytes."""

    def __init__(self, message: str, total: int = 0) -> None:
        super().__init__(message)
        self.total = total


@cache
def parse_size(text: str) -> int:
    """Bytes, from a size as people write it.

    >>> parse_size("1.5GB"), parse_size("2 KiB")
    (1500000000, 2048)
    """
    written = text.strip().lower()
    # ByteSize reads only the start of the text, so it would take "1,5GB" for one byte. It also reads bits.
    if re.fullmatch(r"\d*\.?\d+ *([kmgt]i?)?b?", written):
        with suppress(ValidationError):
            # It knows "GiB" but not "Gi", which is how Kubernetes writes that.
            return int(TypeAdapter(ByteSize).validate_python(written.removesuffix("b") + "b"))
    raise Error(f"cannot read the size {text!r}; write it like 4GB or 500MB")


def format_size(size: float) -> str:
    """A size for people.

    >>> format_size(368_870_436), format_size(4e10)
    ('369 MB', '40.0 GB')
    """
    if size >= 1e9:
        return f"{size / 1e9:,.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def resident() -> int:
    """What this process holds now."""
    return int(psutil.Process().memory_info().rss)


def peak() -> int:
    """The most that this process has held, where the system says; or else what it holds now."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text()):
            return int(found[1]) * 1024
    return resident()


def give_back() -> None:
    """Return freed memory to the system. The GNU allocator keeps it otherwise, where it counts as held."""
    with suppress(AttributeError, OSError, TypeError):  # another C library, or Windows
        ctypes.CDLL(None).malloc_trim(0)


def reuse_freed_memory() -> None:
    """For a process of ours that works through batches of one size, as `seqsvm predict` does.

    The GNU allocator otherwise maps each batch's arrays afresh, and the page faults take a third of the time.
    """
    trim_threshold, mmap_threshold = -1, -3  # the numbers of these options in <malloc.h>
    with suppress(AttributeError, OSError, TypeError):  # another C library, or Windows
        library = ctypes.CDLL(None)
        library.mallopt(mmap_threshold, 32 * 10**6)
        library.mallopt(trim_threshold, 64 * 10**6)


def free() -> int:
    """What the machine can still give us, within the limits of the job or container that we run in."""
    available = int(psutil.virtual_memory().available)
    allowed = cgroups.memory_left()
    return available if allowed is None else min(available, allowed)


def budget() -> int:
    """The most that this process may hold: `--memory`, or else what it has and what is free."""
    return _budget.get() or resident() + free()


def headroom() -> int:
    """What may still be allocated."""
    if resident() > _SHARE_BEFORE_TRIMMING * budget():
        give_back()
    return max(budget() - resident(), 0)


def pieces_needed(size: float) -> int:
    """Into how many pieces to cut work of `size` bytes, so that each takes at most half of what is left.

    >>> with limit_memory(resident() + 10**9):
    ...     pieces_needed(4e8), pieces_needed(1.8e9)
    (1, 4)
    """
    if size <= LEAST_PIECE or 2 * size <= budget() - resident():
        return 1
    return math.ceil(size / max(headroom() / 2, LEAST_PIECE))


def limit_memory(size: int | None) -> AbstractContextManager[None]:
    """Within the block, the budget is so many bytes, or with None whatever is free."""
    return scoped(_budget, size)


def reserve(size: float, purpose: str, options: str = "use fewer items") -> None:
    """Refuse, before allocating, what would not fit. `options` says how else the user could make it fit."""
    if size > headroom():
        raise OverBudget(
            f"{purpose} needs {format_size(size)}, but only {format_size(headroom())} of the "
            f"{format_size(budget())} memory budget is left; {_how_to_get_more()}, or {options}",
            resident() + int(size),
        )


def beyond_budget(total: float, purpose: str, options: str) -> Error:
    """The refusal of work during which the whole process would hold `total` bytes."""
    digit = 10**8 if total >= 1e9 else 10**6  # the last that is shown; the figure is rounded up to it
    return Error(
        f"{purpose} needs {format_size(math.ceil(total / digit) * digit)}, but the memory budget is "
        f"{format_size(budget())}; {_how_to_get_more()}, or {options}"
    )


def _how_to_get_more() -> str:
    """Not every Python call takes a budget, so in Python raising it is advised only if one was given."""
    if on_command_line() or _budget.get():
        return f"raise {option('memory')}"
    return "free some memory"
