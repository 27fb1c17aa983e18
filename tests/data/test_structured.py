"""References, alignments and annotated FASTA are read, and other structured files are named."""

import io
import zipfile

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from seqsvm import Error
from seqsvm.data.ids import IdIndex
from tests.data.reading import labels, load, rows, streamed, write, write_all, zipped
from tests.samples import proteins

RIS = """Provider: a library

TY  - JOUR
T1  - Wheat in
  dry years
AU  - Doe, A.
AB  - First part.
AB  - Second
part.
DO  - 10.1/x
ER  -

2.
TY  - BOOK
TI  - Barley
ER  -
"""
NBIB = (
    "\nPMID- 31\nTI  - Wheat in\n      dry years\nAB  - First part.\nAU  - Doe A\n\nPMID- 32\nBTI - Barley\n"
)
ALIGNED = {"first": "MKVLAAGIWH--DEFGHIKL" * 4, "second": "MKV-AAGLWHCCDEFGHIKL" * 4}


def written(format, molecule="protein", sequences=ALIGNED):
    records = [
        SeqRecord(Seq(residues), name, name, "", annotations={"molecule_type": molecule})
        for name, residues in sequences.items()
    ]
    SeqIO.write(records, text := io.StringIO(), format)
    return text.getvalue()


def test_a_reference_is_its_title_and_abstract(block_size):
    assert streamed(write("r.ris", RIS), "text") == [
        ("10.1/x", "Wheat in dry years\nFirst part. Second part."),
        ("2", "Barley\n"),
    ]
    assert streamed(write("r.nbib", NBIB), "text") == [
        ("31", "Wheat in dry years\nFirst part."),
        ("32", "Barley\n"),
    ]


@pytest.mark.parametrize("mark", ["\xa0\xa0-", "  \u2013", "\t-"])
def test_retyped_ris_tags_are_the_same_as_clean(mark):
    assert streamed(write("a.ris", RIS.replace("  -", mark)), "text") == streamed(write("b.ris", RIS), "text")


def test_references_are_known_under_any_name_and_labelled_by_it():
    dataset = load([write("in.txt", RIS), write("out.txt", RIS.replace("\n", "\r\n"))])
    assert (labels(dataset), dataset.reading.fields) == (["in", "in", "out", "out"], ("title", "abstract"))
    assert len(streamed(write("pubmed.txt", NBIB), "text")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RIS.removesuffix("ER  -\n"), "r.ris:14: this reference has no closing line"),
        (RIS.replace("TY  - BOOK\n", ""), "r.ris:12: a reference should begin with"),
        ("Wheat\nBarley\n", "r.ris holds no references"),
    ],
)
def test_damaged_references(text, message):
    with pytest.raises(Error, match=message):
        streamed(write("r.ris", text), "text")


@pytest.mark.parametrize(
    "format", ["stockholm", "clustal", "phylip", "phylip-relaxed", "phylip-sequential", "nexus", "pir"]
)
def test_alignments_are_known_by_their_content(format):
    text = written(format)
    assert streamed(write("download", text)) == list(ALIGNED.items())
    with pytest.raises(Error, match=r"download:\d+: "):
        streamed(write("download", text.rstrip()[:-30]))


def test_msf():
    text = (
        "PileUp\n\n   MSF: 12  Type: P    Check:  1   ..\n\n"
        " Name: a oo  Len:   12  Check:  1  Weight:  1.0\n Name: b oo  Len:   12  Check:  1  Weight:  1.0\n\n"
        "//\n\na   MKVLAAGIWH DE\nb   MKV..AGIWH ~~\n\n"
    )
    assert streamed(write("download", text)) == [("a", "MKVLAAGIWHDE"), ("b", "MKV--AGIWH--")]


def test_embl():
    assert streamed(write("x", written("embl", "DNA", {"X1": "ACGTTGCA"})), "dna") == [("X1", "ACGTTGCA")]


