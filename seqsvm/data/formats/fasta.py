"""FASTA, with A2M and A3M, a block at a time.

Biopython's parsers give no line numbers, and take two files joined with no line end for one record.
"""

import re
from collections.abc import Iterator
from itertools import repeat

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.formats.tracks import TRACK_RECORD, count_tracks, may_name_tracks, without_tracks
from seqsvm.data.notation import is_plain_sequence, is_prose, what_else, without_tags
from seqsvm.data.records import Block, Piece, Record
from seqsvm.letters.residues import ascii_codes, has_no_layout, without_layout

_COMMENTS = (";", "#")
_INDENTED_HEADER = re.compile(r"^[ \t\0]+>", re.MULTILINE)  # MMseqs2 puts a NUL between alignments
_SEQUENCES_PER_CHECK = 256
_SAMPLED = 12
"""How many records of each block are searched for annotation tracks."""


def read_fasta(text: TextFile, settings: RecordSettings) -> Iterator[Piece]:
    parser = _Parser(text.source)
    unfinished: list[str] = []  # a record ends only where the next begins
    for block in text.blocks():
        # The latest block waits, so that a record's last part is never too short to be seen as residues.
        if settings.in_parts and len(unfinished) > 2 and unfinished[0].startswith(">"):
            yield from parser.parse_part("".join(unfinished[:-1]))
            header = unfinished[0].partition("\n")[0]
            unfinished = [f"{header}\n", unfinished[-1]]
        # Where only some headers are indented, the parser finds that out, if it is given whole records.
        if "\n>" not in block or settings.in_parts:
            block = _INDENTED_HEADER.sub(">", block) if ">" in block else block
        cut = block.rfind("\n>") + 1
        if cut or block.startswith(">"):
            if records := parser.parse("".join([*unfinished, block[:cut]])):
                yield records
            unfinished = []
        unfinished.append(block[cut:])
        limits.check_record(sum(map(len, unfinished)), text.source.at(parser.line))
    if records := parser.parse("".join(unfinished)):
        yield records


