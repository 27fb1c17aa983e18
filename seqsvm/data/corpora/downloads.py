"""Fetching a corpus's files, from the web or out of a wheel."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.core.progress import step
from seqsvm.core.settings import Settings
from seqsvm.core.wording import first_few
from seqsvm.data.files import limits

CONNECT_SECONDS = 4
READ_SECONDS = 20


class CorpusOrigin(Settings):
    """Where a corpus's files come from. One of the three ways is given."""

    base_url: str | None = None
    """Each file is under this address, by its name."""
    archives: tuple[str, ...] = ()
    """Mirrors of one tar archive that holds the files."""
    archive_sha256: str | None = None
    wheel: str | None = None
    """A requirement, for the user's own package index. The wheel is only read, never installed."""
    wheel_folder: str = ""


class _UnavailableError(Exception):
    pass


def fetch(
    name: str, origin: CorpusOrigin, files: Mapping[str, str], folder: Path, places: Sequence[Path]
) -> None:
    """Put the verified `files` in `folder`. Their names come from the manifest, never from an archive."""
    try:
        with step(f"Downloading {name}"), tempfile.TemporaryDirectory(prefix="seqsvm-") as scratch:
            missing = dict(files)
            for file, content in _contents(origin, files, Path(scratch)):
                if hashlib.sha256(content).hexdigest() != files[file]:
                    raise _UnavailableError(f"the SHA-256 of {file} is not the expected one")
                with written_aside(folder / file) as aside:
                    aside.write_bytes(content)
                missing.pop(file, None)
            if missing:
                raise _UnavailableError(f"the download lacks {first_few(list(missing))}")
    except (_UnavailableError, OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise Error(
            f"cannot get the corpus {name}: {error}. To get it by hand, {_by_hand(origin, list(files))} in "
            f"{' or '.join(map(str, places))}, or in $SEQSVM_DATA/{folder.name}"
        ) from error


def _by_hand(origin: CorpusOrigin, files: list[str]) -> str:
    if origin.wheel:
        return (
            f"run `pip download --no-deps --only-binary :all: {origin.wheel}`, unzip the wheel, and put "
            f"{first_few(files)} from its {origin.wheel_folder}"
        )
    if origin.archives:
        return f"fetch {' or '.join(origin.archives)} and unpack it"
    if origin.base_url:
        return f"fetch {' and '.join(origin.base_url + file for file in files)} and put what arrives"
    return f"reinstall seqsvm, or put {first_few(files)}"


def _contents(origin: CorpusOrigin, files: Mapping[str, str], scratch: Path) -> Iterator[tuple[str, bytes]]:
    if origin.wheel:
        wheel = download_wheel(origin.wheel, scratch)
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.infolist():
                path = PurePosixPath(member.filename)
                if path.name in files and path.parent == PurePosixPath(origin.wheel_folder):
                    limits.check_expansion(member.file_size, member.compress_size, wheel.name)
                    yield path.name, archive.read(member)
    elif origin.archives:
        with tarfile.open(_download(origin.archives, origin.archive_sha256, scratch)) as tar:
            for entry in tar:
                name = PurePosixPath(entry.name).name
                if name in files and entry.isfile() and (file := tar.extractfile(entry)):
                    yield name, file.read()
    elif origin.base_url:
        for name, digest in files.items():
            yield name, _download([origin.base_url + name], digest, scratch).read_bytes()


def _download(mirrors: Sequence[str], digest: str | None, scratch: Path) -> Path:
    import pooch

    downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, READ_SECONDS))
    reasons = []
    path = scratch / "download"
    for url in mirrors:
        try:
            downloader(url, str(path), None)
        except OSError as error:  # as every error of `requests` is
            status = getattr(getattr(error, "response", None), "status_code", None)
            local = error.strerror if isinstance(error.errno, int) else None
            reasons.append(
                f"the server answered {status}" if status else local or "its server cannot be reached"
            )
        else:
            if digest in (None, pooch.file_hash(str(path))):
                return path
            reasons.append("the SHA-256 of the download is not the expected one")
    raise _UnavailableError("; ".join(dict.fromkeys(reasons)))


def download_wheel(requirement: str, folder: Path) -> Path:
    """Through pip, so that the user's index, mirror and proxy settings all apply."""
    command = [
        sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:", "--quiet",
        "--no-input", "--disable-pip-version-check", "--ignore-requires-python", "--retries", "0",
        "--timeout", str(2 * CONNECT_SECONDS), "--dest", str(folder), requirement,
    ]  # fmt: skip
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    wheels = list(folder.glob("*.whl"))
    if finished.returncode or not wheels:
        last = finished.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        raise _UnavailableError(f"pip could not download {requirement} ({last})")
    return wheels[0]
