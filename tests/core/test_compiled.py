"""Each run is a new process with a cache of its own, since numba reads the cache only once."""

import os
import subprocess
import sys

import pytest

LOOPS = """
from seqsvm.cli.console import ConsoleListener
from seqsvm.core.compiled import compiled
from seqsvm.core.progress import listening

@compiled()
def twice(number):
    return 2 * number

@compiled()
def four_times(number):
    return twice(twice(number))
"""
CALLS = """
with listening(ConsoleListener()):
    print(four_times(1), twice(1), twice(1.5))
"""


@pytest.fixture
def run(tmp_path):
    """Runs the loops, checks their answers and gives the notes."""
    (tmp_path / "loops.py").write_text(LOOPS)

    def run(first="", calls=CALLS, **variables):
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{first}\nfrom loops import *\n{calls}"],
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")} | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.stdout == "4 2 3.0\n", done.stderr
        return done.stderr.splitlines()

    return run


def cached(tmp_path, pattern):
    files = list((tmp_path / "numba").rglob(pattern))
    assert files
    return files


def test_only_the_run_that_compiles_says_so_and_a_damaged_cache_is_mended(run, tmp_path):
    compiling = ["Compiling for this machine; later runs will not wait for it"]
    assert run() == compiling
    damages = [("*.nbi", lambda content: b""), ("*.nbc", lambda content: content[: len(content) // 2])]
    damages.append(("*.nb?", lambda content: bytes(len(content))))
    for pattern, damage in damages:
        for file in cached(tmp_path, pattern):
            file.write_bytes(damage(file.read_bytes()))
        assert run() == compiling
    assert run() == []


def test_a_damaged_cache_that_cannot_be_deleted_is_passed_over(run, tmp_path):
    run()
    for index in cached(tmp_path, "*.nbi"):  # a folder can be neither read nor unlinked, even by root
        index.unlink()
        index.mkdir()
    (said,) = run()
    assert index.parent.name in said and "delete that folder" in said


def test_a_cache_on_a_full_disk_does_not_stop_the_run(run, tmp_path):
    run(first="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert not list((tmp_path / "numba").rglob("*.nbc"))


def test_with_no_folder_for_the_cache_the_user_is_told_what_to_do(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.write_text("a file, so that no folder can be made here or below")
    (said,) = run(NUMBA_CACHE_DIR=str(blocked), HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert "set NUMBA_CACHE_DIR" in said


def test_nothing_is_said_when_someone_elses_code_compiles(run):
    theirs = """
import numba
with listening(ConsoleListener()):
    double = numba.njit(lambda number: 2 * number)
    print(double(2), double(1), double(1.5))
"""
    assert run(calls=theirs) == []
