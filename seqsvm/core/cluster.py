"""The executor seam over `dask.distributed`."""

import asyncio
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.threads import checkpoint, limit_threads, thread_count
from seqsvm.core.wording import count

Result = TypeVar("Result")

CONNECT_SECONDS = 5
WORKER_SECONDS = 120
"""How long to wait with no worker at all, as when a batch queue has yet to start them."""
_HANDLES_KEPT = 3
_ATTEMPTS = 3


@contextmanager
def connected(address: str) -> Iterator["DaskCluster"]:
    """A scheduler by its address, or `local` for one worker process per core."""
    try:
        import distributed
    except ImportError:
        raise Error('--scheduler needs Dask; in the seqsvm folder, run: pip install ".[cluster]"') from None
    with ExitStack() as stack:
        scheduler: Any = address
        if address == "local":
            # With no memory limit, workers never spill (pickled) results to disk.
            options = {"dashboard_address": None, "memory_limit": 0, "silence_logs": logging.ERROR}
            scheduler = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=thread_count(), threads_per_worker=1, host="127.0.0.1", **options
                )
            )
        try:
            client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, asyncio.TimeoutError) as error:  # noqa: UP041
            raise Error(
                f"cannot reach a Dask scheduler at {address} ({error}); start one with `dask scheduler`, "
                "or use --scheduler local"
            ) from None
        stack.enter_context(client)
        cluster = DaskCluster(client, address)
        note(f"Using {count(cluster.wait_for_workers(), 'Dask worker')} at {address}")
        yield cluster


class DaskCluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._sent: OrderedDict[int, tuple[Any, Any]] = OrderedDict()

    def wait_for_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise Error(
                f"the scheduler at {self._address} has no workers; start some with `dask worker "
                f"{self._address}`"
            ) from None
        return len(self._client.nthreads())

    def map(self, function: Callable[[Any, Any], Result], shared: Any, jobs: list[Any]) -> Iterator[Result]:
        """Dask reruns what a lost worker was doing. If `shared` is lost with it, we send that again."""
        from distributed import KilledWorker

        done = 0
        for _ in range(_ATTEMPTS):
            try:
                handle = self._handle(shared)
                futures = [
                    self._client.submit(_call, function, handle, _Sealed(job), pure=False)
                    for job in jobs[done:]
                ]
                futures.reverse()
                while futures:
                    yield self._result(futures.pop())
                    done += 1
                return
            except KilledWorker:
                raise Error(
                    f"workers at {self._address} keep dying on one task; give them more memory"
                ) from None
            except (CancelledError, OSError):
                self._sent.pop(id(shared), None)
                if self._client.status != "running":
                    break
        raise Error(f"lost touch with the Dask cluster at {self._address}")

    def _handle(self, shared: Any) -> Any:
        if id(shared) not in self._sent:
            self.wait_for_workers()
            # Holding `shared` keeps its id from being reused.
            key = f"inputs-{secrets.token_hex(8)}"
            self._sent[id(shared)] = shared, self._client.scatter({key: _Sealed(shared)}, broadcast=True)[key]
            if len(self._sent) > _HANDLES_KEPT:
                self._sent.popitem(last=False)
        self._sent.move_to_end(id(shared))
        return self._sent[id(shared)][1]

    def _result(self, future: Any) -> Any:
        while True:
            checkpoint()
            try:
                return future.result(timeout=1)
            except TimeoutError:
                self.wait_for_workers()


class _Sealed:
    """Keeps Dask from looking inside a tuple, list or dataclass for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _call(function: Callable[[Any, Any], Result], shared: _Sealed, job: _Sealed) -> Result:
    with limit_threads(1):  # a worker's cores are shared out by Dask
        return function(shared.value, job.value)
