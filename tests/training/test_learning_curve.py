"""The learning curve, which a run keeps in run.json."""

import json

import numpy as np
import pytest
from sklearn.svm import SVC

import seqsvm
from seqsvm.evaluation.learning_curve import LearningCurve
from seqsvm.training import learning_curve as module

SVM = {"type": "svm", "input": "dot", "tune": {"C": [1]}, "tol": 1e-6}


def points(size, seed=0):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(size, 30))
    return {"content": vectors, "label": np.where(vectors.sum(axis=1) > 0, "up", "down").tolist()}


def curve_of(folder, data, model=SVM):
    pipeline = {"data": data, "kernels": {"dot": {"type": "linear"}}, "models": {"svm": model}}
    seqsvm.run(pipeline, folder)
    return json.loads((folder / "run.json").read_text())["learning_curve"]


@pytest.mark.parametrize("model", [SVM, SVM | {"tune": {}}], ids=["tuned", "untuned"])
def test_each_point_is_what_scikit_learn_gets_on_the_same_items(tmp_path, monkeypatch, model):
    train, folds, thinned = points(200), {}, module._thinned

    def spy(training_set, divisor):
        part = thinned(training_set, divisor)
        folds.update({1: training_set.folds, divisor: part.folds})
        return part

    monkeypatch.setattr(module, "_thinned", spy)
    curve = curve_of(tmp_path, {"train": train, "test": points(20, 1)}, model)
    x, y = train["content"], np.array(train["label"])

    def right(fold):
        machine = SVC(kernel="linear", tol=1e-6).fit(x[fold.train], y[fold.train])
        return np.sum(machine.predict(x[fold.test]) == y[fold.test])

    assert (curve["sizes"], curve["tested"], curve["measure"]) == ([20, 40, 80, 160], 200, "accuracy")
    assert curve["scores"] == pytest.approx([sum(map(right, folds[n])) / 200 for n in (8, 4, 2, 1)])
    assert set(folds[8][0].train) < set(folds[4][0].train) < set(folds[1][0].train)


def test_the_test_set_has_no_part_in_it(tmp_path):
    curves = [curve_of(tmp_path, {"train": points(100), "test": points(30, seed)}) for seed in (1, 2)]
    assert curves[0] == curves[1] is not None


def test_a_regression_is_measured_by_its_error(tmp_path):
    train = points(100)
    train["label"] = train["content"].sum(axis=1)
    curve = curve_of(tmp_path, {"train": train, "task": "regression"}, {"type": "ridge", "input": "dot"})
    assert curve["measure"] == "RMSE"
    assert curve["scores"] == sorted(curve["scores"], reverse=True)
    assert LearningCurve(**curve).is_rising


@pytest.mark.parametrize(("size", "model"), [(30, SVM), (100, SVM | {"solver": "linear", "tol": 1e-2})])
def test_it_is_left_out_with_few_items_or_no_matrix(tmp_path, size, model):
    assert curve_of(tmp_path, {"train": points(size), "test": points(10, 1)}, model) is None


@pytest.mark.parametrize(
    ("scores", "rising"), [((0.7, 0.8, 0.85), True), ((0.8, 0.9, 0.905), False), ((0.6, 0.5, 0.6), False)]
)
def test_a_curve_rises_only_if_it_ends_clearly_highest(scores, rising):
    assert LearningCurve("svm", "accuracy", 1, (1, 2, 4), scores, 100).is_rising is rising
