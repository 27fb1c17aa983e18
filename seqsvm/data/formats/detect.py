"""Recognising a format by its own marks: its first bytes, its signature or its suffix."""

import re

from seqsvm.core.errors import Error
from seqsvm.core.files import COMPRESSED_SUFFIXES
from seqsvm.data.files.unpacked import UnpackedFile
from seqsvm.data.formats.base import BinaryFormat, FileFormat
from seqsvm.data.formats.foreign import FOREIGN_BINARY
from seqsvm.data.formats.known import FORMATS

_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
_SIGNATURES = [(re.compile(each.signature), each) for each in FORMATS.values() if each.signature]
_BINARY = [each for each in FORMATS.values() if isinstance(each, BinaryFormat)]
_FOREIGN_BINARY = [(re.compile(first_bytes), what) for first_bytes, what in FOREIGN_BINARY.items()]


def binary_format(file: UnpackedFile) -> BinaryFormat | None:
    """None for text. A binary format that cannot be read is an error."""
    for first_bytes, what in _FOREIGN_BINARY:
        if first_bytes.match(file.start):
            raise Error(f"{file.source.name} is {what}")
    for each in _BINARY:
        if each.recognises(file.start):
            return each
    return None


def format_by_signature(*starts: str) -> FileFormat | None:
    """The format whose signature matches one of these starts of a text."""
    return next((each for signature, each in _SIGNATURES if any(map(signature.match, starts))), None)


def format_by_suffix(suffix: str) -> FileFormat | None:
    return _BY_SUFFIX.get(suffix)


def named_like_data(name: str) -> bool:
    """Whether a file's name says that it is no pipeline. JSON does not, as it is YAML too."""
    suffixes = {*_BY_SUFFIX, ".xlsx", ".xls", ".ods", ".parquet", ".zip", *COMPRESSED_SUFFIXES} - {".json"}
    return name.lower().endswith(tuple(suffixes))
