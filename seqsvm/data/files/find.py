"""From the paths that a user gave to the files to read: folders, globs, archives and standard input."""

import glob
import hashlib
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import without_compression
from seqsvm.data.files import limits

_TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_SYSTEM_NAMES = {
    "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "__pycache__", "$recycle.bin",
    "system volume information", "lost+found", "@eadir",
}  # fmt: skip
_INDEX_SUFFIXES = (".fai", ".gzi", ".dtd")
_UTF8_NAME_FLAG = 0x800
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


@dataclass(frozen=True, eq=False)
class Source:
    """One file, archive member or stream."""

    name: str
    """As messages show it."""
    open: Callable[[], AbstractContextManager[IO[bytes]]] = field(default=io.BytesIO)
    inside: tuple[str, ...] = ()
    """Its path within the folder or archive where it was found. Empty if it was named directly."""
    unit: str = ""
    """What positions count, if not lines."""

    def at(self, line: int) -> str:
        if not line:
            return self.name
        return f"{self.name}, {self.unit} {line}" if self.unit else f"{self.name}:{line}"

    @cached_property
    def _unpacked(self) -> Path:
        return without_compression(Path(self.name))

    @cached_property
    def suffix(self) -> str:
        return self._unpacked.suffix.lower()

    @property
    def stem(self) -> str:
        return _shown(self._unpacked.stem)

    @property
    def short_name(self) -> str:
        return _shown("/".join(self.inside) or Path(self.name).name)

    @property
    def folder(self) -> str:
        """The outermost folder within its input, or else the one that holds it."""
        return _shown(self.inside[0] if len(self.inside) > 1 else Path(self.name).absolute().parent.name)


def _shown(name: str) -> str:
    """A file's name as text that can be written anywhere. macOS stores accents decomposed."""
    try:
        return normalize("NFC", os.fsencode(name).decode())
    except UnicodeError:
        return name.encode("utf-8", "surrogateescape").decode("latin-1")


