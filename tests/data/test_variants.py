"""Reading the names of variants against a reference."""

from pathlib import Path

import pandas as pd
import pytest

from seqsvm.core.errors import Error
from seqsvm.data.settings import rebased
from seqsvm.data.stream import read_batches, read_labelled
from tests.data.reading import as_items, load, streamed, write

REFERENCE = "MKVDGWLYEF"


def variants(*names, reference=REFERENCE):
    table = "mutant\tscore\n" + "".join(f"{name}\t{number}.5\n" for number, name in enumerate(names))
    return load(write("v.tsv", table), reference=reference, task="regression")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["V3I:D4W", "D4W,V3I", "V3I;D4W", "V3I/D4W", "V3I + D4W", "V3I D4W", "v3i:d4w"], "MKIWGWLYEF"),
        (["p.Val3Ile", "Val3Ile", "p.(Val3Ile)", "p.V3I", "p.[Val3Ile;Asp4=]"], "MKIDGWLYEF"),
        (["M1M", "WT", "wt", "_wt", "p.=", REFERENCE, "1 MKVDG 6 WLYEF"], REFERENCE),
        (["G5*", "p.Gly5Ter", "G5stop", "G5*:E9A"], "MKVD"),
        (["V3del", "V3-", "p.Val3del"], "MKDGWLYEF"),
        (["V3_G5del:F10A"], "MKWLYEA"),
        (["V3_D4insGS", "p.Val3_Asp4insGlySer", "V3delinsVGS"], "MKVGSDGWLYEF"),
        (["V3_D4dup"], "MKVDVDGWLYEF"),
    ],
)
def test_names_become_whole_sequences(names, expected, warnings):
    dataset = variants("K2R", *names)
    assert dataset.items.content() == ["MRVDGWLYEF"] + [expected] * len(names)
    assert dataset.kind == "protein"
    assert not warnings


def test_variants_of_dna():
    dataset = variants("c.2C>T", "A1G:T4A", reference="acgtacgt")
    assert (dataset.kind, dataset.items.content()) == ("dna", ["ATGTACGT", "GCGAACGT"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("A3I", "A3I expects A at position 3, but the reference has V there; check the name"),
        ("F11A", "F11A lies outside the reference, which has 10 residues"),
        ("V3I:V3L", "V3I and V3L change the same site"),
        ("V3_G5del:D4A", "V3_G5del and D4A change the same site"),
        ("V3X", "X is no single residue of protein; write a stop as"),
        ("p.Val3fs", "is neither a sequence nor a variant that can be read"),
        ("V3I:4W", "is neither a sequence nor a variant that can be read"),
        ("c.5G>A", "is a change to dna, but the reference is protein"),
    ],
)
def test_a_wrong_name_is_an_error_at_its_line(name, message):
    with pytest.raises(Error, match=rf"v\.tsv:4: .*{message}"):
        variants("K2R", "D4A", name, "G5A")


def test_an_offset_is_suggested_only_if_it_explains_every_row():
    with pytest.raises(Error, match=r"v\.tsv:2: .*every change fits if 1 is added to its position"):
        variants("K1R", "V2I:D3W", "F9A")
    with pytest.raises(Error, match="if 100 is taken from its position"):
        variants("K102R", "V103I:D104W")
    with pytest.raises(Error, match="check the name"):
        variants("K1R", "V2I:D3W", "F10A")


def test_a_word_among_variants_is_named(warnings):
    variants("K2R", "V3I", "ctrl")
    assert "v.tsv:4: 'ctrl' names no mutations" in warnings[0]


def test_the_model_remembers_the_sequence_and_names_become_ids(warnings):
    dataset = variants("K2R", "WT", reference=write("wt.fasta", ">wt\nmkvdg\nwlyef*\n"))
    reading = dataset.reading
    assert dataset.items.ids == ["K2R", "WT"]
    assert "wt.fasta" in dataset.hashes
    assert "wt.fasta" not in str(reading.written())
    Path("wt.fasta").unlink()
    names, expected = ["V3I,D4W", "G5A F10A"], ["MKIWGWLYEF", "MKVDAWLYEA"]
    for source in (
        write("lines.txt", "\n".join(names)),
        write("one.tsv", "\n".join(["mutant", *names])),
        write("other.tsv", "\n".join(["note\tchange", *(f"x\t{name}" for name in names)])),
    ):
        (batch,) = read_batches([source], reading, {})
        assert (batch.items.ids, batch.items.content()) == (names, expected)
    for objects in names, pd.DataFrame({"mutant": names}), pd.DataFrame({"variant": names, "x": 1}):
        assert as_items(objects, reading).content() == expected
    assert read_labelled(["v.tsv"], reading, {}).items.content() == dataset.items.content()
    assert all("lacks the training data's columns" in warning for warning in warnings)
    with pytest.raises(Error, match="the input, item 2: A3I expects A"):
        as_items(["V3I", "A3I"], reading)


def test_training_from_python_keeps_given_ids():
    train = {"content": ["K2R", "WT"], "label": ["a", "b"], "id": ["x", "y"]}
    items = load(train, reference=REFERENCE).items
    assert (items.ids, items.content()) == (["x", "y"], ["MRVDGWLYEF", REFERENCE])


def test_names_with_no_reference_are_an_error(warnings):
    with pytest.raises(Error, match=r"v\.tsv:3: K2R and the like .* set data\.reference"):
        variants("WT", "K2R", "V3I:D4W", reference=None)
    with pytest.raises(Error, match="names of mutations"):
        streamed("v.tsv")
    assert streamed("v.tsv", reference=REFERENCE)[1] == ("K2R", "MRVDGWLYEF")
    assert load("v.tsv", kind="text", columns={"content": "mutant"}, task="regression").kind == "text"
    assert load(write("n.csv", "mutant,a,b,label\nK2R,1,2,x\nV3I,2,1,y\n")).kind == "vectors"
    assert "mutant names mutations" in warnings[-1]


def test_beside_whole_sequences_the_names_are_ids():
    table = f"mutant,sequence,label\nWT,{REFERENCE},a\nK2R,MRVDGWLYEF,b\nV3I,MKIDGWLYEF,b\n"
    items = load(write("v.csv", table)).items
    assert (items.ids, items.content()[0]) == (["WT", "K2R", "V3I"], REFERENCE)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("wildtype", "no file or folder"),
        ("two.fasta", "one sequence, but has more"),
        ("x.txt", "not a FASTA"),
    ],
)
def test_a_reference_that_is_not_one_sequence(reference, message):
    write("two.fasta", ">a\nMKV\n>b\nMKL\n")
    write("x.txt", "some notes\n")
    with pytest.raises(Error, match=rf"data\.reference: .*{message}"):
        variants("K2R", "WT", reference=reference)


def test_only_a_path_is_found_from_the_pipeline(tmp_path):
    assert rebased({"reference": REFERENCE}, tmp_path) == {"reference": REFERENCE}
    assert rebased({"reference": "wt.fa"}, tmp_path) == {"reference": str(tmp_path / "wt.fa")}
