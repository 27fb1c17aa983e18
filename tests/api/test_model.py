import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import seqsvm
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def from_the_command(cli, *arguments):
    return pd.read_csv(io.StringIO(cli(*arguments).out), sep="\t")


def assert_same_table(found, expected):
    """As a file holds it, so that empty cells and numbers are read in one way."""
    found = pd.read_csv(io.StringIO(found.to_csv(index=False)))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 2, "rank": "kinase"},
        {"nearest": True, "abstain": True},
        {"precision": 0.8},
        {"window": 20, "step": 15},
        {"mutations": True},
    ],
    ids=lambda options: "-".join(options),
)
def test_the_table_is_the_commands(protein_model, options, cli, tmp_path):
    new = samples.proteins(6, seed=1)
    new["content"][2] = "MK"
    protein_model.save("m.seqsvm")
    samples.write_fasta(tmp_path / "new.fasta", new)
    flags = [f"--{name}" + ("" if value is True else f"={value}") for name, value in options.items()]
    expected = from_the_command(cli, "predict", "m.seqsvm", "new.fasta", *flags)
    assert_same_table(protein_model.table(seqsvm.read("new.fasta"), **options), expected)
    assert_same_table(protein_model.table(list(seqsvm.read("new.fasta")), **options), expected)


def test_the_table_keeps_a_frames_index_through_batches_and_sorting(model, tickets, monkeypatch):
    monkeypatch.setattr("seqsvm.data.new_items.BATCH_ITEMS", 7)
    table = model.table(tickets, rank="ships", keep="team")
    assert table["score:ships"].is_monotonic_decreasing
    assert list(table["team"]) == list(tickets.loc[table.index, "team"])
    assert list(table.loc[tickets.index, "label"]) == model.predict(tickets["body"])


def test_no_items_give_empty_results(model):
    assert model.predict([]) == [] and model.predict_proba([]).shape == (0, 3)
    assert list(model.table([]).columns) == list(model.table(["wheat"]).columns)
    assert model.explain([]).table().empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "`top=` should be at least 1"),
        ({"step": 3}, "needs `window=`"),
        ({"rank": "fram"}, "`rank=`: the model has no label fram"),
        ({"keep": "taem"}, "no column named taem"),
        ({"mutations": True}, "`mutations=` is for proteins"),
    ],
)
def test_mistaken_options_are_named_as_python_has_them(model, tickets, options, message):
    with pytest.raises(seqsvm.Error, match=message):
        model.table(tickets, **options)


def test_read_lets_a_model_find_its_own_column(model, tickets, tmp_path, monkeypatch):
    table = tickets.assign(reply=["Thank you for writing to us about the bank and its loan rates " * 3] * 90)
    table.to_excel(tmp_path / "new.xlsx", index=False)
    monkeypatch.chdir(tmp_path)
    items, replies = seqsvm.read("new.xlsx"), seqsvm.read("new.xlsx", columns={"content": "reply"})
    monkeypatch.chdir(tmp_path.parent)
    assert model.predict(items) == model.predict(tickets["body"])
    assert set(model.predict(replies)) == {"money"}
    assert len(replies) == 90 and replies[0]["reply"].startswith("Thank you")


def test_read_refuses_at_once_what_it_could_not_read(tmp_path):
    (tmp_path / "a.txt").write_text("wheat")
    with pytest.raises(seqsvm.Error, match="absent"):
        seqsvm.read(tmp_path / "absent.fasta")
    with pytest.raises(seqsvm.Error, match="shet"):
        seqsvm.read(tmp_path / "a.txt", shet="May")
    with pytest.raises(seqsvm.Error, match="each as an argument"):
        seqsvm.read([tmp_path / "a.txt"])


def test_evaluate_agrees_in_every_form_and_with_the_command(model, cli, tmp_path):
    new = samples.documents(60, seed=3, noise=0.7)
    frame = pd.DataFrame({"body": new["content"], "team": new["label"]}, index=range(500, 560))
    frame.to_csv("new.csv", index=False)
    model.save("m.seqsvm")
    cli("evaluate", "m.seqsvm", "new.csv", "--out", "command")
    expected = json.loads((tmp_path / "command/metrics.json").read_text())
    assert expected["models"]["svm"]["accuracy"] == accuracy_score(new["label"], model.predict(frame)) < 1
    for arguments in [
        (new["content"], new["label"]),
        (iter(new["content"]), np.array(new["label"])),
        (frame,),
        (frame.rename(columns={"team": "checked"}).assign(team="farm"), "checked"),
        (frame.assign(team="farm"), frame["team"]),
        (seqsvm.read("new.csv"),),
        (seqsvm.read("new.csv"), new["label"]),
    ]:
        assert model.evaluate(*arguments).metrics == expected
    done = model.evaluate(frame, out="python")
    assert done.predictions().index.equals(frame.index)
    assert seqsvm.open_run("python").metrics == expected


