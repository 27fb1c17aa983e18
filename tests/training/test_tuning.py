from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

import seqsvm
from seqsvm.commands.run import run_pipeline
from seqsvm.core import memory
from seqsvm.data.load import load_dataset
from seqsvm.kernels import Spectrum
from seqsvm.pipeline.load import load_pipeline
from seqsvm.tasks.folds import make_folds
from seqsvm.training.kernel_weights import aligned_weights
from seqsvm.training.training_set import TrainingSet
from tests import samples
from tests.evaluation.made_up import make_target


def result_of(pipeline):
    return run_pipeline(load_pipeline(pipeline, {}), None)[0]


def test_every_trial_scores_as_a_search_with_libsvm_does():
    columns = samples.proteins(90)
    columns["label"] = [label if label == "kinase" else "rest" for label in columns["label"]]
    pipeline = {
        "data": {"train": columns, "test": samples.proteins(3) | {"label": ["kinase", "rest", "rest"]}},
        "kernels": {"s": {"type": "spectrum"}},
        "models": {
            "svm": {"type": "svm", "input": "s", "tol": 1e-6, "tune": {"C": [10, 0.3, 1], "s.k": [1, 3]}}
        },
    }
    tuning = result_of(pipeline).models[0].tuning
    target = load_dataset(load_pipeline(pipeline, {}).data).target.take(np.arange(90))
    folds = [(fold.train, fold.test) for fold in make_folds(target, None, 5, 0)]
    assert len(tuning.trials) == 6
    for trial in tuning.trials:
        peer = SVC(kernel="precomputed", C=trial.settings["C"], tol=1e-6)
        gram = Spectrum(k=trial.settings["s.k"]).gram(columns["content"])
        assert trial.score == pytest.approx(
            np.mean(cross_val_predict(peer, gram, columns["label"], cv=folds) == columns["label"])
        )
    assert tuning.trials[tuning.best].score == max(trial.score for trial in tuning.trials)
    assert tuning.trials[tuning.best].settings["s.k"] == 3


def test_tuning_a_shared_stage_changes_a_private_copy():
    pipeline = {
        "data": {"train": samples.proteins()},
        "kernels": {"s": {"type": "spectrum", "k": 1}},
        "models": {
            "tuned": {"type": "knn", "input": "s", "tune": {"s.k": [1, 4]}},
            "plain": {"type": "knn", "input": "s"},
        },
    }
    both = seqsvm.run(pipeline).metrics["models"]
    alone = seqsvm.run(pipeline, overrides={"models.tuned": None}).metrics["models"]
    assert both["tuned"]["tuned"] == {"s.k": 4}
    assert both["tuned"]["accuracy"] > both["plain"]["accuracy"] == alone["plain"]["accuracy"]


def test_features_can_be_tuned():
    rng = np.random.default_rng(0)
    order = rng.random(80) < 0.5
    train = {
        "content": [
            f"{'dog bites man' if o else 'man bites dog'} {samples.sentence(rng, [])}" for o in order
        ],
        "label": order.astype(str),
    }
    metrics = seqsvm.run(samples.text_pipeline(train, tune={"counts.ngrams": [1, 2]}, C=10)).metrics[
        "models"
    ]["svm"]
    assert metrics["tuned"] == {"counts.ngrams": 2} and metrics["accuracy"] > 0.9


def test_learned_weights_favour_the_kernel_that_knows_the_answer(tmp_path):
    rng = np.random.default_rng(0)
    columns = samples.documents(90)
    rows = [
        f"{text},{samples.sentence(rng, [rng.choice(list(samples.TOPICS))])},{label}"
        for text, label in zip(*columns.values(), strict=True)
    ]
    (tmp_path / "d.csv").write_text("\n".join(["signal,noise,label", *rows]))
    pipeline = {
        "data": {"train": tmp_path / "d.csv", "columns": {"content": {"signal": "signal", "noise": "noise"}}},
        "kernels": {
            "a": {"type": "spectrum", "k": 4, "field": "noise"},
            "b": {"type": "spectrum", "k": 4, "field": "signal"},
            "both": {"type": "sum", "input": ["a", "b"], "weights": "auto"},
        },
        "models": {"svm": {"type": "svm", "input": "both", "tune": {"C": [1, 10]}}},
    }
    run = seqsvm.run(pipeline, tmp_path / "run")
    weights = run.metrics["models"]["svm"]["kernel_weights"]["both"]
    assert weights["b"] > 0.9 and sum(weights.values()) == pytest.approx(1)
    assert f"{weights['b']:.2f}"[:3] in (tmp_path / "run" / "report.md").read_text()
    assert run.models["svm"].predict([{"signal": "wheat barley", "noise": "bank loan"}]) == ["farm"]


def test_aligned_weights_recover_a_known_mix():
    y = np.random.default_rng(0).normal(size=(300, 2))
    blocks = [np.outer(y[:, 0], y[:, 0]), 3 * np.outer(y[:, 1], y[:, 1])]
    assert aligned_weights(blocks, y) == pytest.approx([0.75, 0.25], abs=0.01)


def test_learned_weights_do_not_depend_on_free_memory(monkeypatch):
    kernels = {
        "a": {"type": "spectrum", "k": 1},
        "b": {"type": "spectrum", "k": 2},
        "both": {"type": "sum", "input": ["a", "b"], "weights": "auto"},
    }
    data = {"train": samples.proteins(600), "test": samples.proteins(3)}
    pipeline = {"data": data, "kernels": kernels, "models": {"svm": {"type": "svm", "input": "both"}}}
    roomy = seqsvm.run(pipeline).metrics["models"]["svm"]["kernel_weights"]
    monkeypatch.setattr(memory, "headroom", lambda: 12_000_000)
    assert seqsvm.run(pipeline).metrics["models"]["svm"]["kernel_weights"] == roomy


@pytest.mark.parametrize(
    ("lengths", "remarks"), [([1, 2], ["The best s.k, 2, is the largest that was tried"]), ([1, 3, 12], [])]
)
def test_a_best_value_at_the_edge_of_its_list_is_remarked_on(lengths, remarks):
    pipeline = {
        "data": {"train": samples.proteins(90)},
        "kernels": {"s": {"type": "spectrum"}},
        "models": {"svm": {"type": "svm", "input": "s", "tune": {"s.k": lengths}}},
    }
    assert [note.partition(";")[0] for note in result_of(pipeline).models[0].notes] == remarks


def test_a_best_value_that_can_go_no_further_is_not_remarked_on():
    train = {
        "content": np.repeat(np.arange(20.0), 5)[:, None],
        "label": np.tile(np.repeat(["a", "b"], 5), 10),
    }
    knn = {"type": "knn", "weights": "uniform", "tune": {"k": [1, 15]}}
    model = result_of({"data": {"train": train}, "models": {"knn": knn}}).models[0]
    assert model.metrics["tuned"] == {"k": 1} and not model.notes


def test_the_scheme_says_when_only_some_inner_folds_are_used():
    whole = TrainingSet(np.arange(100), make_target("multiclass", 100, 2))
    assert whole.scheme == "5-fold cross-validation"
    assert replace(whole, enough_scored=30).scheme == "2 folds of a 5-fold cross-validation"
