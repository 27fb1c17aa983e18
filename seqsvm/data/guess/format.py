"""The format of a text file."""

import re

from seqsvm.core.errors import Error
from seqsvm.data.files.text import TextFile
from seqsvm.data.formats.base import FileFormat
from seqsvm.data.formats.detect import format_by_signature, format_by_suffix
from seqsvm.data.formats.foreign import foreign_by_signature, foreign_by_suffix
from seqsvm.data.formats.known import FORMATS
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.dialect import DialectFit, guess_dialect
from seqsvm.data.kinds import infer_kind
from seqsvm.data.tables.numbers import is_number

_LONGEST_FIRST_ROW = 2**22
_TABLE_SUFFIXES = (*FORMATS["csv"].suffixes, *FORMATS["tsv"].suffixes)
_COMMENT_LINES = re.compile(r"(?:\s*[;#].*\n)*+\s*")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_LIBSVM_LINE = re.compile(r"\s*([^\s:]+\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)*\s*(#.*)?")


def guess_format(text: TextFile, clues: Clues) -> FileFormat:
    """Judge by the content where that is unmistakable, then by the suffix, then by what reads best."""
    starts = _starts(text)
    top = starts[-1]
    by_suffix = format_by_suffix(text.source.suffix)
    document = clues.documents and by_suffix is None
    if by_signature := format_by_signature(*starts):
        return by_signature
    _name_if_foreign(text, document, clues)
    if _is_fasta(top, document, clues):
        return FORMATS["fasta"]
    if document:
        return FORMATS["text"]
    if _JSON_START.match(top):
        return FORMATS["jsonl"]
    if by_suffix:
        return by_suffix
    if clues.kind in (None, "vectors") and _is_libsvm(top):
        return FORMATS["libsvm"]
    is_one_text = text.head.find("\n") > _LONGEST_FIRST_ROW and clues.kind not in (None, "vectors")
    if is_one_text and not _is_told_as_table(clues):  # trying each delimiter would copy it many times
        return FORMATS["lines"]
    fit = guess_dialect(text, clues)
    if not _is_table(fit, clues):
        return FORMATS["lines"]
    return FORMATS["tsv" if fit.dialect.delimiter == "\t" else "csv"]


def guess_table_format(text: TextFile, clues: Clues) -> FileFormat:
    """The format of a file that can only be a table."""
    if text.source.suffix not in _TABLE_SUFFIXES and (foreign := foreign_by_signature(*_starts(text))):
        raise Error(f"{text.source.name} should be a table, but is {foreign.title}; {foreign.remedy}")
    return FORMATS["jsonl" if _JSON_START.match(text.head) else "csv"]


def _starts(text: TextFile) -> list[str]:
    """The start of a text and, if it has comments at the top, the start of what is below them."""
    start = text.head[:200_000].lstrip()
    comments = _COMMENT_LINES.match(start)
    return [start, start[comments.end() :]] if comments and comments.end() else [start]


def _name_if_foreign(text: TextFile, document: bool, clues: Clues) -> None:
    """Refuse a format that has a structure of its own, as its lines are not items.

    Among documents it is only a warning, since a web page is a document, and an e-mail may quote anything.
    """
    name, suffix = text.source.name, text.source.suffix
    by_suffix = foreign_by_suffix(suffix)
    foreign = foreign_by_signature(*_starts(text)) or by_suffix
    if foreign is None or (_JSON_START.match(text.head) and not document):
        return
    if document and (foreign.document or by_suffix is None):
        message = f"{name} looks like {foreign.title}; it was read as one document, with any markup as words"
        clues.remarks.once(foreign.title, f"{message}. If that is meant, set data.format to text")
        return
    # Several of these formats are tables of a sort, and are read as one by those who say so.
    if not foreign.document and (suffix in _TABLE_SUFFIXES or _is_told_as_table(clues)):
        return
    raise Error(
        f"{name} is {foreign.title}, which is not read; {foreign.remedy}. "
        "To take each of its lines as an item all the same, set data.format to lines"
    )


def _is_told_as_table(clues: Clues) -> bool:
    settings = clues.settings
    return bool(settings.delimiter or settings.header is not None or settings.columns.given())


def _is_fasta(top: str, document: bool, clues: Clues) -> bool:
    """An e-mail may open with `>` too, so a file is FASTA only if the lines below look like residues."""
    if not top.startswith(">"):
        return False
    if clues.kind in ("protein", "dna"):
        return True
    body = [line for line in top[:20_000].split("\n") if line.strip() and line.lstrip()[0] not in ">;#"]
    unbroken = bool(body) and not document and all(re.fullmatch(r"[A-Z*.>-]+\s*", line) for line in body)
    return unbroken or infer_kind(body) != "text"


def _is_libsvm(top: str) -> bool:
    whole_lines = [line for line in top.split("\n", 50)[:-1] if line.strip()]
    lines = whole_lines or [top.rpartition(" ")[0]]
    return 2 * sum(bool(_LIBSVM_LINE.fullmatch(line)) for line in lines) > len(lines)


def _is_table(fit: DialectFit, clues: Clues) -> bool:
    """Sentences hold commas too, so a file with no telling suffix must show more than those."""
    width = fit.dialect.width
    if _is_told_as_table(clues):
        return True
    if not fit.rows:
        return False
    first, last = fit.rows[0], fit.rows[-1]
    if clues.kind == "vectors" or (all(map(is_number, last)) and fit.share > 0.9):
        return True
    if width == 1:
        return len(first) == 1 and bool(clues.wanted_names) and clues.names_a_column(first)
    headed = any(len(row) == width and clues.names_a_column(row) for row in fit.rows[:5])
    needs_labels = clues.wants_label_column and not clues.labels_optional
    sequences = clues.kind in ("protein", "dna") and any(
        len(cell) > 5 and infer_kind([cell]) != "text" for cell in last
    )
    if headed or needs_labels or sequences:
        return fit.share > 0.6
    return fit.dialect.delimiter == "\t" and fit.share > 0.9
