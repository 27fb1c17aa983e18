"""The resources that a piece of work may use."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from seqsvm.core.errors import Error
from seqsvm.core.executor import running_on
from seqsvm.core.files import use_cache
from seqsvm.core.memory import limit_memory, parse_size
from seqsvm.core.threads import limit_threads


@contextmanager
def resources(
    threads: int | None = None,
    memory: str | int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Iterator[None]:
    size = parse_size(memory) if isinstance(memory, str) else memory
    if threads is not None and threads < 1:
        raise Error(f"threads should be at least 1, not {threads}")
    if size is not None and size < 10**8:
        raise Error(f"a memory budget of {memory} is too small to run in; give it a unit, as in 4GB")
    with ExitStack() as stack:
        stack.enter_context(limit_threads(threads))
        stack.enter_context(limit_memory(size))
        stack.enter_context(use_cache(cache))
        if scheduler:
            from seqsvm.core.cluster import connected

            stack.enter_context(running_on(stack.enter_context(connected(scheduler))))
        yield
