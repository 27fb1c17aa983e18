import csv
import io
import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import typer
from typer.testing import CliRunner

import seqsvm
from seqsvm.cli import predict as front
from seqsvm.commands.predict import PredictOptions, PredictResult, predict
from seqsvm.predictions.write import FORMATS
from tests.samples import documents, text_pipeline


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
    assert [(row["id"], row["label"], row["site"], row["input_label"]) for row in rows] == [
        ("2", "farm", "Rome", "old"),
        ("1", "money", "Oslo", "old"),
        ("3", "", "", "old"),
        ("4", "", "", "old"),
    ]
    assert [row["note"] == "no_features" for row in rows] == [False, False, True, True]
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


def test_the_function_says_what_it_wrote(model, tmp_path):
    (source := tmp_path / "new.txt").write_text("cargo port\nbank loan\n")
    output = tmp_path / "p.csv"
    assert predict(model, [str(source)], output, PredictOptions()) == PredictResult(2, output)
    assert [row["label"] for row in csv.DictReader(output.read_text().splitlines())] == ["ships", "money"]


def test_the_command_offers_every_format(model, tmp_path):
    assert list(front.TableFormat) == list(FORMATS)
    (source := tmp_path / "new.txt").write_text("cargo port\nbank loan\n")
    app = typer.Typer()
    app.command()(front.predict)
    arguments = [model, source, "-o", tmp_path / "p.dat", "--format", "parquet", "--rank", "money", "-q"]
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    assert pyarrow.parquet.read_table(tmp_path / "p.dat")["label"].to_pylist() == ["money", "ships"]


@pytest.mark.parametrize("options", [[], ["--top", "2", "--rank", "farm"]])
def test_an_empty_input_gives_the_same_columns_and_types(cli, model, options):
    for name, text in {"empty": "", "full": "wheat soil"}.items():
        Path(f"{name}.txt").write_text(text)
        cli("predict", model, f"{name}.txt", "-o", f"{name}.parquet", *options)
    empty, full = map(pyarrow.parquet.read_table, ["empty.parquet", "full.parquet"])
    assert (len(empty), len(full)) == (0, 1)
    assert empty.schema == full.schema


@pytest.mark.parametrize(
    ("name", "items", "limit"),
    [("p.xlsx", 2000, 9000), ("p.xlsx", 2, 500), ("p.xlsx", 2, 3000), ("p.parquet", 2000, 3000)],
)
def test_a_full_disk_gives_one_message(model, tmp_path, name, items, limit):
    """A limit on file size stands for the disk. It stops a workbook in its rows, their end or the zip."""
    (tmp_path / "new.txt").write_text("wheat soil\n" * items)
    full = subprocess.run(
        [sys.executable, "-B", "-m", "seqsvm", "predict", model, "new.txt", "-q", "-o", name],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert full.returncode == 2, full.stderr
    assert full.stderr.startswith(f"error: cannot write {name}: ") and full.stderr.count("\n") == 1, (
        full.stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["new.txt"]


def test_an_input_that_a_glob_matches_is_not_overwritten(cli, model):
    Path("new1.csv").write_text(text := "subject,story\nnews,bank loan\n")
    assert "one of the inputs" in cli("predict", model, "new*.csv", "-o", "new1.csv", code=2).err
    assert Path("new1.csv").read_text() == text


def test_a_file_within_an_input_folder_is_not_overwritten(cli, model):
    Path("inbox/may").mkdir(parents=True)
    Path("inbox/may/new.csv").write_text(text := "subject,story\nnews,bank loan\n")
    assert "among the files of" in cli("predict", model, "inbox", "-o", "inbox/may/new.csv", code=2).err
    assert Path("inbox/may/new.csv").read_text() == text


def test_a_private_output_stays_private(cli, model):
    Path("calls.tsv").touch(mode=0o600)
    predicted(cli, model, "subject,story\nnews,bank loan\n", "-o", "calls.tsv")
    assert "money" in Path("calls.tsv").read_text()
    assert Path("calls.tsv").stat().st_mode & 0o777 == 0o600
