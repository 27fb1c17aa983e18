"""Multiple alignments and PIR files, through Biopython. Each row of an alignment is an item."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seqsvm.core.errors import Error
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.formats.flatfiles import closed_entries
from seqsvm.data.records import Record
from seqsvm.letters.residues import without_layout

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

_FAMILY = re.compile(r"^#=GF\s+ID\s+(\S+)", re.MULTILINE)
_PHYLIP_DIALECTS = ("phylip-relaxed", "phylip", "phylip-sequential")


def read_stockholm(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """A file may hold many families, so each row's description ends with `family=` and its family's name."""
    for line, entry in closed_entries(text, "Stockholm"):
        family = _FAMILY.search(entry)
        for record in _records(text, entry, line, _parsed(text, entry, line, "stockholm", "Stockholm")):
            if family:
                record.description = f"{record.description} family={family[1]}".lstrip()
            yield record


def read_clustal(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_whole(text, "clustal", "Clustal")


def read_nexus(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_whole(text, "nexus", "Nexus")


def read_msf(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_whole(text, "msf", "MSF")


def read_pir(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_whole(text, "pir", "PIR")


def read_phylip(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    """A file does not say which dialect it is in. The right one gives rows of the length that it states."""
    line, content = _whole(text)
    stated = content.split(None, 2)[1:2]
    for dialect in _PHYLIP_DIALECTS:
        try:
            rows = _parsed(text, content, line, dialect, "PHYLIP")
        except Error:
            continue
        if [str(len(rows[0]))] == stated:
            return _records(text, content, line, rows)
    raise Error(
        f"{text.source.at(line)}: the rows of this PHYLIP file do not have the number and length that this "
        "line states; if it is not cut short, save the alignment as FASTA"
    )


def _read_whole(text: TextFile, parser: str, title: str) -> Iterator[Record]:
    line, content = _whole(text)
    return _records(text, content, line, _parsed(text, content, line, parser, title))


def _whole(text: TextFile) -> tuple[int, str]:
    """The number of the first line that is not blank, and the text from there."""
    whole = text.whole()
    content = whole.lstrip()
    return 1 + whole.count("\n", 0, len(whole) - len(content)), content


def _parsed(text: TextFile, content: str, line: int, parser: str, title: str) -> list["SeqRecord"]:
    from Bio import SeqIO

    try:
        with warnings.catch_warnings(action="ignore"):  # about annotations that we do not use
            rows = list(SeqIO.parse(io.StringIO(content), parser))
    except Exception as error:  # its parsers let all kinds through
        cause = str(error) or "its rows do not line up"
        raise Error(
            f"{text.source.at(line)}: this is not valid {title} ({cause:.200}); "
            "if it is not cut short, save the sequences as FASTA"
        ) from error
    if not rows:
        raise Error(f"{text.source.at(line)}: this {title} file holds no sequences")
    return rows


def _records(text: TextFile, content: str, line: int, rows: Sequence["SeqRecord"]) -> Iterator[Record]:
    """Each row is placed at the first line that begins with its name. `content` begins at `line`."""
    lines: dict[str, int] = {}
    for number, each in enumerate(content.split("\n"), line):
        if words := each.split(None, 1):
            lines.setdefault(words[0].rpartition(";")[2], number)  # PIR has `>P1;name`
    for row in rows:
        name = row.id or ""
        description = "" if row.description in (name, "<unknown description>") else row.description
        fields = {"content": without_layout(str(row.seq))}
        yield Record(text.source, lines.get(name, line), name, fields, description)
