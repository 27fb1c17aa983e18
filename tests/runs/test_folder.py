import errno
import itertools
import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import seqsvm
from seqsvm.runs.folder import check_destination, new_run_folder, run_files
from tests import samples


def contents(path):
    files = (file for file in path.rglob("*") if file.is_file() and ".seqsvm-" not in str(file))
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def write(out, mark, models=("svm",)):
    files = run_files(list(models))
    with new_run_folder(out, files) as aside:
        for name in files:
            (aside / name).write_text(json.dumps({"files": files, "mark": mark}))


def marks(out):
    return {json.loads(text)["mark"] for name, text in contents(out).items() if "mine" not in name}


@pytest.mark.parametrize("shared", [False, True])
def test_a_new_run_replaces_only_the_old_one(tmp_path, shared):
    out = tmp_path / "run"
    write(out, "old", ["svm", "nb"])
    mine = {"mine.txt": b"notes", "models/mine.seqsvm": b"a copy"} if shared else {}
    for name, text in mine.items():
        (out / name).write_bytes(text)
    write(out, "new")
    assert contents(out).keys() == {*run_files(["svm"]), *mine}
    assert marks(out) == {"new"} and mine.items() <= contents(out).items()
    assert [path.name for path in tmp_path.rglob(".seqsvm-*")] == []


def test_a_file_of_the_users_with_one_of_our_names_stops_the_run_before_training(tmp_path):
    (tmp_path / "report.md").write_text("my thesis")
    with pytest.raises(seqsvm.Error, match=r"^\S+ holds report\.md"):
        seqsvm.run(samples.text_pipeline(samples.documents()), out=tmp_path)
    assert contents(tmp_path) == {"report.md": b"my thesis"}


def test_an_edited_record_cannot_delete_other_files(tmp_path):
    out = tmp_path / "run"
    write(out, "old")
    for path in (tmp_path / "mine.txt", out / "mine.txt"):
        path.write_text("keep")
    (out / "run.json").write_text(json.dumps({"files": [*run_files(["svm"]), "../mine.txt", "mine.txt"]}))
    write(out, "new")
    assert (tmp_path / "mine.txt").exists() and (out / "mine.txt").exists()


