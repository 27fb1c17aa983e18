"""A real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import distributed
import numpy as np
import pytest

import seqsvm
from seqsvm.cli.console import QuietListener
from seqsvm.core.cluster import DaskCluster, connected
from seqsvm.core.memory import reserve
from seqsvm.core.progress import listening
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@contextmanager
def started(folder, workers, working_folder=Path(__file__).parents[2]):
    """The scheduler's address, and the workers' processes. They import seqsvm from the working folder."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json"]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=working_folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        processes = [
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder)
            for _ in range(workers)
        ]
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), workers=2) as running:
        yield running


@pytest.fixture
def tasks(monkeypatch):
    """The module of the function of each batch of tasks that goes to a cluster."""
    names, original = [], DaskCluster.map

    def recorded(self, function, shared, jobs):
        names.append(function.__module__.removeprefix("seqsvm."))
        return original(self, function, shared, jobs)

    monkeypatch.setattr(DaskCluster, "map", recorded)
    return names


def proteins():
    svm = {
        "type": "svm",
        "input": "kernel",
        "tune": {"C": [0.1, 10], "kernel.k": [2, 3]},
        "probabilities": True,
    }
    return {
        "data": {"train": samples.proteins(300)},
        "kernels": {"kernel": {"type": "spectrum"}},
        "models": {"svm": svm, "knn": {"type": "knn", "input": "kernel"}},
        "evaluation": {"folds": 3, "inner_folds": 3},
    }


def figures(metrics):
    """Flat, so that they can be compared to within rounding: tiles of other shapes add in another order."""
    if isinstance(metrics, dict | list):
        parts = metrics.values() if isinstance(metrics, dict) else metrics
        return [figure for part in parts for figure in figures(part)]
    return [metrics]


def assert_same(spread, local):
    assert figures(spread.metrics) == pytest.approx(figures(local.metrics), abs=2e-3)


def test_a_cluster_gets_the_local_runs_metrics(cluster, tasks):
    documents = {"data": {"train": samples.tagged_documents(noise=0.4)}, "evaluation": {"folds": 2}}
    for pipeline in (proteins(), documents):
        assert_same(seqsvm.run(pipeline, scheduler=cluster[0]), seqsvm.run(pipeline))
    assert {"gram.fill", "learners.methods", "training.out_of_fold", "training.experiment"} <= set(tasks)