class _Parser:
    """Parses the consecutive parts of one file, each of which holds whole records."""

    def __init__(self, source: Source) -> None:
        self.line = 1
        """Where the next part begins."""
        self._source = source
        self._tracks = 0
        self._records_seen = 0
        self._told_of_track_records = False

    def parse(self, text: str) -> Block:
        if text and not text.endswith("\n"):  # a long line was cut here
            text += "\n"
        codes = ascii_codes(text)
        starts = np.append(0, np.flatnonzero(codes == ord("\n")) + 1)  # of each line, then the end
        # The line that each record begins on, and then the line after the last.
        rows = np.append(np.flatnonzero(codes[starts[:-1]] == ord(">")), len(starts) - 1)
        flat = text.replace("\n", "")
        places = starts - np.arange(len(starts))  # where each line starts in `flat`
        sequences = _pieces(flat, places[rows[:-1] + 1], places[rows[1:]])
        preamble, tidy = text[: starts[rows[0]]], _are_tidy(sequences)
        if (preamble or not tidy) and _INDENTED_HEADER.search(text):
            return self.parse(_INDENTED_HEADER.sub(">", text))
        for number, row in enumerate(preamble.split("\n"), self.line):
            if _is_content(row):
                raise Error(f"{self._source.at(number)}: a FASTA file should begin with a line like `>name`")
        lines = (self.line + rows[:-1]).tolist()
        self.line += len(starts) - 1

        body_starts, body_stops = starts[rows[:-1] + 1], starts[rows[1:]]
        sample = slice(None, None, len(lines) // _SAMPLED + 1)
        self._look_for_tracks(_pieces(text, body_starts[sample], body_stops[sample]), lines)
        if self._tracks or not tidy:
            bodies = _pieces(text, body_starts, body_stops)
            if self._tracks:
                bodies = list(map(self._without_tracks, bodies, lines))
            sequences = list(map(_untidy_residues, bodies, lines, repeat(self._source)))

        headers = _pieces(flat, places[rows[:-1]] + 1, places[rows[:-1] + 1])
        if "\t" in flat:
            headers = [header.replace("\t", " ") for header in headers]
        parts = [header.strip().partition(" ") for header in headers]
        ids, descriptions = [part[0] for part in parts], [part[2].lstrip() for part in parts]
        block = Block(self._source, lines, {"content": sequences}, ids, descriptions)
        return self._without_track_records(block) if may_name_tracks(ids) else block

    def parse_part(self, text: str) -> list[Record]:
        """The start of a long record. Its header is to be given again, in front of the next part."""
        next_line = self.line + text.count("\n")
        parts = self.parse(text).records()
        self.line = next_line - 1
        for part in parts:
            part.unfinished = True
        return parts

    def _look_for_tracks(self, bodies: list[str], lines: list[int]) -> None:
        """See whether annotation follows the residues in this block.

        A protein of low complexity can look annotated, so in later blocks it takes three records to tell.
        """
        if not self._tracks and (len(bodies) > 2 or not self._records_seen):
            self._tracks = count_tracks(bodies)
            if self._tracks:
                warn(
                    f"{self._source.at(lines[0])}: from here on, each sequence is followed by annotation, "
                    "with a mark for each residue; the annotation was left out"
                )
        self._records_seen += len(lines)

    def _without_tracks(self, body: str, header_line: int) -> str:
        residues = without_tracks(body, self._tracks)
        if residues is None:
            raise Error(
                f"{self._source.at(header_line)}: other records have annotation below their residues, but "
                "the lines of this one do not pair up; remove the annotation from the file"
            )
        return residues

    def _without_track_records(self, block: Block) -> Block:
        kept = [row for row, name in enumerate(block.ids) if not TRACK_RECORD.match(name)]
        if len(kept) < len(block) and not self._told_of_track_records:
            self._told_of_track_records = True
            name = next(filter(TRACK_RECORD.match, block.ids))
            warn(f"{self._source.name}: records such as {name} are annotation, and were left out")
        return Block(
            self._source,
            [block.lines[row] for row in kept],
            {"content": [block.fields["content"][row] for row in kept]},
            [block.ids[row] for row in kept],
            [block.descriptions[row] for row in kept],
        )


def _are_tidy(sequences: list[str]) -> bool:
    """Whether they have no layout and no header among them. A few at a time stay in the processor's cache."""
    for start in range(0, len(sequences), _SEQUENCES_PER_CHECK):
        joined = "".join(sequences[start : start + _SEQUENCES_PER_CHECK])
        if ascii_codes(joined).min(initial=255) < ord("A") and (">" in joined or not has_no_layout(joined)):
            return False
    return True


def _pieces(text: str, starts: Indices, stops: Indices) -> list[str]:
    return [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def _is_content(row: str) -> bool:
    return bool(row.strip(" \0").strip()) and not row.lstrip().startswith(_COMMENTS)


def _untidy_residues(body: str, header_line: int, source: Source) -> str:
    """A record's residues without their layout. Tags, and what is no sequence, stay as they were written."""
    if is_plain_sequence(residues := body.replace("\n", "")):
        return residues
    rows: list[str] = []
    for number, row in enumerate(body.split("\n"), header_line + 1):
        if not _is_content(row):
            continue
        if ">" in row and not row.lstrip().startswith("<"):
            raise Error(
                f"{source.at(number)}: a `>` among the residues; if two files were joined here, "
                "put a line end before it"
            )
        row = row.partition(";")[0].partition("#")[0].strip()
        if rows and _is_notice(row):
            raise Error(
                f"{source.at(number)}: {row!r:.80} is not residues; if a server wrote it, the download is "
                "incomplete, so fetch it again, and otherwise remove the line"
            )
        rows.append(row)
    written = (" " if any(" " in row for row in rows) else "").join(rows)
    bare, tags = without_tags(written)
    return written if tags or what_else(bare) else without_layout(written)


def _is_notice(row: str) -> bool:
    return row.startswith(("<", '{"')) or (" " in row and is_prose(without_tags(row)[0]))
