import csv
import gzip
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import seqsvm
from seqsvm import Error
from seqsvm.core.items import Items
from seqsvm.report.predictions import Predicted, write_predictions
from tests.samples import documents, text_pipeline

COLUMNS = ["id", "description", "label", "score", "probability", "note"]
SCORES = np.array([[0.5, -1, 0.25], [-2, 1 / 3, 2], [-0.5, 9, -0.75]])
BATCH = Predicted(
    items=Items(["a", "b", "c"], {}, ["first", "", "third"]),
    kept={},
    categories=("x", "y", "z"),
    task="multiclass",
    scores=SCORES,
    chosen=np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]], bool),
    probabilities=None,
    notes=["", "", "no_features"],
)


@pytest.fixture
def written(tmp_path):
    """The rows of the file, as an independent reader sees them."""

    def written(name, *batches, **options):
        write_predictions(batches, path := tmp_path / name, **options)
        if name.endswith(".xlsx"):
            header, *rows = load_workbook(path).active.values
            return [dict(zip(header, row, strict=True)) for row in rows]
        with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8", newline="") as file:
            if ".jsonl" in name:
                return [json.loads(line, parse_constant=pytest.fail) for line in file]
            return list(csv.DictReader(file, delimiter="," if ".csv" in name else "\t"))

    return written


@pytest.mark.parametrize("name", ["p.tsv", "p.csv", "p.txt", "p.csv.gz"])
def test_tables(written, name):
    rows = [
        ["a", "first", "x", "0.5", "", ""],
        ["b", "", "z", "2", "", ""],
        ["c", "third", "", "9", "", "no_features"],
    ]
    assert written(name, BATCH, BATCH) == [dict(zip(COLUMNS, row, strict=True)) for row in rows * 2]


def test_json_lines_are_exact_and_have_only_the_keys_that_apply(written):
    scores = [dict(zip("xyz", row, strict=True)) for row in SCORES.tolist()]
    assert written("p.jsonl", BATCH) == [
        {"id": "a", "description": "first", "labels": ["x"], "scores": scores[0]},
        {"id": "b", "labels": ["z"], "scores": scores[1]},
        {"id": "c", "description": "third", "labels": [], "scores": scores[2], "note": "no_features"},
    ]
    assert written("p.jsonl", replace(BATCH, scores=SCORES * np.inf))[0]["scores"] == dict.fromkeys("xyz")


def test_several_labels_come_best_first(written):
    batch = replace(BATCH, task="multilabel", chosen=np.array([[0, 0, 0], [0, 1, 1], [0, 0, 0]], bool))
    assert [(row["label"], row["score"]) for row in written("p.tsv", batch)[:2]] == [
        ("", "0.5"),
        ("z|y", "2"),
    ]
    assert written("p.jsonl", batch)[1]["labels"] == ["z", "y"]


def test_top_follows_the_probabilities(written):
    batch = replace(BATCH, probabilities=np.array([[0.7, 0.2, 0.1]] * 3))
    first, _, blank = written("p.tsv", batch, top=2)
    assert list(first.values())[4:] == ["0.7", "", "x", "0.5", "0.7", "y", "-1", "0.2"]
    assert set(list(blank.values())[6:]) == {""}
    assert [row["top"] for row in written("p.jsonl", BATCH, top=9)] == [["x", "z", "y"], ["z", "y", "x"], []]


@pytest.mark.parametrize("name", ["p.tsv", "p.jsonl", "p.xlsx"])
def test_rank_sorts_across_batches_with_blank_items_last(written, name):
    more = replace(BATCH, items=Items(["d", "é\n", "f"], {}), scores=SCORES + 0.5)
    assert [row["id"] for row in written(name, BATCH, more, rank="y")] == ["é\n", "b", "d", "a", "c", "f"]


def test_regression(written):
    batch = replace(
        BATCH, task="regression", categories=(), scores=SCORES[:, :1], chosen=None, notes=[""] * 3
    )
    assert [row["value"] for row in written("p.jsonl", batch)] == [0.5, -2, -0.5]
    assert [row["value"] for row in written("p.tsv", batch, rank="value")] == ["0.5", "-0.5", "-2"]
    with pytest.raises(Error, match="predicts a number"):
        written("p.tsv", batch, top=1)


def with_text(text):
    items = Items([text] * 3, {}, [text] * 3)
    return replace(BATCH, items=items, categories=(text, "y!", "z!"), kept={"extra": [text] * 3})


@pytest.mark.parametrize("text", ["=SUM(A1)", "+cmd", "-2+3", "@x", " =1", "\t=1"])
@pytest.mark.parametrize("name", ["p.csv", "p.tsv"])
def test_formulas_stay_text(written, name, text):
    row = written(name, with_text(text), top=1)[0]
    assert {row[key] for key in ("id", "description", "label", "label_1", "extra")} == {f"'{text}"}


@given(
    st.sampled_from(["-1", "+1", "<script>", "100%s"]) | st.from_regex(r'\w[\w\s",;\\=%]*', fullmatch=True)
)
def test_other_text_is_unchanged(written, text):
    for name in ("p.csv", "p.tsv", "p.jsonl"):
        row = written(name, with_text(text))[0]
        assert (row["id"], row["description"], row["extra"], row.get("label") or row["labels"][0]) == (
            text,
        ) * 4


