"""Running work on a Dask cluster. This is the one implementation of `executor.Cluster`."""

import os
import pkgutil
import secrets
import subprocess
import sys
import tempfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from logging import ERROR
from pathlib import Path
from socket import gethostname
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from seqsvm.core.errors import Error
from seqsvm.core.progress import Listener, listening, note, on_command_line, option
from seqsvm.core.threads import checkpoint, limit_threads, thread_count
from seqsvm.core.version import __version__
from seqsvm.core.wording import count

if TYPE_CHECKING:  # Dask is optional, so each function imports it when it runs
    from distributed import Client, Future

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")
Content = TypeVar("Content")

CONNECT_SECONDS = 5
WORKER_SECONDS = 120
"""How long to wait with no worker at all, as when a batch queue has yet to start them."""
_INPUTS_KEPT = 3
_ATTEMPTS = 3
_VERSION_NAME = "seqsvm:__version__"


@contextmanager
def connected(address: str) -> Iterator["DaskCluster"]:
    """Connect to the scheduler at an address or, for `local`, start one worker process per core."""
    if find_spec("distributed") is None:
        raise Error(f'{option("scheduler")} needs Dask; in the seqsvm folder, run: pip install ".[cluster]"')
    with _local_client(thread_count()) if address == "local" else _client_at(address) as client:
        _check_scheduler(client, address)
        with _copies_kept(client):
            cluster = DaskCluster(client, address)
            note(f"Using {count(cluster.wait_for_workers(), 'Dask worker')} at {address}")
            yield cluster


def _client_at(address: str) -> "Client":
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Error(
            f"cannot reach a Dask scheduler at {address} ({error}); start one with `dask scheduler`, "
            f"or use {option('scheduler', 'local')}"
        ) from None


@contextmanager
def _local_client(workers: int) -> Iterator["Client"]:
    """A scheduler in this process, and workers that are started by the `dask worker` command.

    `LocalCluster` can start workers too. But each of them would run the user's script again unless it has
    a `__main__` guard, and starting them sets OMP_NUM_THREADS to 1 in this process for good.
    """
    from distributed import LocalCluster

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        scheduler = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, silence_logs=ERROR)
        )
        address, log = scheduler.scheduler_address, folder / "workers.log"
        process = stack.enter_context(_worker_process(address, workers, log))
        client = stack.enter_context(_client_at(address))
        for _ in range(WORKER_SECONDS):
            with suppress(TimeoutError):
                client.wait_for_workers(workers, timeout=1)
                break
            if process.poll() is not None:
                last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise Error(f"the local Dask workers did not start: {last_line}")
        yield client


