"""Recognising a format by its own marks: its first bytes, its signature or its suffix."""

import re

from seqsvm.core.errors import Error
from seqsvm.data.files.unpacked import UnpackedFile
from seqsvm.data.formats.base import FileFormat, WorkbookFormat
from seqsvm.data.formats.known import FORMATS, UNREADABLE

_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
_SIGNATURES = [(each.signature, each) for each in FORMATS.values() if each.signature]
_BINARY = [each for each in FORMATS.values() if isinstance(each, WorkbookFormat)]


def binary_format(file: UnpackedFile) -> WorkbookFormat | None:
    """None for text. A binary format that cannot be read is an error."""
    for each in _BINARY:
        if each.recognises(file.start):
            return each
    for first_bytes, what in UNREADABLE.items():
        if file.start.startswith(first_bytes):
            raise Error(f"{file.source.name} is {what}")
    return None


def format_by_signature(top: str) -> FileFormat | None:
    return next((each for signature, each in _SIGNATURES if re.match(signature, top)), None)


def format_by_suffix(suffix: str) -> FileFormat | None:
    return _BY_SUFFIX.get(suffix)


def named_like_data(name: str) -> bool:
    """Whether a file's name says that it is no pipeline. JSON does not, as it is YAML too."""
    suffixes = {*_BY_SUFFIX, ".xlsx", ".xls", ".zip", ".gz", ".bz2", ".xz"} - {".json"}
    return name.lower().endswith(tuple(suffixes))