@pytest.mark.parametrize("text", ["SEPT2", "007", "=SUM(A1)", "#N/A"])
def test_a_workbook_stores_text_as_text_and_scores_as_numbers(written, tmp_path, text):
    assert list(written("p.xlsx", with_text(text))[0].values()) == [text, text, text, 0.5, None, None, text]
    assert load_workbook(tmp_path / "p.xlsx").active["A2"].data_type == "s"


def test_a_pipe_gets_utf8_in_any_locale(monkeypatch):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(pipe := io.BytesIO(), "ascii", "backslashreplace"))
    write_predictions([with_text("café")], None)
    assert "\ncafé\tcafé\t" in pipe.getvalue().decode()


def test_a_workbook_is_refused_where_it_cannot_go(written, monkeypatch, tmp_path):
    with pytest.raises(Error, match="name a file with -o"):
        write_predictions([BATCH], None, "xlsx")
    with pytest.raises(Error, match=r"end it with \.xlsx"):
        written("p.xls", BATCH)
    monkeypatch.setattr("seqsvm.report.cells.SHEET_ROWS", 3)
    with pytest.raises(Error, match="at most 3 rows"):
        written("p.xlsx", BATCH)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pipeline = text_pipeline(documents(), probabilities=True)
    train = pipeline["data"]["train"]
    pipeline["data"] = {
        "train": {"subject": ["news"] * 90, "story": train["content"], "team": train["label"]},
        "columns": {"content": ["subject", "story"], "label": "team"},
    }
    seqsvm.run(pipeline).models["svm"].save(path := tmp_path_factory.mktemp("model") / "m.seqsvm")
    return path


def predicted(cli, model, text, *options, name="new.csv"):
    Path(name).write_text(text)
    streams = cli("predict", model, name, *options)
    return list(csv.DictReader(io.StringIO(streams.out), delimiter="\t")), streams.err


def test_the_command_keeps_columns_ranks_and_agrees_with_python(cli, model):
    text = (
        "id,Subject,STORY,label,Site\n1,,bank loan,old,Oslo\n2,,wheat soil,old,Rome\n3,,qqq,old,\n4,,,old,\n"
    )
    rows, told = predicted(cli, model, text, "--keep", "site", "--keep", "label", "--rank", "farm")
    assert [(row["id"], row["label"], row["note"], row["site"], row["input_label"]) for row in rows] == [
        ("2", "farm", "", "Rome", "old"),
        ("1", "money", "", "Oslo", "old"),
        ("3", "", "no_features", "", "old"),
        ("4", "", "no_features", "", "old"),
    ]
    expected = seqsvm.load(model).predict_proba(["wheat soil", "bank loan"])[:, 0]
    np.testing.assert_allclose([float(row["probability:farm"]) for row in rows[:2]], expected, rtol=1e-6)
    assert "warning" not in told


@pytest.mark.parametrize(
    ("text", "options", "warning"),
    [
        ("story,id\nwheat and soil,1\n", [], "has no column subject, which was read as empty"),
        ("ref;message\nA1;wheat and soil\n", [], "lacks the training data's columns; reading message"),
        (
            "a,b\nthe bank loan,wheat and soil\n",
            ["--set", "data.columns.content=b", "--set", "data.header=true"],
            "",
        ),
    ],
)
def test_new_data_may_have_other_columns(cli, model, text, options, warning):
    rows, told = predicted(cli, model, text, *options)
    assert [row["label"] for row in rows] == ["farm"]
    assert warning in told if warning else "warning" not in told


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Choose with --set data.columns.content=NAME"),
        (["--set", "data.columns.content=1", "--keep", "site"], "has no column site for --keep"),
        (["--set", "data.columns.content=1", "--rank", "ship"], "did you mean ships"),
        (["--set", "data.kind=dna"], "data.kind was settled in training"),
        (["--set", "data.delimiter=ab"], "data.delimiter: should be one character"),
    ],
)
def test_what_cannot_be_done_is_said_before_any_row(cli, model, options, message):
    Path("new.csv").write_text("the bank loan,wheat and soil\nthe port dock,some more words\n")
    streams = cli("predict", model, "new.csv", *options, code=2)
    assert message in streams.err
    assert not streams.out


def test_standard_input(cli, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"cargo, port\n\nbank\n")))
    lines = cli("predict", model, "-", "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["labels"] for line in lines] == [["ships"], [], ["money"]]


def test_an_empty_input_gives_a_header_and_a_warning(cli, model):
    rows, told = predicted(cli, model, "")
    assert not rows
    assert "holds no items" in told


def test_a_fault_far_down_leaves_the_old_output(cli, model):
    Path("new.csv").write_text("subject,story\n" + "a,wheat\n" * 9000 + "a,b,c\n")
    Path("old.tsv").write_text("kept")
    assert "new.csv:9002" in cli("predict", model, "new.csv", "-o", "old.tsv", code=2).err
    assert Path("old.tsv").read_text() == "kept"
