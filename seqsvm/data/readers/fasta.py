"""FASTA, a block at a time.

Biopython's parsers give no line numbers, and take two files joined with no line end for one record.
"""

import re
from collections.abc import Iterator

from seqsvm.core.errors import Error
from seqsvm.data import limits
from seqsvm.data.decoding import Text
from seqsvm.data.kinds import residues_of
from seqsvm.data.records import Record, Request

_COMMENTS = (";", "#")
_INDENTED_HEADER = re.compile(r"^[ \t]+>", re.MULTILINE)


def read_fasta(text: Text, request: Request) -> Iterator[Record]:
    source = text.source
    line = 0  # the preamble is read as a record with an empty header on line 0
    unfinished = [""]
    for block in _with_closing_header(text):
        entries = ("\n" + block[:-1]).split("\n>")
        unfinished.append(entries[0])
        limits.check_record(sum(map(len, unfinished)), source.at(line))
        if len(entries) == 1:
            continue
        entries[0] = "".join(unfinished)
        unfinished = [entries.pop()]
        for entry in entries:
            header, line_end, body = entry.partition("\n")
            residues = body.replace("\n", "")
            lines = 1 + len(line_end) + len(body) - len(residues)
            if not residues.encode().isalpha():
                residues = _untidy_residues(body, line, text)
            if line:
                name, _, description = header.replace("\t", " ").strip().partition(" ")
                yield Record(source, line, name, {"content": residues}, description.lstrip())
            elif residues or re.search(r"^\s*\d", body, re.MULTILINE):
                first = next(n for n, row in enumerate(body.split("\n"), 1) if _is_content(row))
                raise Error(f"{source.at(first)}: a FASTA file should begin with a line like `>name`")
            line += lines


def _with_closing_header(text: Text) -> Iterator[str]:
    """A record ends where the next begins, so one more header ends the last."""
    for block in text.blocks():
        yield _INDENTED_HEADER.sub(">", block) if _has_indented_header(block) else block
    yield ">\n"


def _has_indented_header(block: str) -> bool:
    return " >" in block or ("\t" in block and "\t>" in block)


def _is_content(row: str) -> bool:
    return bool(row.strip()) and not row.lstrip().startswith(_COMMENTS)


def _untidy_residues(body: str, header_line: int, text: Text) -> str:
    rows = []
    for number, row in enumerate(body.split("\n"), header_line + 1):
        if not _is_content(row):
            continue
        if ">" in row:
            raise Error(
                f"{text.source.at(number)}: a `>` among the residues; if two files were joined here, "
                "put a line end before it"
            )
        rows.append(row.partition(";")[0].partition("#")[0])
    return residues_of("".join(rows))
