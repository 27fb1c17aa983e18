"""Writing lines of text, to a file or to standard output."""

import bz2
import gzip
import io
import lzma
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from seqsvm.core.files import written_aside

COMPRESSIONS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
"""How to open a file with each ending."""


def format_ending(output: Path) -> str:
    """The ending of a file's name, less that of its compression.

    >>> format_ending(Path("calls.CSV.gz")), format_ending(Path("calls.xlsx"))
    ('.csv', '.xlsx')
    """
    unpacked = Path(output.stem) if output.suffix.lower() in COMPRESSIONS else output
    return unpacked.suffix.lower()


@contextmanager
def opened_for_text(output: Path | None) -> Iterator[IO[str]]:
    """A UTF-8 stream to `output`, or to standard output. A pipe gets a file's bytes, in any locale."""
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        return
    opener = COMPRESSIONS.get(output.suffix.lower(), open)
    with (
        written_aside(output) as aside,
        opener(aside, "wt", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def write_lines(lines: list[str], stream: IO[str]) -> None:
    """Write some lines, and flush them so that the reader of a pipe need not wait for the rest."""
    if lines:
        stream.write("\n".join(lines) + "\n")
        stream.flush()
