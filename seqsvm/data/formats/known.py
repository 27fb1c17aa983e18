"""The table of file formats."""

from seqsvm.data.formats import alignments, fasta, flatfiles, jsonl, parquet, plain, references, reuters
from seqsvm.data.formats.base import (
    ColumnarFormat,
    DelimitedFormat,
    FileFormat,
    JsonFormat,
    RecordFormat,
    WorkbookFormat,
)
from seqsvm.data.formats.workbooks import calamine, xlsx
from seqsvm.data.settings import Format

_FORMATS: tuple[FileFormat, ...] = (
    DelimitedFormat(name="csv", suffixes=(".csv",)),
    DelimitedFormat(name="tsv", suffixes=(".tsv", ".tab")),
    WorkbookFormat(name="ods", recognises=calamine.is_ods, read=calamine.read_ods),
    WorkbookFormat(name="xlsx", recognises=xlsx.is_zipped, read=xlsx.read_sheets),
    WorkbookFormat(name="xls", recognises=calamine.is_old_office, read=calamine.read_xls),
    ColumnarFormat(name="parquet", recognises=parquet.is_parquet, read=parquet.read_parquet),
    JsonFormat(name="jsonl", suffixes=(".jsonl", ".ndjson", ".json"), read=jsonl.read_json),
    RecordFormat(
        name="fasta",
        suffixes=(".fasta", ".fa", ".faa", ".fna", ".ffn", ".fas", ".fsa", ".afa", ".mfa", ".a2m", ".a3m"),
        sequences=True,
        read=fasta.read_fasta,
    ),
    RecordFormat(
        name="reuters", signature=r"<!DOCTYPE lewis|<REUTERS\b", stray_bytes=True, read=reuters.read_reuters
    ),
    RecordFormat(
        name="genbank",
        suffixes=(".gb", ".gbk", ".gbff", ".gp", ".gpff", ".genbank"),
        signature=r"LOCUS {2,}\S",
        sequences=True,
        read=flatfiles.read_genbank,
    ),
    RecordFormat(
        name="swissprot", signature=r"ID {3}\S+ .*\bAA\.", sequences=True, read=flatfiles.read_swissprot
    ),
    RecordFormat(
        name="fastq",
        suffixes=(".fastq", ".fq"),
        signature=r"@.*\n[A-Za-z.*\n-]+\n\+",
        sequences=True,
        read=flatfiles.read_fastq,
    ),
    RecordFormat(
        name="embl",
        suffixes=(".embl",),
        signature=r"ID {3}\S.*; +\d+ BP\.",
        sequences=True,
        read=flatfiles.read_embl,
    ),
    RecordFormat(
        name="pir",
        suffixes=(".pir", ".nbrf"),
        signature=r">(P1|F1|D1|DL|DC|RL|RC|N1|N3|XX);[^=\n]+\n.*\n[^>*]*\*",
        sequences=True,
        read=alignments.read_pir,
    ),
    RecordFormat(
        name="stockholm",
        suffixes=(".sto", ".stk", ".sth", ".stockholm"),
        signature=r"# STOCKHOLM \d",
        sequences=True,
        read=alignments.read_stockholm,
    ),
    RecordFormat(
        name="clustal",
        suffixes=(".aln", ".clustal", ".clw", ".clustal_num"),
        signature=r"(CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython)\b.*\n\s*\n"
        r"\S+ +[A-Za-z.*-]+( +\d+)? *\n",
        sequences=True,
        read=alignments.read_clustal,
    ),
    RecordFormat(
        name="phylip",
        suffixes=(".phy", ".phylip"),
        signature=r"\d+[ \t]+\d+[ \t]*\n\s*"
        r"\S.{0,99}?([A-Z?*.-]{10}|[acgtun?-]{10}|[a-z?*-]{25})[A-Za-z?*. -]*+\n",
        sequences=True,
        read=alignments.read_phylip,
    ),
    RecordFormat(
        name="nexus",
        suffixes=(".nex", ".nexus", ".nxs"),
        signature=r"(?i)#NEXUS\s",
        sequences=True,
        read=alignments.read_nexus,
    ),
    RecordFormat(
        name="msf",
        suffixes=(".msf",),
        signature=r"!![AN]A_MULTIPLE_ALIGNMENT|PileUp\b.*\n(.*\n){0,20}?.* MSF: ",
        sequences=True,
        read=alignments.read_msf,
    ),
    RecordFormat(
        name="ris",
        suffixes=(".ris",),
        signature=r"(.*\n){0,10}?TY  - .*\n\s*[A-Z][A-Z0-9]  -",  # a provider may put a few lines above
        read=references.read_ris,
    ),
    RecordFormat(
        name="nbib", suffixes=(".nbib",), signature=r"PMID- +\d+\s*\n[A-Z ]{4}- ", read=references.read_nbib
    ),
    RecordFormat(name="fasttext", signature=r"__label__\S|.*\s__label__\S+ *\n", read=plain.read_fasttext),
    RecordFormat(name="libsvm", suffixes=(".libsvm", ".svm", ".svmlight"), read=plain.read_libsvm),
    RecordFormat(name="text", read=plain.read_document),
    RecordFormat(name="lines", read=plain.read_lines),
)
FORMATS: dict[Format, FileFormat] = {each.name: each for each in _FORMATS}
"""Signatures are tried in this order."""
