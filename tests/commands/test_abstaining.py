"""`--abstain` and `--precision` on the command line."""

import csv
import io
import json

import numpy as np
import pytest

import seqsvm
from tests import samples
from tests.formats.kinds import FOLDER

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GIBBERISH = "xkcd qwfp zzyzx arst wheat oien dhneio luyj"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run, and new items of which the last two are gibberish and unknown words."""
    folder = tmp_path_factory.mktemp("abstaining")
    train, new = (samples.documents(600, seed, noise=0.55) for seed in (0, 1))
    seqsvm.run(samples.text_pipeline(train, new, probabilities=True), folder / "run")
    new = {"content": [*new["content"], GIBBERISH, "zebra"], "label": [*new["label"], "farm", "farm"]}
    (folder / "new.csv").write_text(
        samples.write_csv(folder / "new.csv", new).read_text().replace("text", "content")
    )
    return folder


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def predicted(cli, folder, *options):
    return cli("predict", folder / "run/models/svm.seqsvm", folder / "new.csv", *options).out


def test_an_unfamiliar_item_is_noted_and_loses_its_label_only_on_request(cli, folder):
    usual, abstaining = table(predicted(cli, folder)), table(predicted(cli, folder, "--abstain"))
    assert list(usual[0]) == ["id", "description", "label", "score", "probability", "note"]
    assert list(abstaining[0]) == [*usual[0], "familiarity"]
    assert [(row["label"], row["note"]) for row in usual[-2:]] == [
        ("farm", "unfamiliar"),
        ("", "no_features"),
    ]
    for before, after in zip(usual, abstaining, strict=True):
        assert (after["label"], after["note"]) == ("" if before["note"] else before["label"], before["note"])
        assert (float(after["familiarity"]) < 0.5) == bool(after["note"])
    lines = [json.loads(line) for line in predicted(cli, folder, "--format", "jsonl").splitlines()]
    np.testing.assert_allclose(
        [line["familiarity"] for line in lines], [float(row["familiarity"]) for row in abstaining], atol=1e-7
    )
    assert lines[-1]["familiarity"] == 0


def test_evaluate_measures_the_labels_that_predict_gives(cli, folder):
    options = ["--precision", "0.9", "--abstain"]
    rows = table(predicted(cli, folder, *options, "--keep", "label"))
    given = [row for row in rows if row["label"]]
    assert {row["note"] for row in rows if not row["label"]} == {"abstained", "unfamiliar", "no_features"}
    assert max(float(row["probability"]) for row in rows if row["note"] == "abstained") < min(
        float(row["probability"]) for row in given
    )
    coverage, precision = (
        len(given) / len(rows),
        np.mean([row["label"] == row["input_label"] for row in given]),
    )
    assert precision >= 0.9

    out = folder / "evaluated"
    printed = cli(
        "evaluate", folder / "run/models/svm.seqsvm", folder / "new.csv", *options, "--out", out
    ).out
    metrics = json.loads((out / "metrics.json").read_text())["models"]["svm"]
    assert (metrics["coverage"], metrics["micro"]["precision"]) == pytest.approx((coverage, precision))
    for text in (printed, (out / "report.md").read_text(), (out / "report.html").read_text()):
        labels_given = text[text.index("Labels given") :]
        assert f"{100 * coverage:.1f}" in labels_given
        assert f"{100 * precision:.1f}" in labels_given


def test_a_run_that_does_not_abstain_has_the_plot_and_no_table(folder):
    report = (folder / "run/report.html").read_text()
    assert "Precision against coverage" in report
    assert "Labels given" not in report


def test_scores_files_end_with_the_probabilities(cli, folder):
    rows, lines = (
        table((folder / "run/scores/svm.tsv").read_text()),
        predicted(cli, folder, "--format", "jsonl"),
    )
    assert list(rows[0])[-4:] == ["score:ships", "probability:farm", "probability:money", "probability:ships"]
    for row, line in zip(rows, lines.splitlines(), strict=False):
        assert float(row["probability:money"]) == pytest.approx(
            json.loads(line)["probabilities"]["money"], abs=1e-5
        )


def test_inspect_says_what_can_be_promised(cli, folder):
    printed = " ".join(cli("inspect", folder / "run/models/svm.seqsvm").out.split())
    assert "little of it is in the model's vocabulary" in printed
    assert "of 600 held-out labels" in printed


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("text-svm", ["--abstain"], "train it again"),
        ("text-svm", ["--precision", "0.9"], "train it again, with `precision: 0.9`"),
        ("text-svm", ["--precision", "95"], "such as 0.95, not 95"),
        ("values-svr", ["--abstain"], "--abstain is for classifiers, and this model is for regression"),
        ("clusters-kmedoids", ["--precision", "0.9"], "--precision is for classifiers"),
    ],
)
@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_what_a_model_cannot_do_is_refused(cli, folder, command, model, options, message):
    path = FOLDER / "1" / "models" / f"{model}.seqsvm"
    assert message in " ".join(cli(command, path, folder / "new.csv", *options, code=2).err.split())


def test_an_older_model_has_no_familiarity(cli, folder):
    path = FOLDER / "1" / "models" / "text-svm.seqsvm"
    assert "familiar" not in cli("predict", path, folder / "new.csv", "--format", "jsonl").out
    assert "train it again" in " ".join(cli("inspect", path).out.split())
    with pytest.raises(seqsvm.Error, match="train it again"):
        seqsvm.load(path).familiarity(["wheat"])
