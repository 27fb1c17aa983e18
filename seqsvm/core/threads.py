"""Our thread pool, for compiled code and BLAS calls that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class _Cancelled(BaseException):
    """Unwinds a thread whose work is no longer wanted."""


def thread_count() -> int:
    """`--threads`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _limit.get() or cores or 1


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    token = _limit.set(count)
    try:
        with _blas_threads(count):
            yield
    finally:
        _limit.reset(token)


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
        _stops.set((*_stops.get(), stop))
        try:
            for number in numbers:
                checkpoint()
                results[number] = pending[number]()
        except BaseException as failure:
            failures.append(failure)
            stop.set()

    workers = min(thread_count(), len(pending)) - nested
    with _blas_threads(None if nested else 1):
        futures = [_pool(thread_count()).submit(copy_context().run, drain) for _ in range(workers)]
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


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _blas_threads(count: int | None) -> AbstractContextManager[Any]:
    limiter: AbstractContextManager[Any] = (
        _blas().limit(limits=count, user_api="blas") if count else nullcontext()
    )
    return limiter


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
