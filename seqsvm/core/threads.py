"""Our thread pool, for compiled code and BLAS calls that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from seqsvm.core import cgroups
from seqsvm.core.errors import Error
from seqsvm.core.scoped import scoped

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")

# joblib sets the first in each of its worker processes, so that together they do not overload the machine.
_LIMIT_VARIABLES = ("OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)
# One event for each `in_threads` call that this code is working for. Setting any of them cancels it.
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class _Cancelled(BaseException):
    """Unwinds a thread whose work is no longer wanted."""


def thread_count() -> int:
    """The threads that were asked for; or else one for each core that this process is allowed.

    That is the least of its CPU affinity, its control group's quota, and the environment's limits.
    """
    if asked := _limit.get():
        return asked
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores, cgroups.cpu_quota(), *map(_limit_in_environment, _LIMIT_VARIABLES)]
    return min((limit for limit in limits if limit), default=1)


def _limit_in_environment(variable: str) -> int | None:
    """OpenMP allows a list such as "4,2", whose first number is for the outermost level."""
    first = os.environ.get(variable, "").partition(",")[0].strip()
    return int(first) if first.isdecimal() else None


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Within the block, use so many threads, in BLAS too. None keeps whatever limit there already is.

    >>> with limit_threads(3), limit_threads(None):
    ...     thread_count()
    3
    """
    if count is None:
        yield
        return
    if count < 1:
        raise Error(f"threads should be at least 1, not {count}")
    with scoped(_limit, count), _blas_threads(count):
        yield


def checkpoint() -> None:
    """Stop here if the user pressed Ctrl-C or a sibling task failed. Long loops call this often."""
    if any(stop.is_set() for stop in _stops.get()):
        raise _Cancelled


def spans(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into pieces of at most `size`."""
    return [slice(start, min(start + size, total)) for start in range(0, total, max(size, 1))]


def strips(rows: int, width: int, cells: int = 2**23) -> list[slice]:
    """Cut the rows of a (rows, width) array into strips of about `cells` values, at least one row each.

    >>> strips(5, 100, cells=250)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return spans(rows, cells // max(width, 1) + 1)


def in_threads(function: Callable[[Piece], Result], pieces: Iterable[Piece]) -> list[Result]:
    """`[function(piece) for piece in pieces]` on this machine's cores, with BLAS on one thread in each.

    Calls may nest: a pool thread works through its own pieces, and idle threads join in.
    """
    pending = [partial(function, piece) for piece in pieces]
    nested = bool(_stops.get())
    if len(pending) <= 1:
        return [work() for work in pending]
    results: dict[int, Result] = {}
    numbers = iter(range(len(pending)))
    stop = threading.Event()
    failures: list[BaseException] = []

    def drain() -> None:
        """Take pieces until none is left. Every thread draws from the one iterator."""
        _stops.set((*_stops.get(), stop))
        try:
            for number in numbers:
                checkpoint()
                results[number] = pending[number]()
        except BaseException as failure:
            failures.append(failure)
            stop.set()

    threads = thread_count()
    helpers = min(threads, len(pending))
    if nested:
        helpers -= 1  # this thread is one of the pool's, and does its share
    with nullcontext() if nested else _blas_threads(1):
        futures = [_pool(threads).submit(copy_context().run, drain) for _ in range(helpers)]
        try:
            if nested:
                copy_context().run(drain)
                futures = [future for future in futures if not future.cancel()]
            while wait(futures, timeout=0.2).not_done:  # on Windows an endless wait ignores Ctrl-C
                pass
        finally:
            stop.set()
    if failures:
        raise failures[0]
    # A cancelled helper stays in the pool's queue until a thread is idle. It must keep nothing alive.
    pending.clear()
    return [results.pop(number) for number in sorted(results)]


def interruptibly(call: Callable[[], Result]) -> Result:
    """Wait for one long call that releases the GIL, such as a LAPACK factorisation, and still hear Ctrl-C.

    After Ctrl-C the call runs to its end on its own thread, and its result is dropped.
    """
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call)
    pool.shutdown(wait=False)
    while wait([future], timeout=0.1).not_done:
        checkpoint()
    return future.result()


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix="seqsvm")


def one_blas_thread() -> AbstractContextManager[object]:
    """For results that must not depend on the number of threads, as BLAS's rounding does."""
    return nullcontext() if _stops.get() else _blas_threads(1)  # within `in_threads` it has one already


def _blas_threads(count: int) -> AbstractContextManager[object]:
    limiter: AbstractContextManager[object] = _blas().limit(limits=count, user_api="blas")
    return limiter


@cache
def _blas() -> "ThreadpoolController":
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
