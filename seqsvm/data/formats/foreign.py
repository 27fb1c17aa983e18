"""Formats that are recognised but not read, so that their lines are never taken for items."""

import re
from dataclasses import dataclass

_SIGNED_CHARACTERS = 20_000

_AS_TABLE = "save its items as CSV or JSON Lines"
_AS_FASTA = "save its sequences as FASTA"
_AS_TEXT = "save it as plain text"
_AS_RIS = "export the references as RIS"
_FROM_GENOME = "extract the sequences as FASTA, as `bedtools getfasta` does"


@dataclass(frozen=True)
class ForeignFormat:
    """A text format with a structure of its own."""

    title: str
    remedy: str
    suffixes: str = ""
    """Separated by spaces."""
    signature: str | None = None
    """A regular expression for the start of its text, with or without the comments there."""
    document: bool = False
    """Whether a file of it can be one document, whose markup is then read along with its words."""


FOREIGN = (
    ForeignFormat(
        "HTML",
        f"if a download failed, fetch it again; or else {_AS_TEXT} or CSV",
        ".html .htm .xhtml",
        r"(?is)(<\?xml[^>]*>\s*)?(<!--.{0,2000}?-->\s*)?<(!doctype html|html|head|body|table)[\s>]",
        document=True,
    ),
    ForeignFormat(
        "XML",
        "save its items as CSV, JSON Lines, RIS or FASTA",
        ".xml .rss .rdf .owl .mzml .mzid .pepxml .tmx",
        r"<\?xml\s|<!DOCTYPE\s|<[A-Za-z][\w:.-]*(\s[^<>]*)?>(\s*\n\s*<[A-Za-z]|(<[^\n]*)>\s*\Z)",
        document=True,
    ),
    ForeignFormat("RTF", _AS_TEXT, ".rtf", r"\{\\rtf\d", document=True),
    ForeignFormat("LaTeX", _AS_TEXT, ".tex", r"(%.*\n\s*)*+\\documentclass\b", document=True),
    ForeignFormat(
        "a mailbox",
        "save each message as a file, in a folder for its class",
        ".mbox .mbx",
        r"From \S+ +\w{3} \w{3} .*\d{4}.*\n[\w-]+: ",
        document=True,
    ),
    ForeignFormat(
        "an e-mail",
        "set data.format to text, which reads a file as one item",
        ".eml",
        r"(?i)(?=(.+\n){0,60}from: )(?=(.+\n){0,60}subject: )([\w-]+:.*\n([ \t].*\n)*+){3,}+\n",
        document=True,
    ),
    ForeignFormat("BibTeX", _AS_RIS, ".bib .bibtex", r"(.*\n){0,8}?@[A-Za-z]+\s*\{[^\n,]*,\s*\w+\s*="),
    ForeignFormat("an EndNote export", _AS_RIS, ".enw", r"%0 \w.*\n%\w "),
    ForeignFormat("a Web of Science export", _AS_RIS, ".ciw", r"FN .*\nVR \d|PT [JBSP]\n[A-Z]{2} "),
    ForeignFormat(
        "GFF or GTF",
        _FROM_GENOME,
        ".gff .gff3 .gtf",
        r"##gff-version|([^\t\n]+\t){3}\d+\t\d+\t[^\t\n]+\t[-+.?]\t[012.]\t",
    ),
    ForeignFormat("VCF", "save the variants' sequences as FASTA", ".vcf", r"##fileformat=VCF|#CHROM\tPOS\t"),
    ForeignFormat(
        "SAM",
        "convert it with `samtools fasta`",
        ".sam",
        r"@(HD|SQ|RG|PG)\t[A-Z]{2}:|\S+\t\d+\t\S+\t\d+\t\d+\t(\*|(\d+[MIDNSHP=X])+)\t",
    ),
    ForeignFormat(
        "a file of genome intervals",
        _FROM_GENOME,
        ".bed .bedgraph .narrowpeak .broadpeak .wig",
        r"track (name|type)=|browser position |chr\w+\t\d+\t\d+(\t(?![ACGTNacgtn]{10})[^\t\n]*)*\n",
    ),
    ForeignFormat(
        "a PDB or mmCIF structure",
        _AS_FASTA,
        ".pdb .ent .cif .mmcif",
        r"HEADER {4}.*\d\d-[A-Z]{3}-\d\d|(.*\n){0,50}?(ATOM  |HETATM)[ \d]{5} .{18}[ \d-]{3}\d\.\d{3}"
        r"|data_\S+\s*\n(#\s*\n)?(_\w+\.|loop_)",
    ),
    ForeignFormat(
        "a genome alignment or assembly",
        _AS_FASTA,
        ".maf .xmfa .gfa .ace .phd",
        r"##maf\s|#FormatVersion Mauve|H\tVN:Z:|AS \d+ \d+\n\s*CO |BEGIN_SEQUENCE ",
    ),
    ForeignFormat("a MEGA alignment", _AS_FASTA, ".meg", r"(?i)#mega\s"),
    ForeignFormat(
        "a profile HMM", "give the alignment that it was built from", ".hmm .hhm", r"HMMER\d|HHsearch \d"
    ),
    ForeignFormat(
        "a report of a search or an alignment",
        _AS_FASTA,
        signature=r"T?BLAST[NPX] \d+\.\d|# (hmm|phmmer|jackhmmer)\w* ::|#{20,}\n# Program: ",
    ),
    ForeignFormat(
        "a list of CD-HIT clusters",
        "save it as a table of ids and clusters, as clstr2txt.pl does",
        ".clstr",
        r">Cluster \d+\n\d+\t\d+(aa|nt), >",
    ),
    ForeignFormat(
        "a Newick tree", "give the sequences that it was built from", ".nwk .newick", r"\(\S+:\d\S*\)\S*;\n"
    ),
    ForeignFormat(
        "a file of molecules", _AS_TABLE, ".sdf .mol .mol2", r"(.*\n){3}.* V[23]000\s*\n|@<TRIPOS>"
    ),
    ForeignFormat("a file of spectra", _AS_TABLE, ".mgf .msp", r"(\w+=.*\n\s*)*+BEGIN IONS\n"),
    ForeignFormat("an ontology", _AS_TABLE, ".obo", r"format-version: \d"),
    ForeignFormat("ARFF", _AS_TABLE, ".arff", r"(?i)(%.*\n\s*)*+@relation\s.*\n(%.*\n|\s)*+@attribute\s"),
    ForeignFormat("a Matrix Market file", "save it as CSV or LIBSVM", ".mtx", r"%%MatrixMarket "),
    ForeignFormat(
        "CoNLL, with a word on each line",
        _AS_TABLE,
        ".conll .conllu",
        r"-DOCSTART-|1(\t[^\t\n]+){5}\t\d+(\t[^\t\n]+){2}\t(_|\w+=\S+)\n",
    ),
    ForeignFormat(
        "a file of subtitles", _AS_TEXT, ".srt .vtt", r"WEBVTT\s|\d+\n\d\d:\d\d:\d\d,\d+ --> ", document=True
    ),
    ForeignFormat("a calendar or address book", _AS_TABLE, ".ics", r"BEGIN:V(CALENDAR|CARD)\n"),
    ForeignFormat(
        "SQL", _AS_TABLE, ".sql", r"(--.*\n\s*)*+(CREATE TABLE|DROP TABLE|BEGIN TRANSACTION;).*[(;]\n"
    ),
    ForeignFormat("YAML or TOML", _AS_TABLE, ".yaml .yml .toml", r"%YAML |(---\n)?- \w+: .*\n  \w+:\s"),
)

