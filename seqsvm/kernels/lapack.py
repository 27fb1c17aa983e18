"""Ctrl-C during a factorisation, which LAPACK does in one call that cannot be cut into pieces."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from seqsvm.core.threads import checkpoint

Result = TypeVar("Result")


def interruptibly(call: Callable[[], Result]) -> Result:
    """Wait for a call that releases the GIL. After Ctrl-C it runs to its end unheeded, on its own thread."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call)
    pool.shutdown(wait=False)
    while wait([future], timeout=0.1).not_done:
        checkpoint()
    return future.result()