def test_evaluate_leaves_out_the_right_item_when_one_has_no_label(model):
    texts = pd.Series(["wheat barley", "port cargo", "bank loan"], index=list("abc"))
    found = model.evaluate(texts, ["farm", None, "money"]).predictions()
    assert found["correct"].to_dict() == {"a": True, "c": True}


def test_evaluate_takes_numbers_as_the_labels_that_they_were_in_training():
    train = samples.documents(30)
    numbers = [len(name) + (name == "ships") for name in train["label"]]
    model = seqsvm.run(samples.text_pipeline(train | {"label": numbers})).models["svm"]
    assert model.evaluate(train["content"], np.array(numbers, float)).table().loc["svm", "accuracy"] == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["farm"], "2 items but 1 label"), (None, "hold no labels"), ("team", "hold no labels")],
)
def test_evaluate_needs_a_label_for_each_item(model, labels, message):
    with pytest.raises(seqsvm.Error, match=message):
        model.evaluate(["wheat", "bank"], labels)


@pytest.mark.parametrize("inputs", [[], ["new.fasta"]])
def test_explanations_are_the_commands(protein_model, inputs, cli, tmp_path):
    protein_model.save("m.seqsvm")
    samples.write_fasta(tmp_path / "new.fasta", samples.proteins(3, seed=1))
    found = protein_model.explain(*map(seqsvm.read, inputs), top=3)
    command = ["explain", "m.seqsvm", *inputs, "--top", 3]
    assert_same_table(found.table(), from_the_command(cli, *command, "--format", "tsv"))
    assert repr(found).split() == cli(*command).out.split()
    found.save("why.html")
    assert (tmp_path / "why.html").read_text("utf-8") == cli(*command, "--format", "html").out


def test_a_long_explanation_shows_its_start_and_keeps_the_rest(model, tickets):
    found = model.explain(tickets)
    assert found.table()["id"].nunique() == 90


@pytest.mark.parametrize("learner", [{"type": "best_hit"}, {"type": "svm", "input": "hits"}])
def test_a_sequence_with_no_hit_is_said_to_have_none(learner, protein_model):
    kernels = {"hits": {"type": "homology"}} if "input" in learner else {}
    pipeline = {"data": {"train": samples.families()}, "kernels": kernels, "models": {"model": learner}}
    stranger = samples.protein(np.random.default_rng(9), length=80)
    shown = repr(seqsvm.run(pipeline | {"evaluation": {"folds": 2}}).models["model"].explain([stranger]))
    assert "no significant hit" in shown and "no features" not in shown
    assert "finds no features" in repr(protein_model.explain(["MK"]))


class Download(io.RawIOBase):
    """Like a response's body, it cannot seek."""

    def __init__(self, stored):
        self.readinto = io.BytesIO(stored).readinto


def test_a_model_goes_through_file_objects(model, tickets, tmp_path):
    stream = io.BytesIO()
    model.save(stream)
    model.save(tmp_path / "m.seqsvm")
    assert stream.getvalue() == (tmp_path / "m.seqsvm").read_bytes()
    expected = seqsvm.load(tmp_path / "m.seqsvm").predict_proba(tickets)
    with (tmp_path / "m.seqsvm").open("rb") as file:
        for source in file, Download(stream.getvalue()):
            np.testing.assert_array_equal(seqsvm.load(source).predict_proba(tickets), expected)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (io.BytesIO(b"PK not a model"), "the file object is not a usable model file"),
        (io.StringIO("text"), "mode 'rb'"),
        (b"PK", "such as io.BytesIO, not bytes"),
    ],
)
def test_what_is_no_model_file_is_refused(source, message):
    with pytest.raises(seqsvm.Error, match=message):
        seqsvm.load(source)


def test_load_changes_nothing_that_was_learned(run):
    with pytest.raises(seqsvm.Error, match=r"overrides: models\.svm\.C: this model takes none"):
        seqsvm.load(run.folder / "models/svm.seqsvm", overrides={"models.svm.C": 2})


def test_a_model_works_within_its_own_budget(run):
    from seqsvm.core.memory import budget

    def documents():
        seen.append(budget())
        yield "wheat barley"

    seen = []
    assert seqsvm.load(run.folder / "models/svm.seqsvm", memory="50GB").predict(documents()) == ["farm"]
    assert seen == [50 * 10**9]
