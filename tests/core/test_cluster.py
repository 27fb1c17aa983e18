"""A real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import distributed
import numpy as np
import pytest

import seqsvm
from seqsvm.core.cluster import DaskCluster, connected
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            options = {"cwd": Path(__file__).parents[2], "stderr": subprocess.DEVNULL}
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", folder) for _ in "ab"
        ]
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], workers


@pytest.fixture
def tasks(monkeypatch):
    """The name of the function of each batch of tasks that goes to a cluster."""
    names, original = [], DaskCluster.map

    def recorded(self, function, shared, jobs):
        names.append(function.__name__)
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
    assert {"_tile", "_solve", "score_fold", "_run_shared"} <= set(tasks)


def test_prediction_is_sharded_and_stays_in_order(cluster, tasks, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm.data.stream.BATCH_ITEMS", 7)
    seqsvm.run(proteins()).models["svm"].save("svm.seqsvm")
    new = samples.write_fasta(tmp_path / "new.fasta", samples.proteins(50, seed=1))
    assert (
        cli("predict", "svm.seqsvm", new, "--scheduler", cluster[0]).out
        == cli("predict", "svm.seqsvm", new).out
    )
    assert tasks == ["_assess"]


def test_inputs_go_to_the_workers_once(cluster, monkeypatch):
    sent, original = [], distributed.Client.scatter
    monkeypatch.setattr(distributed.Client, "scatter", lambda *a, **k: sent.append(1) or original(*a, **k))
    shared = np.arange(100)
    with connected(cluster[0]) as remote:
        for jobs in ([1, 2, 3], [50, 60]):
            assert list(remote.map(np.take, shared, jobs)) == jobs
    assert len(sent) == 1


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
        assert (
            f"cannot reach a Dask scheduler at {address}"
            in cli("run", "xor", "--scheduler", address, code=2).err
        )


def test_local_starts_workers_of_its_own(tmp_path):
    command = [sys.executable, "-m", "seqsvm", "run", "sinc", "--scheduler", "local", "--threads", "2"]
    done = subprocess.run([*command, "--out", tmp_path / "run"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Using 2 Dask workers" in done.stderr
    found = json.loads((tmp_path / "run/metrics.json").read_text())
    assert figures(found) == pytest.approx(figures(seqsvm.run("sinc").metrics), abs=2e-3)
