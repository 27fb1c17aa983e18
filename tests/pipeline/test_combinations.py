"""Settings and data that are each ordinary, but unusual together."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

import seqsvm
from seqsvm.core.items import Split
from seqsvm.data.load import load_dataset
from seqsvm.pipeline.load import graph_for, load_pipeline
from seqsvm.tasks import PER_CATEGORY
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    ("svm", "problem"),
    [
        ({"multiclass": "ovo"}, "ovo needs one label per item"),
        ({"tune": {"multiclass": ["ovr", "ovo"]}}, "ovo needs one label per item"),
        ({"tune": {"class_weight": [None, {"fram": 2}]}}, "fram, which is not a category; did you mean farm"),
        ({"tune": {"solver": ["smo"]}}, "it can tune .* multiclass, tol$"),
        ({"tune": {"C": 5}}, "C should be a list of the values to try, not 5"),
        ({"threshold": True}, "should be 'f1' or a number"),
    ],
)
def test_what_cannot_work_is_told_before_any_work(svm, problem):
    with pytest.raises(seqsvm.Error, match=f"models.svm.*{problem}"):
        pipeline = load_pipeline(samples.text_pipeline(samples.tagged_documents(), **svm), {})
        graph_for(pipeline, load_dataset(pipeline.data))


@pytest.mark.parametrize("key", ["kernels.both.weights", "models.svm.tune.both.weights"])
def test_a_sum_s_weights_are_counted_before_the_data_is_read(key):
    pipeline = samples.text_pipeline("absent.csv", input="both")
    both = {"kernels.both": {"type": "sum", "input": ["linear", "linear"]}}
    with pytest.raises(seqsvm.Error, match=r"both.*: the sum has 1 weight for 2 kernels"):
        load_pipeline(pipeline, both | {key: [[1]] if "tune" in key else [1]})


@pytest.mark.parametrize(("source", "hinted"), [("kernel", True), ("mine", False)])
def test_a_model_that_leans_on_the_defaults_is_told_how_to_keep_them(source, hinted):
    with pytest.raises(seqsvm.Error, match=f"no stage is named {source}") as raised:
        load_pipeline({"data": {"train": "a.csv"}, "models": {"glm": {"type": "glm", "input": source}}}, {})
    assert ("extends: text" in str(raised.value)) == hinted


def test_tasks_cannot_give_every_item_a_label():
    pipeline = load_pipeline(samples.text_pipeline(samples.tagged_documents(), at_least_one=True), {})
    dataset = load_dataset(pipeline.data)
    assert graph_for(pipeline, dataset).specs[0].labelling.at_least_one
    tasks = (Split("farm", np.arange(60), np.arange(60, 120), 0),)
    with pytest.raises(seqsvm.Error, match="at_least_one: each task has one category"):
        graph_for(pipeline, replace(dataset, splits=tasks, target=replace(dataset.target, task=PER_CATEGORY)))


def test_a_fold_with_no_probabilities_is_left_out_of_the_log_loss(tmp_path):
    """The second fold trains on one group, which cannot be split again to calibrate."""
    data = samples.documents(90, noise=0.5)
    data |= {"fold": [1] * 30 + [2] * 60, "group": ["a"] * 30 + ["b", "c"] * 30}
    pipeline = samples.text_pipeline(data, probabilities=True)
    pipeline["data"]["columns"] = {"fold": "fold", "group": "group"}
    figures = seqsvm.run(pipeline, tmp_path / "run").metrics["models"]["svm"]
    assert figures["folds"][1]["log_loss"] is None

    alone = samples.text_pipeline({key: values[30:] for key, values in data.items()}, probabilities=True)
    alone["data"] |= {"test": {key: values[:30] for key, values in data.items()}}
    for side in ("train", "test"):
        del alone["data"][side]["fold"]
    alone["data"]["columns"] = {"group": "group"}
    probabilities = seqsvm.run(alone).models["svm"].predict_proba(data["content"][:30])
    assert figures["log_loss"] == pytest.approx(log_loss(data["label"][:30], probabilities), abs=1e-3)
    assert ">nan<" not in (tmp_path / "run" / "report.html").read_text()


def test_a_supplied_kernel_swaps_into_the_defaults_for_a_table_of_ids(tmp_path):
    ids, sides = [f"item{n}" for n in range(30)], np.resize([-1.0, 1.0], 30)
    rows = ("\t".join([name, *map(str, row)]) for name, row in zip(ids, np.outer(sides, sides), strict=True))
    (tmp_path / "k.tsv").write_text("\n".join(["\t".join(["", *ids]), *rows, ""]))
    pipeline = {
        "data": {"train": {"id": ids, "label": ["down", "up"] * 15}},
        "kernels": {"kernel": {"type": "precomputed", "path": tmp_path / "k.tsv"}},
    }
    with pytest.raises(seqsvm.Error, match=r"set data.columns.content to \[\]"):
        seqsvm.run(pipeline)
    models = seqsvm.run(pipeline, overrides={"data.columns.content": []}).metrics["models"]
    assert {name: model["accuracy"] for name, model in models.items()} == {"svm": 1.0, "knn": 1.0}
