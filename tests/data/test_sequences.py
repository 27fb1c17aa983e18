import bz2
import gzip
import io
import lzma

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

import seqsvm
from seqsvm import Error
from seqsvm.kernels import GappyPair, Mismatch, Spectrum, Substring
from tests.data.reading import labels, load, rows, streamed, write
from tests.samples import protein, proteins, write_fasta

CLEAN = ">a one\nMKVLAAGIWH\nDEFG\n>b two\nCCPQRSTVWY\n"
RECORDS = [("a", "MKVLAAGIWHDEFG"), ("b", "CCPQRSTVWY")]
COUNTING = [Spectrum(k=3), Mismatch(k=4, m=1), Substring(), GappyPair(max_distance=2)]
SPECTRUM = {"kernels": {"k": {"type": "spectrum", "k": 3}}, "models": {"svm": {"type": "svm", "input": "k"}}}


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "protein.seqsvm"
    seqsvm.run({"data": {"train": proteins()}, **SPECTRUM}).models["svm"].save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace(">b", "\ufeff>b"),
        "\n\n" + CLEAN.replace("\n", "\n\n"),
        "; made today\n# by hand\n" + CLEAN.replace("DEFG", "; a remark\nDEFG # another"),
        CLEAN.replace("MKVLAAGIWH\nDEFG", "  1 MKVLA AGIWH\n 11 DEFG\t14"),
        CLEAN.replace(">", "  > ").replace(" one", "\tone"),
        CLEAN.replace("MKVLA", "MKV\xa0LA"),
        CLEAN + "\x1a",
    ],
)
def test_untidy_fasta_is_the_same_as_clean(text, block_size):
    assert streamed(write("p.fasta", text)) == RECORDS


@given(
    st.lists(
        st.tuples(st.from_regex(r"[a-zé|>]{1,8}", fullmatch=True), st.text("ACDX*-", max_size=200)),
        min_size=1,
    ),
    st.integers(1, 80),
)
def test_fasta_agrees_with_biopython(block_size, records, width):
    text = "".join(
        f">{name} a > b\n" + "".join(f"{s[n : n + width]}\n" for n in range(0, len(s), width))
        for name, s in records
    )
    expected = [(record.id, str(record.seq)) for record in SeqIO.parse(io.StringIO(text), "fasta")]
    assert streamed(write("p.fasta", text)) == expected


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("name", ["p.fasta", "p.gz", "download"])
def test_compression_is_known_by_the_first_bytes(pack, name):
    packed = pack(CLEAN.encode())
    assert streamed(write(name, packed)) == RECORDS
    assert streamed(write(name, packed * 2)) == RECORDS * 2
    with pytest.raises(Error, match=f"{name} is truncated"):
        streamed(write(name, packed[:-9]))


def test_zstd():
    with xopen("p.fasta.zst", "wt", threads=0) as file:
        file.write(CLEAN)
    assert streamed("p.fasta.zst") == RECORDS


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(pack, monkeypatch):
    for read in (streamed, lambda name: [row[:2] for row in rows(load(name, labels={"from": "header"}))]):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(CLEAN.encode()))))
        assert read("-") == RECORDS


@pytest.mark.parametrize("kernel", COUNTING, ids=repr)
def test_case_gaps_and_final_stops_do_not_count(kernel):
    text = ">a\nMKVLAW\n>b\nmkvlaw\n>c\nMKVLAW*\n>d\nMK--VL.AW\n>e\nMKV*LAW\n>f\nMKVXLAW\n"
    gram = kernel.gram([residues for _, residues in streamed(write("p.fasta", text))])
    np.testing.assert_allclose(gram[:4, :4], 1)
    assert gram[0, 4] < 0.99
    np.testing.assert_allclose(gram[4], gram[5])


@pytest.mark.parametrize("kernel", COUNTING, ids=repr)
def test_ambiguous_residues_and_short_records_are_like_nothing(kernel):
    gram = kernel.gram([*(letter * 8 for letter in "XXBZJUO"), "", "MKVLAW"])
    np.testing.assert_array_equal(gram[:-1], 0)


