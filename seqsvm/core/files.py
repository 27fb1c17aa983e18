"""Where our own files are, and how to write one without risking the last."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_cache_path

from seqsvm.core.errors import Error
from seqsvm.core.scoped import scoped

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".bgz", ".zst")
"""The endings of compressed files, which say nothing of what is inside."""

_caching: ContextVar[bool] = ContextVar("caching", default=True)


def bundled(folder: str) -> Path:
    """`pipelines`, `configs` or `corpora`: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "bundled" / folder
    return installed if installed.is_dir() else package.parent / folder


def cache_folder() -> Path:
    """Where stage results and downloads are kept between runs."""
    return Path(os.environ.get("SEQSVM_CACHE") or user_cache_path("seqsvm"))


def caching() -> bool:
    """False under `--no-cache`: results are then neither read from the cache nor stored in it."""
    return _caching.get()


def use_cache(enabled: bool) -> AbstractContextManager[None]:
    """Within the block, `caching` gives this answer."""
    return scoped(_caching, enabled)


def without_compression(path: Path) -> Path:
    """The name that a file would have once it was unpacked.

    >>> without_compression(Path("calls.csv.GZ")).name, without_compression(Path("calls.xlsx")).name
    ('calls.csv', 'calls.xlsx')
    """
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path


def flush_to_disk(path: Path) -> None:
    """Wait until a closed file is really on the disk, so that a power cut cannot leave it empty."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once the block has ended well."""
    try:
        if path.is_dir():
            raise Error(f"cannot write {path}: it is a folder")
        if path.exists() and not path.is_file():  # a pipe or a device cannot be renamed over
            yield path
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        aside = final.with_name(f".partial-{secrets.token_hex(4)}-{final.name}")
        try:
            yield aside
            flush_to_disk(aside)
            with suppress(OSError):  # there may be no earlier file, but a private one must stay private
                shutil.copymode(final, aside)
            aside.replace(final)
        finally:
            aside.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror or error}") from error
