"""The resources that a piece of work may use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from seqsvm.core import cgroups
from seqsvm.core.cluster import connected
from seqsvm.core.errors import Error
from seqsvm.core.executor import running_on
from seqsvm.core.files import use_cache
from seqsvm.core.memory import limit_memory, parse_size
from seqsvm.core.threads import limit_threads, thread_count

_LEAST_MEMORY = 10**8


@contextmanager
def resources(
    threads: int | None = None,
    memory: str | int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Iterator[None]:
    """Within the block, work obeys the options of these names that `seqsvm run` has."""
    size = parse_size(memory) if isinstance(memory, str) else memory
    if size is not None and size < _LEAST_MEMORY:
        raise Error(f"a memory budget of {memory} is too small to run in; give it a unit, as in 4GB")
    if threads is None and cgroups.cpu_quota():
        threads = thread_count()  # BLAS does not know of the quota, and would start a thread for every core
    with ExitStack() as stack:
        stack.enter_context(limit_threads(threads))
        stack.enter_context(limit_memory(size))
        stack.enter_context(use_cache(cache))
        if scheduler:
            cluster = stack.enter_context(connected(scheduler))
            stack.enter_context(running_on(cluster))
        yield