def test_dna_skips_n_and_reads_u_as_t():
    dataset = load(write("d.fa", ">x\nACGTTGCA\n>x\nacguugca\n>y\nNNNNNNNN\n"), labels={"from": "header"})
    assert dataset.kind == "dna"
    gram = Spectrum(k=3, alphabet="dna").gram(dataset.items.content())
    np.testing.assert_allclose(gram, [[1, 1, 0], [1, 1, 0], [0, 0, 0]])


def test_short_and_empty_records_are_named_in_training(warnings, tmp_path):
    path = write_fasta(tmp_path / "p.fasta", proteins(30))
    path.write_text(path.read_text() + ">tiny family=other\nMK\n>void family=other\n")
    run = seqsvm.run({"data": {"train": path, "labels": {"pattern": r"family=(\w+)"}}, **SPECTRUM})
    assert run.metrics["data"]["test"] == 32
    assert any("tiny" in warning and "void" in warning for warning in warnings)


def test_short_and_empty_records_keep_their_rows(cli, model_file):
    lines = cli("predict", model_file, write("p.fa", ">a\nMK\n>b\n>c\nAWHCMKYDFA\n")).out.splitlines()
    cells = [line.split("\t") for line in lines[1:]]
    assert [(row[0], row[2], row[5]) for row in cells] == [
        ("a", "", "no_features"), ("b", "", "no_features"), ("c", "kinase", "")
    ]  # fmt: skip
    assert all(np.isfinite(float(row[3])) for row in cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nMKV>b\nLLA\n", "p.fasta:2: a `>` among the residues"),
        (CLEAN * 20 + "\nMKV>b\nLLA\n", "p.fasta:102: a `>` among the residues"),
        ("\n; remark\nMKVL\n>a\nMKV\n", "p.fasta:3: a FASTA file should begin with"),
        ("MKVL\n", "p.fasta:1: a FASTA file should begin with"),
    ],
)
def test_faults_are_told_by_line(text, message, block_size):
    with pytest.raises(Error, match=message):
        streamed(write("p.fasta", text))


def test_repeated_ids_matter_only_when_joining(block_size):
    write("p.fa", ">0\nMKVL\n>1\nWWCC\nDD\n>0\nHHEE\n")
    assert labels(load("p.fa", labels={"from": "header"})) == ["0", "1", "0"]
    with pytest.raises(Error, match=r"p.fa:6: the id 0 is also at p.fa:1"):
        load("p.fa", labels={"path": write("l.csv", "0,x\n1,y\n")})


@pytest.mark.parametrize(
    ("header", "listed"),
    [
        ("sp|P12345|NAME_HUMAN", "P12345"),
        ("tr|P12345|NAME_HUMAN", "NAME_HUMAN"),
        ("P12345", "sp|P12345|NAME_HUMAN"),
        ("gi|4504|ref|NP_000.1|", "NP_000.1"),
        ("NP_000.1", "NP_000"),
    ],
)
def test_a_table_may_shorten_ids(header, listed, warnings):
    write("p.fa", f">{header} kinase\nMKVL\n>Q2\nWWCC\n>Q3\nHHEE\n")
    dataset = load("p.fa", labels={"path": write("l.tsv", f"Q2\tno\n{listed}\tyes\nQ8\tno\nQ9\tno\n")})
    assert rows(dataset) == [(header, "MKVL", "yes"), ("Q2", "WWCC", "no")]
    assert warnings == [
        "2 ids in l.tsv matched no item: Q8, Q9",
        "Left out 1 item that l.tsv does not list: Q3 (p.fa:5)",
    ]


def test_the_kind_comes_from_the_whole_training_set(tmp_path):
    data = proteins(9)
    data["content"][0] = "GATTACAGAT"
    write("t.fa", ">x family=other\nGATTACAGATTACA\n")
    assert (
        load(write_fasta(tmp_path / "p.fa", data), test="t.fa", labels={"pattern": "=(.*)"}).kind == "protein"
    )


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (">a\n" + "ACGTTGCA" * 5, "DNA"),
        ("Wheat exports rose, the ministry said\nPrices fell, and rose again\n", "prose"),
        (CLEAN, None),
    ],
)
def test_a_protein_model_warns_of_other_input(cli, model_file, text, found):
    told = cli("predict", model_file, write("new.txt", text)).err
    assert f"looks like {found}" in told if found else "warning" not in told


