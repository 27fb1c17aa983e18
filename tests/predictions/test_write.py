import bz2
import csv
import gzip
import io
import json
import lzma
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from seqsvm import Error
from seqsvm.core.items import Items
from seqsvm.learners.prediction import Prediction
from seqsvm.predictions.batch import Added, Predicted
from seqsvm.predictions.write import write_predictions
from seqsvm.report.cells import column_lines, table_lines
from seqsvm.tasks import MULTICLASS, MULTILABEL, REGRESSION

COLUMNS = ["id", "description", "label", "score", "probability", "note"]
SCORES = np.array([[0.5, -1, 0.25], [-2, 1 / 3, 2], [-0.5, 9, -0.75]])
BATCH = Predicted(
    items=Items(["a", "b", "c"], {}, ["first", "", "third"]),
    prediction=Prediction(
        scores=SCORES,
        chosen=np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]], bool),
        probabilities=None,
        blank=np.array([False, False, True]),
    ),
    task=MULTICLASS,
    categories=("x", "y", "z"),
    notes=["", "", "no_features"],
    kept={},
)


def changed(**changes):
    """`BATCH` with other values for fields of its own or of its prediction."""
    inner = {name: changes.pop(name) for name in vars(BATCH.prediction) if name in changes}
    return replace(BATCH, prediction=replace(BATCH.prediction, **inner), **changes)


@pytest.fixture
def written(tmp_path):
    """The rows of the file, as an independent reader sees them."""

    def written(name, *batches, **options):
        write_predictions(batches, path := tmp_path / name, **options)
        if name.endswith(".xlsx"):
            header, *rows = load_workbook(path).active.values
            return [dict(zip(header, row, strict=True)) for row in rows]
        if name.endswith(".parquet"):
            return pyarrow.parquet.read_table(path).to_pylist()
        opener = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}.get(path.suffix, open)
        with opener(path, "rt", encoding="utf-8", newline="") as file:
            if ".jsonl" in name:
                return [json.loads(line, parse_constant=pytest.fail) for line in file]
            return list(csv.DictReader(file, delimiter="," if ".csv" in name else "\t"))

    return written


@pytest.mark.parametrize(
    "name",
    ["p.tsv", "p.csv", "p.txt", "p.TAB", "p", "C0.5", "tmp.k3JdLq0aZx", "p.csv.gz", "p.bz2", "p.csv.xz"],
)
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
    assert written("p.jsonl", changed(scores=SCORES * np.inf))[0]["scores"] == dict.fromkeys("xyz")


def test_several_labels_come_best_first(written):
    batch = changed(task=MULTILABEL, chosen=np.array([[0, 0, 0], [0, 1, 1], [0, 0, 0]], bool))
    assert [(row["label"], row["score"]) for row in written("p.tsv", batch)[:2]] == [
        ("", "0.5"),
        ("z|y", "2"),
    ]
    assert written("p.jsonl", batch)[1]["labels"] == ["z", "y"]


def test_top_follows_the_probabilities(written):
    batch = changed(probabilities=np.array([[0.7, 0.2, 0.1]] * 3))
    first, _, blank = written("p.tsv", batch, top=2)
    assert list(first.values())[4:] == ["0.7", "", "x", "0.5", "0.7", "y", "-1", "0.2"]
    assert set(list(blank.values())[6:]) == {""}
    assert [row["top"] for row in written("p.jsonl", BATCH, top=9)] == [["x", "z", "y"], ["z", "y", "x"], []]


@pytest.mark.parametrize("name", ["p.tsv", "p.jsonl", "p.xlsx", "p.parquet"])
def test_rank_sorts_across_batches_with_blank_items_last(written, name):
    more = changed(items=Items(["d", "é\n", "f"], {}), scores=SCORES + 0.5)
    assert [row["id"] for row in written(name, BATCH, more, rank="y")] == ["é\n", "b", "d", "a", "c", "f"]


@pytest.mark.parametrize("rank", [None, "x"])
@pytest.mark.parametrize("name", ["p.tsv", "p.xlsx", "p.parquet", "p.jsonl"])
def test_added_columns_go_last_and_keep_their_types(written, name, rank):
    batch = changed(kept={"start": ["7"] * 3}).adding(
        Added("start", np.array([1_234_567_891, 2, 3])),
        Added("near", {"id": ["p", "", ""], "share": np.array([0.5, np.nan, np.nan])}),
        Added("quiet", np.ones(3), in_tables=False),
    )
    first, second, _ = written(name, batch, rank=rank)
    last = {"input_start": "7", "start": "1234567891", "near_id": "p", "near_share": "0.5"}
    if name == "p.jsonl":
        last = {
            "input_start": "7",
            "start": "1234567891",
            "near": "{'id': 'p', 'share': 0.5}",
            "quiet": "1.0",
        }
        assert second["near"] is None
    assert [(key, str(cell)) for key, cell in first.items()][-4:] == list(last.items())


def test_regression(written):
    batch = changed(
        task=REGRESSION, categories=(), scores=SCORES[:, :1], chosen=None, blank=np.zeros(3, bool)
    )
    assert [row["value"] for row in written("p.jsonl", batch)] == [0.5, -2, -0.5]
    assert [row["value"] for row in written("p.tsv", batch, rank="value")] == ["0.5", "-0.5", "-2"]
    with pytest.raises(Error, match="predicts a number"):
        written("p.tsv", batch, top=1)


