"""Which rows are items, and numbers and indices that are very large."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import seqsvm
from seqsvm import Error
from seqsvm.data.matrices.write import write_matrix
from seqsvm.data.stream import read_batches
from tests.data.reading import as_items, labels, load, write

HEADER = "StartDate,Q1,Q2\n"
QUESTIONS = "Start Date,What went wrong?,Which team?\n"
IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 3) + "\n"
ANSWERS = "".join(f"2025-03-0{n},the answer is number {n},{'ab'[n % 2]}\n" for n in range(8))


@pytest.mark.parametrize("more", [QUESTIONS + IMPORT_IDS, QUESTIONS, ",Open-Ended Response,Response\n"])
def test_further_rows_of_a_surveys_header_are_no_items(more, warnings):
    dataset = load(write("t.csv", HEADER + more + ANSWERS), columns={"label": "Q2"})
    assert (labels(dataset), warnings) == (list("abababab"), [])


@pytest.mark.parametrize(
    ("last", "is_named"), [("Total,6,60", True), ("Grand total:,6,60", True), ("Totalin,6,60", False)]
)
def test_a_row_of_totals_is_named(last, is_named, warnings):
    table = write("t.csv", f"id,dose,target\na,1,10\nb,2,20\nc,3,30\n{last}\n")
    assert load(table, task="regression").target.values.tolist() == [10, 20, 30, 60]
    said = "t.csv:5 looks like a row of totals, but is read as an item; if so, delete it"
    assert warnings == ([said] if is_named else [])


def test_a_row_that_only_looks_like_a_header_is_kept_and_named(warnings):
    assert (
        len(load(write("t.csv", HEADER + "day,words,team\n" + ANSWERS), columns={"label": "Q2"}).items) == 9
    )
    assert warnings[0].startswith("t.csv:2 looks like a second row of the header")


@pytest.fixture
def reviewed():
    answers = [("a", "accept"), ("a", "reject"), ("b", "Accept"), ("b", "ignore")]
    objects = [{"text": f"this is item {n}", "label": a, "answer": b} for n, (a, b) in enumerate(answers)]
    return write("t.jsonl", "\n".join(map(json.dumps, objects)))


def test_rejected_rows_are_named_until_they_are_left_out(reviewed, warnings):
    assert load(reviewed, where={"answer": "accept"}).items.content() == ["this is item 0", "this is item 2"]
    assert len(load(reviewed, where={"answer": ["accept", "ignore"]}).items) == 3
    assert not warnings
    assert len(load(reviewed).items) == 4
    assert warnings[0].endswith("set data.where to {answer: accept}")


def test_init_keeps_the_accepted_rows(reviewed, cli):
    assert "Found 2 documents" in cli("init", reviewed).out
    assert "where: {answer: accept}" in Path("pipeline.yaml").read_text()


def test_where_names_a_column_or_value_that_is_not_there(reviewed, warnings):
    with pytest.raises(Error, match=r"no row meets data.where; in its rows, answer is accept"):
        load(reviewed, where={"answer": "yes"})
    with pytest.raises(Error, match=r"has no column verdict for data.where"):
        load(reviewed, where={"verdict": "accept"})
    assert (
        len(load(reviewed, test=write("u.csv", "text,label\nx y z,a\n"), where={"answer": "accept"}).items)
        == 3
    )
    assert warnings[0].startswith("u.csv has no column answer")


def test_where_reaches_past_the_first_rows_and_into_memory():
    columns = {"content": ["a b c"] * 1002, "label": ["x", "y"] * 501, "lang": ["de"] * 1000 + ["en"] * 2}
    assert labels(load(columns, where={"lang": "en"})) == ["x", "y"]


@pytest.mark.parametrize(
    ("name", "content", "settings", "where"),
    [
        ("t.csv", "a,b,label\n1,2,x\n3,-1e200,y\n", {}, "t.csv:3, column b"),
        ("t.libsvm", "1 1:1\n2 1:1e200\n", {}, "t.libsvm:2"),
        ("t.csv", "text,y\na b c,1\nd e f,1e200\n", {"task": "regression"}, "t.csv:3"),
        ("t.csv", "id,text,y\nP,a b c,1\nQ,d e f,2\n", {"vectors": {"v": "v.csv"}}, "the vector for Q"),
    ],
)
def test_a_huge_value_is_named(name, content, settings, where):
    write("v.csv", "P,1,2\nQ,1e200,3\n")
    with pytest.raises(Error, match=rf"{where}: -?1e\+200 is too large"):
        load(write(name, content), **settings)


def test_a_huge_value_in_memory_is_named():
    with pytest.raises(Error, match=r"item 2: 1e\+200 is too large"):
        load({"content": np.array([[1.0], [1e200]]), "label": ["a", "b"]})


WIDE = "1 2:1 99000000:2\n-1 7:3\n"


def test_only_the_columns_in_use_take_memory(warnings):
    dataset = load(write("t.libsvm", WIDE), test=write("u.libsvm", "1 3:5 7:4 99000001:6\n"))
    assert dataset.items.content().toarray().tolist() == [[1, 0, 2], [0, 3, 0], [0, 4, 0]]
    assert warnings == ["u.libsvm:1: features outside the training data's 3 indices were left out"]
    assert dataset.reading == load("t.libsvm").reading
    assert dataset.reading.vector_columns(3) == ["column 2", "column 7", "column 99000000"]
    (batch,) = read_batches(["u.libsvm"], dataset.reading, {})
    assert batch.items.content().toarray().tolist() == [[0, 4, 0]]


def test_a_matrix_as_wide_as_the_file_is_cut_to_the_same_columns():
    reading = load(write("t.libsvm", WIDE.replace("99000000", "200000"))).reading
    wide = scipy.sparse.csr_array(([4.0, 5.0], ([0, 0], [6, 199_999])))
    assert as_items(wide, reading).content().toarray().tolist() == [[0, 4, 5]]


def test_a_saved_model_remembers_its_columns(cli):
    write("t.libsvm", WIDE * 6)
    pipeline = {
        "data": {"train": "t.libsvm"},
        "kernels": {"k": {"type": "linear"}},
        "models": {"svm": {"type": "svm", "input": "k", "C": 1}},
    }
    seqsvm.run(pipeline).models["svm"].save("m.seqsvm")
    said = cli("predict", "m.seqsvm", write("u.libsvm", "7:3\n99000000:2\n"), "--format", "jsonl").out
    assert [json.loads(line)["labels"] for line in said.splitlines()] == [["-1"], ["1"]]


@pytest.mark.parametrize(
    ("names", "classes", "written"),
    [(["1.1", "1.2"], True, ["1", "2"]), (["1.1", "1.2"], False, None), (["+1", "-1"], True, None)],
)
def test_exported_classes_are_whole_numbers_with_their_names_beside(names, classes, written):
    write_matrix(Path("k.libsvm"), np.eye(2), ["a", "b"], ["a", "b"], names, classes=classes)
    assert [line.split()[0] for line in Path("k.libsvm").read_text().splitlines()] == (written or names)
    if written:
        assert Path("k.libsvm.labels").read_text() == "number\tlabel\n1\t1.1\n2\t1.2\n"
    else:
        assert not Path("k.libsvm.labels").exists()
