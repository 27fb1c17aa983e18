"""A file's encoding."""

import codecs

from seqsvm.core.errors import Error
from seqsvm.data.files.text import TextFile
from seqsvm.data.files.unpacked import UnpackedFile
from seqsvm.data.guess.clues import Clues

WESTERN = "cp1252"
_LEAST_CONFIDENCE = 0.2
"""A few accents among ASCII letters fit many code pages, and chardet's choice among them scores less than
this. The commonest of them is then the better bet."""


def open_text(file: UnpackedFile, clues: Clues) -> TextFile:
    """The text in the encoding that was given, or else in the one that its first block suggests.

    A file that starts as UTF-8 may still have a Windows accent megabytes in. That is allowed for when
    UTF-8 is only our guess.
    """
    given = clues.settings.encoding
    encoding = codecs.lookup(given or _guess_encoding(file, clues.earlier.encoding)).name
    mixed = encoding == WESTERN or (encoding == "utf-8" and not given)
    # A FASTA file may have a whole chromosome on one line.
    is_fasta = file.start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b">") and clues.kind != "text"
    return TextFile(file, encoding, mixed, cuts_lines=clues.in_parts and is_fasta)


def remark_on_encoding(text: TextFile, clues: Clues) -> None:
    """Once the text has been read, name any guess that is not Unicode."""
    if clues.settings.encoding:
        return
    if not text.encoding.startswith("utf"):
        if not clues.earlier.encoding or codecs.lookup(clues.earlier.encoding).name != text.encoding:
            message = f"{text.source.name} seems to be in {text.encoding}; if not, set data.encoding"
            clues.remarks.once(text.encoding, message)
    elif text.first_stray_line:
        clues.remarks.once(
            "stray bytes",
            f"{text.source.at(text.first_stray_line)}: bytes that are not UTF-8 were read as Windows-1252; "
            "if that is wrong, set data.encoding",
        )


def _guess_encoding(file: UnpackedFile, earlier: str | None) -> str:
    if _is_utf8(file):  # nearly every file is, and is spared the time that chardet takes to load
        return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(file.start, encoding_era=era, max_bytes=len(file.start), prefer_superset=True)
    if guess["encoding"] is None:
        raise Error(f"{file.source.name} does not look like text; if it is, set data.encoding")
    if guess["encoding"].lower().startswith("utf"):
        return guess["encoding"]
    if earlier and not codecs.lookup(earlier).name.startswith("utf"):
        return earlier
    return guess["encoding"] if guess["confidence"] >= _LEAST_CONFIDENCE else WESTERN


def _is_utf8(file: UnpackedFile) -> bool:
    """Other encodings seldom form valid UTF-8 by chance, so a few stray bytes do not outvote the rest."""
    start = file.start
    if 0 in start and start.count(0) * 50 > len(start):  # UTF-16 and UTF-32 pad ASCII with zeros
        return False
    if start.isascii():
        return True
    text = codecs.getincrementaldecoder("utf-8")("ignore").decode(start)
    stray_bytes = len(start) - len(text.encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * stray_bytes