def with_text(text):
    items = Items([text] * 3, {}, [text] * 3)
    return changed(items=items, categories=(text, "y!", "z!"), kept={"extra": [text] * 3})


@pytest.mark.parametrize("text", ["=SUM(A1)", "+cmd", "-2+3", "@x", " =1", "\t=1"])
@pytest.mark.parametrize("name", ["p.csv", "p.tsv"])
def test_formulas_stay_text(written, name, text):
    row = written(name, with_text(text), top=1)[0]
    assert {row[key] for key in ("id", "description", "label", "label_1", "extra")} == {f"'{text}"}


@given(
    st.sampled_from(["-1", "+1", "<script>", "100%s"]) | st.from_regex(r'\w[\w\s",;\\=%]*', fullmatch=True)
)
@example("a\r=1")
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
    with pytest.raises(Error, match=r"leave out \.gz"):
        written("p.xlsx.gz", BATCH)
    monkeypatch.setattr("seqsvm.predictions.workbook.SHEET_ROWS", 3)
    with pytest.raises(Error, match="at most 3 rows"):
        written("p.xlsx", BATCH)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["p.tsv", "p.xlsx"])
def test_a_bar_within_a_label_is_escaped_where_bars_join_labels(written, name):
    chosen = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0]], bool)
    batch = changed(task=MULTILABEL, categories=("a|b", "b", "a\\"), chosen=chosen)
    assert [row["label"] for row in written(name, batch)[:2]] == [r"a\|b", r"a\\|b"]
    assert written("p.jsonl", batch)[0]["labels"] == ["a|b"]
    assert written(name, changed(categories=batch.categories))[0]["label"] == "a|b"


@pytest.mark.parametrize("rank", [None, "y"])
def test_parquet_has_real_types_and_exact_values(written, tmp_path, rank):
    chosen = np.array([[0, 0, 0], [1, 1, 0], [0, 0, 0]], bool)
    batch = changed(task=MULTILABEL, categories=("=x|", "y", "z"), chosen=chosen, kept={"n": ["007"] * 3})
    rows = {row["id"]: row for row in written("p.parquet", batch, batch, rank=rank)}
    assert [rows["b"][name] for name in [*COLUMNS, "n"]] == [
        "b",
        None,
        ["y", "=x|"],
        1 / 3,
        None,
        None,
        "007",
    ]
    assert (rows["c"]["label"], rows["c"]["note"]) == ([], "no_features")
    types = list(map(str, pyarrow.parquet.read_schema(tmp_path / "p.parquet").types))
    assert types[:6] == ["string", "string", "list<element: string>", "double", "double", "string"]
    assert [row["label"] for row in written("p.parquet", BATCH)] == ["x", "z", None]


def test_parquet_is_written_a_batch_at_a_time(written, tmp_path):
    assert len(written("p.parquet", BATCH, BATCH, BATCH)) == 9
    assert pyarrow.parquet.read_metadata(tmp_path / "p.parquet").num_row_groups == 3


def unread():
    pytest.fail("the input was read")
    yield


def test_without_pyarrow_the_extra_is_named_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(Error, match="pip install pyarrow"):
        write_predictions(unread(), tmp_path / "p.parquet")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["xls", "ods", "html", "PDF", "npy", "fasta", "fasta.gz", "tsv.zip", "7z"])
def test_an_ending_that_is_not_written_is_named_before_the_work(written, tmp_path, ending):
    with pytest.raises(Error, match=r"not written as \.\w+ files.*--format tsv"):
        write_predictions(unread(), tmp_path / f"p.{ending}")
    assert not list(tmp_path.iterdir())
    assert written(f"p.{ending}", BATCH, format="tsv")[0]["label"] == "x"


def test_a_pipe_gets_tsv_whatever_its_name(tmp_path):
    os.mkfifo(pipe := tmp_path / "p.fifo")
    with ThreadPoolExecutor(1) as pool:
        heard = pool.submit(pipe.read_text)
        try:
            write_predictions([BATCH], pipe)
        except Error:
            pipe.write_text("")
        assert heard.result().startswith("id\tdescription\t")


@pytest.mark.parametrize("name", ["p.tsv", "p.xlsx", "p.parquet"])
def test_a_file_name_that_is_not_unicode_is_spelled_out(written, name):
    assert written(name, changed(items=Items(["caf\udce9"] * 3, {})))[0]["id"] == r"caf\udce9"


@pytest.mark.parametrize("cell", ["plain", "", "a,b", "a\tb", 'a"b', "a\nb", "a\rb", " a "])
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_joined_columns_are_what_the_csv_module_writes(cell, delimiter):
    columns = [["1", "2"], [cell, ""]]
    assert column_lines(columns, delimiter) == table_lines(zip(*columns, strict=True), delimiter)


def test_a_kept_column_is_not_lost_to_another_with_its_prefixed_name(written):
    (row, *_) = written("p.csv", changed(kept={"label": ["one"] * 3, "input_label": ["other"] * 3}))
    assert (row["label"], row["input_label"], row["input_input_label"]) == ("x", "other", "one")


def test_a_gzip_file_does_not_remember_its_name_while_it_was_written(written, tmp_path):
    assert len(written("p.csv.gz", BATCH)) == 3
    assert b"partial" not in (tmp_path / "p.csv.gz").read_bytes()
