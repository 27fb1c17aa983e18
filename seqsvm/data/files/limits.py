"""How large an input may be. Each limit is far above real use, and is listed in docs/data.md."""

from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size

RECORD_CHARACTERS = 64_000_000
ARCHIVE_MEMBERS = 2_000_000
FEATURE_INDEX = 100_000_000
EXPANSION_RATIO = 200
EXPANSION_ALLOWANCE = 256_000_000
"""Bytes that anything may expand to, whatever its ratio."""


def check_record(size: int, where: str) -> None:
    if size > RECORD_CHARACTERS:
        raise Error(
            f"{where}: this record is over the limit of {RECORD_CHARACTERS:,} characters; "
            "check that the file is what you meant, or cut the record into pieces"
        )


def check_expansion(expanded: int, packed: int, name: str) -> None:
    if expanded > max(EXPANSION_ALLOWANCE, EXPANSION_RATIO * packed):
        raise Error(
            f"{name}: {format_size(packed)} expands to {format_size(expanded)} or more, over the limit of "
            f"{EXPANSION_RATIO} times; if you trust the file, unpack it first"
        )


def check_members(members: int, name: str) -> None:
    if members > ARCHIVE_MEMBERS:
        raise Error(f"{name}: the archive is over the limit of {ARCHIVE_MEMBERS:,} files; unpack it first")