def damaged(name: str, cause: Exception) -> Error:
    return Error(f"{name} is truncated or damaged ({cause!s:.200}); copy or download it again")


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Within the block, a fault of the disk or of an archive becomes an `Error` that names the file."""
    try:
        yield
    except _DAMAGE as error:
        raise damaged(name, error) from error
    except OSError as error:
        raise Error(f"cannot read {name}: {error.strerror or f'it is damaged ({error})'}") from error


def find_sources(inputs: Sequence[str], hashes: dict[str, str] | None = None) -> list[Source]:
    """Every file that the inputs stand for, in a fixed order. Their SHA-256 go into `hashes`, if given."""
    found: list[Source] = []
    for name in inputs:
        with reading_errors(name):
            for path in [name] if name == "-" else _matches(name):
                sources = _expand(path, replay=hashes is not None)
                if not sources:
                    raise Error(f"{path} holds no files to read")
                if hashes is not None:
                    hashes[path] = _digest([_file(path)] if Path(path).is_file() else sources)
                found += sources
    return found


def _matches(name: str) -> list[str]:
    if "\0" in name:
        raise Error(f"{name!r} is not a file name")
    if Path(name).exists():
        return [name]
    paths = sorted(glob.glob(name, recursive=True))  # noqa: PTH207  (Path.glob takes no absolute pattern)
    paths = [path for path in paths if not _is_hidden(Path(path).name)]
    if "**" in name:
        paths = [path for path in paths if not Path(path).is_dir()]
    if paths:
        return paths
    if any(mark in name for mark in "*?"):
        raise Error(f"no file matches {name}")
    parent = Path(name).parent
    neighbours = [path.name for path in parent.iterdir()] if parent.is_dir() else []
    raise Error(f"there is no file or folder {name}{did_you_mean(Path(name).name, neighbours)}")


def _file(path: str, inside: tuple[str, ...] = ()) -> Source:
    return Source(path, lambda: Path(path).open("rb"), inside)


def _expand(path: str, replay: bool) -> list[Source]:
    """The files in a folder or archive, or else the file itself. With `replay`, each can be read twice."""
    if path != "-" and Path(path).is_dir():
        return _unwrapped(list(_walk(Path(path), (), ())))
    if path != "-" and Path(path).is_file():
        if path.lower().endswith(_TAR_SUFFIXES):
            return _unwrapped(_tar_members(path))
        with Path(path).open("rb") as file:
            zipped = file.read(4) == b"PK\x03\x04"
        return _zip_members(path) if zipped else [_file(path)]
    source = Source("standard input", lambda: nullcontext(sys.stdin.buffer)) if path == "-" else _file(path)
    if replay:  # a pipe can be read only once
        with source.open() as stream:
            source = replace(source, open=partial(io.BytesIO, stream.read()))
    return [source]


def _is_hidden(name: str) -> bool:
    lower = name.lower()
    return name.startswith((".", "~$")) or lower in _SYSTEM_NAMES or lower.endswith(("~", *_INDEX_SUFFIXES))


def _walk(folder: Path, inside: tuple[str, ...], above: tuple[Path, ...]) -> Iterator[Source]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if _is_hidden(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(Path(entry.path), (*inside, entry.name), (*above, real))
        elif entry.is_file() or entry.is_symlink():
            yield _file(entry.path, (*inside, entry.name))


def _unwrapped(sources: list[Source]) -> list[Source]:
    """A folder that holds all the files names no class or side, so it is dropped from their paths."""
    while sources and all(len(s.inside) > 1 and s.inside[0] == sources[0].inside[0] for s in sources):
        sources = [replace(source, inside=source.inside[1:]) for source in sources]
    return sources


def _visible_parts(member: str) -> tuple[str, ...]:
    parts = PurePosixPath(member.replace("\\", "/").lstrip("/")).parts
    return () if any(map(_is_hidden, parts)) else parts


def open_zip(file: str | IO[bytes], size: int | None, name: str) -> zipfile.ZipFile:
    """A zip that is within the limits. `zipfile` reads no more of a member than its declared size.

    With no `size`, the caller sets its own limit on what the members expand to.
    """
    try:
        archive = zipfile.ZipFile(file)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error
    members = archive.infolist()
    limits.check_members(len(members), name)
    if size is not None:
        limits.check_expansion(sum(member.file_size for member in members), size, name)
    if any(member.flag_bits & 1 for member in members):
        raise Error(f"{name} is protected by a password; unpack it first")
    return archive


def _zip_members(path: str) -> list[Source]:
    with open_zip(path, Path(path).stat().st_size, path) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # an office document
            return [_file(path)]
    archive = zipfile.ZipFile(path)  # stays open for as long as its members are in use
    sources = [
        Source(f"{path}/{'/'.join(parts)}", partial(_open_member, archive, member), parts)
        for member in sorted(archive.infolist(), key=_member_name)
        if (parts := _visible_parts(_member_name(member))) and not member.is_dir()
    ]
    return [replace(sources[0], inside=())] if len(sources) == 1 else _unwrapped(sources)


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write names in UTF-8 without saying so, and `zipfile` then reads them as CP437."""
    if member.flag_bits & _UTF8_NAME_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error


def _tar_members(path: str) -> list[Source]:
    """A compressed tar has no random access, so its files are held in memory."""
    sources, expanded, packed = [], 0, Path(path).stat().st_size
    with tarfile.open(path) as archive:
        for number, member in enumerate(archive, 1):
            expanded += member.size
            limits.check_members(number, path)
            limits.check_expansion(expanded, packed, path)
            parts = _visible_parts(member.name)
            if parts and member.isfile() and (file := archive.extractfile(member)):
                sources.append(Source(f"{path}/{'/'.join(parts)}", partial(io.BytesIO, file.read()), parts))
    return sorted(sources, key=lambda source: source.inside)


def _digest(sources: list[Source]) -> str:
    """A file's own SHA-256; for a folder, that of its files' names and hashes."""
    digests = []
    for source in sources:
        digest = hashlib.sha256()
        with reading_errors(source.name), source.open() as file:
            while block := file.read(1 << 20):
                digest.update(block)
        digests.append(digest.hexdigest())
    if len(sources) == 1:
        return digests[0]
    listing = "".join(f"{d}  {source.short_name}\n" for d, source in zip(digests, sources, strict=True))
    return hashlib.sha256(listing.encode()).hexdigest()
