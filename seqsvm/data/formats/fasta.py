"""FASTA, a block at a time.

Biopython's parsers give no line numbers, and take two files joined with no line end for one record.
"""

import re
from collections.abc import Iterator
from itertools import repeat

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.records import Block
from seqsvm.letters.residues import ascii_codes, has_no_layout, without_layout

_COMMENTS = (";", "#")
_INDENTED_HEADER = re.compile(r"^[ \t]+>", re.MULTILINE)


def read_fasta(text: TextFile, settings: RecordSettings) -> Iterator[Block]:
    line = 1
    unfinished: list[str] = []  # a record ends only where the next begins
    for block in map(_unindented, text.blocks()):
        cut = block.rfind("\n>") + 1
        if cut or block.startswith(">"):
            records, line = _block("".join([*unfinished, block[:cut]]), line, text.source)
            if records:
                yield records
            unfinished = []
        unfinished.append(block[cut:])
        limits.check_record(sum(map(len, unfinished)), text.source.at(line))
    records, _ = _block("".join(unfinished), line, text.source)
    if records:
        yield records


def _unindented(block: str) -> str:
    codes = ascii_codes(block)
    before_marks = codes[np.flatnonzero(codes[1:] == ord(">"))]
    return block if (before_marks == ord("\n")).all() else _INDENTED_HEADER.sub(">", block)


def _block(text: str, line: int, source: Source) -> tuple[Block, int]:
    """The whole records in `text`, which begins at `line`; and the line after them."""
    codes = ascii_codes(text)
    starts = np.append(0, np.flatnonzero(codes == ord("\n")) + 1)  # of each line, and of one past the last
    rows = np.append(np.flatnonzero(codes[starts[:-1]] == ord(">")), len(starts) - 1)  # of headers, likewise
    for number, row in enumerate(text[: starts[rows[0]]].split("\n"), line):
        if _is_content(row):
            raise Error(f"{source.at(number)}: a FASTA file should begin with a line like `>name`")
    flat = text.replace("\n", "")
    places = starts - np.arange(len(starts))  # where each line starts in `flat`
    headers = _pieces(flat, places[rows[:-1]] + 1, places[rows[:-1] + 1])
    sequences = _pieces(flat, places[rows[:-1] + 1], places[rows[1:]])
    lines = (line + rows[:-1]).tolist()
    if ">" in (joined := "".join(sequences)) or not has_no_layout(joined):
        bodies = _pieces(text, starts[rows[:-1] + 1], starts[rows[1:]])
        sequences = list(map(_untidy_residues, bodies, lines, repeat(source)))
    parts = [header.replace("\t", " ").strip().partition(" ") for header in headers]
    ids, descriptions = [part[0] for part in parts], [part[2].lstrip() for part in parts]
    return Block(source, lines, {"content": sequences}, ids, descriptions), line + len(starts) - 1


def _pieces(text: str, starts: Indices, stops: Indices) -> list[str]:
    return [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def _is_content(row: str) -> bool:
    return bool(row.strip()) and not row.lstrip().startswith(_COMMENTS)


def _untidy_residues(body: str, header_line: int, source: Source) -> str:
    if (residues := body.replace("\n", "")).encode().isalpha():
        return residues
    rows = []
    for number, row in enumerate(body.split("\n"), header_line + 1):
        if not _is_content(row):
            continue
        if ">" in row:
            raise Error(
                f"{source.at(number)}: a `>` among the residues; if two files were joined here, "
                "put a line end before it"
            )
        rows.append(row.partition(";")[0].partition("#")[0])
    return without_layout("".join(rows))
