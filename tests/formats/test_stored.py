"""What users stored with any released version must open whole."""

import csv
import io
import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest

import seqsvm
from seqsvm.core.stage import known_stages
from seqsvm.model.file import FORMAT, read_model
from tests.formats.forms import possible_forms, stored_forms
from tests.formats.kinds import FOLDER, answers
from tests.formats.own_kernels import OWN_KERNELS, registered  # noqa: F401  (a fixture)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VERSIONS = [FOLDER / str(number) for number in range(1, FORMAT + 1)]
ADDITIONS = sorted(FOLDER.glob("*-*/"))
"""Models with stage types or states that came after their format did, and later releases' run folders."""
MODELS = [path for version in [*VERSIONS, *ADDITIONS] for path in sorted(version.glob("models/*.seqsvm"))]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_a_stored_model_gives_the_answers_that_it_gave_then(path, need, cli, monkeypatch):
    if path.stem.startswith("embedded"):
        need(find_spec("torch"), "needs the embeddings extra")
    monkeypatch.chdir(path.parents[1])
    expected = json.loads((path.parents[1] / "expected.json").read_text())[path.stem]
    model = seqsvm.load(path)
    found = answers(model, expected["items"])
    assert not model.categories or found["labels"] == expected["labels"]  # a regression's are its scores
    assert model.predict([]) == []
    assert model.decision_function([]).shape == (0, len(expected["scores"][0]))
    for key in expected.keys() & {"scores", "probabilities", "familiarity", "confidences"}:
        np.testing.assert_allclose(found[key], expected[key], atol=1e-4, err_msg=key)
    assert read_model(path).node.stage.type in cli("inspect", path).out


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parents[1].name}/{path.stem}")
def test_a_stored_model_is_explained(path, need, cli, monkeypatch, tmp_path):
    if path.stem.startswith("embedded"):
        need(find_spec("torch"), "needs the embeddings extra")
    monkeypatch.chdir(path.parents[1])
    if path.stem.endswith(("knn", "hit")):
        assert "no weights of its own" in cli("explain", path, code=2).err
    else:
        assert len(table(cli("explain", path, "--format", "tsv").out)) > 0

    expected = json.loads((path.parents[1] / "expected.json").read_text())[path.stem]
    item, scores, new = expected["items"][0], expected["scores"][0], tmp_path / "new.jsonl"
    key = "id" if path.stem.startswith("supplied") else "content"
    new.write_text(json.dumps(item if isinstance(item, dict) else {key: item}))
    rows = table(cli("explain", path, new, "--format", "tsv").out)
    rows = [row for row in rows if row["category"] == rows[0]["category"]]
    parts = [rows[0]["bias"], rows[0]["unplaced"], *(row["contribution"] or 0 for row in rows)]
    score = float(rows[0]["score"])
    assert sum(map(float, parts)) == pytest.approx(score, abs=1e-4)
    if " vs " not in rows[0]["category"]:  # one-vs-one explains a pair's score, which is not stored
        assert np.isclose(scores, score, atol=1e-4).any()


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_every_stage_type_has_a_stored_model():
    ours = {name for name, stage in known_stages().items() if stage.__module__.startswith("seqsvm.")}
    stored = {node.stage.type for path in MODELS for node in read_model(path).node.walk()}
    assert stored - OWN_KERNELS.keys() == ours, "add a kind to kinds.py, and store it in a new folder"


def test_every_state_has_a_stored_model_for_each_form_of_each_field():
    stored = set().union(*map(stored_forms, MODELS))
    assert {"linear_weights", "linear_weights.matrix: array", "linear_weights.matrix: sparse"} <= stored
    assert stored == possible_forms(), "add a kind to kinds.py, and store it in a new folder"


def test_a_repaired_kernel_counts_the_training_items_that_it_holds():
    predictor = read_model(VERSIONS[0] / "models/protein-edit.seqsvm")
    assert (predictor.states["repaired"].items_held(), predictor.learned.items_held()) == (12, 0)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_a_stored_run_is_repeated_compared_and_replaced(version, cli, tmp_path):
    old = shutil.copytree(version / "run", tmp_path / "old")
    stored = json.loads((old / "metrics.json").read_text())["models"]["svm"]["accuracy"]
    again = seqsvm.run(old / "config.yaml", "new")
    assert again.metrics["models"]["svm"]["accuracy"] == pytest.approx(stored, abs=0.005)
    assert f"{100 * stored:.1f}" in cli("compare", "old", "new").out
    assert seqsvm.load(old / "models/svm.seqsvm").categories == ["capsid", "other", "tail"]
    cli("run", "xor", "--out", "old")
    assert (old / "models/rvm.seqsvm").exists()