def killed_at_step(out, step):
    """Write a run in a child process, which dies before its `step`th rename or deletion, if it has one."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    steps = itertools.count()

    def watch(event, _):
        if event in ("os.rename", "os.remove", "os.rmdir") and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(watch)
        write(out, "new")
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_mixes_nothing_and_loses_nothing(tmp_path):
    for step in itertools.count():
        out = tmp_path / str(step)
        write(out, "old", ["svm", "nb"])
        (out / "mine.txt").write_text("keep")
        if not killed_at_step(out, step):
            break
        assert len(marks(out)) <= 1
        check_destination(out, run_files(["svm"]))
        mark, models = ("new", ["svm"]) if step else ("old", ["svm", "nb"])
        assert marks(out) == {mark}
        assert contents(out).keys() == {*run_files(models), "mine.txt"}
    assert step > 20


def hold_open(monkeypatch, path):
    """Refuse to rename, replace or delete `path`, as Windows does while Excel has it open."""

    def guarded(call):
        def attempt(*paths, **options):
            if path in map(Path, paths):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return call(*paths, **options)

        return attempt

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.parametrize("name", run_files(["svm", "nb"]))
def test_a_file_that_is_open_leaves_both_runs_whole(tmp_path, monkeypatch, name):
    write(tmp_path, "old", ["svm", "nb"])
    before = contents(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(seqsvm.Error, match="close it") as refusal:
        hold_open(patch, tmp_path / name)
        write(tmp_path, "new")
    (kept,) = tmp_path.glob("finished-*")
    assert str(kept) in str(refusal.value) and name in str(refusal.value)
    assert marks(kept) == {"new"} and contents(kept).keys() == set(run_files(["svm"]))
    assert {name: text for name, text in contents(tmp_path).items() if kept.name not in name} == before
    assert not list(tmp_path.rglob(".seqsvm-*"))
    write(tmp_path, "later")
    assert marks(kept) == {"new"}


def test_a_file_that_is_open_is_named_before_the_work(tmp_path, monkeypatch):
    write(tmp_path, "old")
    hold_open(monkeypatch, tmp_path / "scores" / "svm.tsv")
    with pytest.raises(seqsvm.Error, match=r"svm\.tsv is protected or in use"):
        check_destination(tmp_path, run_files(["svm"]))


def test_a_file_of_the_users_that_comes_during_the_run_stays_and_so_does_the_run(tmp_path):
    (tmp_path / "report.md").write_text("my thesis")
    with pytest.raises(seqsvm.Error, match=r"is whole in .*holds report\.md"):
        write(tmp_path, "new")
    (kept,) = tmp_path.glob("finished-*")
    assert contents(kept).keys() == set(run_files(["svm"]))
    assert (tmp_path / "report.md").read_text() == "my thesis"


def test_a_folder_in_the_place_of_a_recorded_file_stays(tmp_path):
    write(tmp_path, "old", ["nb"])
    (folder := tmp_path / "scores" / "nb.tsv").unlink()
    folder.mkdir()
    write(tmp_path, "new")
    assert folder.is_dir()


@pytest.mark.parametrize("name", ["aux", "CON", "nul", "prn", "com1", "Lpt9"])
def test_the_names_of_devices_are_refused_on_windows_alone(tmp_path, monkeypatch, name):
    check_destination(tmp_path / name, run_files([name]))
    write(tmp_path / name, "new", [name])
    assert (tmp_path / name / "models" / f"{name}.seqsvm").is_file()
    monkeypatch.setattr("platform.system", lambda: "Windows")
    with pytest.raises(seqsvm.Error, match=f"another name in its pipeline, such as {name}_model"):
        check_destination(tmp_path / "run", run_files([name]))
    with pytest.raises(seqsvm.Error, match="choose another `out=`"):
        check_destination(tmp_path / name, run_files(["svm"]))
    check_destination(tmp_path / "run", run_files([f"{name}_model", "com10"]))


@pytest.mark.parametrize("shared", [False, True])
def test_runs_at_once_leave_one_whole_run(tmp_path, shared):
    out = tmp_path / "run"
    if shared:
        out.mkdir()
        (out / "mine.txt").write_text("keep")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: write(out, n, [f"model{n}"]), range(24)))
    (mark,) = marks(out)
    assert contents(out).keys() - {"mine.txt"} == set(run_files([f"model{mark}"]))


@pytest.fixture
def finished(tmp_path):
    """A pipeline file, its finished run, and that run's contents."""
    data = samples.write_csv(tmp_path / "docs.csv", samples.documents(noise=0.5))
    pipeline = tmp_path / "p.yaml"
    pipeline.write_text(json.dumps(samples.text_pipeline(str(data))))
    seqsvm.run(pipeline, out=tmp_path / "run")
    return pipeline, tmp_path / "run", contents(tmp_path / "run")


KILLED_RUN = """
import importlib, os, signal, sys
import seqsvm, seqsvm.storage.cache
seqsvm.storage.cache._worth_storing = lambda seconds, size: True
module, name = sys.argv[3].rsplit(".", 1)
setattr(importlib.import_module(module), name, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
seqsvm.run(sys.argv[1], sys.argv[2], {"models.svm.C": 0.1})
"""


@pytest.mark.parametrize(
    "point",
    [
        "seqsvm.training.trainer.learn_decision",
        "seqsvm.runs.write.html_report",
        "seqsvm.model.file.write_archive",
        "seqsvm.runs.folder.flush_to_disk",
    ],
)
def test_a_killed_run_leaves_the_last_whole_and_the_next_carries_on(finished, point):
    pipeline, out, before = finished
    killed = subprocess.run([sys.executable, "-c", KILLED_RUN, pipeline, out, point], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert contents(out) == before
    if "trainer" not in point:
        seqsvm.run(pipeline, out, {"models.svm.C": 0.1})
        assert set(json.loads((out / "run.json").read_text())["cache"].values()) == {"reused"}
        assert contents(out)["scores/svm.tsv"] != before["scores/svm.tsv"]
        assert not list(out.parent.rglob(".seqsvm-*"))


@pytest.mark.parametrize("limit", [0, 3000, 20_000])
def test_a_full_disk_leaves_the_last_run_whole(finished, limit):
    """A limit on file size makes the system refuse real writes, as a full disk does."""
    pipeline, out, before = finished
    full = subprocess.run(
        [sys.executable, "-m", "seqsvm", "run", pipeline, "--out", out, "--set", "models.svm.C=0.1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert full.returncode == 2 and "Traceback" not in full.stderr, full.stderr
    assert contents(out) == before
    assert not list(out.parent.rglob(".seqsvm-*"))


def test_a_disk_that_fills_only_when_flushed(finished, monkeypatch):
    pipeline, out, before = finished

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(seqsvm.Error, match="No space left"):
        seqsvm.run(pipeline, out)
    assert contents(out) == before
