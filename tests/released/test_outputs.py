"""The files, columns and keys of the first release (commit 7f4d9cc) remain. New columns go at the end."""

import json

import numpy as np
import pytest

from tests.released import offered, outputs

RELEASED = offered.record("outputs")


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return outputs.session(tmp_path_factory.mktemp("outputs"))


def assert_still_there(released, found, where):
    if isinstance(released, list):
        assert found[: len(released)] == released, where
    elif released:
        for name, part in released.items():
            assert name in found, where
            if name.startswith((".", "[]")):  # a document's keys, which have no order
                assert set(part) <= set(found[name]), f"{where} {name}"
            else:
                assert_still_there(part, found[name], f"{where} {name}")


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_outputs_keep_their_files_columns_and_keys(session, command):
    assert_still_there(RELEASED["commands"][command], outputs.described(session, command), command)


@pytest.mark.parametrize("name", ["multiclass", "multilabel", "regression", "protein"])
def test_the_standard_preset_writes_the_same_files_columns_and_keys(session, name):
    """Only its stages, in config.yaml, are others."""
    command = f"run {name}.yaml --set preset=standard --out standard/{name}"
    offered.Session(session.folder, [command]).output(command)
    released = dict(RELEASED["commands"][f"run {name}.yaml --out runs/{name}"])
    del released["config.yaml"]
    assert_still_there(released, outputs.written(session.folder / "standard" / name), name)


def test_per_category_tasks_keep_their_outputs(corpus, tmp_path):
    corpus("scop153")
    assert_still_there(RELEASED["per-category tasks"], outputs.tasks_run(tmp_path), "tasks")


@pytest.mark.parametrize("name", outputs.COMPARED)
def test_compare_names_each_model_by_its_folder(session, name):
    printed = session.output(f"compare runs/{name} again/{name}")
    assert f"runs/{name}/svm" in printed
    assert f"again/{name}/svm" in printed


def test_the_run_record_names_its_versions_and_inputs(session):
    found = json.loads((session.folder / "runs/multiclass/run.json").read_text("utf-8"))
    assert {"seqsvm", "python"} <= set(found["versions"])
    assert any(name.endswith("texts.csv") for name in found["inputs"])


def test_gram_writes_every_item_against_the_training_items(session):
    matrix = np.load(session.folder / "gram-npy/matrix.npy")
    assert matrix.shape == (60, 30)
    with np.load(session.folder / "gram-npz/matrix.npz") as arrays:
        np.testing.assert_allclose(arrays["matrix"], matrix, rtol=1e-6)
    first = (session.folder / "gram-libsvm/matrix.libsvm").read_text().splitlines()[0].split()
    assert first[1] == "0:1"
    assert [cell.partition(":")[0] for cell in first[2:]] == [str(n) for n in range(1, 31)]
