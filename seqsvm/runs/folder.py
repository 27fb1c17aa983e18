"""Putting a run in its folder, without ever losing the last one or touching anything else.

The folder may hold the user's own files too, so it is a run's files that are replaced, not the folder:

1. The new run is written into a hidden folder inside, which is renamed to `_FINISHED` once it is whole.
2. The old run's files are renamed aside, its record last.
3. The new run's files are moved in, its record first. Only then are the old ones deleted.

So the folder never shows files of two runs, and its record always lists those that it shows. If a move
fails, the earlier ones are undone. If the process is killed among them, the next run completes them.
"""

import hashlib
import json
import os
import platform
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from seqsvm.core.errors import Error
from seqsvm.core.files import flush_to_disk
from seqsvm.core.progress import option
from seqsvm.core.wording import first_few
from seqsvm.runs.scores import GROUPS_FILE

RECORD = "run.json"
"""Its `files` lists what the run wrote. Nothing else in a folder is ever replaced or deleted."""

_RUN_FILE = re.compile(
    r"config\.yaml|groups\.tsv|metrics\.json|run\.json|report\.(html|md)|scores/[\w-]+\.tsv|models/[\w-]+\.seqsvm"
)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?", re.IGNORECASE)
_SUBFOLDERS = ("scores", "models")
_FINISHED = ".seqsvm-finished"
_PARTIAL_PREFIX, _OLD_PREFIX = ".seqsvm-partial-", ".seqsvm-old-"


def run_files(models: list[str], *, trained: bool = True, grouped: bool = False) -> list[str]:
    """The files of a run of `models`. Only `trained` models are saved, and only `grouped` data has groups."""
    files = ["config.yaml", "metrics.json", "report.html", "report.md"]
    if grouped:
        files.append(GROUPS_FILE)
    files += [f"scores/{name}.tsv" for name in models]
    if trained:
        files += [f"models/{name}.seqsvm" for name in models]
    return [*files, RECORD]


def check_destination(out: Path, files: list[str]) -> None:
    """Refuse before the work what would fail, or do harm, when `files` are written to `out` after it."""
    if platform.system() == "Windows":
        _refuse_device_names(out, files)
    with _explained(out):
        nearest = next(path for path in [out.resolve(), *out.resolve().parents] if path.exists())
        for path in (nearest, *(out / name for name in _SUBFOLDERS)):
            if path.exists() and not path.is_dir():
                raise Error(f"cannot write the run to {out}: {path} is a file, not a folder")
        if not os.access(nearest, os.W_OK):
            raise Error(
                f"cannot write the run to {out}: {nearest} is not writable; choose another {option('out')}"
            )
        with _lock(out):
            _move_in_finished_run(out)
            old = _files_of_run(out)
            _refuse_clashes(out, files, old)
            for name in old:
                (out / name).rename(out / name)  # changes nothing, but fails on Windows if the file is open


@contextmanager
def new_run_folder(out: Path, files: list[str]) -> Iterator[Path]:
    """A folder to write `files` into. If the block ends well, they replace the run in `out`."""
    with _explained(out), _lock(out):
        for abandoned in out.glob(f"{_PARTIAL_PREFIX}*"):  # a live run would be holding the lock
            shutil.rmtree(abandoned, ignore_errors=True)
        partial = out.resolve() / f"{_PARTIAL_PREFIX}{secrets.token_hex(4)}"
        try:
            for name in files:
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
            yield partial
            for name in files:
                flush_to_disk(partial / name)
            _put_in_place(partial, out)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _put_in_place(run: Path, out: Path) -> None:
    """Replace the run in `out` by the whole one in `run`. If that fails, keep both."""
    try:
        _move_in_finished_run(out)  # one that was killed while this one was at work
        run = run.rename(out / _FINISHED)
        _move_in_finished_run(out)
    except (OSError, Error) as error:
        kept = run.rename(out / f"finished-{secrets.token_hex(4)}")
        raise Error(
            f"the run is finished, and is whole in {kept}. It could not take its place in {out}, which is "
            f"as it was: {_reason(error)}"
        ) from error


def _move_in_finished_run(out: Path) -> None:
    """Steps 2 and 3, or what a killed run left undone of them. With no finished run, nothing happens."""
    finished = out / _FINISHED
    if not finished.exists():
        return
    if (finished / RECORD).exists():
        old, new = _files_of_run(out), _files_of_run(finished)
    else:  # its record has moved in, so the old run is already aside
        old, new = [], [name for name in _recorded(out) if (finished / name).exists()]
    _refuse_clashes(out, new, old)
    with ExitStack() as undo:
        for name in reversed(old):
            path = out / name
            aside = path.replace(path.with_name(_OLD_PREFIX + path.name))
            undo.callback(aside.replace, path)
        for name in new:
            (out / name).parent.mkdir(exist_ok=True)
            shutil.move(finished / name, out / name)  # `models` may be a link to another disk
            undo.callback(shutil.move, out / name, finished / name)
        undo.pop_all()
    for folder in (out, *(out / name for name in _SUBFOLDERS)):
        for path in folder.glob(f"{_OLD_PREFIX}*"):
            with suppress(OSError):
                path.unlink()
    shutil.rmtree(finished, ignore_errors=True)


def _recorded(folder: Path) -> list[str]:
    """The names in a folder's record, that of the record first. Anyone can edit it, so it is not trusted."""
    try:
        names = json.loads((folder / RECORD).read_bytes())["files"]
        return sorted(set(filter(_RUN_FILE.fullmatch, names)), key=lambda name: (name != RECORD, name))
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _files_of_run(folder: Path) -> list[str]:
    return [name for name in _recorded(folder) if (folder / name).is_file()]


def _refuse_clashes(out: Path, new: Iterable[str], old: list[str]) -> None:
    if clashes := [name for name in new if os.path.lexists(out / name) and name not in old]:
        raise Error(
            f"{out} holds {first_few(clashes)}, which no run recorded as its own; move what is there, or "
            f"choose another {option('out')}"
        )


def _refuse_device_names(out: Path, files: list[str]) -> None:
    """Windows takes `aux` and the like for devices, in any folder and with any ending."""
    for name in out.parts:
        if _WINDOWS_DEVICE.fullmatch(name):
            raise Error(
                f"Windows keeps the name {name} for a device; choose another {option('out')} than {out}"
            )
    for file in map(Path, files):
        if _WINDOWS_DEVICE.fullmatch(file.name):
            raise Error(
                f"Windows keeps the name {file.stem} for a device, so {out / file} cannot be written; "
                f"give the model another name in its pipeline, such as {file.stem}_model"
            )


def _lock(out: Path) -> FileLock:
    """Keeps one user's runs on this machine from writing to `out` at the same time."""
    home = os.path.expanduser("~")  # noqa: PTH111  (`Path.home` raises for a user who has none)
    name = hashlib.sha256(os.fsencode(out.resolve()) + os.fsencode(home)).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"seqsvm-{name}.lock"))


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write the run to {out}: {_reason(error)}; what was there is kept") from error


def _reason(error: OSError | Error) -> str:
    if isinstance(error, PermissionError) and error.filename:
        return f"{error.filename} is protected or in use (if a program such as Excel has it open, close it)"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error)