def test_stockholm_tracks_are_not_sequences_and_families_are_in_the_header():
    family = "# STOCKHOLM 1.0\n#=GF ID {0}\n{0}1/1-4 MK.VL\n#=GR {0}1/1-4 SS HH.HH\n#=GC SS_cons HHHHH\n//\n"
    dataset = load(write("x.sto", family.format("a") + family.format("b")), labels={"pattern": "family=(.+)"})
    assert rows(dataset) == [("a1/1-4", "MK-VL", "a"), ("b1/1-4", "MK-VL", "b")]


def test_a3m_tracks_are_left_out(warnings):
    tracks = "#8\t1\n>ss_pred\nCCHHHHEE\n>ss_conf\n99887766\n"
    text = f"{tracks}>a\nMKVLAAGI\n\0>b {'homologue ' * 9}\nMKVwwLA-GI\n\0"
    assert streamed(write("x.a3m", text)) == [("a", "MKVLAAGI"), ("b", "MKVwwLA-GI")]
    assert warnings == ["x.a3m: records such as ss_pred are annotation, and were left out"]


def wrapped(text, width):
    return "".join(f"{text[start : start + width]}\n" for start in range(0, len(text), width))


@pytest.mark.parametrize("width", [1000, 25])
@pytest.mark.parametrize("tracks", [["SSSSSOOOOO"], ["HECCEHCHEC"], ["---HHHH-EE", "0000011111"]])
def test_lines_of_annotation_are_left_out(tracks, width, warnings):
    sequences = proteins(6)["content"]
    text = "".join(
        f">p{n}\n" + "".join(wrapped(row[: len(each)], width) for row in [each, *(t * 99 for t in tracks)])
        for n, each in enumerate(sequences)
    )
    assert [residues for _, residues in streamed(write("p.fa", text))] == sequences
    assert len(warnings) == 1 and warnings[0].startswith("p.fa:1: from here on")


def test_rna_structures_are_left_out():
    assert streamed(write("r.fa", ">a\nGGGACAUCCC\n(((....))) ( -1.20)\n"), "dna") == [("a", "GGGACAUCCC")]


def test_a_record_whose_annotation_does_not_fit_is_named():
    with pytest.raises(Error, match=r"p.fa:7: other records have annotation"):
        streamed(write("p.fa", ">a\nMKVLAGIWHD\nSSSSSOOOOO\n" * 2 + ">c\nMKVLAGIWHD\nSSSSSOOOO\n"))


@pytest.mark.parametrize(
    "halves",
    [
        ("MKVLAGIWHD", "CEFNPQRSTY"),
        ("MKVLAGIWHD", "CE--------"),
        ("MKVLAGIWHD", "XXXXXXXXXX"),
        ("ACGTTGCAGT", "AAAAAAAAAA"),
        ("ACGTTGCAGT", "NNNNNNNNNN"),
    ],
)
def test_two_full_lines_of_residues_are_one_sequence(halves, warnings):
    assert streamed(write("p.fa", ">a\n{}\n{}\n".format(*halves) * 5), "text") == [("a", "".join(halves))] * 5


@pytest.mark.parametrize("notice", ["Error encountered when streaming data. Try later.", "<html><body>"])
def test_a_notice_at_the_end_of_a_download_is_named(notice):
    with pytest.raises(Error, match=r"p.fa:4: .* is not residues; if a server wrote it"):
        streamed(write("p.fa", f">a\nMKVLAGIWHD\n\n{notice}\n"))


