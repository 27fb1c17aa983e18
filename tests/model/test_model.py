import json

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import seqsvm
from seqsvm.core.threads import thread_count
from tests import samples


def test_a_model_predicts_on_its_own_threads(tmp_path):
    def documents():
        seen.append(thread_count())
        yield "wheat barley"

    seen = []
    trained = seqsvm.run(samples.text_pipeline(samples.documents()), tmp_path, threads=1).models["svm"]
    loaded = seqsvm.load(tmp_path / "models" / "svm.seqsvm", threads=5)
    assert trained.predict(documents()) == loaded.predict(documents()) == ["farm"]
    loaded.threads = 7
    loaded.predict(documents())
    assert seen == [1, 5, 7]


def test_a_saved_ridge_gives_the_deviations_of_a_gaussian_process(cli, tmp_path):
    rng = np.random.default_rng(0)
    x, new = rng.uniform(-3, 3, (40, 1)), np.array([[0.5], [9.0]])
    y = np.sin(x[:, 0]) + rng.normal(0, 0.1, 40)
    models = {name: {"type": name, "input": "rbf"} for name in ("ridge", "svr")}
    models["ridge"]["penalty"] = 0.05
    data = {"train": {"content": x, "label": y}, "task": "regression"}
    run = seqsvm.run({"data": data, "kernels": {"rbf": {"type": "rbf"}}, "models": models}, tmp_path)
    process = GaussianProcessRegressor(RBF(1.0, "fixed"), alpha=0.05).fit(x, y)
    expected = process.predict(new, return_std=True)[1] * np.sqrt(y @ process.alpha_ / 40)

    np.testing.assert_allclose(seqsvm.load(tmp_path / "models/ridge.seqsvm").predict_sd(new), expected, 1e-6)
    (tmp_path / "new.csv").write_text("0.5\n9.0\n")
    header, *rows = (
        line.split("\t") for line in cli("predict", "models/ridge.seqsvm", "new.csv").out.splitlines()
    )
    assert header[-2:] == ["value", "sd"]
    np.testing.assert_allclose([float(row[-1]) for row in rows], expected, 1e-4)
    lines = cli("predict", "models/ridge.seqsvm", "new.csv", "--format", "jsonl").out.splitlines()
    np.testing.assert_allclose([json.loads(line)["sd"] for line in lines], expected, 1e-6)
    with pytest.raises(seqsvm.Error, match="no standard deviations"):
        run.models["svr"].predict_sd(new)
