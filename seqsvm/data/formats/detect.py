"""Telling a file's format, and handing it to its reader."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from seqsvm.core.errors import Error
from seqsvm.data.files.find import Source
from seqsvm.data.files.text import Text, byte_blocks
from seqsvm.data.formats import fasta, flatfiles, plain, reuters
from seqsvm.data.formats.delimited import best_fit, delimited_table
from seqsvm.data.formats.jsonl import json_table
from seqsvm.data.formats.workbook import workbook_table
from seqsvm.data.kinds import infer_kind
from seqsvm.data.records import Piece, Request
from seqsvm.data.tables.numbers import is_number
from seqsvm.data.tables.rows import table_blocks
from seqsvm.data.tables.table import Table, names_a_column, wanted_names

SEQUENCE_FORMATS = frozenset(("fasta", "fastq", "genbank", "swissprot"))

_TABLE_KEYS = frozenset(("columns", "delimiter", "quote", "header", "skip", "sheet"))
_TABLES: dict[str, Callable[[Text, Request], Table]] = {
    "csv": delimited_table,
    "tsv": delimited_table,
    "jsonl": json_table,
}
_READERS: dict[str, Callable[[Text, Request], Iterator[Piece]]] = {
    "fasta": fasta.read_fasta,
    "fastq": flatfiles.read_fastq,
    "genbank": flatfiles.read_genbank,
    "swissprot": flatfiles.read_swissprot,
    "reuters": reuters.read_reuters,
    "text": plain.read_document,
    "lines": plain.read_lines,
    "fasttext": plain.read_fasttext,
    "libsvm": plain.read_libsvm,
}
SUFFIXES = {
    f".{suffix}": name
    for name, suffixes in {
        "csv": "csv",
        "tsv": "tsv tab",
        "jsonl": "jsonl ndjson json",
        "fasta": "fasta fa faa fna ffn fas fsa",
        "fastq": "fastq fq",
        "genbank": "gb gbk gbff gp gpff genbank",
        "libsvm": "libsvm svm svmlight",
    }.items()
    for suffix in suffixes.split()
}
_SIGNATURES = {
    "reuters": r"<!DOCTYPE lewis|<REUTERS\b",
    "genbank": r"LOCUS {2,}\S",
    "swissprot": r"ID {3}\S+ .*\bAA\.",
    "fastq": r"@.*\n[A-Za-z.*\n-]+\n\+",
    "fasttext": r"__label__\S|.*\s__label__\S+ *\n",
}
_COMMENT_LINES = re.compile(r"(?:\s*[;#].*\n)*+\s*")
_LIBSVM_LINE = re.compile(r"\s*([^\s:]+\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)*\s*(#.*)?")


def named_like_data(name: str) -> bool:
    """JSON is left out, as it is YAML too."""
    suffixes = {*SUFFIXES, ".xlsx", ".xls", ".zip", ".gz", ".bz2", ".xz"} - {".json"}
    return name.lower().endswith(tuple(suffixes))


def read_source(source: Source, request: Request) -> Iterator[Piece]:
    opened = _open(source, request)
    if isinstance(opened, Table):
        return table_blocks(opened, request)
    name = request.settings.format or detect_format(opened, request)
    request.found(format=name)
    if name in _TABLES:
        return table_blocks(_TABLES[name](opened, request), request)
    if request.keep:
        raise Error(f"--keep takes a column of a table, but {source.name} was read as {name}")
    settings = request.settings
    for_labels = settings.labels.path and settings.columns.model_fields_set == {"label"}
    if idle := sorted((_TABLE_KEYS - {"columns"} if for_labels else _TABLE_KEYS) & settings.model_fields_set):
        request.once("idle", f"data.{idle[0]} is for tables, but {source.name} was read as {name}")
    trained_on = request.remembered.get("format", name)
    if request.kind == "text" and name in SEQUENCE_FORMATS and trained_on not in SEQUENCE_FORMATS:
        request.once("kind", f"The model is for text, but {source.name} holds sequences")
    return _READERS[name](opened, request)


def read_table(source: Source, request: Request) -> Table:
    """A file that can only be a table."""
    opened = _open(source, request)
    if isinstance(opened, Table):
        return opened
    return (json_table if _is_json(opened.head) else delimited_table)(opened, request)


def _open(source: Source, request: Request) -> Text | Table:
    blocks = byte_blocks(source)
    start = next(blocks, b"")
    if start.startswith(b"PK\x03\x04"):
        request.found(format="xlsx")
        return workbook_table(source, b"".join([start, *blocks]), request)
    if request.settings.format == "xlsx":
        raise Error(f"{source.name} is not an .xlsx workbook; remove data.format, and it is detected")
    return Text(source, chain([start], blocks), request)


def _is_json(head: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', head) is not None


def detect_format(text: Text, request: Request) -> str:
    """By content where that is unmistakable, then by suffix, then by what reads best."""
    top = text.head[:200_000]
    top = top[comments.end() if (comments := _COMMENT_LINES.match(top)) else 0 :]
    by_suffix = SUFFIXES.get(text.source.suffix)
    document = request.documents and by_suffix is None
    if _is_fasta(top, document, request):
        return "fasta"
    for name, signature in _SIGNATURES.items():
        if re.match(signature, top):
            return name
    if _is_json(top) and not document:
        return "jsonl"
    if by_suffix or document:
        return by_suffix or "text"
    lines = [line for line in top.split("\n", 50)[:-1] if line.strip()][:50] or [top.rpartition(" ")[0]]
    sparse = sum(bool(_LIBSVM_LINE.fullmatch(line)) for line in lines)
    if request.kind in (None, "vectors") and 2 * sparse > len(lines):
        return "libsvm"
    return _table_or_lines(text, request)


def _is_fasta(top: str, document: bool, request: Request) -> bool:
    """An e-mail may open with `>` too."""
    if not top.startswith(">"):
        return False
    if request.kind in ("protein", "dna"):
        return True
    body = [line for line in top[:20_000].split("\n") if line.strip() and line.lstrip()[0] not in ">;#"]
    unbroken = bool(body) and not document and all(re.fullmatch(r"[A-Z*.>-]+\s*", line) for line in body)
    return unbroken or infer_kind(body) != "text"


def _table_or_lines(text: Text, request: Request) -> str:
    """Sentences hold commas too, so a file with no telling suffix must show more than those."""
    settings, fit = request.settings, best_fit(text, request)
    delimiter = fit.dialect.delimiter
    table = "tsv" if delimiter == "\t" else "csv"
    if settings.delimiter or settings.header is not None or any(v is not None for _, v in settings.columns):
        return table
    if not fit.rows:
        return "lines"
    if request.kind == "vectors" or (all(map(is_number, fit.rows[-1])) and fit.share > 0.9):
        return table
    if fit.width == 1:
        remembered = wanted_names(request) and names_a_column(fit.rows[0][:1], request)
        return table if remembered and len(fit.rows[0]) == 1 else "lines"
    headed = any(len(row) == fit.width and names_a_column(row, request) for row in fit.rows[:5])
    labelled = request.purpose != "predict" and not settings.labels.origin and settings.task != "clustering"
    sequences = request.kind in ("protein", "dna") and any(
        len(cell) > 5 and infer_kind([cell]) != "text" for cell in fit.rows[-1]
    )
    if headed or labelled or sequences:
        return table if fit.share > 0.6 else "lines"
    return table if delimiter == "\t" and fit.share > 0.9 else "lines"