def test_prediction_is_sharded_and_stays_in_order(cluster, tasks, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm.data.stream.BATCH_ITEMS", 7)
    seqsvm.run(proteins()).models["svm"].save("svm.seqsvm")
    new = samples.write_fasta(tmp_path / "new.fasta", samples.proteins(50, seed=1))
    assert (
        cli("predict", "svm.seqsvm", new, "--scheduler", cluster[0]).out
        == cli("predict", "svm.seqsvm", new).out
    )
    assert tasks == ["commands.predict"]


def test_inputs_go_to_the_workers_once(cluster, monkeypatch):
    sent, original = [], distributed.Client.scatter
    monkeypatch.setattr(distributed.Client, "scatter", lambda *a, **k: sent.append(1) or original(*a, **k))
    shared = np.arange(100)
    with connected(cluster[0]) as remote:
        for jobs in ([1, 2, 3], [50, 60]):
            assert list(remote.map(np.take, shared, jobs)) == jobs
    assert len(sent) == 1


def test_dask_does_not_drop_the_workers_copies_between_batches(cluster):
    with distributed.Client(cluster[0], set_as_default=False) as onlooker:
        assert onlooker.amm.running()
        with connected(cluster[0]) as remote:
            list(remote.map(np.take, np.arange(100), [1]))

            def copies():
                return [len(held) for key, held in onlooker.who_has().items() if key.startswith("inputs-")]

            assert copies() == [2] and not onlooker.amm.running()
        assert onlooker.amm.running()


@pytest.mark.parametrize(
    "failure", [FileNotFoundError(2, "No such file", "x.npy"), TimeoutError("slow disk")]
)
def test_a_tasks_own_os_error_is_not_a_lost_cluster(cluster, failure):
    def fail(shared, job):
        raise shared

    with connected(cluster[0]) as remote:
        with pytest.raises(seqsvm.Error, match="a task failed on a Dask worker") as raised:
            list(remote.map(fail, failure, [1]))
        assert str(raised.value).endswith(str(failure))
        assert list(remote.map(np.take, np.arange(5), [3])) == [3]


def test_a_workers_advice_suits_the_caller(cluster):
    with connected(cluster[0]) as remote:
        with pytest.raises(seqsvm.Error, match="free some memory"):
            list(remote.map(reserve, 1e18, ["that"]))
        with listening(QuietListener()), pytest.raises(seqsvm.Error, match="raise --memory"):
            list(remote.map(reserve, 1e18, ["that"]))


def test_a_scheduler_with_no_seqsvm_is_a_clear_error(tmp_path):
    (tmp_path / "seqsvm.py").write_text("raise ModuleNotFoundError('not installed')")
    with (
        started(tmp_path, workers=0, working_folder=tmp_path) as (address, _),
        pytest.raises(
            seqsvm.Error, match=r"the Dask scheduler at \S+ cannot import seqsvm .*; install seqsvm"
        ),
    ):
        seqsvm.run("xor", scheduler=address)


def test_a_worker_with_another_seqsvm_is_a_clear_error(cluster):
    def claim(version):
        sys.modules["seqsvm"].__version__ = version

    with distributed.Client(cluster[0], set_as_default=False) as client, connected(cluster[0]) as remote:
        client.run(claim, "0.0.1")
        try:
            with pytest.raises(seqsvm.Error, match=r"the Dask worker at \S+ has seqsvm 0.0.1; install"):
                list(remote.map(np.take, np.arange(5), [3]))
        finally:
            client.run(claim, seqsvm.__version__)


def test_killing_a_worker_midway_changes_nothing(cluster, monkeypatch):
    address, workers = cluster
    results, original = [], DaskCluster._result

    def kill_at_the_tenth(self, future):
        results.append(future.key)
        if len(results) == 10:
            workers[0].kill()
        return original(self, future)

    monkeypatch.setattr(DaskCluster, "_result", kill_at_the_tenth)
    assert_same(seqsvm.run(proteins(), scheduler=address), seqsvm.run(proteins()))
    assert len(results) > 20
    assert workers[0].poll() is not None


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("seqsvm.core.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        said = cli("run", "xor", "--scheduler", address, code=2).err
        assert f"cannot reach a Dask scheduler at {address}" in said and "or use --scheduler local" in said
        with pytest.raises(seqsvm.Error, match="or use `scheduler='local'`"):
            seqsvm.run("xor", scheduler=address)


def test_local_starts_workers_of_its_own(tmp_path):
    command = [sys.executable, "-m", "seqsvm", "run", "sinc", "--scheduler", "local", "--threads", "2"]
    done = subprocess.run([*command, "--out", tmp_path / "run"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Using 2 Dask workers" in done.stderr and "distributed" not in done.stderr
    found = json.loads((tmp_path / "run/metrics.json").read_text())
    assert figures(found) == pytest.approx(figures(seqsvm.run("sinc").metrics), abs=2e-3)


UNGUARDED_SCRIPT = """
import os
import psutil
from seqsvm.core.cluster import connected

print("started")
with connected("local") as cluster:
    print(list(cluster.map(pow, 2, [3, 4])))
    children = psutil.Process().children(recursive=True)
_, left = psutil.wait_procs(children, timeout=5)
print(os.environ.get("OMP_NUM_THREADS"), [child for child in left if child.status() != psutil.STATUS_ZOMBIE])
"""


def test_local_needs_no_main_guard_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    environment["LOKY_MAX_CPU_COUNT"] = "1"
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], env=environment, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("started\n[8, 16]\nNone []\n", "")
