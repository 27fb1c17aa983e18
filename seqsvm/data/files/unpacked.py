"""A file's bytes, decompressed as they are read."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING

from xopen import xopen

from seqsvm.data.files import limits
from seqsvm.data.files.find import Source, damaged, reading_errors

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

BLOCK = 1 << 20
"""How many bytes are read at a time. Guesses about a file rest on its first block."""


class _CountedStream(io.RawIOBase):
    """Counts the bytes as stored. It has no file name, so xopen goes by the content and not the suffix."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        piece = self._stream.read(len(view))
        view[: len(piece)] = piece
        self.count += len(piece)
        return len(piece)


class UnpackedFile(io.BufferedIOBase):
    """The content of a source, within the limit on expansion. It can be read once.

    `start` holds the first block, and looking at it consumes nothing.
    """

    def __init__(self, source: Source, stream: IO[bytes], stored: _CountedStream) -> None:
        self.source = source
        self._stream, self._stored = stream, stored
        self._expanded = 0
        self.start = self._next(BLOCK)
        self._unread = io.BytesIO(self.start)

    @property
    def is_small(self) -> bool:
        """Whether `start` is all of it."""
        return len(self.start) < BLOCK

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1, /) -> bytes:
        piece = self._unread.read(size)
        if piece or self.is_small:
            return piece
        return self._next(size if size >= 0 else BLOCK)

    def whole(self) -> bytes:
        return b"".join(iter(self.read1, b""))

    def _next(self, size: int) -> bytes:
        try:
            piece = self._stream.read(size)
        except Exception as error:  # each decompressor has errors of its own
            raise damaged(self.source.name, error) from error
        self._expanded += len(piece)
        limits.check_expansion(self._expanded, self._stored.count, self.source.name)
        return piece


@contextmanager
def open_unpacked(source: Source) -> Iterator[UnpackedFile]:
    with ExitStack() as stack:
        with reading_errors(source.name):
            stored = _CountedStream(stack.enter_context(source.open()))
            stream = stack.enter_context(xopen(io.BufferedReader(stored), "rb", threads=0))
        yield UnpackedFile(source, stream, stored)
