"""What a matrix file's name says: its format, and the files that go with it."""

from pathlib import Path
from typing import Literal, get_args

from seqsvm.core.errors import Error
from seqsvm.core.files import COMPRESSED_SUFFIXES, without_compression

MatrixFormat = Literal["npz", "npy", "tsv", "csv", "libsvm"]

_FORMATS: dict[str, MatrixFormat] = {
    "svm": "libsvm",
    "tab": "tsv",
    **{name: name for name in get_args(MatrixFormat)},
}


def format_of(path: Path, format: str | None = None) -> MatrixFormat:
    """The format given, or else the one that the suffix names.

    >>> format_of(Path("k.tab.gz"))
    'tsv'
    """
    found = _FORMATS.get(format or without_compression(path).suffix.lower().removeprefix("."))
    if found is None:
        choices = ", ".join(get_args(MatrixFormat))
        raise Error(f"cannot tell the format of {path}; give a format, or a suffix, out of {choices}")
    return found


def format_to_write(path: Path, format: str | None = None) -> MatrixFormat:
    """As `format_of`, but a compressed matrix can only be read."""
    if path.suffix.lower() in COMPRESSED_SUFFIXES:
        raise Error(f"cannot write {path} compressed; write {path.with_suffix('')} and compress that")
    return format_of(path, format)


def id_files(path: Path) -> tuple[Path, Path]:
    """The lists of the rows' ids and of the columns'."""
    return path.with_name(f"{path.name}.ids"), path.with_name(f"{path.name}.column_ids")


def label_file(path: Path) -> Path:
    """The table of the classes that LIBSVM's numbers stand for."""
    return path.with_name(f"{path.name}.labels")


def held_out_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.t")
