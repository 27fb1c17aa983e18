"""Several labels, however they are written."""

import csv
import io
import json
from pathlib import Path

import pytest

from seqsvm import Error
from seqsvm.data.guess.separators import likely_separator
from seqsvm.data.stream import read_labelled
from tests.data.reading import labels, load, write


def labelled(*cells, header=("label",), name="t.csv"):
    rows = [(f"some words of item {n}", *([c] if isinstance(c, str) else c)) for n, c in enumerate(cells)]
    csv.writer(text := io.StringIO()).writerows([("text", *header), *rows])
    return write(name, text.getvalue())


@pytest.mark.parametrize(
    "cells",
    [
        ("['a', 'b c']", "['a']", "[]"),
        ('["a","b c"]', '["a"]', "[]"),
        ("['a' 'b c']", "['a']", "[]"),
        ("[np.str_('a'), np.str_('b c')]", "[np.str_('a')]", "[]"),
        ("('a', 'b c')", "('a',)", "()"),
        ("{'a', 'b c'}", "{'a'}", "set()"),
        ('c("a", "b c")', "a", "character(0)"),
        ('{a,"b c"}', "{a}", "{}"),
        ("[a, b c]", "[a]", "[]"),
        ('{"choices": ["a", "b c"]}', "a", ""),
        ("{'a': True, 'b c': True}", "{'a': True, 'b c': False}", "{'a': False}"),
        ('{"a": 1.0, "b c": 1.0}', '{"a": 1.0, "b c": 0.0}', "{}"),
        ('[{"id": 1, "name": "a"}, {"id": 2, "name": "b c"}]', '[{"id": 1, "name": "a"}]', "[]"),
    ],
)
def test_lists_and_mappings_in_a_cell(cells, warnings):
    assert (labels(load(labelled(*cells))), warnings) == (["a+b c", "a", ""], [])


def test_what_a_list_holds_stays_as_typed():
    assert labels(load(labelled("[1.10, 1.1, no]", '["it\'s", "\\ud83d\\ude00"]'))) == [
        "1.1+1.10+no",
        "it's+😀",
    ]


@pytest.mark.parametrize("cells", [("[bug]", "[feature]"), ("[0,10]", "(10,20]"), ("[a, b]", "other")])
def test_brackets_may_be_part_of_a_name(cells):
    assert labels(load(labelled(*cells))) == list(cells)


def test_a_mapping_of_scores_is_named():
    with pytest.raises(Error, match=r"t.csv:2: cannot tell which part .* is the label"):
        load(labelled('{"a": 0.7, "b": 0.3}', '{"a": 0.1, "b": 0.9}'))


def lines(key, *values):
    objects = ({"text": f"some words of item {n}", key: value} for n, value in enumerate(values))
    return write("t.jsonl", "\n".join(map(json.dumps, objects)))


def test_objects_as_labels_in_json():
    assert labels(load(lines("labels", [{"name": "a"}, {"name": "b"}], [{"name": "b"}]))) == ["a+b", "b"]
    assert labels(load(lines("cats", {"a": 1.0, "b": 0.0}, {"a": 0.0, "b": 1.0}))) == ["cats.a", "cats.b"]


@pytest.mark.parametrize("write_as", [int, float, bool])
def test_each_position_of_an_indicator_list_is_a_category(write_as):
    flags = [list(map(write_as, row)) for row in ([1, 1, 0], [0, 0, 1], [0, 0, 0])]
    for name in lines("labels", *flags), labelled(*map(str, flags)):
        assert labels(load(name)) == ["0+1", "2", ""]


def test_one_hot_lists_are_classes_and_lists_of_numbers_are_names():
    dataset = load(lines("label", [1, 0], [0, 1]))
    assert (labels(dataset), dataset.target.task.name) == (["0", "1"], "multiclass")
    assert labels(load(lines("labels", [0, 1], [1], [0]))) == ["0+1", "1", "0"]
    assert labels(load(lines("labels", [0, 1], [1, 2]))) == ["0+1", "1+2"]


@pytest.mark.parametrize(
    ("values", "message"),
    [(([1, 0, 0], [0, 1]), r":2: .* length of 2, but that at t.jsonl:1"), (([0.2, 0.8], [1, 0]), "scores")],
)
def test_lists_that_are_nearly_indicators_are_named(values, message):
    with pytest.raises(Error, match=message):
        load(lines("labels", *values))


