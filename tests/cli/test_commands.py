import json

import numpy as np
import pytest
import yaml

import seqsvm
from seqsvm.core.stage import Stage
from tests import samples


@pytest.fixture
def pipeline(tmp_path):
    train = samples.write_csv(tmp_path / "train.csv", samples.documents(60, noise=0.6))
    test = samples.write_csv(tmp_path / "test.csv", samples.documents(30, seed=1, noise=0.6))
    (tmp_path / "docs.yaml").write_text(yaml.safe_dump(samples.text_pipeline(train.name, test.name)))
    return "docs.yaml"


def test_results_go_to_standard_output_and_progress_to_standard_error(cli, pipeline, tmp_path):
    shown = cli("run", pipeline)
    assert "micro break-even" in shown.out and "Reading the data" in shown.err
    assert (tmp_path / "runs/docs/models/svm.seqsvm").exists()
    quiet = cli("run", pipeline, "--quiet")
    assert quiet.out == shown.out and "Reading the data" not in quiet.err


def test_several_pipelines_get_a_folder_each(cli, pipeline, tmp_path):
    cli("run", pipeline, "sinc", "--out", "both")
    assert sorted(path.parent.name for path in tmp_path.glob("both/*/report.html")) == ["docs", "sinc"]
    assert "share a run folder" in cli("run", pipeline, pipeline, code=2).err


def test_set_changes_the_run(cli, pipeline, tmp_path):
    cli("run", pipeline, "--set", "models.svm.C=1e-3")
    assert yaml.safe_load((tmp_path / "runs/docs/config.yaml").read_text())["models"]["svm"]["C"] == 0.001


def test_a_grouped_run_can_be_run_again_in_its_folder(cli, tmp_path):
    samples.write_fasta(tmp_path / "p.fasta", samples.proteins(30))
    data = {"train": "p.fasta", "labels": {"from": "header", "pattern": r"family=(\w+)"}}
    stages = {"kernels": {"k": {"type": "spectrum"}}, "models": {"svm": {"type": "svm", "input": "k"}}}
    (tmp_path / "p.yaml").write_text(yaml.safe_dump({"data": data, **stages}))
    for grouped in (True, True, False):
        cli("run", "p.yaml", "--set", f"evaluation.group_similar={grouped}")
        assert (tmp_path / "runs/p/groups.tsv").exists() == grouped


def test_evaluate_repeats_the_runs_figures_with_the_training_data_gone(cli, pipeline, tmp_path):
    cli("run", pipeline)
    (tmp_path / "train.csv").unlink()
    assert (
        "micro break-even" in cli("evaluate", "runs/docs/models/svm.seqsvm", "test.csv", "--out", "again").out
    )
    first, second = (
        json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("runs/docs", "again")
    )
    assert first["models"]["svm"]["accuracy"] < 1
    for key in ("accuracy", "micro", "macro"):
        assert second["models"]["svm"][key] == pytest.approx(first["models"]["svm"][key])


def test_a_trained_model_takes_no_new_settings(cli, pipeline):
    cli("run", pipeline)
    found = cli("predict", "runs/docs/models/svm.seqsvm", "test.csv", "--set", "models.svm.C=2", code=2)
    assert "a trained model can only take data" in found.err


def test_inspect(cli, pipeline):
    cli("run", pipeline)
    shown = cli("inspect", "runs/docs/models/svm.seqsvm").out.lower()
    for word in ("tfidf", "farm", "support vectors", "margin", "converged", seqsvm.__version__):
        assert word in shown


def test_gram_writes_every_item_against_the_training_items(cli, pipeline):
    cli("gram", pipeline, "linear", "-o", "k.npz")
    with np.load("k.npz") as found:
        assert found["matrix"].shape == (90, 60)
        np.testing.assert_allclose(found["matrix"].diagonal(), 1, atol=1e-6)
    assert "did you mean linear" in cli("gram", pipeline, "lineal", "-o", "k.npz", code=2).err


