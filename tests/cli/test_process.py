"""What only a real process shows."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import time

import pytest
import yaml

import seqsvm
from tests import samples

COMMAND = [sys.executable, "-m", "seqsvm"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "svm.seqsvm"
    seqsvm.run(samples.text_pipeline(samples.documents(), samples.documents(9, seed=1))).models["svm"].save(
        path
    )
    return path


def imported(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], check=True, **PIPES)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["--version"]])
def test_help_imports_no_numerical_library(arguments):
    modules = imported(*arguments)
    assert "typer" in modules
    assert not modules & {"numba", "numpy", "scipy", "nltk", "sklearn"}


def test_predicting_imports_only_what_it_needs(model, tmp_path):
    (tmp_path / "new.txt").write_text("wheat harvest")
    assert not imported("predict", model, tmp_path / "new.txt") & {
        "nltk",
        "sklearn",
        "torch",
        "jinja2",
        "pandas",
    }


def test_standard_input_and_a_closed_pipe(model):
    with subprocess.Popen([*COMMAND, "predict", model, "-"], stdin=subprocess.PIPE, **PIPES) as process:
        process.stdin.write("id,content\n" + "d,wheat harvest\n" * 4000)
        process.stdin.close()
        assert process.stdout.readline().startswith("id\t")
        assert "\tfarm\t" in process.stdout.readline()
        process.stdout.close()
        told = process.stderr.read().splitlines()
        assert process.wait() == 0
        assert [line for line in told if not line.startswith("warning: The mix of labels")] == []


@pytest.fixture
def ctrl_c_heard():
    """A shell's background job ignores Ctrl-C, and so would its children. A handler is not inherited."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


LONG_STAGES = {  # each takes minutes
    "alignment": {"kernels": {"k": {"type": "local_alignment"}}},
    "tuning": {
        "kernels": {"k": {"type": "spectrum"}},
        "models": {
            "svm": {"type": "svm", "input": "k", "tune": {"tol": [0.001 + n / 1e7 for n in range(400)]}}
        },
    },
}


@pytest.mark.parametrize("stage", LONG_STAGES)
def test_ctrl_c_ends_the_run_and_leaves_no_folder(ctrl_c_heard, tmp_path, stage):
    pipeline = {"data": {"corpus": "viral"}, "models": {"svm": {"type": "svm", "input": "k"}}}
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(pipeline | LONG_STAGES[stage]))
    with subprocess.Popen([*COMMAND, "run", "p.yaml"], cwd=tmp_path, **PIPES) as process:
        try:
            next(line for line in process.stderr if "whole Gram matrix" in line)
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
        finally:
            process.kill()
        errors = process.stderr.read()
    assert errors.endswith("Interrupted.\n") and "Traceback" not in errors
    assert not (tmp_path / "runs/p").exists()


def test_ctrl_c_ends_a_native_call_that_never_returns(ctrl_c_heard):
    script = (
        "from seqsvm.cli.interrupt import watch_for_interrupt; watch_for_interrupt();"
        "import hashlib; print(flush=True); hashlib.pbkdf2_hmac('sha1', b'', b'', 2**31 - 1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], **PIPES) as process:
        try:
            process.stdout.readline()
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
        finally:
            process.kill()


def test_bars_on_a_terminal_and_plain_lines_elsewhere(tmp_path):
    command = [*COMMAND, "run", "sinc", "--out", tmp_path / "run"]
    plain = subprocess.run(command, check=True, **PIPES)
    assert "Reading the data" in plain.stderr and "RMSE" in plain.stdout
    assert "\x1b" not in plain.stderr + plain.stdout
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        command, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert "━".encode() in shown
