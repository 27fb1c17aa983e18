"""Bytes to clean text, in one pass and constant memory."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from unicodedata import normalize

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.threads import checkpoint
from seqsvm.data.files import limits, unpacked
from seqsvm.letters.residues import ascii_codes

# The decoder leaves each byte that it cannot read as a surrogate. This table reads such a byte as
# Windows-1252, or as Latin-1 in the five places where that has no character.
_AS_WESTERN = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}
_DOS_END_OF_FILE = "\x1a"


def tidy(text: str) -> str:
    """Compose accents, and remove byte-order marks: files joined with `cat` have them inside."""
    return text if text.isascii() else normalize("NFC", text.replace("\ufeff", ""))


def _lines_of(block: str) -> Iterable[str]:
    """`StringIO` is the quicker, but takes four bytes a character, and one line may be a whole book."""
    return (
        io.StringIO(block, newline="\n") if len(block) < 4 * unpacked.BLOCK else re.findall(".*\n|.+", block)
    )


class TextFile:
    """A file's text, with `\\n` for every line end. It can be read once.

    `head` holds the lines of the first block, and looking at it consumes nothing. A byte that does not
    fit the encoding is an error, unless `mixed` allows it to be read as Windows-1252. With `cuts_lines`,
    a line of over a megabyte is spread over several blocks.
    """

    def __init__(
        self, file: unpacked.UnpackedFile, encoding: str, mixed: bool = False, cuts_lines: bool = False
    ) -> None:
        self.source, self.encoding = file.source, encoding
        self.first_stray_line: int | None = None
        """Where, in what has been read so far, a byte first did not fit the encoding."""
        self.is_small = file.is_small
        """Whether `head` is all of it."""
        self._mixed, self._cuts_lines = mixed, cuts_lines
        self._rest = self._decoded(io.TextIOWrapper(file, encoding, "surrogateescape"))  # type: ignore[type-var]
        self.head = next(self._rest, "")

    def blocks(self) -> Iterator[str]:
        """Whole lines, about a megabyte at a time."""
        return chain([self.head], self._rest)

    def lines(self) -> Iterator[str]:
        """Lines with their ends."""
        return chain.from_iterable(map(_lines_of, self.blocks()))

    def whole(self) -> str:
        pieces, size = [], 0
        for block in self.blocks():
            size += len(block)
            limits.check_record(size, self.source.name)
            pieces.append(block)
        return "".join(pieces)

    def _decoded(self, stream: io.TextIOBase) -> Iterator[str]:
        line = 1
        while block := self._next_lines(stream, line):
            checkpoint()
            yield block if block.isascii() else tidy(self._without_strays(block, line))
            if self.is_small:
                return
            line += int(np.count_nonzero(ascii_codes(block) == ord("\n")))

    def _next_lines(self, stream: io.TextIOBase, line: int) -> str:
        """A block, read on to the end of its last line."""
        most = unpacked.BLOCK if self._cuts_lines else limits.RECORD_CHARACTERS + 1
        try:
            block = stream.read(unpacked.BLOCK) + stream.readline(most)
        except UnicodeError as error:
            raise self._wrong_encoding(line) from error
        if self._cuts_lines and len(block) == unpacked.BLOCK + most:
            return block
        last_line = len(block) - 1 - block.rfind("\n", 0, -1)
        if last_line > limits.RECORD_CHARACTERS:
            limits.check_record(last_line, self.source.at(line + block.count("\n", 0, -1)))
        block = block.rstrip(_DOS_END_OF_FILE)
        return block + "\n" if block and not block.endswith("\n") else block

    def _without_strays(self, block: str, line: int) -> str:
        try:
            block.encode()  # the quickest way to find a surrogate
        except UnicodeEncodeError as error:
            line += block.count("\n", 0, error.start)
            if not self._mixed:
                raise self._wrong_encoding(line) from None
            self.first_stray_line = self.first_stray_line or line
            return block.translate(_AS_WESTERN)
        return block

    def _wrong_encoding(self, line: int) -> Error:
        return Error(
            f"{self.source.at(line)}: this is not {self.encoding} text, or is cut short; check data.encoding"
        )
