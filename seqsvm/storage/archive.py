"""A zip of JSON and `.npy` members, for model files and cache entries."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size, headroom
from seqsvm.core.state import require

CONTENTS = "contents.json"
CHECKSUMS = "checksums.json"
FREE_EXPANSION = 256 * 10**6
"""An archive may unpack to this many bytes, or to `MOST_EXPANSION` times its size if that is more."""
MOST_EXPANSION = 100

# What zipfile, json and numpy raise on mangled bytes, and what mangled structure then leads to.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


def write_archive(file: Path | IO[bytes], contents: object, arrays: list[Array]) -> None:
    """Members carry no dates, so the same contents give the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(contents, allow_nan=False)
        # Long text could pack so well that `opened_archive` would refuse it, so it is stored unpacked.
        packing = zipfile.ZIP_DEFLATED if len(text) < FREE_EXPANSION // 2 else zipfile.ZIP_STORED
        archive.writestr(zipfile.ZipInfo(CONTENTS), text, packing, compresslevel=1)
        for position, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"arrays/{position}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        archive.writestr(zipfile.ZipInfo(CHECKSUMS), json.dumps(_checksums(archive)))


@contextmanager
def opened_archive(file: Path | BytesIO) -> Iterator[zipfile.ZipFile]:
    """An archive of a safe size. Any sign of damage inside the block becomes an `Error`."""
    try:
        size = file.stat().st_size if isinstance(file, Path) else len(file.getvalue())
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            limit = min(max(FREE_EXPANSION, MOST_EXPANSION * size), headroom())
            require(
                unpacked <= limit, f"it unpacks to {format_size(unpacked)}; the limit is {format_size(limit)}"
            )
            usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            require(all(member.compress_type in usual for member in archive.infolist()), "it is packed oddly")
            yield archive
    except Error:
        raise
    except _DAMAGE as error:
        raise Error(f"it is cut short, damaged or of another kind ({error})") from error


def read_contents(archive: zipfile.ZipFile) -> Any:
    """The JSON member, not yet checked in any way."""
    return json.loads(archive.read(CONTENTS))


def read_arrays(archive: zipfile.ZipFile) -> list[Array]:
    """The arrays, once the archive is known to be as it was written."""
    # zipfile checks each member's CRC, but a zip editor writes new ones. It leaves our list of them alone.
    require(json.loads(archive.read(CHECKSUMS)) == _checksums(archive), "it was altered after it was saved")
    total = sum(name.endswith(".npy") for name in archive.namelist())
    return [read_array(archive, position) for position in range(total)]


def read_array(archive: zipfile.ZipFile, position: int) -> Array:
    """One array, in this machine's byte order. Its header is checked before any memory is set aside."""
    entry = archive.getinfo(f"arrays/{position}.npy")
    with archive.open(entry) as member:
        require(np.lib.format.read_magic(member) == (1, 0), "an array has an unknown layout")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        usable = dtype.kind in "biu" or (dtype.kind == "f" and dtype.itemsize in (4, 8))
        require(usable, "an array holds something other than numbers")
        stored = entry.file_size - member.tell()
        require(math.prod(shape) * dtype.itemsize == stored, "an array is not of its stated size")
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
    return array.astype(dtype.newbyteorder("="), order="C", copy=False)


def _checksums(archive: zipfile.ZipFile) -> dict[str, int]:
    members = (member for member in archive.infolist() if not member.is_dir())
    return {member.filename: member.CRC for member in members if member.filename != CHECKSUMS}
