"""Each key of the `data` section."""

import numpy as np
import pytest

from seqsvm import Error
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from tests.data.reading import labels, load, rows, workbook, write, write_all

TABLE = """\
key,heading,story,team,hot,cold,site,round,side
k1,Wheat up,Grain prices rose again,farm,1,0,north,1,train
k2,Bank news,The bank cut its rates,money,0,0,north,2,Train
k3,Soil dry,No rain for the harvest,farm,1,1,south,1,test
k4,Loans up,Credit is cheap this year,money,0,1,east,2,TEST
k5,Port shut,No cargo left the dock,ships,0,1,east,10,train
"""
COLUMNS = {"content": "story", "label": "team"}
FASTA = (
    ">d1/a.1.1 f=0\nMKVL\n>d2/a.1.2 f=1\nWWCC\n>d3/b.4.1 f=0\nHHEE\n>d4/b.4.1 f=1\nPPQQ\n>d5/c.2.1 "
    "f=1\nDEDE\n"
)
FOLD = r"/(\w\.\d+)"


def table(**columns):
    return load(write("t.csv", TABLE), columns=COLUMNS | columns)


def sides(dataset):
    return {split.name: (split.train.tolist(), split.test.tolist()) for split in dataset.splits}


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("STORY ", {"content": "Grain prices rose again"}),
        (3, {"content": "Grain prices rose again"}),
        (["heading", "3"], {"heading": "Wheat up", "story": "Grain prices rose again"}),
        ({"title": 2, "body": "story"}, {"title": "Wheat up", "body": "Grain prices rose again"}),
    ],
)
def test_content(content, fields):
    assert {name: column[0] for name, column in table(content=content).items.fields.items()} == fields


def test_text_beside_a_vector():
    dataset = table(content={"text": "story", "flags": ["hot", "cold"]})
    assert dataset.kind == "text"
    assert dataset.items.content("flags").tolist() == [[1, 0], [0, 0], [1, 1], [0, 1], [0, 1]]


def test_a_body_under_any_name_is_read_with_its_subject():
    write(
        "t.csv",
        "subject,details,label\nNo start,It has not started since Monday,x\nRefund,I paid for it twice,y\n",
    )
    assert list(load("t.csv").items.fields) == ["subject", "details"]


def test_label_columns_of_0_and_1():
    dataset = table(label=["hot", "cold"])
    assert (dataset.target.task.name, labels(dataset)) == (
        "multilabel",
        ["hot", "", "cold+hot", "cold", "cold"],
    )


def test_id_and_group_columns():
    dataset = table(id="heading", group="site")
    assert (dataset.items.ids[0], dataset.groups.tolist()) == ("Wheat up", [0, 0, 1, 2, 2])


def test_fold_column():
    assert sides(table(fold="round")) == {
        "1": ([1, 3, 4], [0, 2]),
        "2": ([0, 2, 4], [1, 3]),
        "10": ([0, 1, 2, 3], [4]),
    }


def test_split_column():
    dataset = table(split="side", group="site")
    assert dataset.items.ids == ["k1", "k2", "k5", "k3", "k4"]
    assert sides(dataset) == {"test": ([0, 1, 2], [3, 4])}
    assert "1 group has items on both sides of the given split." in dataset.notes


def test_part_train_sets_the_test_side_aside():
    dataset = load(write("t.csv", TABLE), columns=COLUMNS | {"split": "side"}, part="train")
    assert (dataset.items.ids, dataset.splits) == (["k1", "k2", "k5"], ())


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (
            TABLE.replace(",2,", ",1,").replace(",10,", ",1,"),
            {"fold": "round"},
            "round, has only one value, 1",
        ),
        (TABLE.replace(",10,", ",,"), {"fold": "round"}, "t.csv:6: .* no fold"),
        (
            TABLE.replace("TEST", "later"),
            {"split": "side"},
            "t.csv:5: .* 'later', which is not train, validation or test",
        ),
        (TABLE.lower().replace("test", "train"), {"split": "side"}, "side, gives only train"),
        (TABLE, {"content": "storey"}, "no column storey for data.columns.content; did you mean story"),
        (TABLE, {"label": 12}, "no column 12 for data.columns.label"),
        (TABLE, {"label": "story"}, "story is both content and label"),
        (TABLE, {"label": ["hot", "site"]}, "t.csv:2: column site holds 'north'"),
        (TABLE.replace("heading", "story"), {}, "columns 2 and 3 are both named story"),
        (TABLE, {"label": None}, "cannot tell which column holds the labels; the candidates are team"),
    ],
    ids=range(10),
)
def test_columns_that_cannot_serve_are_named(text, columns, message):
    with pytest.raises(Error, match=message):
        load(write("t.csv", text), columns=COLUMNS | columns)


