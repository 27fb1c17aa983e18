"""What a saved model withholds, and when it says that its input has drifted."""

import numpy as np
import pytest

import seqsvm
from tests import samples


def points(centres, count, seed):
    random = np.random.default_rng(seed)
    classes = random.integers(len(centres), size=count)
    content = random.normal(size=(count, 2)) + np.array(centres)[classes]
    return {"content": content, "label": np.array(list("abc"))[classes].tolist()}


def test_labels_that_tie_with_the_cut_for_a_precision_are_given():
    train, new = (points([[0, 0], [1.6, 1.6]], 1500, seed) for seed in (0, 1))
    knn = {"type": "knn", "input": "linear", "k": 5, "weights": "uniform", "precision": 0.8}
    stages = {"kernels": {"linear": {"type": "linear"}}, "models": {"knn": knn}}
    model = seqsvm.run({"data": {"train": train, "test": new}, **stages}).models["knn"]
    precision = float(model._predictor.learned.decision.record.bounds[1])
    four_of_five = np.abs(np.diff(model.decision_function(new["content"]))[:, 0]) > 0.5
    given = [label is not None for label in model.predict(new["content"], precision=precision)]
    assert given == four_of_five.tolist()


@pytest.mark.filterwarnings("error:The mix of labels")
def test_labels_withheld_for_a_precision_are_no_drift():
    train, new = (points([[0, 0], [0.3, 0], [7, 7]], 900, seed) for seed in (0, 1))
    models = {"nb": {"type": "naive_bayes", "precision": 0.9}}
    model = seqsvm.run({"data": {"train": train, "test": new}, "models": models}).models["nb"]
    assert model.predict(new["content"]).count(None) > 400
    with pytest.warns(UserWarning, match="The mix of labels is very different"):
        model.predict(new["content"][np.array(new["label"]) == "c"])


@pytest.mark.filterwarnings("error:The mix of labels", "ignore:.*near-duplicate")
def test_items_of_no_class_are_no_drift():
    pipeline = samples.text_pipeline(samples.documents(180), samples.documents(9, seed=2))
    pipeline["data"]["labels"] = {"none": "ships"}
    model, new = seqsvm.run(pipeline).models["svm"], samples.documents(180, seed=1)["content"]
    assert model.predict(new).count(None) == 60
    with pytest.warns(UserWarning, match="very different from that in training: farm has 100%"):
        model.predict(new[::3])