def test_long_sequences_are_whole():
    long = protein(np.random.default_rng(0), length=35_000)
    wrapped = "\n".join(long[n : n + 60] for n in range(0, len(long), 60))
    sequences = [s for _, s in streamed(write("p.fa", f">a\n{'A' * 70_000}\n>b\n{wrapped}\n"))]
    assert sequences == ["A" * 70_000, long]
    assert Spectrum(k=3, normalize=False).gram(sequences)[0, 0] == 69_998**2
    for kernel in COUNTING:
        np.testing.assert_allclose(kernel.gram(sequences).diagonal(), 1)


def test_a_column_of_sequences(warnings):
    data = proteins(30)
    cells = ["n/a", f"1 {data['content'][1][:10]} {data['content'][1][10:]}", *data["content"][2:]]
    text = "Entry\tNote\tResidues\tClass\n" + "".join(
        f"P{n}\tthe {n}th one of them\t{cell}\t{n % 2}\n" for n, cell in enumerate(cells)
    )
    dataset = load(write("p.tsv", text))
    assert dataset.kind == "protein"
    assert dataset.items.content()[1:] == data["content"][1:]
    assert warnings == [
        "1 item is not a sequence, and was read as empty: item P0 (p.tsv:2), 'n/a', is other text"
    ]


def test_a_stray_character_among_residues_is_named(warnings):
    load(write("p.fa", f">a\n{'MKVLA' * 9}/MKV\n>b\nWWCC\n"), labels={"from": "header"})
    assert warnings == ["Characters that are no residues break the windows of 1 sequence: a (p.fa:1)"]


def genbank(residues, molecule, *features):
    record = SeqRecord(
        Seq(residues), "AB1.1", "AB1", "an example", [], list(features), {"molecule_type": molecule}
    )
    return record.format("genbank")


SWISSPROT = """\
ID   TEST_HUMAN              Reviewed;          14 AA.
AC   P00001;
DE   RecName: Full=An example;
SQ   SEQUENCE   14 AA;  1500 MW;  0000000000000000 CRC64;
     MKVLAAGIWH DEFG
//
"""
CODING = SeqFeature(SimpleLocation(0, 9), "CDS", qualifiers={"protein_id": ["XP_1"], "translation": ["MKV"]})
FLAT_FILES = [
    (SWISSPROT, "protein", ("P00001", "MKVLAAGIWHDEFG")),
    (genbank("MKVLAAGIWH", "protein"), "protein", ("AB1.1", "MKVLAAGIWH")),
    (genbank("ATGAAAGTT", "DNA", CODING), "dna", ("AB1.1", "ATGAAAGTT")),
    (genbank("ATGAAAGTT", "DNA", CODING), "protein", ("XP_1", "MKV")),
    ("@r1 lane 2\nACGTAC\n+\n@IIII>\n", "dna", ("r1", "ACGTAC")),
]


@pytest.mark.parametrize(("text", "kind", "record"), FLAT_FILES, ids=range(len(FLAT_FILES)))
def test_flat_files(text, kind, record):
    untidy = "\ufeff\n" + f"{text}\n{text}".replace("\n", "\r\n")
    assert streamed(write("entries.txt", untidy), kind) == [record] * 2
    with pytest.raises(Error, match=r"entries.txt:\d+: "):
        streamed(write("entries.txt", text + text[:-5]), kind)


def test_every_real_protein_record_is_predicted(cli, corpus, model_file):
    formats = {".gp": "genbank", ".gb": "genbank", ".txt": "swiss"}
    for path in corpus("formats").iterdir():
        ids = [record.id for record in SeqIO.parse(path, formats.get(path.suffix, "fasta"))]
        if path.name == "NC_005816.gb":
            features = SeqIO.read(path, "genbank").features
            ids = [feature.qualifiers["protein_id"][0] for feature in features if feature.type == "CDS"]
        cells = [line.split("\t") for line in cli("predict", model_file, path).out.splitlines()[1:]]
        assert [row[0] for row in cells] == ids
        assert all(row[2] for row in cells)