def test_list_names_every_stage_type_and_bundled_pipeline(cli):
    names = {line.split()[0] for line in cli("list").out.splitlines() if line.strip()}
    assert {*Stage.registry, "reuters", "viral", "scop153", "baselines", "reuters21578"} <= names


def test_check_finds_what_is_amiss_and_trains_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("seqsvm.training.experiment.train_model", lambda *_: pytest.fail("training began"))
    data = samples.proteins(30)
    data["content"][:4] = ["", "MK", data["content"][4], data["content"][3] + "XXB"]
    samples.write_fasta(tmp_path / "p.fasta", data)
    (tmp_path / "p.yaml").write_text(r"data: {train: p.fasta, labels: {from: header, pattern: '=(\w+)'}}")
    assert "did best in cross-validation on 30 training items" in cli("check", "p.yaml").out
    monkeypatch.setattr("seqsvm.training.gram_store.gram_matrix", lambda *_: pytest.fail("work began"))
    shown = cli("check", "p.yaml", "--set", "preset=quick").out
    for finding in (
        "kinase (10)", "1 item is empty: p0", "shorter than 5: p1", "p2 = p4", "X (2), B (1)", "5 folds",
        "svm uses the whole Gram matrix", "The run needs about",
    ):  # fmt: skip
        assert finding in shown
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "virall"], "did you mean viral"),
        (["run", "xor", "--memory", "lots"], "like 4GB"),
        (["run", "xor", "--set", "models.svm.c=1"], "did you mean C"),
        (["check", "xor", "--set", "kernels.rbf.sigma=-1"], "kernels.rbf.sigma"),
        (["predict", "none.seqsvm", "-"], "no such model file"),
    ],
)
def test_a_mistake_is_a_sentence_and_exit_code_2(cli, arguments, cause):
    shown = cli(*arguments, code=2)
    assert shown.err.splitlines()[-1].startswith("error: ") and cause in shown.err
    assert shown.out == ""


@pytest.mark.parametrize("command", ["run", "check"])
def test_data_in_place_of_a_pipeline_points_to_init(cli, pipeline, tmp_path, command):
    (tmp_path / "my mail").mkdir()
    assert "`seqsvm init train.csv`" in cli(command, "train.csv", code=2).err
    assert "`seqsvm init 'my mail'`" in cli(command, "my mail", code=2).err


@pytest.mark.parametrize("command", ["predict", "evaluate", "explain"])
def test_the_model_after_the_data_is_put_right(cli, command):
    assert "then the data: svm.seqsvm new.csv" in cli(command, "new.csv", "svm.seqsvm", code=2).err


def test_gram_does_not_overwrite_a_matrix_that_a_kernel_reads(cli, pipeline, tmp_path):
    (tmp_path / "own.csv").write_text("mine")
    kernel = f"kernels.own={{type: precomputed, path: {tmp_path / 'own.csv'}}}"
    assert "one of the inputs" in cli("gram", pipeline, "own", "--set", kernel, "-o", "own.csv", code=2).err
    assert (tmp_path / "own.csv").read_text() == "mine"


def test_gram_checks_its_output_before_it_starts(cli, pipeline, tmp_path):
    before = (tmp_path / "test.csv").read_text()
    mistakes = {"test.csv": "one of the inputs", "k.xlsx": "cannot tell the format", "k.tsv.gz": "compress"}
    for output, message in mistakes.items():
        said = cli("gram", pipeline, "linear", "-o", output, code=2).err
        assert message in said and "Reading the data" not in said
    assert (tmp_path / "test.csv").read_text() == before


def test_messages_name_files_from_the_current_folder(cli, pipeline, tmp_path):
    (tmp_path / "train.csv").write_text("content,label\na b,x\nc d,y,z\ne f,y\n")
    assert "error: train.csv:3:" in cli("check", pipeline, code=2).err


def test_explain_says_what_it_wrote(cli, pipeline):
    cli("run", pipeline)
    assert "Wrote why.html" in cli("explain", "runs/docs/models/svm.seqsvm", "-o", "why.html").err