_IN_A_ZIP = rb"(?s)PK\x03\x04(.*?PK\x03\x04)??.{26}"
FOREIGN_BINARY = {
    rb"%PDF-": "a PDF; extract its text first",
    rb"\x93NUMPY": "a NumPy array; give it as data.vectors, beside a table of ids and labels",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "an image",
    _IN_A_ZIP + rb"word/document": f"a Word document; {_AS_TEXT}",
    _IN_A_ZIP + rb"ppt/(slides/|presentation)": f"a PowerPoint file; {_AS_TEXT}",
    rb"(?s)PK\x03\x04.{26}mimetypeapplication/(epub|vnd\.oasis\.opendocument\.(text|presentation))": (
        f"an OpenDocument text or an e-book; {_AS_TEXT}"
    ),
    rb"BAM\x01|CRAM[\x01-\x04]": "BAM or CRAM; convert it with `samtools fasta`",
    rb"BCF\x02": "BCF; save the variants' sequences as FASTA",
    rb"ABIF\x00|\.sff\x00|\x43\x27\x41\x1a": f"a binary file of sequences; {_AS_FASTA}",
    rb"\t\x00\x00\x00\x0eSnapGene": f"a SnapGene file; {_AS_FASTA}",
    rb"SQLite format 3\x00": f"an SQLite database; {_AS_TABLE}",
    rb"\x89HDF\r\n": f"an HDF5 file; {_AS_TABLE}, or its vectors as .npz",
    rb"\x80[\x04\x05]\x95|\x80[\x02\x03][c\]}(]": f"a Python pickle, which could run code; {_AS_TABLE}",
    rb"RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03]": f"R data; {_AS_TABLE}",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7-Zip or RAR archive; unpack it first",
}
"""What each is and what to do about it, by a regular expression for its first bytes."""

_BY_SUFFIX = {suffix: each for each in FOREIGN for suffix in each.suffixes.split()}
_SIGNATURES = [(re.compile(each.signature), each) for each in FOREIGN if each.signature]


def foreign_by_signature(*starts: str) -> ForeignFormat | None:
    """The format whose signature matches one of these starts of a text."""
    starts = tuple(start[:_SIGNED_CHARACTERS] for start in starts)
    return next((each for signature, each in _SIGNATURES if any(map(signature.match, starts))), None)


def foreign_by_suffix(suffix: str) -> ForeignFormat | None:
    return _BY_SUFFIX.get(suffix)
