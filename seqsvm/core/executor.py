"""The seam between work and where it runs: this machine's threads, or a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from typing import Protocol, TypeVar

from seqsvm.core.scoped import scoped
from seqsvm.core.threads import in_threads

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")


class Cluster(Protocol):
    """Other machines that can run a function for us."""

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: list[Job]
    ) -> Iterator[Result]:
        """The results in order, with `shared` sent to each worker once."""


_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def current_cluster() -> Cluster | None:
    return _cluster.get()


def running_on(cluster: Cluster | None) -> AbstractContextManager[None]:
    """Within the block `spread` uses this cluster, or with None this machine's threads."""
    return scoped(_cluster, cluster)


def spread(function: Callable[[Shared, Job], Result], shared: Shared, jobs: Iterable[Job]) -> list[Result]:
    """`[function(shared, job) for job in jobs]`, on the cluster if there is one and on threads if not.

    `function` is a top-level function that returns its result and changes no argument. `shared` is the
    one large thing, such as a Gram source: the same object is sent to each worker only once. Jobs are
    small. Work that fills an array in place uses `in_threads` instead.
    """
    if cluster := current_cluster():
        return list(cluster.map(function, shared, list(jobs)))
    return in_threads(partial(function, shared), jobs)
