"""`seqsvm.review`."""

import pickle
import re

import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import seqsvm
from tests.labelling.sheets import read_sheet, write_sheet, write_table
from tests.samples import documents, proteins, text_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:.*near-duplicate")

NEW = ["wheat harvest bank loan", "port cargo tanker dock", "soil grain"]


@pytest.fixture
def tickets(tmp_path, monkeypatch):
    """A DataFrame whose first label is wrong."""
    monkeypatch.chdir(tmp_path)
    columns = documents(45)
    columns["label"][0] = "ships"
    return pd.DataFrame({"text": columns["content"], "label": columns["label"], "agent": "a"})


def test_a_review_shows_its_first_rows_in_a_notebook(tickets):
    found = seqsvm.review(seqsvm.run(text_pipeline(tickets, tickets)), NEW[:1])
    rows = [
        [re.sub("<[^>]*>", "", cell).strip() for cell in re.findall("(?s)<t[dh].*?</t[dh]>", row)]
        for row in found._repr_html_().split("<tr")[1:]
    ]
    assert rows[0] == list(found.table().columns[:6])
    assert (len(rows), rows[1][-1], rows[2][:3]) == (11, NEW[0], ["1", "ships", "farm"])


def test_a_dataframe_is_reviewed_corrected_and_trained_on_with_the_same_test_set(tickets, tmp_path):
    test = pd.DataFrame(documents(30, seed=1, noise=0.6)).rename(columns={"content": "text"})
    first = seqsvm.run(text_pipeline(tickets, test))
    found = seqsvm.review(first)
    assert repr(found) == "<seqsvm review: 1 of 45 labels to check>"
    assert found.table().loc[0, ["id", "suggested_label", "agent"]].tolist() == ["1", "farm", "a"]
    assert not list(tmp_path.iterdir())

    pipeline, rows = found.save("sheet.csv"), read_sheet("sheet.csv")
    rows[0]["label"] = "farm"
    write_sheet("sheet.csv", rows)
    second, clean = seqsvm.run(pipeline), seqsvm.run(text_pipeline(documents(45), documents(30, 1, 0.6)))
    scores = [run.models["svm"].decision_function(NEW) for run in (first, second, clean)]
    assert scores[1] == pytest.approx(scores[2], abs=0.01)
    assert scores[0] != pytest.approx(scores[2], abs=0.01)
    assert len(seqsvm.compare(first, second).table()) == 2


def test_every_form_of_run_and_of_items_gives_what_the_command_does(tickets, cli):
    tickets.to_csv("train.csv", index=False)
    run, new = seqsvm.run(text_pipeline("train.csv"), "run"), write_table("new.csv", {"text": NEW})
    cli("review", "run", new, "--count", 2, "-o", "command.csv")
    seqsvm.review("run", new, "python.csv", count=2)
    assert read_sheet("python.csv") == read_sheet("command.csv")

    expected = [row["text"] for row in read_sheet("command.csv")]
    for items in NEW, iter(NEW), pd.Series(NEW), [{"text": text, "n": "x"} for text in NEW], seqsvm.read(new):
        assert seqsvm.review(run, items, count=2).table().text.tolist() == expected
    for same in seqsvm.open_run("run"), pickle.loads(pickle.dumps(run)):
        assert seqsvm.review(same, pd.DataFrame({"text": NEW}), count=2).table().text.tolist() == expected


def test_biopython_records_keep_their_ids():
    kernels, models = {"k": {"type": "spectrum", "k": 3}}, {"svm": {"type": "svm", "input": "k"}}
    run = seqsvm.run({"data": {"train": proteins(30)}, "kernels": kernels, "models": models})
    record = SeqRecord(Seq(proteins(1, seed=1)["content"][0]), "P1", description="P1 putative")
    first = seqsvm.review(run, [record]).table().loc[0]
    assert first[["id", "description", "suggested_label"]].tolist() == ["P1", "putative", "kinase"]
    assert first.content == str(record.seq)


def test_mistakes_are_named(tickets):
    run = seqsvm.run(text_pipeline(tickets), "run")
    for call, message in [
        (lambda: seqsvm.review("run"), "given in Python"),
        (lambda: seqsvm.review(run.models["svm"]), "not a Model"),
        (lambda: seqsvm.review(run, count=5), "needs those"),
        (lambda: seqsvm.review(run, NEW, count=0), "1 or more"),
        (lambda: seqsvm.review(run, []), "the input holds no items"),
        (lambda: seqsvm.review(run.models["svm"].evaluate(tickets)), "no trained model"),
    ]:
        with pytest.raises(seqsvm.Error, match=message):
            call()


def test_the_latest_items_are_tested_and_so_get_no_suggestion(tickets):
    tickets["day"] = range(45)
    tickets.loc[42, "label"] = "ships"
    pipeline = text_pipeline(tickets)
    pipeline["data"]["columns"] = {"time": "day"}
    run = seqsvm.run(pipeline)
    sheet = seqsvm.review(run).table()
    assert sheet[sheet.review_action == "check"].id.tolist() == ["1"]
    assert (
        sheet[sheet.label_doubt.isna()].id.tolist() == run.predictions().id.tolist() == sheet.id[-9:].tolist()
    )
    assert sheet.suggested_label[-9:].fillna("").tolist() == [""] * 9


def test_each_rounds_new_items_get_ids_of_their_own(tickets):
    run = seqsvm.run(text_pipeline(tickets))
    for number, new in enumerate(NEW):
        pipeline, rows = seqsvm.review(run, [new]).save(f"{number}.csv"), read_sheet(f"{number}.csv")
        rows[0]["label"] = "farm"
        write_sheet(f"{number}.csv", rows)
        run = seqsvm.run(pipeline)
    assert sorted(row["id"] for row in rows if ":" in row["id"]) == ["new-2:1", "new-3:1", "new:1"]
