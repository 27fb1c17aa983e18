"""The memory budget."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import psutil

from seqsvm.core.errors import Error

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_CGROUP_FILES = [  # (limit, usage, the statistic for file pages that the kernel can drop), versions 2 and 1
    ("memory.max", "memory.current", "inactive_file"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "total_inactive_file"),
]
_SHARE_BEFORE_TRIMMING = 0.15  # taking memory again is slow, so keep it while there is plenty

_budget: ContextVar[int | None] = ContextVar("budget", default=None)


def parse_size(text: str) -> int:
    """Bytes, from a size as people write it.

    >>> parse_size("1.5GB"), parse_size("2 KiB")
    (1500000000, 2048)
    """
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmgt]?)(i?)b?", text.strip().lower())
    if not match:
        raise Error(f"cannot read the size {text!r}; write it like 4GB or 500MB")
    number, unit, binary = match.groups()
    return int(float(number) * (1024 ** list(_UNITS).index(unit) if binary else _UNITS[unit]))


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


def give_back() -> None:
    """Return freed memory to the system. The GNU allocator keeps it otherwise, where it counts as held."""
    with suppress(AttributeError, OSError, TypeError):  # another C library, or Windows
        ctypes.CDLL(None).malloc_trim(0)


def free(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """What the machine, or the container that we run in, can still give us."""
    available = int(psutil.virtual_memory().available)
    for limit, usage, droppable in _CGROUP_FILES:
        with suppress(OSError, ValueError):  # no such cgroup, or its limit is "max"
            words = (cgroup / usage).with_name("memory.stat").read_text().split()
            statistics = dict(zip(words[::2], words[1::2], strict=True))
            used = int((cgroup / usage).read_text()) - int(statistics.get(droppable, 0))
            available = min(available, int((cgroup / limit).read_text()) - used)
    return available


def budget() -> int:
    """The most that this process may hold: `--memory`, or else what it has and what is free."""
    return _budget.get() or resident() + free()


def headroom() -> int:
    """What may still be allocated."""
    if resident() > _SHARE_BEFORE_TRIMMING * budget():
        give_back()
    return max(budget() - resident(), 0)


@contextmanager
def limit_memory(size: int | None) -> Iterator[None]:
    token = _budget.set(size)
    try:
        yield
    finally:
        _budget.reset(token)


def reserve(size: float, purpose: str, options: str = "use fewer items") -> None:
    """Refuse, before allocating, what would not fit."""
    if size > headroom():
        raise Error(
            f"{purpose} needs {format_size(size)}, but only {format_size(headroom())} of the "
            f"{format_size(budget())} memory budget is left; raise --memory, or {options}"
        )
