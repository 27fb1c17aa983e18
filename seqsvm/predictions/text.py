"""Writing lines of text, to a file or to standard output."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from xopen import xopen

from seqsvm.core.files import written_aside

COMPRESSIONS = (".gz", ".bz2", ".xz")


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
    opener: Callable[..., IO[str]] = open
    if (ending := output.suffix.lower()) in COMPRESSIONS:
        # Unlike gzip.open, this does not store the name that the file has while it is being written.
        opener = partial(xopen, format=ending[1:], compresslevel=6, threads=0)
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
