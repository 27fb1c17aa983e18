"""Sentences of the report and of explanations that hold only for some runs."""

import numpy as np
import pytest

import seqsvm
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore:.*near-duplicate")

LINEAR = {"linear": {"type": "linear"}}
SVM = {"type": "svm", "input": "linear"}
MEDOIDS = {"type": "kmedoids", "input": "linear", "k": 3}


def blobs(spread=1.0, **centres_and_sizes):
    random = np.random.default_rng(0)
    content = np.vstack([random.normal(at, spread, (size, 2)) for at, size in centres_and_sizes.values()])
    labels = [name for name, (_, size) in centres_and_sizes.items() for _ in range(size)]
    return {"content": content, "label": labels}


@pytest.fixture
def report(tmp_path):
    def report(data, models, kernels=LINEAR, file="report.md", **more):
        seqsvm.run({"data": data, "kernels": kernels, "models": models, **more}, tmp_path / "run")
        return " ".join((tmp_path / "run" / file).read_text().split())

    return report


def test_a_model_of_a_sample_says_so(report, tmp_path):
    text = report({"train": blobs(a=(0, 100), b=(3, 100))}, {"svm": SVM | {"most_items": 40}})
    assert "SVM learned from a random sample of 40 of the training items." in text
    assert "Trained on 40 items" in " ".join(repr_text(seqsvm.load(tmp_path / "run/models/svm.seqsvm")))


def repr_text(shown):
    return [
        part.partition(">")[2] for part in shown._repr_html_().split("<") if part.partition(">")[2].strip()
    ]


@pytest.mark.parametrize(("labels", "advised"), [({"none": "other"}, False), ({}, True)])
def test_no_class_is_to_be_merged_with_none(report, labels, advised):
    data = {"train": blobs(a=(0, 60), b=(8, 60), c=(16, 60), other=(0.7, 60)), "labels": labels}
    assert ("merge the two" in report(data, {"svm": SVM}, {"linear": {"type": "rbf"}})) == advised


def test_clusterings_may_be_cross_validated_and_may_tie(report):
    data = {"train": blobs(0.1, a=(0, 30), b=(5, 30), c=(10, 30)), "task": "clustering"}
    assert "Tested by 5-fold cross-validation" in report(data, {"one": MEDOIDS}, evaluation={"folds": 5})
    assert "one and two tie for the best" in report(data, {"one": MEDOIDS, "two": MEDOIDS})


def test_tuning_by_time_is_not_called_cross_validation(report):
    train = blobs(a=(0, 60), b=(2, 60)) | {"day": np.random.default_rng(0).permutation(120).tolist()}
    data, svm = {"train": train, "columns": {"time": "day"}}, SVM | {"tune": {"C": [1e-4, 1, 100]}}
    assert "were scored by 5-fold forward validation" in report(data, {"svm": svm}, file="report.html")


def test_an_evaluation_finds_the_class_that_the_threshold_is_for(report, tmp_path):
    data = {"train": blobs(ham=(0, 80), spam=(1.5, 20))}
    assert "Finding ‘spam’" in report(data, {"svm": SVM | {"threshold": "f1"}})
    new = blobs(ham=(0, 15), spam=(1.5, 30))
    model = seqsvm.load(tmp_path / "run/models/svm.seqsvm")
    model.evaluate(new["content"], new["label"], out=tmp_path / "new")
    assert "Finding ‘spam’" in (tmp_path / "new/report.md").read_text()


def test_an_explanation_gives_a_lineage_that_stops_early():
    content = ["wheat barley", "wheat oats", "apple pear", "apple plum", "loan bank", "loan rate"] * 5
    label = (["farm/grain"] * 2 + ["farm/fruit"] * 2 + ["money/credit"] * 2) * 5
    pipeline = samples.text_pipeline({"content": content, "label": label}, probabilities=True, precision=0.8)
    pipeline["data"]["labels"] = {"levels": "/"}
    model = seqsvm.run(pipeline).models["svm"]
    assert model.predict(["wheat and apple"]) == ["farm"]
    assert "Predicted: farm\n" in str(model.explain(["wheat and apple"]))


def test_a_category_named_value_is_no_regression():
    content = ["cheap price", "fast delivery", "cheap fast", "nothing here"] * 10
    label = [["value"], ["speed"], ["value", "speed"], []] * 10
    model = seqsvm.run(samples.text_pipeline({"content": content, "label": label})).models["svm"]
    assert "Predicted: no label" in str(model.explain(["nothing here"], category="value"))
