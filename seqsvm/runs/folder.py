"""Replacing a run folder without ever losing the last one, or anything else."""

import ctypes
import hashlib
import json
import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from seqsvm.core.errors import Error
from seqsvm.core.files import flush_to_disk
from seqsvm.core.wording import first_few
from seqsvm.runs.scores import GROUPS_FILE

RECORD = "run.json"
"""Its `files` lists what the run wrote. Nothing else in a folder is ever replaced or deleted."""

_OUR_NAMES = re.compile(
    r"config\.yaml|groups\.tsv|metrics\.json|run\.json|report\.(html|md)|scores/[\w-]+\.tsv|models/[\w-]+\.seqsvm"
)
_SUBFOLDERS = ("scores", "models")
_PARTIAL, _READY = ".seqsvm-partial-", ".seqsvm-ready"


def run_files(models: list[str], *, trained: bool = True, grouped: bool = False) -> list[str]:
    each = [f"scores/{name}.tsv" for name in models] + [f"models/{name}.seqsvm" for name in models if trained]
    return [
        "config.yaml",
        "metrics.json",
        "report.html",
        "report.md",
        *[GROUPS_FILE] * grouped,
        *each,
        RECORD,
    ]


def check_destination(out: Path, files: list[str]) -> None:
    """Refuse now what would fail, or do harm, at the end of the run."""
    with _explained(out):
        nearest = next(path for path in [out.resolve(), *out.resolve().parents] if path.exists())
        for path in (nearest, *(out / name for name in _SUBFOLDERS)):
            if path.exists() and not path.is_dir():
                raise Error(f"cannot write the run to {out}: {path} is a file, not a folder")
        if not os.access(nearest, os.W_OK):
            raise Error(f"cannot write the run to {out}: {nearest} is not writable; choose another --out")
        with _locked(out):
            _finish_moving(out)
            _refuse_clashes(out, files)


@contextmanager
def new_run_folder(out: Path, files: list[str]) -> Iterator[Path]:
    """A folder to write `files` into, which replaces the run in `out` if the block ends well.

    A folder that holds only a run is swapped for the new one in a single step. One that holds other
    things too stays put, and the finished files are moved into it; the next run completes a move that
    was cut short.
    """
    with _explained(out):
        target = out.resolve()
        beside = _can_swap(target)
        home = target.parent if beside else target
        home.mkdir(parents=True, exist_ok=True)
        for folder in (target.parent, target):
            _sweep(folder)
        aside = home / f"{_PARTIAL}{_this_host()}-{os.getpid()}-{secrets.token_hex(4)}"
        try:
            for name in files:
                (aside / name).parent.mkdir(parents=True, exist_ok=True)
            yield aside
            for name in files:
                flush_to_disk(aside / name)
            with _locked(target):
                _commit(aside, target, files, beside)
        finally:
            shutil.rmtree(aside, ignore_errors=True)


def _commit(aside: Path, target: Path, files: list[str], beside: bool) -> None:
    if not target.exists():
        aside.rename(target)
        return
    _finish_moving(target)
    _refuse_clashes(target, files)
    if beside and _can_swap(target):
        shutil.copymode(target, aside)
        if _exchange(aside, target):
            return
    aside.rename(target / _READY)
    _finish_moving(target)


def _finish_moving(target: Path) -> None:
    ready = target / _READY
    if (ready / RECORD).exists():
        new = _recorded(ready)
        for name in sorted(new - {RECORD}):
            if (ready / name).exists():
                (target / name).parent.mkdir(exist_ok=True)
                shutil.move(ready / name, target / name)
        for name in _recorded(target) - new:
            (target / name).unlink(missing_ok=True)
        (ready / RECORD).replace(target / RECORD)
    shutil.rmtree(ready, ignore_errors=True)


def _recorded(folder: Path) -> set[str]:
    try:
        names = json.loads((folder / RECORD).read_bytes())["files"]
        return {name for name in names if _OUR_NAMES.fullmatch(name)}
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def _refuse_clashes(out: Path, files: list[str]) -> None:
    ours = _recorded(out)
    if clashes := [name for name in files if os.path.lexists(out / name) and name not in ours]:
        raise Error(
            f"{out} holds {first_few(clashes)}, which no run recorded as its own; move what is there, or "
            "choose another --out"
        )


def _can_swap(target: Path) -> bool:
    if not target.exists():
        return True
    if os.path.ismount(target) or Path.cwd().is_relative_to(target) or not os.access(target.parent, os.W_OK):
        return False
    ours = _recorded(target) | {name for name in _SUBFOLDERS if not (target / name).is_symlink()}
    return all(path.relative_to(target).as_posix() in ours for path in target.rglob("*"))


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically, if this system and file system can."""
    a, b, swap, here = os.fsencode(first), os.fsencode(second), 2, -100  # RENAME_EXCHANGE, AT_FDCWD
    with suppress(AttributeError, OSError):
        if sys.platform == "linux":
            return bool(ctypes.CDLL(None).renameat2(here, a, here, b, swap) == 0)
        if sys.platform == "darwin":
            return bool(ctypes.CDLL(None).renamex_np(a, b, swap) == 0)
    return False


def _sweep(folder: Path) -> None:
    """Remove what killed runs on this machine left half written."""
    for path in folder.glob(f"{_PARTIAL}{_this_host()}-*-*"):
        process = path.name.split("-")[-2]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            shutil.rmtree(path, ignore_errors=True)


def _this_host() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:8]


def _locked(out: Path) -> FileLock:
    name = hashlib.sha256(os.fsencode(out.resolve()) + os.fsencode(os.path.expanduser("~"))).hexdigest()[:16]  # noqa: PTH111
    return FileLock(Path(tempfile.gettempdir(), f"seqsvm-{name}.lock"))


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(
            f"cannot write the run to {out}: {error.strerror or error}; what was there is kept"
        ) from error
