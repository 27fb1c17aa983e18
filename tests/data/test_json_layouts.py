"""Finding the items in JSON, however they are laid out, and reading Parquet."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from seqsvm import Error
from seqsvm.data.files import limits
from tests.data.reading import labels, load, rows, streamed, write

TEXTS = ["the wheat is ripe", "a loan from the bank", "oats and barley grow", "rates rise once more"]
LABELS = ["farm", "money", "farm", "money"]
RECORDS = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]
PAIRS = [list(record.values()) for record in RECORDS]


def assert_all_read(name, **settings):
    dataset = load(name, **settings)
    assert (dataset.items.content(), labels(dataset)) == (TEXTS, LABELS)
    return dataset


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("names", [("text", "label"), ("Utterance", "Team")])
@pytest.mark.parametrize("index", [None, ["t1", "t2", "t3", "t4"], list("abcd")])
@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
def test_every_orient_of_pandas(orient, index, names, indent):
    pd.DataFrame(PAIRS, index, names).to_json("t.json", orient=orient, indent=indent)
    dataset = assert_all_read("t.json")
    if orient not in ("records", "values"):
        assert dataset.items.ids == (index or list("0123"))
    assert [text for _, text in streamed("t.json", "text")] == TEXTS


REPLIES = {
    "wrapped": {"count": 4, "next": None, "results": RECORDS},
    "with a message": {"message": "ok", "errors": [], "tags": ["a", "b"], "data": RECORDS},
    "deep": {"response": {"body": {"docs": RECORDS, "total": 4}}},
    "search hits": {"took": 3, "hits": {"hits": [{"_source": record} for record in RECORDS]}},
    "beside other objects": {"users": [{"id": 1, "role": "agent"}], "tickets": RECORDS},
    "with links": {
        "links": {"self": {"href": "a", "rel": "b"}, "up": {"href": "c", "rel": "d"}},
        "it": RECORDS,
    },
    "in parts that share a key": {"meta": {"id": "a"}, "data": {"id": "b", "items": RECORDS}},
    "pages in a list": [{"next": "b", "results": RECORDS[:3]}, {"next": None, "results": RECORDS[3:]}],
    "columns with a version": {"version": 2, "text": TEXTS, "label": LABELS},
    "lists of columns": {"text": TEXTS, "label": LABELS},
    "rows of a sheet": {"range": "A1:B5", "values": [["text", "label"], *PAIRS]},
    "typed columns": {"columns": [{"name": "text"}, {"name": "label"}], "rows": PAIRS, "ok": True},
}


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("name", REPLIES)
def test_replies_of_web_services(name, indent):
    assert_all_read(write("t.json", json.dumps(REPLIES[name], indent=indent)))
    assert [text for _, text in streamed("t.json", "text")] == TEXTS


def test_pages_that_were_saved_one_after_another():
    pages = [{"tickets": RECORDS[:3], "next_page": 2}, {"tickets": RECORDS[3:], "next_page": None}]
    assert_all_read(write("t.jsonl", "\n".join(map(json.dumps, pages))))
    with pytest.raises(Error, match="page 3 has no list tickets"):
        load(write("t.jsonl", "\n".join(map(json.dumps, [*pages, {"error": "too many requests"}]))))


def test_two_tables_of_columns_are_not_two_items():
    side = {"text": TEXTS, "label": LABELS}
    with pytest.raises(Error, match=r"several lists .*train \(4\), test \(4\)"):
        load(write("t.json", json.dumps({"train": side, "test": side})))


def test_a_printed_document_may_have_any_number_of_lines():
    assert len(load(write("t.json", json.dumps({"data": RECORDS * 200}, indent=2))).items) == 800


@pytest.mark.parametrize("document", [{"texts": TEXTS}, dict(zip("0123", TEXTS, strict=True)), TEXTS])
def test_bare_texts(document):
    assert [text for _, text in streamed(write("t.json", json.dumps(document)), "text")] == TEXTS


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("more", [{}, {"tags": ["a", "b"]}, {"spans": [{"start": 0}, {"start": 4}]}])
def test_a_lone_item_keeps_its_own_lists(name, more):
    assert streamed(write(name, json.dumps({"text": TEXTS[0]} | more)), "text") == [("1", TEXTS[0])]


def test_of_several_likely_lists_one_must_be_named():
    write("t.json", json.dumps({"open": RECORDS, "closed": RECORDS[:2]}))
    with pytest.raises(Error, match=r"t.json holds several lists .*open \(4\), closed \(2\).*data.sheet"):
        load("t.json")
    assert assert_all_read("t.json", sheet="open").settings.sheet == "open"
    with pytest.raises(Error, match="no list named shut; it has open, closed"):
        load("t.json", sheet="shut")


def task(text, *choices):
    def answer(choice):
        return {"completed_by": 1, "result": [{"from_name": "topic", "value": {"choices": [choice]}}]}

    return {"annotations": list(map(answer, choices)), "predictions": [answer("no")], "data": {"text": text}}


def test_init_finds_and_writes_the_path_to_nested_labels(cli):
    write("t.json", json.dumps([task(*pair) for pair in PAIRS]))
    cli("init", "t.json")
    written = Path("pipeline.yaml").read_text()
    assert "{content: data.text, label: annotations.result.value.choices}" in written
    assert_all_read("t.json", columns={"label": "annotations.result.value.choices"})


def test_annotators_who_disagree_are_named(warnings):
    tasks = [task(*pair, pair[1]) for pair in PAIRS]
    assert_all_read(write("t.json", json.dumps(tasks)))
    assert not warnings
    load(write("t.json", json.dumps([*tasks, task("a loan for the farm", "farm", "money")])))
    assert "item 5 has several annotations that differ" in warnings[0]


@pytest.mark.parametrize("line", ['{"text": "%s"}\n', '{\n "text":\n "%s"\n}\n'])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_value_past_the_limit_is_refused(line, place, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    write("t.jsonl", "".join(line % ("a " * (600 if n == place else 2)) for n in range(3)))
    with pytest.raises(Error, match=r"t.jsonl:\d+: .*over the limit of 1,000"):
        streamed("t.jsonl", "text")


def test_a_line_that_is_cut_short_is_named():
    with pytest.raises(Error, match=r"t.jsonl:2: this is not valid JSON"):
        load(write("t.jsonl", '{"text": "a"}\n{"text": "b",\n{"text": "c"}\n'))


def test_parquet_has_an_index_lists_and_missing_values():
    columns = {"text": [*TEXTS[:3], None], "labels": [["a", "b"], ["a"], [], ["b"]], "n": [1.0, None, 2, 3]}
    pd.DataFrame(columns, list("wxyz")).to_parquet("t.parquet")
    assert rows(load("t.parquet")) == list(zip("wxyz", [*TEXTS[:3], ""], ["a+b", "a", "", "b"], strict=True))
    assert labels(load("t.parquet", columns={"label": "n"})) == ["1", "2", "3"]


def test_parquet_vectors_are_exact():
    vectors = [[0.1, 1e-9], [1 / 3, -2.0]]
    pd.DataFrame({"embedding": vectors, "label": [0, 1]}).to_parquet("t.parquet")
    assert load("t.parquet").items.content().tolist() == vectors


def test_parquet_that_cannot_be_read_is_named(monkeypatch):
    content = pd.DataFrame(RECORDS).to_parquet()
    with pytest.raises(Error, match=r"t.parquet is truncated or damaged"):
        load(write("t.parquet", content[:-20]))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(Error, match="pip install pyarrow"):
        load(write("t.parquet", content))