def test_a_test_set_may_be_in_another_format_and_have_new_labels():
    write("u.jsonl", '{"team": "farm", "story": "Barley"}\n{"team": "law", "story": "A court"}\n')
    dataset = load(write("t.csv", TABLE), test="u.jsonl", columns=COLUMNS)
    assert sides(dataset) == {"test": ([0, 1, 2, 3, 4], [5, 6])}
    assert dataset.notes == (
        "1 class has only one training item: ships.",
        "1 test label is never seen in training: law.",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text\ng h i\n", "u.csv has no labels, though"),
        ("text,stars\ng h i,5\n", "none of its labels .* which has 5"),
    ],
)
def test_a_test_set_without_the_training_labels(text, message):
    with pytest.raises(Error, match=message):
        load(write("t.csv", "text,label\na b c,x\nd e f,y\n"), test=write("u.csv", text))


@pytest.mark.parametrize("train", ["parts", "parts/*.csv", "**/?.csv", ["parts/a.csv", "parts/b.csv"]])
def test_train_is_a_folder_a_glob_or_a_list(train):
    write_all({"parts/a.csv": "text,label\na b c,x\n", "parts/b.csv": "Label;Text\ny;d e f\n"})
    assert rows(load(train)) == [("a.csv:1", "a b c", "x"), ("b.csv:1", "d e f", "y")]


@pytest.mark.parametrize(
    ("train", "message"),
    [
        ("ticket.csv", "did you mean tickets.csv"),
        ("*.fa", r"no file matches \*.fa"),
        ("empty", "holds no files"),
    ],
)
def test_a_missing_input(train, message):
    write_all({"tickets.csv": TABLE, "empty/.keep": ""})
    with pytest.raises(Error, match=message):
        load(train)


def test_labels_groups_and_folds_from_headers():
    groups, folds = {"from": "header", "pattern": r"/(\S+)"}, {"pattern": r"f=(\d)"}
    dataset = load(
        write("p.fa", FASTA), labels={"from": "header", "pattern": FOLD}, groups=groups, folds=folds
    )
    assert labels(dataset) == ["a.1", "a.1", "b.4", "b.4", "c.2"]
    assert dataset.groups.tolist() == [0, 1, 2, 2, 3]
    assert sides(dataset) == {"0": ([1, 3, 4], [0, 2]), "1": ([0, 2], [1, 3, 4])}
    with pytest.raises(Error, match=r"p.fa:9: the header 'd5/c.2.1 f=1' does not match data.labels.pattern"):
        load("p.fa", labels={"pattern": "/([ab])"})


@pytest.mark.parametrize(
    "content",
    ["a,x\nb,y\nc,x\n", "a x\nb y\nc x\n", "Protein\tFamily\nc\tx\nb\ty\na\tx\n", "label;id\nx;a\ny;b\nx;c\n",
     workbook(("id", "kind"), ("a", "x"), ("b", "y"), ("c", "x"))],
    ids=range(5),
)  # fmt: skip
def test_labels_groups_and_folds_from_a_table(content):
    joined = {"from": "table", "path": write("side.txt", content)}
    dataset = load(
        write("p.fa", ">a\nMKVL\n>b\nWWCC\n>c\nHHEE\n"), labels=joined, groups=joined, folds=joined
    )
    assert (labels(dataset), dataset.groups.tolist()) == (["x", "y", "x"], [0, 1, 0])
    assert sides(dataset) == {"x": ([1], [0, 2]), "y": ([0, 2], [1])}
    assert list(dataset.hashes) == ["p.fa", "side.txt"]


def test_an_id_twice_in_a_table_is_two_labels_only_if_multilabel():
    write_all({"p.fa": ">a\nMKVL\n>b\nWWCC\n", "l.csv": "a,x\nb,y\na,y\n"})
    with pytest.raises(Error, match=r"l.csv:3: the id a is also at l.csv:1"):
        load("p.fa", labels={"path": "l.csv"})
    assert labels(load("p.fa", labels={"path": "l.csv"}, task="multilabel")) == ["x+y", "y"]


def test_labels_groups_and_folds_from_the_names_of_files_and_folders():
    write_all({"d/one/x_1.fa": ">a\nMKVL\n", "d/one/y_2.fa.txt": ">b\nWWCC\n", "d/two/x_2.fa": ">c\nHHEE\n"})
    by_name = {"from": "filename", "pattern": "^(.)"}
    dataset = load(
        "d", labels=by_name, groups={"from": "filename", "pattern": r"_(\d)"}, folds={"from": "folder"}
    )
    assert (labels(dataset), dataset.groups.tolist()) == (["x", "y", "x"], [0, 1, 1])
    assert list(sides(dataset)) == ["one", "two"]
    assert labels(load("d", labels={"from": "folder"})) == ["one", "one", "two"]


