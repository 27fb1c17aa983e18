"""What is not residues is never scored as residues."""

import csv
import io
import json

import pytest

import seqsvm
from seqsvm import Error
from seqsvm.data.reading import Reading
from seqsvm.data.stream import NO_MAIN_FIELD, NOT_RESIDUES, read_batches
from tests.data.reading import load, streamed, write
from tests.samples import proteins

KERNELS = {"k": {"type": "spectrum", "k": 2}}
MODIFIED = [
    "AM(UniMod:35)C(UniMod:4)DEFK",
    "_(Acetyl (Protein N-term))AM(Oxidation (M))CDEFK_",
    "[Acetyl]-AM[+15.995]CDEFK-[Amidated]/2",
    "n[43]AM[147]CDEFK",
    "AM+15.995C-17.03DEFK",
    "R.AM[16]CDEFK.L",
    "Ac-AMCDEFK-NH2",
    "H-AMCDEFK-OH",
    "AMCDEFK + OX(M2)",
    "AM(ox)CDEFK",
]
NOT_SEQUENCES = [
    "V39L:D40Y:G41A",
    "p.Val39Trp",
    "NP_000537",
    "sp|P12345|NAME_HUMAN",
    "kinases.fasta",
    "data/new_sequences",
    "Service Unavailable",
    "rate limit exceeded",
    "Forbidden",
    "ERROR: TOO MANY REQUESTS",
    "Met-Lys-Val-Leu",
    "MetLysValLeuAlaAlaGlyIleTrpHisAspGlu",
    ">p1 a kinase\nMKVLAAGIWHDEFGMKVLAAGIWHDEFG",
    '{"error": "busy"}',
]
SEQUENCES = [
    "mkvlaagiwh",
    "MKVL AAGIW",
    "1 mkvlaagiwh defghiklmn 21 pq",
    "MKVLAAGIWH10",
    "MK--VL..AA*",
    "MKVUOBZX",
    "MKVlaagIWH",
    "MKVLAAGIWHDEFGHIKLMN/MKVLAAGIWH",
    "MKV???LAAG",
]


def notes_of(name, reading=None):
    batches = read_batches([name], reading or Reading(kind="protein", fields=("content",)), {})
    return [note for batch in batches for note in batch.notes]


def as_jsonl(cells):
    return write("new.jsonl", "".join(json.dumps({"sequence": cell}) + "\n" for cell in cells))


def model_of(data, **settings):
    models = {"m": {"type": "ridge" if settings.get("task") == "regression" else "svm", "input": "k"}}
    return seqsvm.run({"data": {"train": data, **settings}, "kernels": KERNELS, "models": models}).models["m"]


@pytest.mark.parametrize("peptide", MODIFIED)
def test_modified_peptides_are_proteins(peptide, warnings):
    dataset = load(write("t.csv", f"sequence,label\n{peptide},a\nWWHKLMN,b\n{peptide},a\n"))
    assert (dataset.kind, dataset.items.content()) == ("protein", ["AMCDEFK", "WWHKLMN", "AMCDEFK"])
    assert len(warnings) == 1 and "in 2 sequences" in warnings[0]


def test_tags_are_counted_once_for_a_whole_input(warnings):
    assert streamed(as_jsonl(MODIFIED[:1] * 5000)) == [(str(n + 1), "AMCDEFK") for n in range(5000)]
    assert warnings == [
        "Set aside 10,000 modification tags, such as (UniMod:35), in 5,000 sequences; "
        "only the residues are read"
    ]


def test_tags_in_fasta():
    text = "".join(f">p\n{peptide}\n" for peptide in MODIFIED)
    assert streamed(write("p.fa", text)) == [("p", "AMCDEFK")] * len(MODIFIED)


def test_only_what_is_no_sequence_is_noted():
    cells = [*SEQUENCES, *NOT_SEQUENCES]
    assert dict(zip(cells, notes_of(as_jsonl(cells)), strict=True)) == {
        cell: "" if cell in SEQUENCES else NOT_RESIDUES for cell in cells
    }
    assert notes_of(as_jsonl(["mkvla" * 20, "forbidden"])) == ["", NOT_RESIDUES]
    text = ">a\nMKVLAAGIWH\n>b\nSequence unavailable\n>c\nMKVL\n>d\nV39W\n"
    assert notes_of(write("p.fa", text)) == ["", NOT_RESIDUES, "", NOT_RESIDUES]


def test_in_python_it_gets_none_and_a_warning(warnings):
    model = model_of(proteins(30))
    warnings.clear()
    assert model.predict(["kinases.fasta", "Not Found"]) == [None, None]
    assert (
        "2 items are not sequences, and have no prediction: item 1, 'kinases.fasta', is a file's name"
        in warnings
    )
    scores = model.decision_function(["AMCDEFK", *MODIFIED])
    assert (scores == scores[0]).all()


@pytest.mark.parametrize("task", ["multiclass", "regression"])
def test_its_row_has_a_note_and_no_label_or_value(cli, task):
    sequences = proteins(30)["content"]
    model = model_of({"content": sequences, "label": [n % 3 for n in range(30)]}, task=task)
    assert model.predict(["Service Unavailable"]) == [None]
    model.save("m.seqsvm")
    as_jsonl(["Service Unavailable", sequences[0]])
    refused, scored = csv.DictReader(io.StringIO(cli("predict", "m.seqsvm", "new.jsonl").out), delimiter="\t")
    answer = "value" if task == "regression" else "label"
    assert (refused[answer], refused["score"], refused["note"]) == ("", "", NOT_RESIDUES)
    assert scored[answer] and not scored["note"]
    ranked = cli(
        "predict",
        "m.seqsvm",
        "new.jsonl",
        "--format",
        "jsonl",
        "--rank",
        "0" if answer == "label" else answer,
    )
    last = json.loads(ranked.out.splitlines()[-1])
    assert (last["id"], last["labels"], last.get("value")) == ("1", [], None)


def test_in_training_a_few_are_emptied_and_many_are_an_error(warnings):
    table = "sequence,label\nMKVLAAGIWH,a\nnot found,b\nWWHKLMN,b\n"
    assert load(write("t.csv", table), kind="protein").items.content() == ["MKVLAAGIWH", "", "WWHKLMN"]
    assert warnings == [
        "1 item is not a sequence, and was read as empty: item 2 (t.csv:3), 'not found', is words"
    ]
    with pytest.raises(Error, match=r"most of the training items are not sequences: .*t.csv:2.*file's name"):
        load(write("t.csv", "sequence,label\na.fasta,a\nb.fasta,b\n"), kind="protein")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n.csv", "subject,site\nWheat,Oslo\nLoans,Rome\n"),
        ("n.jsonl", '{"subject": "Wheat"}\n{"subject": "Loans"}\n'),
    ],
)
def test_rows_without_the_main_text_are_noted(name, text):
    table = (
        "subject,body,label\nWheat,The harvest of wheat is in,farm\nLoans,The bank has cut its rates,money\n"
    )
    reading = load(write("t.csv", table), columns={"content": ["subject", "body"]}).reading
    assert notes_of(write(name, text), reading) == [NO_MAIN_FIELD] * 2
    assert notes_of(write("n.csv", "body,site\nThe harvest is in,Oslo\n"), reading) == [""]
