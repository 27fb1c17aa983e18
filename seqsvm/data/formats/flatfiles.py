"""FASTQ, GenBank, GenPept, EMBL and Swiss-Prot, through Biopython."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.data.files import limits
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.records import Record

_BLANK_LINES = re.compile(r"\n\s*\n")


class _Handle(io.TextIOBase):
    """Our clean lines as the file that Biopython expects, counted so that errors can say where."""

    def __init__(self, text: TextFile) -> None:
        self._lines, self._source = text.lines(), text.source
        self.line = 0
        self.size = 0
        """The characters of the current record so far. Blank lines are passed over while it is 0."""

    def read(self, size: int | None = -1, /) -> str:
        return ""  # called only with 0, to see that this is text

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        for line in self._lines:
            self.line += 1
            self.size += len(line)
            if self.size > limits.RECORD_CHARACTERS:
                limits.check_record(self.size, self._source.at(self.line))
            if line.strip() or self.size > len(line):
                return line
            self.size = 0
        return ""


def read_fastq(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    handle, line = _Handle(text), 1
    try:
        for title, residues, _ in FastqGeneralIterator(handle):
            name, _, description = title.replace("\t", " ").strip().partition(" ")
            yield Record(text.source, line, name, {"content": residues}, description)
            line, handle.size = handle.line, 1  # the parser has read the next record's first line
    except ValueError as error:
        raise Error(f"{text.source.at(handle.line)}: this is not valid FASTQ: {error}") from error


def read_swissprot(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    for line, entry, residues in _entries(text, "swiss", "Swiss-Prot"):
        yield Record(text.source, line, entry.id, {"content": residues}, entry.description)


def read_genbank(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_annotated(text, settings, "genbank", "GenBank")


def read_embl(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    return _read_annotated(text, settings, "embl", "EMBL")


def _read_annotated(text: TextFile, settings: RecordSettings, parser: str, title: str) -> Iterator[Record]:
    """Where proteins are wanted, a nucleotide entry stands for the translations of its CDS features."""
    told = False
    for line, entry, residues in _entries(text, parser, title):
        coding = [f.qualifiers for f in entry.features if f.type == "CDS" and "translation" in f.qualifiers]
        if not settings.translate or entry.annotations.get("molecule_type") == "protein" or not coding:
            yield Record(text.source, line, entry.id, {"content": residues}, entry.description)
            continue
        if not told:
            note(f"{text.source.name} holds nucleotides; reading its CDS translations")
            told = True
        for number, qualifiers in enumerate(coding, 1):
            name = qualifiers.get("protein_id") or qualifiers.get("locus_tag") or [f"{entry.id}:{number}"]
            product = qualifiers.get("product", [""])[0]
            yield Record(text.source, line, name[0], {"content": qualifiers["translation"][0]}, product)


def _entries(text: TextFile, parser: str, title: str) -> Iterator[tuple[int, Any, str]]:
    """Each entry as Biopython parses it, with its first line's number and its residues."""
    from Bio import SeqIO

    for line, content in closed_entries(text, title):
        try:
            with warnings.catch_warnings(action="ignore"):  # about annotations that we do not use
                entry = SeqIO.read(io.StringIO(_BLANK_LINES.sub("\n", content)), parser)
        except Exception as error:  # its parsers let all kinds through
            raise Error(f"{text.source.at(line)}: this is not a valid {title} entry: {error}") from error
        yield line, entry, str(entry.seq) if entry.seq is not None and entry.seq.defined else ""


def closed_entries(text: TextFile, title: str) -> Iterator[tuple[int, str]]:
    """The text of each entry, which ends with a line `//`, with its first line's number."""
    lines: list[str] = []
    start = size = 0
    for number, line in enumerate(text.lines(), 1):
        if not lines:
            if not line.strip():
                continue
            start, size = number, 0
        lines.append(line)
        size += len(line)
        if size > limits.RECORD_CHARACTERS:
            limits.check_record(size, text.source.at(start))
        if line.startswith("//"):
            yield start, "".join(lines)
            lines = []
    if lines:
        raise Error(
            f"{text.source.at(start)}: this {title} entry has no closing `//`; is the file cut short?"
        )