def test_min_count_and_min_groups():
    dataset = load(write("p.fa", FASTA), labels={"pattern": FOLD, "min_count": 2})
    assert labels(dataset) == ["a.1", "a.1", "b.4", "b.4"]
    assert dataset.notes == ("Left out 1 class below min_count 2: c.2.", "Left out 1 item of those classes.")
    grouped = {"labels": {"pattern": FOLD, "min_groups": 2}, "task": "multilabel"}
    assert labels(load("p.fa", groups={"pattern": r"/(\S+)"}, **grouped)) == ["a.1", "a.1", "", "", ""]
    with pytest.raises(Error, match="min_groups needs groups"):
        load("p.fa", **grouped)
    with pytest.raises(Error, match="no class reaches min_count 3"):
        load("p.fa", labels={"pattern": FOLD, "min_count": 3})


def test_kind_overrides_what_is_inferred():
    write("d.fa", ">x\nGATTACA\n>y\nCATTAG\n")
    kinds = [load("d.fa", labels={"from": "header"}, kind=kind).kind for kind in (None, "protein", "text")]
    assert kinds == ["dna", "protein", "text"]
    with pytest.raises(Error, match=r"data.kind is vectors, but this holds text"):
        load("d.fa", labels={"from": "header"}, kind="vectors")


def test_tasks():
    write("t.csv", "text;label\na b c;1,5\nd e f;-2\n")
    assert load("t.csv").target.task.name == "multiclass"
    assert load("t.csv", task="multilabel").target.task.name == "multilabel"
    np.testing.assert_array_equal(load("t.csv", task="regression").target.values, [1.5, -2])
    assert load("t.csv", task="clustering").target.categories == ("-2", "1,5")
    assert load(write("p.fa", FASTA), task="clustering").target.values.shape == (5, 0)
    with pytest.raises(Error, match=r"t.csv:2: this item has several labels"):
        load("t.csv", task="multiclass", labels={"separator": ","})


def test_positive_is_the_rarer_class_unless_given():
    write("t.csv", "text,label\na b c,1\nd e f,0\ng h i,1\n")
    assert [load("t.csv", positive=given).settings.positive for given in (None, 1)] == ["0", "1"]
    with pytest.raises(Error, match="the classes are 0 and 1"):
        load("t.csv", positive="yes")


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("x:one, two\ny:three, four\n", {"delimiter": ":"}, ["one, two", "three, four"]),
        ("x,~one, two~\ny,three\n", {"quote": "~"}, ["one, two", "three"]),
        ('x,"one"\ny,"two\n', {"quote": "none"}, ['"one"', '"two']),
        ("label,text\ny,two\n", {"header": False}, ["text", "two"]),
        ("x,zero\nx,one\ny,two\n", {"header": True}, ["one", "two"]),
        ('"a,b,c\nx,one\ny,two\n', {"skip": 1, "header": False}, ["one", "two"]),
        (">x\tone\n>y\ttwo\n", {"format": "tsv", "header": False}, ["one", "two"]),
        (
            workbook(A=[("x", "no"), ("y", "no")], B=[("x", "one"), ("y", "two")]),
            {"sheet": "B"},
            ["one", "two"],
        ),
    ],
    ids=range(8),
)
def test_overrides_of_what_is_detected(text, settings, expected):
    dataset = load(write("t.dat", text), columns={"label": 1, "content": 2}, kind="text", **settings)
    assert dataset.items.content() == expected


def test_a_key_for_tables_is_not_ignored_in_silence(warnings):
    load(write("p.fa", FASTA), labels={"pattern": FOLD}, delimiter=";")
    assert warnings == ["data.delimiter is for tables, but p.fa was read as fasta"]
    with pytest.raises(Error, match=r"p.fa is not a table"):
        load("p.fa", columns={"label": "family"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs either `corpus` or `train`"),
        ({"corpus": "viral", "train": "t.csv"}, "either `corpus`, or `train`"),
        ({"corpus": "virl"}, "did you mean viral"),
        ({"train": []}, "should be a file"),
        ({"encoding": "rot13"}, "not a text encoding"),
        ({"delimiter": "::"}, "one character"),
        ({"labels": {"pattern": "("}}, "not a regular expression"),
        ({"labels": {"from": "table"}}, "go together"),
        ({"labels": {"from": "folder"}, "columns": {"label": 1}}, "either `columns.label` or `labels.from`"),
        ({"test": "u.csv", "columns": {"fold": 1}}, "each say what to test on"),
    ],
)
def test_settings_that_cannot_hold(settings, message):
    with pytest.raises(Error, match=message):
        load_dataset(DataSettings(**settings))


@pytest.mark.parametrize(
    ("classes", "message"),
    [("xxxx", "only one class, x"), (range(30), "for a numeric target, set data.task to regression")],
)
def test_labels_that_cannot_be_learned(classes, message):
    with pytest.raises(Error, match=message):
        load({"content": ["some words"] * len(classes), "label": list(classes)})


def test_dates_that_repeat_are_no_rival_for_the_label():
    rows = [f"2025-01-0{1 + n // 4},the story of day {n} is told,{'ab'[n % 2]}" for n in range(12)]
    assert labels(load(write("t.csv", "\n".join(["opened,story,team", *rows])))) == ["a", "b"] * 6
