import numpy as np
import pytest
import scipy.sparse
import yaml
from sklearn.neighbors import KNeighborsClassifier

import seqsvm
from seqsvm.commands.run import run_pipeline
from seqsvm.pipeline import defaults
from seqsvm.pipeline.load import load_pipeline
from seqsvm.tasks import MULTICLASS
from seqsvm.tasks.base import Target
from seqsvm.training.training_set import TrainingSet
from tests import samples


def result_of(pipeline, out=None):
    return run_pipeline(load_pipeline(pipeline, {}), out)[0]


def test_a_sample_has_its_size_and_a_member_of_every_class():
    labels = np.array([0] * 500 + [1, 2, 3])
    target = Target(MULTICLASS, tuple("abcd"), scipy.sparse.csr_array(np.eye(4, dtype=bool)[labels]))
    whole = TrainingSet(2 * np.arange(len(labels)), target)
    sample = whole.sample(10)
    assert sample.target.sizes.tolist() == [7, 1, 1, 1]
    assert sample.target.labels.tolist() == labels[sample.rows // 2].tolist()
    assert whole.sample(2).target.sizes.tolist() == [1, 1, 1, 1]
    assert whole.sample(len(labels)) is whole


def test_a_model_learns_from_its_sample_alone_and_says_so(tmp_path):
    random = np.random.default_rng(0)
    points, labels = random.normal(size=(400, 3)), random.choice(list("abc"), 400)
    sides = {"train": slice(300), "test": slice(300, None)}
    for side, rows in sides.items():
        lines = (f"{x},{y},{z},{label}" for (x, y, z), label in zip(points[rows], labels[rows], strict=True))
        (tmp_path / f"{side}.csv").write_text("\n".join(["x,y,z,label", *lines]))
    pipeline = {
        "data": {side: str(tmp_path / f"{side}.csv") for side in sides},
        "models": {"knn": {"type": "knn", "k": 1, "weights": "uniform", "most_items": 40}},
    }
    result = result_of(pipeline, tmp_path / "run")
    (model,) = result.models
    assert model.trained_on == len(model.kept) == 40
    assert "a random 40 of the 300 training items" in " ".join(model.notes)
    assert yaml.safe_load(result.config)["models"]["knn"]["most_items"] == 40
    peer = KNeighborsClassifier(1).fit(points[model.kept], labels[model.kept])
    assert model.metrics["accuracy"] == pytest.approx(peer.score(points[300:], labels[300:]))


def test_folds_that_refit_their_stages_sample_their_own_items():
    models = {"some": {"type": "naive_bayes", "input": "counts", "most_items": 20}}
    features = {"counts": {"type": "words"}}
    result = result_of({"data": {"train": samples.documents(90)}, "features": features, "models": models})
    assert result.models[0].trained_on == 20
    assert result.models[0].metrics["accuracy"] > 0.8


@pytest.mark.parametrize(("preset", "trained_on"), [("standard", 30), ("quick", 60)])
def test_on_large_data_the_default_knn_takes_a_sample(monkeypatch, preset, trained_on):
    monkeypatch.setattr(defaults, "_MOST_NEIGHBOURS", 30)
    data = {"train": samples.documents(60), "test": samples.documents(9, seed=1)}
    result = result_of({"data": data, "preset": preset, "models": {"svm": None, "tree": None}})
    assert {model.name: model.trained_on for model in result.models} == {"nb": 60, "knn": trained_on}


def test_a_sampled_model_of_homologues_knows_members_from_strangers():
    known, strangers = samples.families(12, 10), samples.families(12, 1, seed=1)
    pipeline = {
        "data": {"train": known},
        "evaluation": {"folds": 2},
        "kernels": {"homology": {"type": "homology"}},
        "models": {"svm": {"type": "svm", "input": "homology", "most_items": 80}},
    }
    model = seqsvm.run(pipeline).models["svm"]
    assert (model.familiarity(known["content"][:12]) > 0.5).all()
    assert (model.familiarity(strangers["content"]) < 0.5).all()
