"""Keeping training and test items apart, and the model free of the test items."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import seqsvm
from seqsvm import Error
from seqsvm.commands.prepare import read_data
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.pipeline.load import load_pipeline
from tests.data.reading import labels, load, write, write_all
from tests.samples import proteins


def jsonl(side, *labels):
    rows = [{"text": f"the {side} item {n}", "label": label} for n, label in enumerate(labels)]
    return "".join(json.dumps({k: v for k, v in row.items() if v is not None}) + "\n" for row in rows)


def three_splits(*test_labels):
    sides = {"train": (0, 1, 0, 1), "validation": (1, 0, 1), "test": test_labels}
    write_all({f"d/{side}.jsonl": jsonl(side, *values) for side, values in sides.items()})


def sides_of(dataset):
    """The words that the training items and the test items have for their files."""
    (split,) = dataset.splits
    words = [text.split()[1] for text in dataset.items.content()]
    return {words[row] for row in split.train}, {words[row] for row in split.test}


def written_by_init(cli, *inputs):
    said = cli("init", *inputs).out
    return yaml.safe_load(Path("pipeline.yaml").read_text())["data"], said


def test_three_files_stay_apart(warnings):
    three_splits(0, 1)
    dataset = load("d")
    assert (sides_of(dataset), warnings) == (({"train"}, {"test"}), [])
    assert dataset.notes[0].startswith("Left out the 3 validation items of d/validation.jsonl")


@pytest.mark.parametrize("stand_in", [-1, "", None, "?"])
def test_a_test_set_with_no_real_labels_gives_way_to_validation(stand_in, warnings):
    three_splits(stand_in, stand_in)
    dataset = load("d")
    assert (sides_of(dataset), dataset.target.categories) == (({"train"}, {"validation"}), ("0", "1"))
    assert warnings[-1].startswith("Left out the 2 test items of d/test.jsonl: the items have no")


def test_minus_one_is_a_label_where_training_has_it():
    write_all({"d/train.jsonl": jsonl("train", -1, 1), "d/test.jsonl": jsonl("test", -1, -1)})
    assert sides_of(load("d")) == ({"train"}, {"test"})


def test_a_given_test_set_with_no_real_labels_is_an_error():
    three_splits(-1, -1)
    with pytest.raises(Error, match=r"d/test.jsonl cannot be tested on: .* only -1"):
        load("d/train.jsonl", test="d/test.jsonl", task="regression")


def test_other_files_beside_the_sides_are_named(warnings):
    three_splits(0, 1)
    write("d/sample_submission.csv", "id,label\n1,0\n")
    assert sides_of(load("d")) == ({"train"}, {"test"})
    assert warnings == ["Passed over 1 file named for neither train nor test: sample_submission.csv"]


def test_train_and_val_folders_are_not_classes():
    write_all({f"d/{side}/{name}/1.txt": f"the {side} {name}" for side in ("train", "val") for name in "ab"})
    dataset = load("d")
    assert (sides_of(dataset), labels(dataset)) == (({"train"}, {"val"}), list("abab"))


def test_files_named_one_by_one(cli, warnings):
    three_splits(-1, -1)
    files = [f"d/{side}.jsonl" for side in ("test", "train", "validation")]
    assert not load(files).splits
    assert "are all read as training data" in warnings[0]
    data, said = written_by_init(cli, *files)
    assert (data["train"], data["test"]) == ("d/train.jsonl", "d/validation.jsonl")
    assert "Left out d/test.jsonl, which has no real labels" in said


@pytest.mark.parametrize(("test_labels", "tested"), [("ab", "test"), ("??", "dev")])
def test_a_column_of_three_sides_is_read_as_three_files_are(cli, test_labels, tested):
    sides = {"dev": "ab", "train": "abab", "test": test_labels}
    rows = (f"the {side} item {n},{label},{side}\n" for side in sides for n, label in enumerate(sides[side]))
    data, _ = written_by_init(cli, write("t.csv", "text,label,split\n" + "".join(rows)))
    assert sides_of(load_dataset(DataSettings(**data))) == ({"train"}, {tested})


def fasta(headers):
    sequences = proteins(len(headers))["content"]
    return "".join(f">{header}\n{residues}\n" for header, residues in zip(headers, sequences, strict=True))


@pytest.mark.parametrize("header", ["p{0} TARGET={1} SET={2}", "p{0}|{1}|{2}"])
def test_a_split_in_the_headers(cli, header):
    write("p.fa", fasta([header.format(n, "ab"[n % 2], "test" if n < 4 else "train") for n in range(12)]))
    dataset = load_dataset(DataSettings(**written_by_init(cli, "p.fa")[0]))
    tested = [dataset.items.ids[row][:2] for row in dataset.splits[0].test]
    assert (tested, labels(dataset)) == (["p0", "p1", "p2", "p3"], list("ab" * 6))
    assert len(load_dataset(dataset.settings.replace(part="train")).items) == 8


def test_a_table_of_sides_in_the_data_s_folder_is_not_read_as_items():
    write("data/all.fasta", "".join(f">p{n} {'ab'[n % 2]}\nMKVLAAGIWH\n" for n in range(4)))
    write("data/sides.tsv", "id\tsplit\np0\ttrain\np1\ttrain\np2\ttest\np3\ttest\n")
    dataset = load("data", labels={"pattern": " (.)"}, split={"path": "data/sides.tsv"})
    assert dataset.items.ids == ["p0", "p1", "p2", "p3"]
    assert dataset.splits[0].test.tolist() == [2, 3]


def test_a_table_of_labels_with_only_a_header():
    with pytest.raises(Error, match=r"labels\.tsv has no rows; it should list each item's id and label"):
        load(write("p.fasta", ">p0\nMKVLAAGIWH\n"), labels={"path": write("labels.tsv", "id\tlabel\n")})


def test_a_split_that_names_no_side():
    write("p.fa", fasta(["a x train", "b y later"]))
    with pytest.raises(Error, match=r"p.fa:3: data.split gives 'later'"):
        load("p.fa", labels={"pattern": " (.) "}, split={"pattern": r"(\w+)$"})


@pytest.mark.parametrize("header", ["", "representative\tmember\n"])
def test_clusters_with_the_representative_first(header, warnings):
    write("p.fa", fasta(["a x", "b y", "c x", "d y", "e x"]))
    write("clusters.tsv", header + "a\ta\na\tc\nd\td\nd\tb\nd\te\n")
    dataset = load("p.fa", labels={"pattern": " (.)"}, groups={"path": "clusters.tsv"})
    assert (dataset.groups.tolist(), warnings) == ([0, 1, 0, 1, 1], [])
    with pytest.raises(Error, match=r"if these are clusters, give the table as data\.groups\.path"):
        load("p.fa", labels={"path": "clusters.tsv"})


def test_a_test_file_has_its_own_row_numbers():
    three_splits(0, 1)
    data = DataSettings(train="d/train.jsonl", test="d/test.jsonl")
    assert load_dataset(data, distinct_ids=False).items.ids == ["1", "2", "3", "4", "1", "2"]
    assert load_dataset(data, distinct_ids=True).items.ids == ["1", "2", "3", "4", "5", "6"]


def test_a_run_lists_test_items_by_their_own_numbers_unless_a_matrix_needs_ids():
    three_splits(0, 1)
    data = {"train": "d/train.jsonl", "test": "d/test.jsonl"}
    assert read_data(load_pipeline({"data": data}, {})).items.ids[4:] == ["1", "2"]
    stages = {"kernels": {"kernel": {"type": "precomputed", "path": write("k.csv", "")}}}
    assert read_data(load_pipeline({"data": data, **stages}, {})).items.ids[4:] == ["5", "6"]


def test_lineages_in_a_table_are_one_label_each(cli):
    taxa = ["k__A; p__B; g__C", "k__A; p__B", "k__A; p__D; g__E", "k__A"]
    write("p.fa", fasta([f"p{n}" for n in range(12)]))
    write("taxa.tsv", "Feature ID\tTaxon\n" + "".join(f"p{n}\t{taxa[n % 4]}\n" for n in range(12)))
    data, said = written_by_init(cli, "p.fa", "taxa.tsv")
    assert (data["task"], labels(load_dataset(DataSettings(**data)))) == ("multiclass", taxa * 3)
    assert "lineages" in said


PEPTIDES = {"MKBZUOJ": "a", "BZUOMKJ": "a", "WWBZUOH": "b", "HBZUOWW": "b"}
"""Only their format says that these are sequences."""
TRAINING = {
    "t.fa": "".join(f">p{n} label={name}\n{each}\n" for n, (each, name) in enumerate(PEPTIDES.items())),
    "t.csv": "sequence,label\n" + "".join(f"{each},{name}\n" for each, name in PEPTIDES.items()),
}
TESTS = {
    "e.fa": ">q label=a\nACGTACGTACGT\n",
    "e.tsv": "note\tsequence\tlabel\nx\tACGTACGTACGT\ta\n",
    "e.jsonl": '{"sequence": "some words here", "label": "a"}\n',
}


@pytest.mark.parametrize("train", TRAINING)
@pytest.mark.parametrize("test", TESTS)
def test_the_reading_comes_from_the_training_side_alone(train, test):
    write_all(TRAINING | TESTS)
    labelling = {"labels": {"from": "filename"}, "task": "clustering"}
    assert load(train, test=test, **labelling).reading == load(train, **labelling).reading


def test_a_test_item_with_two_labels_does_not_change_the_task():
    write_all({"t.jsonl": jsonl("train", "a", "b"), "e.jsonl": jsonl("test", ["a", "b"])})
    with pytest.raises(Error, match=r"e.jsonl:1: this item has several labels.* set data.task to multilabel"):
        load("t.jsonl", test="e.jsonl")


@settings(max_examples=6)
@given(
    st.lists(st.tuples(st.text("ACGTMKWx ", max_size=300), st.sampled_from(["kinase", "new"])), max_size=4)
)
def test_test_items_never_change_the_saved_model(more):
    train = proteins(18)

    def saved(test):
        content, label = zip(*test, strict=True)
        data = {"train": train, "test": {"content": content, "label": label}}
        stages = {
            "kernels": {"k": {"type": "spectrum", "k": 2}},
            "models": {"svm": {"type": "svm", "input": "k"}},
        }
        seqsvm.run({"data": data, **stages}).models["svm"].save("m.seqsvm")
        return Path("m.seqsvm").read_bytes()

    assert saved([("MKVLAW", "kinase"), *more]) == saved([("WWHCD", "kinase")])
