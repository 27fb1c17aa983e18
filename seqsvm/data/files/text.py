"""Bytes to clean text, in one pass and constant memory."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any
from unicodedata import normalize

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.threads import checkpoint
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source, reading_errors
from seqsvm.data.kinds import letter_codes
from seqsvm.data.records import Request

BLOCK = 1 << 20

_UNPACKERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    b"%PDF-": "a PDF; extract its text first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"\x93NUMPY": "a NumPy array; give it as data.vectors, beside a table of ids and labels",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Read a stray byte as Windows-1252, or as Latin-1 in its five gaps."""
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.start + 1]
    return stray.decode("cp1252", "ignore") or stray.decode("latin-1"), error.start + 1


codecs.register_error("seqsvm.western", _as_western)


class _Replay:
    """A stream whose first bytes were already taken to see what it is."""

    def __init__(self, start: bytes, stream: IO[bytes]) -> None:
        self._start, self._stream = io.BytesIO(start), stream
        self.position = 0

    def read(self, size: int) -> bytes:
        piece = self._start.read(size) or self._stream.read(size)
        self.position += len(piece)
        return piece


def byte_blocks(source: Source) -> Iterator[bytes]:
    """The content, unpacked if its first bytes say that it is gzip, bzip2 or xz."""
    with reading_errors(source.name), source.open() as stream:
        block = stream.read(BLOCK)
        unpack = next((opener for magic, opener in _UNPACKERS.items() if re.match(magic, block)), None)
        if unpack is None:
            while block:
                yield block
                block = stream.read(BLOCK)
            return
        packed, expanded = _Replay(block, stream), 0
        with unpack(packed, "rb") as unpacked:
            while block := unpacked.read(BLOCK):
                expanded += len(block)
                limits.check_expansion(expanded, packed.position, source.name)
                yield block


def tidy(text: str) -> str:
    """Accents composed, and byte-order marks gone: files joined with `cat` have them inside."""
    return text if text.isascii() else normalize("NFC", text.replace("\ufeff", ""))


class Text:
    """A file's text with `\\n` for every line end. `head`, its first block, is there to detect things by."""

    def __init__(self, source: Source, blocks: Iterator[bytes], request: Request) -> None:
        self.source, self._request = source, request
        start = next(blocks, b"")
        self.encoding = self._choose_encoding(start)
        request.found(encoding=self.encoding)
        self._rest = self._decode(chain([start], blocks))
        self.head = next(self._rest, "")
        self.complete = len(start) < BLOCK
        if self.complete:
            self.head += "".join(self._rest)

    def blocks(self) -> Iterator[str]:
        """Whole lines, about a megabyte at a time. The text can be read only once."""
        return chain([self.head], self._rest)

    def lines(self) -> Iterator[str]:
        """Lines with their ends."""
        return chain.from_iterable(io.StringIO(block, newline="\n") for block in self.blocks())

    def whole(self) -> str:
        pieces, size = [], 0
        for block in self.blocks():
            size += len(block)
            limits.check_record(size, self.source.name)
            pieces.append(block)
        return "".join(pieces)

    def _decode(self, blocks: Iterator[bytes]) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        unfinished: list[str] = []
        line = 1
        for block, last in chain(((block, False) for block in blocks), [(b"", True)]):
            checkpoint()
            state = decoder.getstate()
            try:
                decoded = decoder.decode(block, last)
            except UnicodeError as error:
                self._tolerate(error, line)
                decoder.setstate(state)
                decoder.errors = "seqsvm.western"
                decoded = decoder.decode(block, last)
            lines, end, rest = newlines.decode(decoded, last).rpartition("\n")
            if end:
                yield tidy("".join([*unfinished, lines, end]))
                line += int(np.count_nonzero(letter_codes(lines) == ord("\n"))) + 1
                unfinished = []
            unfinished.append(rest)
            limits.check_record(sum(map(len, unfinished)), self.source.at(line))
        if rest := "".join(unfinished).rstrip("\x1a"):  # DOS ends its files so
            yield tidy(rest) + "\n"

    def _tolerate(self, error: UnicodeError, line: int) -> None:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        where = self.source.at(line)
        if self.encoding not in ("utf-8", "cp1252"):
            raise Error(f"{where}: this is not {self.encoding} text, or is cut short; check data.encoding")
        if self.encoding == "utf-8" and self.source.suffix != ".sgm":  # Reuters has one such byte
            self._request.once(
                "stray bytes",
                f"{where}: bytes that are not UTF-8 were read as Windows-1252; if that is wrong, "
                "set data.encoding",
            )

    def _choose_encoding(self, start: bytes) -> str:
        name = self.source.name
        for magic, what in _NOT_TEXT.items():
            if start.startswith(magic):
                raise Error(f"{name} is {what}")
        if given := self._request.settings.encoding:
            return codecs.lookup(given).name
        if marked := next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None):
            return marked
        padded = 0 in start and start.count(0) * 50 > len(start)  # as ASCII is in UTF-16 and UTF-32
        if not padded:
            if start.isascii() or _mostly_utf8(start):
                return "utf-8"
            remembered = self._request.remembered.get("encoding")
            if remembered and not remembered.startswith("utf"):
                return str(remembered)
            if _mostly_latin(start):
                self._request.once("cp1252", f"{name} is not UTF-8; reading it as Windows-1252", note)
                return "cp1252"
        from charset_normalizer import from_bytes

        wide = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"] if padded else None
        sample = start if wide else start[: start.rfind(b"\n") + 1] or start
        guess = from_bytes(sample, cp_isolation=wide).best()
        if guess is None:
            raise Error(f"{name} does not look like text; if it is, set data.encoding")
        encoding = codecs.lookup(guess.encoding).name
        if not wide:
            self._request.once(encoding, f"{name} seems to be in {encoding}; if not, set data.encoding")
        return encoding


def _mostly_utf8(start: bytes) -> bool:
    """Other encodings seldom form a valid sequence by chance, so a majority of them decides."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(start, len(start) < BLOCK)
    invalid = text.count("\ufffd") - start.count("\ufffd".encode())
    return not invalid or len(text) - len(text.encode("ascii", "ignore")) >= 2 * invalid


def _mostly_latin(start: bytes) -> bool:
    """Accents and signs stand among ASCII letters; other scripts come in runs of high bytes.

    Detectors cannot tell the Latin code pages apart on short text, so the commonest is assumed.
    """
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", start)]
    return sum(run for run in runs if run > 2) * 4 <= sum(runs) or sum(runs) < 6