@pytest.mark.parametrize("mark", ["/", " ", " + ", "#", "||", "::", " and ", "\n", " & ", "_"])
def test_init_writes_any_separator_whose_parts_are_labels(mark, cli):
    labelled("ant", "bee", "cow", f"ant{mark}bee", f"cow{mark}ant")
    assert "multilabel, with 3 categories: ant, bee, cow" in cli("init", "t.csv").out


@pytest.mark.parametrize(
    "names",
    [
        {"positive", "very positive", "negative", "very negative"},
        {"spam", "non-spam"},
        {"1", "2", "1.2", "-1"},
        {"a", "a/b", "a/c"},
        {"Cell membrane", "Cell wall", "R&D"},
    ],
)
def test_marks_within_names_are_no_separators(names):
    assert likely_separator(names) is None


def test_lineages_are_not_split_into_labels(cli):
    said = cli("init", labelled("k; p", "k", "k; p; g", "k; q; h", "k; p; i")).out
    assert "multiclass, with 5 categories" in said and "labels are lineages" in said
    assert "separator:" not in Path("pipeline.yaml").read_text()


@pytest.mark.parametrize("header", [("Labels", "Labels"), ("Labels", "Labels.1"), ("Tag", "Tag")])
def test_columns_of_one_name_hold_a_label_each(header):
    dataset = load(labelled(("a", "b"), ("b", ""), ("", ""), header=header))
    assert (labels(dataset), dataset.settings.columns.label) == (["a+b", "b", ""], header[0])
    labelled(("a", "b", "c"), ("c", "", ""), header=[header[0]] * 3, name="wider.csv")
    assert labels(read_labelled(["wider.csv"], dataset.reading, {})) == ["a+b+c", "c"]


def test_a_list_of_columns_may_hold_names():
    labelled(("a", "b"), ("b", ""), header=("first", "second"))
    assert labels(load("t.csv", columns={"label": ["first", "second"]})) == ["a+b", "b"]


def test_a_table_of_labels_may_repeat_its_column():
    write("labels.csv", "id,label,label\nP1,a,b\nP2,b,\n")
    assert labels(load(write("p.fa", ">P1\nMKV\n>P2\nLLA\n"), labels={"path": "labels.csv"})) == ["a+b", "b"]


PLACES = ("LOCATION: Nucleus {ECO:1}.", "LOCATION: Cytoplasm, Nucleus {ECO:2}.", "")
PATTERN = {"pattern": r": ([^{]+)", "separator": ","}


@pytest.mark.parametrize("how", [{"columns": {"label": "label"}}, {}])
def test_a_pattern_applies_to_a_column_in_training_and_evaluation(how):
    dataset = load(labelled(*PLACES), labels=PATTERN if how else PATTERN | {"from": "column"}, **how)
    assert labels(dataset) == ["Nucleus", "Cytoplasm+Nucleus", ""]
    assert labels(read_labelled(["t.csv"], dataset.reading, {})) == labels(dataset)


def test_a_pattern_applies_to_tables_of_labels_and_groups():
    write("p.fa", ">P0\nMKV\n>P1\nLLA\n")
    write("side.tsv", f"id\tlabel\tgroup\nP0\t{PLACES[0]}\tc.1\nP1\t{PLACES[1]}\tc.2\n")
    dataset = load(
        "p.fa", labels=PATTERN | {"path": "side.tsv"}, groups={"path": "side.tsv", "pattern": "^."}
    )
    assert (labels(dataset), dataset.groups.tolist()) == (["Nucleus", "Cytoplasm+Nucleus"], [0, 0])
    assert labels(read_labelled(["p.fa"], dataset.reading, {"labels": {"path": "side.tsv"}})) == labels(
        dataset
    )


def test_a_label_that_the_pattern_misses_is_named():
    with pytest.raises(Error, match=r"t.csv:3: the label 'unknown' does not match data.labels.pattern"):
        load(labelled(PLACES[0], "unknown"), columns={"label": "label"}, labels=PATTERN)


def test_libsvm_classes_are_numbers():
    dataset = load(write("t.libsvm", "+1 1:1\n1 1:2\n-1 1:3\n1.0 1:4\n"), test=write("u.libsvm", "1 1:1\n"))
    assert labels(dataset) == ["+1", "+1", "-1", "+1", "+1"]
    assert labels(read_labelled(["u.libsvm"], dataset.reading, {})) == ["+1"]
