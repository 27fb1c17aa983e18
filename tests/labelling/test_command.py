"""`seqsvm review`: what leads the sheet, and what it refuses."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

import seqsvm
from tests.labelling.sheets import read_sheet, write_table
from tests.samples import documents, families, proteins, tagged_documents, text_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:.*near-duplicate")

FLIPPED = {4: "farm", 17: "money", 30: "ships"}


@pytest.fixture
def run(cli):
    """The folder of a run with three wrong labels."""
    columns = documents(60)
    for row, label in FLIPPED.items():
        columns["label"][row] = label
    test = write_table("test.csv", documents(12, seed=1))
    pipeline = text_pipeline(write_table("train.csv", columns), test)
    pipeline["models"] = {"nb": {"type": "naive_bayes", "input": "counts"}} | pipeline["models"]
    seqsvm.run(pipeline, "run")
    return "run"


def printed(cli, *arguments):
    return list(csv.DictReader(io.StringIO(cli("review", *arguments).out), delimiter="\t"))


def to_check(rows):
    return {int(row["id"]) - 1: row["suggested_label"] for row in rows if row["review_action"] == "check"}


def test_wrong_labels_come_first_with_the_right_ones_beside_them(cli, run):
    truth, by_model = documents(60)["label"], [printed(cli, run), printed(cli, run, "--model", "nb")]
    for rows in by_model:
        assert to_check(rows) == to_check(rows[:3]) == {row: truth[row] for row in FLIPPED}
        doubts = [float(row["label_doubt"]) for row in rows]
        assert len(rows) == 60
        assert doubts == sorted(doubts, reverse=True)
    assert by_model[0] == printed(cli, run, "--model", "svm") != by_model[1]


def test_a_missing_and_a_spurious_tag_are_found(cli):
    truth = ["|".join(tags) for tags in tagged_documents()["label"]]
    labels, missing, spurious = list(truth), truth.index("farm|money"), truth.index("ships")
    labels[missing], labels[spurious] = "farm", "money|ships"
    pipeline = text_pipeline(write_table("train.csv", tagged_documents() | {"label": labels}))
    pipeline["data"]["labels"] = {"separator": "|"}
    seqsvm.run(pipeline, "run")
    assert to_check(printed(cli, "run")[:2]) == {missing: "farm|money", spurious: "ships"}


@pytest.mark.parametrize("model", ["svm", "hit"])
def test_the_default_models_for_proteins_find_one_in_the_wrong_family(cli, model):
    columns = families(count=4, size=8)
    columns["id"], columns["label"][0] = range(1, 33), "class1"
    sides = {"train": write_table("train.csv", columns), "test": write_table("test.csv", families(4, 1))}
    seqsvm.run({"data": sides, "models": dict.fromkeys(["nb", "knn", "tree"])}, "run")
    rows = printed(cli, "run", write_table("new.csv", {"content": proteins(3)["content"]}), "--model", model)
    assert [row["review_action"] for row in rows[:3]] == ["label"] * 3
    assert to_check(rows[3:4]) == {0: "class0"}


def test_a_class_of_one_item_cannot_be_judged_but_gets_a_suggestion(cli):
    columns = documents(30)
    columns["label"][0] = "fram"
    seqsvm.run(text_pipeline(write_table("train.csv", columns), "train.csv"), "run")
    first = printed(cli, "run")[0]
    assert list(first.values())[:5] == ["1", "fram", "farm", "", "unjudged"]


def test_test_items_have_no_part_in_it_and_are_not_judged(cli, run):
    cli("review", run, "-o", "one.csv")
    write_table("test.csv", documents(20, seed=2, noise=1))
    assert "has changed since the run" in cli("review", run, "-o", "two.csv").err
    assert read_sheet("one.csv") == read_sheet("two.csv")
    tested = read_sheet("two-test.csv")
    assert [row["id"] for row in tested] == [str(number) for number in range(1, 21)]
    assert {row["suggested_label"] + row["label_doubt"] for row in tested} == {""}


def test_repeats_and_items_of_either_side_are_not_asked_for(cli, run):
    known = [documents(60)["content"][0], documents(12, seed=1)["content"][0]]
    write_table("new.csv", {"a": [*known, "wheat soil", "wheat  soil", "bank"], "b": list("vwxyz")})
    rows = printed(cli, run, "new.csv", "--set", "data.columns.content=a")
    asked = {
        (row["b"], row["label"], row["suggested_label"]) for row in rows if row["review_action"] == "label"
    }
    assert asked == {("x", "", "farm"), ("z", "", "money")}


@pytest.mark.parametrize("existing", ["sheet.csv", "sheet.yaml", "sheet-test.csv"])
def test_no_file_is_replaced(cli, existing):
    Path(existing).write_text("hours of work")
    assert f"{existing} exists" in cli("review", "run", "-o", "sheet.csv", code=2).err
    assert [path.read_text() for path in Path().iterdir()] == ["hours of work"]


@pytest.mark.parametrize("text", ["wheat " * 6000, "wheat \x03 soil"], ids=["long", "control"])
def test_a_workbook_is_refused_what_it_would_change(cli, run, text):
    write_table("new.csv", {"content": [text, "bank loan"]})
    assert "write .csv" in cli("review", run, "new.csv", "-o", "sheet.xlsx", code=2).err
    assert not list(Path().glob("*sheet*"))


def test_a_record_may_name_a_file_that_is_not_in_utf8(cli, run):
    expected, path = cli("review", run).out, Path(run, "run.json")
    record = json.loads(path.read_text())
    record["inputs"] = {f"caf\udce9{name}": digest for name, digest in record["inputs"].items()}
    shutil.copytree(run, "copy")
    Path("copy/run.json").write_text(json.dumps(record))
    assert cli("review", "copy").out == expected


def test_mistakes_are_named(cli, run):
    def refusal(*arguments):
        return " ".join(cli("review", *arguments, code=2).err.split())

    assert "not a run folder" in refusal("run/models/svm.seqsvm")
    assert "it has nb, svm" in refusal(run, "--model", "knn")
    assert "--count is for unlabelled items" in refusal(run, "--count", 5)
    assert "takes only data" in refusal(run, "test.csv", "--set", "models.svm.C=2")
    assert ".xlsx, .csv or .tsv" in refusal(run, "-o", "sheet.pdf")
    cli("evaluate", "run/models/svm.seqsvm", "test.csv", "--out", "tested")
    assert "the run that trained" in refusal("tested")
    Path("train.csv").unlink()
    assert "correct its path" in refusal(run)


def test_other_tasks_and_sparse_vectors_are_refused(cli):
    seqsvm.run("sinc", "sinc")
    assert "has the task regression" in cli("review", "sinc", code=2).err
    Path("x.libsvm").write_text("".join(f"{n % 2} {n % 2 + 1}:1 3:{n}\n" for n in range(20)))
    seqsvm.run({"data": {"train": "x.libsvm"}, "models": {"svm": {"type": "svm"}}}, "sparse")
    assert "sparse vectors" in cli("review", "sparse", code=2).err


def test_a_folder_of_the_first_release_is_reviewed_and_trained_on(cli):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "1" / "run", "old")
    assert "changed" not in cli("review", "old", "-o", "sheet.tsv").err
    again, old = seqsvm.run("sheet.yaml").metrics, json.loads(Path("old", "metrics.json").read_text())
    assert again["models"]["svm"]["accuracy"] == pytest.approx(old["models"]["svm"]["accuracy"], abs=0.005)