FOREIGN = {
    "HTML": "<!DOCTYPE html>\n<html>\n<p>Not found</p>\n</html>\n",
    "XML": "<set>\n  <item>Wheat</item>\n</set>\n",
    "BibTeX": "% mine\n@article{doe,\n  title = {Wheat},\n}\n",
    "GFF": "c1\tmine\tgene\t1\t90\t.\t+\t.\tID=g\n",
    "VCF": "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\n1\t5\t.\n",
    "SAM": "@HD\tVN:1.6\nr\t0\tc\t1\t60\t4M\t*\t0\t0\tACGT\tIIII\n",
    "genome intervals": "chr1\t10\t90\tpeak\nchr2\t10\t90\tpeak\n",
    "PDB": "ATOM      1  N   MET A   1      11.104  13.207   2.100  1.00  0.00           N\n",
    "mmCIF": "data_1ABC\n#\n_entry.id 1ABC\n",
    "mailbox": "From ann@example.org Mon Jan  1 10:00:00 2024\nSubject: wheat\n\nHello\n",
    "e-mail": "From: ann@example.org\nTo: bo@example.org\nSubject: wheat\n\nHello\n",
    "ARFF": "% mine\n@RELATION crops\n\n@ATTRIBUTE height NUMERIC\n@DATA\n1\n",
    "EndNote": "%0 Journal Article\n%T Wheat\n",
    "CD-HIT": ">Cluster 0\n0\t90aa, >a... *\n",
    "RTF": "{\\rtf1\\ansi Wheat}\n",
}


@pytest.mark.parametrize("title", FOREIGN)
def test_other_structures_are_named_unless_lines_are_asked_for(title):
    write("download.txt", FOREIGN[title])
    with pytest.raises(Error, match=f"download.txt is .*{title}.*set data.format to lines"):
        streamed("download.txt", "text")
    assert len(streamed("download.txt", "text", format="lines")) == FOREIGN[title].count("\n")


@pytest.mark.parametrize(
    "line",
    [
        "<user> wheat is up",
        "@ann see {this}, ok",
        "From Monday on",
        "2 40",
        "track my parcel",
        "CLUSTAL is slow",
    ],
)
def test_prose_that_starts_like_a_structure_is_prose(line):
    assert streamed(write("t.txt", f"{line}\nBarley is down\n"), "text") == [
        ("1", line),
        ("2", "Barley is down"),
    ]


def test_a_web_page_under_a_data_files_name_is_named():
    for name in ("p.fasta", "t.csv"):
        with pytest.raises(Error, match=f"{name} is HTML"):
            streamed(write(name, FOREIGN["HTML"]))


def test_web_pages_in_class_folders_are_documents(warnings):
    write_all({f"d/{name}.html": FOREIGN["HTML"] + name for name in ("a/1", "a/2", "b/3")})
    assert labels(load("d")) == ["a", "a", "b"]
    assert len(warnings) == 1 and "looks like HTML" in warnings[0]


def test_a_word_document_is_named():
    with pytest.raises(Error, match=r"a.docx is a Word document"):
        streamed(write("a.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""})), "text")


@pytest.mark.parametrize("stored", ["Re\u0301clamation".encode(), "Réclamation".encode("cp437")])
def test_accents_in_a_zip_that_does_not_say_its_encoding(stored):
    stand_in = "x" * len(stored)
    archive = zipped({f"{stand_in}/1.txt": "Un colis", f"{stand_in}/2.txt": "Un pli", "Vente/3.txt": "Prix"})
    write("d.zip", archive.replace(stand_in.encode(), stored))
    assert not any(member.flag_bits & 0x800 for member in zipfile.ZipFile("d.zip").infolist())
    assert labels(load("d.zip")) == ["Réclamation", "Réclamation", "Vente"]


def test_a_fastq_id_ends_at_a_tab():
    assert streamed(write("r.fq", "@r1\tRG:Z:a\tqs:i:9\nACGT\n+\nIIII\n"), "dna") == [("r1", "ACGT")]


@pytest.mark.parametrize(
    ("name", "match"),
    [
        ("P12345/10-120", "P12345"),
        ("P12345.2/10-120", "P12345"),
        ("sp|P12345|NAME_HUMAN/10-120", "P12345"),
        ("read7/1", "read7"),
        ("read8/1", None),
        ("A/Texas/50/2012", None),
        ("ham/1.txt", "1"),
    ],
)
def test_an_id_has_only_its_own_match(name, match):
    known = ["1", "10-120", "2012", "P12345", "read7"]
    assert IdIndex(known).find(name) == (match and known.index(match))
