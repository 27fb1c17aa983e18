"""The same items and labels in another form give the same dataset, or else a message."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from seqsvm import Error
from seqsvm.data.new_items import InMemory
from seqsvm.data.stream import read_batches, read_labelled
from tests.data.reading import as_items, labels, load, write, write_all

TEXTS = [f"some words about item {letter}" for letter in "abcdef"]
CLASSES = list("ababab")
VALUES = [1.5, 2.5, 3.0, 4.0, 5.0, 6.5]
VECTORS = np.arange(18).reshape(6, 3) / 4


def json_lines(**columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return write("t.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("as_column", [lambda values: np.array(values)[:, None], pd.DataFrame])
def test_labels_in_one_column_of_a_matrix(as_column):
    regression = load({"content": TEXTS, "label": as_column(VALUES)}, task="regression")
    assert regression.target.values.tolist() == VALUES
    assert labels(load({"content": TEXTS, "label": as_column([0, 1, 2] * 2)})) == list("012012")
    assert labels(load({"content": TEXTS, "label": as_column(CLASSES)})) == CLASSES


@pytest.mark.parametrize("store", [np.array, scipy.sparse.csr_array])
def test_labels_in_an_indicator_matrix(store):
    marks = store([[1, 0, 0], [0, 0, 1], [1, 1, 0]] * 2)
    assert labels(load({"content": TEXTS, "label": marks})) == ["0", "2", "0+1"] * 2


def test_a_single_column_of_marks_in_multilabel_data():
    marks = np.array([[1], [0], [0], [0], [0], [1]])
    dataset = load({"content": TEXTS, "label": marks}, task="multilabel")
    assert labels(dataset) == ["0", "", "", "", "", "0"]
    assert labels(read_labelled({"content": TEXTS, "label": marks}, dataset.reading, {})) == labels(dataset)


def test_two_numbers_are_not_one_target_with_a_decimal_comma():
    pd.DataFrame({"text": TEXTS, "a": range(2, 8), "b": range(13, 19)}).to_csv("t.csv", index=False)
    with pytest.raises(Error, match=r"t\.csv:2: regression takes one number per item, but this has 2, 13"):
        load("t.csv", task="regression", columns={"label": ["a", "b"]})
    with pytest.raises(Error, match=r"t\.jsonl:1: regression takes one number"):
        load(json_lines(text=TEXTS, label=[[1, 7]] * 6), task="regression")
    with pytest.raises(Error, match=r"one number per item, but the labels are \(6, 3\)"):
        load({"content": TEXTS, "label": VECTORS}, task="regression")


def test_a_vector_that_is_listed_beside_text_stays_a_vector():
    path = json_lines(text=TEXTS, place=VECTORS.tolist(), label=CLASSES)
    listed = load(path, columns={"content": ["text", "place"]})
    given = load({"content": {"text": TEXTS, "place": VECTORS}, "label": CLASSES})
    (batch,) = read_batches([path], listed.reading, {})
    for items in (listed.items, given.items, batch.items):
        assert items.fields["text"] == TEXTS and np.array_equal(items.fields["place"], VECTORS)


def test_a_model_that_read_such_a_vector_as_text_still_does():
    path = json_lines(text=TEXTS, place=VECTORS.tolist(), label=CLASSES)
    reading = load(path, columns={"content": ["text", "place"]}).reading.replace(widths={})
    (batch,) = read_batches([path], reading, {})
    assert batch.items.fields["place"][0] == "0.0 0.25 0.5"


def test_a_dataframe_gives_a_vector_from_the_columns_that_it_had_in_training():
    frame = pd.DataFrame({"text": TEXTS, "x": VECTORS[:, 0], "z": VECTORS[:, 1], "label": CLASSES})
    frame.to_csv("t.csv", index=False)
    reading = load("t.csv", columns={"content": {"words": "text", "numbers": ["x", "z"]}}).reading
    fields = as_items(frame, reading).fields
    assert fields["words"] == TEXTS and np.array_equal(fields["numbers"], VECTORS[:, :2])


def test_keys_that_differ_only_in_case_are_two_columns_if_an_object_has_both():
    path = json_lines(t=VECTORS[:, 0], T=VECTORS[:, 1], p=VECTORS[:, 2], label=CLASSES)
    assert np.array_equal(load(path).items.content(), VECTORS)


def test_a_key_that_differs_from_the_labels_in_case_is_no_second_label():
    path = json_lines(text=TEXTS, label=CLASSES, Label=["Alpha", "Beta"] * 3)
    assert labels(load(path, columns={"label": "label"})) == CLASSES


def test_headings_that_are_numbers_are_not_taken_for_positions(warnings):
    rows = [f"{100 + number},{number}.1,{number}.2,{number}.3" for number in range(6)]
    train = "id,1,2,3,label\n" + "".join(f"{row},{label}\n" for row, label in zip(rows, CLASSES, strict=True))
    reading = load(write("t.csv", train)).reading
    with pytest.raises(Error, match="4 numbers, but the training data has 3"):
        list(read_batches([write("new.csv", "\n".join(rows))], reading, {}))


def test_rows_that_are_passed_over_as_comments_are_named(warnings):
    rows = [f"{text},{label}" for text, label in zip(TEXTS, CLASSES, strict=True)]
    assert len(load(write("t.csv", "\n".join(["# a heading,a", *rows])), header=False).items) == 6
    assert [warning[:37] for warning in warnings] == ["t.csv:1: passed over 1 row from here "]


def test_an_insertion_in_three_letters_after_a_site_in_one():
    path = write("t.csv", "mutant,label\nK2_V3insGlySer,a\nK2_V3insGS,b\nV3A,b\nL4A,a\n")
    assert load(path, reference="MKVLWAAEEFH").items.content()[:2] == ["MKGSVLWAAEEFH"] * 2


def test_numbers_in_python_are_a_libsvm_models_classes():
    reading = load(write("t.svm", "+1 1:1 2:0.5\n-1 1:0.1 2:2\n" * 3)).reading
    assert labels(InMemory(np.ones((2, 2))).labelled(reading, [1, -1])) == ["+1", "-1"]


@pytest.mark.parametrize(
    ("tested", "other"), [("test", "pos"), ("val", "pos"), ("dev", "pos"), ("test", "valid")]
)
def test_a_files_side_is_no_part_of_its_label(tested, other):
    for number, (label, side) in enumerate(product((other, "neg"), ("train", tested))):
        write(f"data/{label}_{side}.fasta", f">a{number}\nMKVLAAGIWHEEF\n>b{number}\nMKVLAAGIWHEEK\n")
    assert labels(load("data")) == ["neg", "neg", other, other] * 2


def test_vectors_join_numbered_documents_as_labels_do():
    write_all({f"docs/{CLASSES[number]}/{number}": TEXTS[number] for number in range(4)})
    write("v.tsv", "".join(f"{number}\t{number}.5\t0.25\n" for number in range(4)))
    assert load("docs", vectors={"own": "v.tsv"}).items.fields["own"][:, 0].tolist() == [0.5, 2.5, 1.5, 3.5]
