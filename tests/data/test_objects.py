"""Items given in Python."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

import seqsvm
from seqsvm import Error
from seqsvm.core.objects import as_matrix, as_strings
from seqsvm.data.reading import Reading
from tests.data.reading import as_items, labels, load, rows
from tests.samples import documents, text_pipeline

SEQUENCES = ["MKVLAAGIWH", "CCPQRSTVWY"]
PROTEIN = Reading(kind="protein", fields=("content",))
FORMS = {
    "list": list,
    "tuple": tuple,
    "generator": lambda strings: (string for string in strings),
    "array": np.array,
    "bytes": lambda strings: [string.encode() for string in strings],
    "Seq": lambda strings: [Seq(strings[0]), MutableSeq(strings[1])],
    "SeqRecord": lambda strings: [SeqRecord(Seq(string), "p") for string in strings],
    "Series": lambda strings: pd.Series(strings, index=[9, 4]),
    "DataFrame": lambda strings: pd.DataFrame({"sequence": strings}),
    "mappings": lambda strings: [{"content": string} for string in strings],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_items(form):
    assert as_strings(form(SEQUENCES)) == SEQUENCES
    assert as_items(form(SEQUENCES), PROTEIN).content() == SEQUENCES
    dataset = load({"content": form(SEQUENCES), "label": np.array([3, 10])})
    assert (dataset.items.content(), dataset.kind, labels(dataset)) == (SEQUENCES, "protein", ["3", "10"])


@pytest.mark.parametrize(
    "lone", ["MKVL", b"MKVL", Seq("MKVL"), SeqRecord(Seq("MKVL")), {"content": "MKVL"}, 5], ids=range(6)
)
def test_a_lone_item_is_an_error(lone):
    for read in (as_strings, lambda item: as_items(item, PROTEIN), lambda item: load({"content": item})):
        with pytest.raises(Error, match="put it in a list"):
            read(lone)


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT], ids=repr)
def test_a_missing_value_is_empty(missing, warnings):
    assert as_items(pd.Series(["MKVL", missing]), PROTEIN).content() == ["MKVL", ""]
    dataset = load({"content": ["a b c", missing, "d e f"], "label": ["x", "y", missing]})
    assert rows(dataset) == [("1", "a b c", "x"), ("2", "", "y")]
    assert warnings == ["Left out 1 item with no label: 3 (data.train, item 3)"]


def test_an_empty_mapping_is_an_empty_item():
    assert as_items([{}, {}], PROTEIN).content() == ["", ""]


def test_records_bring_their_ids_and_descriptions():
    items = as_items([SeqRecord(Seq("1 mk vl"), "p1", description="p1 a kinase")], PROTEIN)
    assert (items.ids, items.descriptions, items.content()) == (["p1"], ["a kinase"], ["mkvl"])


def test_the_keys_of_a_mapping_are_roles():
    data = {
        "content": ["a b", "c d", "e f"],
        "label": [["x"], {"y", "x"}, []],
        "id": [7, 8, 9],
        "group": [1, 2, 1],
        "split": ["train", "train", "test"],
    }
    dataset = load(data)
    assert rows(dataset) == [("7", "a b", "x"), ("8", "c d", "x+y"), ("9", "e f", "")]
    assert (dataset.groups.tolist(), dataset.splits[0].test.tolist()) == ([0, 1, 0], [2])
    with pytest.raises(Error, match="content has 3, label has 2"):
        load({"content": data["content"], "label": ["x", "y"]})


def test_whole_numbers_in_a_column_with_gaps_stay_whole():
    frame = pd.DataFrame({"text": ["a b c", "d e f", "g h i"], "label": [1, None, 2]})
    assert labels(load(frame)) == ["1", "2"]


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, np.array, list, scipy.sparse.csr_matrix, pd.DataFrame, lambda m: pd.Series(list(m))],
    ids=["lists", "matrix", "arrays", "sparse", "DataFrame", "Series"],
)
def test_rows_of_numbers_are_vectors(form, width):
    matrix = np.arange(4 * width).reshape(4, width) / 3
    dataset = load({"content": form(matrix), "label": [0, 1, 0, 1]})
    assert dataset.kind == "vectors"
    for items in (dataset.items, as_items(form(matrix), dataset.reading)):
        np.testing.assert_array_equal(scipy.sparse.csr_array(items.content()).toarray(), matrix)


@pytest.mark.parametrize(
    ("numbers", "message"), [([[1, 2], [3]], "all of one length"), ([[1, np.nan], [1, 2]], "NaN or infinity")]
)
def test_rows_that_are_no_matrix(numbers, message):
    for read in (as_matrix, lambda content: load({"content": content, "label": ["x", "y"]})):
        with pytest.raises(Error, match=message):
            read(numbers)


def test_a_model_of_a_data_frame_takes_frames_mappings_and_strings():
    data = documents()
    frame = pd.DataFrame({"heading": "news", "story": data["content"], "team": data["label"], "size": 1})
    pipeline = text_pipeline(frame)
    pipeline["data"]["columns"] = {"content": ["heading", "story"], "label": "team"}
    model = seqsvm.run(pipeline).models["svm"]
    for items in (frame, frame.to_dict("records"), frame["story"], data["content"]):
        assert model.predict(items) == data["label"]
    assert model.predict(["", None, "qqq"]) == [None] * 3
    assert model.predict([]) == []


TWO_FIELDS = Reading(kind="text", fields=("Subject", "Details"), main="Details")


def test_a_frames_columns_match_whatever_their_case_and_spacing(warnings):
    items = as_items(pd.DataFrame({"Subject": ["late"], "details ": ["my parcel"], "n": [1]}), TWO_FIELDS)
    assert (items.content(), warnings) == (["late\nmy parcel"], [])


def test_a_frames_row_is_not_taken_for_several_items():
    frame = pd.DataFrame({"Subject": ["late"], "Details": ["my parcel"]})
    with pytest.raises(Error, match="not one row of a table"):
        as_items(frame.iloc[0], TWO_FIELDS)
    assert len(as_items(frame.iloc[[0]], TWO_FIELDS)) == 1
    assert len(as_items(pd.Series(["a", "b"], index=["x", "y"]), TWO_FIELDS)) == 2