@contextmanager
def _worker_process(address: str, workers: int, log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """One process that starts the workers. They end when it does."""
    command = [sys.executable, "-P", "-m", "dask", "worker", address, "--host", "127.0.0.1"]
    command += ["--nworkers", str(workers), "--nthreads", "1", "--local-directory", str(log.parent)]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command += ["--memory-limit", "0"]  # with no limit, workers never spill pickled results to disk
    # With our search path the workers find the same seqsvm, and the modules of the user's own stages.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(p).absolute()) for p in sys.path)}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def _check_scheduler(client: "Client", address: str) -> None:
    """The scheduler unpickles each task before it passes it on, so it needs seqsvm as the workers do."""
    try:
        version = client.run_on_scheduler(pkgutil.resolve_name, _VERSION_NAME)
    except ImportError as error:
        version = error
    _require_our_version(f"the Dask scheduler at {address}", version)


def _check_workers(client: "Client") -> None:
    for address, version in client.run(pkgutil.resolve_name, _VERSION_NAME, on_error="return").items():
        if not isinstance(version, OSError):  # a worker that has just been lost will get no task
            _require_our_version(f"the Dask worker at {address}", version)


def _require_our_version(who: str, version: str | Exception) -> None:
    if version != __version__:
        found = f"has seqsvm {version}" if isinstance(version, str) else f"cannot import seqsvm ({version})"
        raise Error(f"{who} {found}; install seqsvm {__version__} for the scheduler and for every worker")


@contextmanager
def _copies_kept(client: "Client") -> Iterator[None]:
    """Pause Dask's active memory manager.

    Every two seconds it deletes the copies of data that no task is waiting for. Between two batches of
    tasks that is all but one copy of the Gram matrix, which every other worker would have to fetch again.
    """
    was_running = client.amm.running()
    if was_running:
        client.amm.stop()
    try:
        yield
    finally:
        if was_running and client.status == "running":
            with suppress(OSError):  # the scheduler has gone
                client.amm.start()


class _Sealed(Generic[Content]):
    """Keeps Dask from looking inside a tuple, list or dataclass for tasks."""

    def __init__(self, value: Content) -> None:
        self.value = value


class DaskCluster:
    """A connected cluster, and the shared inputs that its workers hold for us."""

    def __init__(self, client: "Client", address: str) -> None:
        self._client = client
        self._address = address
        # By `id`, least recently used first. Holding the input itself keeps its id from being reused.
        self._sent: OrderedDict[int, tuple[object, Future]] = OrderedDict()

    def wait_for_workers(self) -> int:
        """How many workers there are, once there is one."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise Error(
                f"the scheduler at {self._address} has no workers; start some with `dask worker "
                f"{self._address}`"
            ) from None
        return len(self._client.nthreads())

    def map(
        self, function: Callable[[Shared, Job], Result], shared: Shared, jobs: list[Job]
    ) -> Iterator[Result]:
        """The results in order.

        Dask itself reruns what a lost worker was doing. If `shared` was lost too, we send it again.
        """
        from distributed import KilledWorker

        done = 0
        for _ in range(_ATTEMPTS):
            try:
                sent = self._send(shared)
                futures = [
                    self._client.submit(_call, function, sent, _Sealed(job), on_command_line(), pure=False)
                    for job in jobs[done:]
                ]
                futures.reverse()
                while futures:  # a future is dropped once it is read, so that its worker can free the result
                    yield self._result(futures.pop())
                    done += 1
                return
            except KilledWorker:
                raise Error(
                    f"workers at {self._address} keep dying on one task; give them more memory"
                ) from None
            except (CancelledError, OSError):  # from the connection, since `_call` raises no OSError
                self._sent.pop(id(shared), None)
                if self._client.status != "running":
                    break
        raise Error(f"lost touch with the Dask cluster at {self._address}")

    def _send(self, shared: object) -> "Future":
        """Give every worker a copy, unless they have one."""
        if id(shared) not in self._sent:
            self.wait_for_workers()
            _check_workers(self._client)
            key = f"inputs-{secrets.token_hex(8)}"
            self._sent[id(shared)] = shared, self._client.scatter({key: _Sealed(shared)}, broadcast=True)[key]
            if len(self._sent) > _INPUTS_KEPT:
                self._sent.popitem(last=False)
        self._sent.move_to_end(id(shared))
        return self._sent[id(shared)][1]

    def _result(self, future: "Future") -> Any:
        """Wait a second at a time, so as to notice Ctrl-C and the loss of every worker."""
        while True:
            checkpoint()
            try:
                return future.result(timeout=1)
            except TimeoutError:
                self.wait_for_workers()


def _call(
    function: Callable[[Shared, Job], Result], shared: _Sealed[Shared], job: _Sealed[Job], command_line: bool
) -> Result:
    """One task, on a worker."""
    listener = Listener()
    listener.is_command_line = command_line
    try:
        with listening(listener), limit_threads(1):  # a worker's cores are shared out by Dask
            return function(shared.value, job.value)
    except OSError as error:  # the client would take this for a broken connection
        raise Error(f"a task failed on a Dask worker on {gethostname()}: {error}") from error
