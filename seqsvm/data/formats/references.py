"""Bibliographic references: RIS through rispy, and PubMed's own format through Biopython."""

import re
from collections.abc import Iterable, Iterator, Mapping

from seqsvm.core.errors import Error
from seqsvm.data.files import limits
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import RecordSettings
from seqsvm.data.records import Record

_RETYPED_TAG = re.compile(
    r"^([A-Z][A-Z0-9])(?:\s\s|\t|(?<=TY|TI|T1|AB|N2|ER)\s)[-\u2010-\u2014](?:[^\S\n]|$)"
)
"""A tag with other spaces or another dash, as a word processor or a web page leaves it."""
_WRAP = re.compile(r"\n(?![A-Z][A-Z0-9]  -)")

_Tags = Mapping[str, str | list[str]]
"""A reference as its parser gives it. A tag that is repeated may have a list."""


def read_ris(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    import rispy

    parser = rispy.RisParser(enforce_list_tags=False)  # or else only an abstract's first paragraph is kept
    standard_lines = (_RETYPED_TAG.sub(r"\1  - ", each) for each in text.lines())
    for line, lines in _references(text, standard_lines, "TY  -"):
        where = text.source.at(line)
        ends = [number for number, each in enumerate(lines) if each.startswith("ER  -")]
        if not ends:
            raise Error(f"{where}: this reference has no closing line `ER  -`; is the file cut short?")
        if len(ends) > 1:
            raise Error(f"{text.source.at(line + ends[0] + 1)}: a reference should begin with `TY  -`")
        # rispy cannot continue a repeated tag on a further line, so each tag is given one line.
        (tags,) = parser.parse(_WRAP.sub(" ", "".join(lines)))
        yield _record(
            text,
            line,
            name=_first(tags, "id", "doi", "accession_number"),
            title=_first(tags, "title", "primary_title", "translated_title", "short_title"),
            abstract=_first(tags, "abstract", "notes_abstract"),
        )


def read_nbib(text: TextFile, settings: RecordSettings) -> Iterator[Record]:
    from Bio import Medline

    for line, lines in _references(text, text.lines(), "PMID-"):
        tags = Medline.read(each for each in lines if each.strip())
        title, abstract = _first(tags, "TI", "BTI", "TT"), _first(tags, "AB", "OAB")
        yield _record(text, line, _first(tags, "PMID"), title, abstract)


def _references(text: TextFile, all_lines: Iterable[str], opening: str) -> Iterator[tuple[int, list[str]]]:
    """The lines from each `opening` tag up to the next, with the first one's number.

    The parsers give no line numbers, and pass over a reference that is cut short.
    """
    lines: list[str] = []
    start = size = 0
    for number, line in enumerate(all_lines, 1):
        if line.startswith(opening):
            if start:
                yield start, lines
            lines, start, size = [], number, 0
        lines.append(line)
        size += len(line)
        if size > limits.RECORD_CHARACTERS:
            limits.check_record(size, text.source.at(start))
    if start:
        yield start, lines
    elif any(map(str.strip, lines)):
        raise Error(f"{text.source.name} holds no references: no line begins with `{opening}`")


def _first(tags: _Tags, *names: str) -> str:
    """The text of the first of these tags that has any."""
    for name in names:
        value = tags.get(name, "")
        if words := (value if isinstance(value, str) else " ".join(value)).split():
            return " ".join(words)
    return ""


def _record(text: TextFile, line: int, name: str, title: str, abstract: str) -> Record:
    return Record(text.source, line, name, {"title": title, "abstract": abstract}, description=title)
