"""`inspect` must own up to every training item in a model file."""

import numpy as np
import pytest

from seqsvm.commands.inspect import inspect_model
from tests.explain.models import trained
from tests.formats.kinds import FOLDER

STORED = FOLDER / "1" / "models"


def holds_line(shown):
    return " ".join(shown[shown.index("Holds") :].split())


def test_items_held_by_a_stage_before_the_learner_are_reported(cli):
    path = STORED / "protein-edit.seqsvm"
    ((stage, number),) = inspect_model(path).predictor.items_held().items()
    assert number == 12
    shown = holds_line(cli("inspect", path).out)
    assert f"12 training items in {stage}" in shown and "no training items" not in shown


@pytest.mark.parametrize("name", ["text-nb", "text-tree", "text-svm"])
def test_a_model_of_weights_holds_no_items(name, cli):
    assert inspect_model(STORED / f"{name}.seqsvm").predictor.items_held() == {}
    assert "no training items" in holds_line(cli("inspect", STORED / f"{name}.seqsvm").out)


@pytest.mark.parametrize(
    ("machine", "held"),
    [
        ({"type": "knn"}, {"model": 30}),
        ({"type": "glm", "centroids": 4}, {"model": 4}),
        ({"type": "glm", "grid": 3}, {}),
    ],
)
def test_neighbours_and_medoids_are_training_items_but_a_grid_is_not(machine, held, tmp_path):
    points = np.random.default_rng(0).normal(size=(30, 2))
    kernels = {"rbf": {"type": "rbf", "sigma": 1}}
    model = trained(points, points[:, 0], {**machine, "input": "rbf"}, kernels=kernels, task="regression")
    model.save(tmp_path / "m.seqsvm")
    assert inspect_model(tmp_path / "m.seqsvm").predictor.items_held() == held
