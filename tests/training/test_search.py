import json

import numpy as np
import pytest
import yaml
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import seqsvm
from seqsvm.core import memory
from seqsvm.features import Words
from seqsvm.kernels import Spectrum, Sum
from seqsvm.sklearn import KernelSVC
from seqsvm.tasks import MULTICLASS
from seqsvm.tasks.base import Target
from seqsvm.training import plan
from seqsvm.training.search.greedy import select_mix
from seqsvm.training.search.leave_out import LeaveGroupOut
from seqsvm.training.search.sample import draw_sample
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def two_ended(size, seed=0):
    """Proteins whose first residue gives one bit of the answer, and whose last gives another."""
    rng = np.random.default_rng(seed)
    first, last = rng.integers(2, size=(2, size))
    content = [
        f"{'WC'[a] * 3}{samples.protein(rng, length=20)}{'WC'[b] * 3}"
        for a, b in zip(first, last, strict=True)
    ]
    return content, first, last


def searched(train, model="svm", candidates=("middle", "start", "end"), **data):
    kernels = {
        "middle": {"type": "spectrum", "k": 8},
        "start": {"type": "spectrum", "k": 3, "first": 3},
        "end": {"type": "spectrum", "k": 3, "last": 3},
        "long": {"type": "spectrum", "k": 40},
        "curved": {"type": "rbf", "input": "start"},
    }
    kernels["mix"] = {"type": "sum", "input": list(candidates), "weights": "search"}
    return {
        "data": {"train": train, "kind": "protein", **data},
        "kernels": kernels,
        "models": {"model": {"type": model, "input": "mix"}},
    }


def shares(run):
    candidates = run.metrics["models"]["model"]["kernel_search"]["mix"]["candidates"]
    return {name: found["share"] for name, found in candidates.items() if found["share"]}


@pytest.mark.parametrize("groups", [None, np.arange(60) // 7])
def test_left_out_predictions_are_those_of_refitting_kernel_ridge(groups):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(60, 8)), rng.normal(size=(60, 3))
    kernel = (x @ x.T / 8).astype(np.float32)
    peer = KernelRidge(alpha=0.3, kernel="precomputed")
    each = np.arange(60) if groups is None else groups
    expected = cross_val_predict(peer, kernel + 1, y - y.mean(axis=0), groups=each, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(
        LeaveGroupOut(y, groups).predict(kernel, 0.3), expected + y.mean(axis=0), atol=1e-3
    )


def test_forward_selection_moves_towards_the_best_mix():
    kernels = [np.diag(np.float32(row)) for row in np.eye(3)]
    wanted = np.diag([2 / 3, 1 / 3, 0])
    found = select_mix(kernels, lambda matrix, penalty: 1 - float(((matrix - wanted) ** 2).sum()))
    assert found.shares == pytest.approx([2 / 3, 1 / 3, 0])
    assert found.alone == pytest.approx([7 / 9, 1 / 9, -5 / 9])


@pytest.mark.parametrize("task", ["multiclass", "multilabel", "regression"])
def test_the_mix_holds_the_kernels_that_know_the_answer(task):
    content, first, last = two_ended(120)
    labels = {
        "multiclass": [f"{a}{b}" for a, b in zip(first, last, strict=True)],
        "multilabel": [["a"] * a + ["b"] * b for a, b in zip(first, last, strict=True)],
        "regression": first + 1.5 * last,
    }[task]
    model = "svr" if task == "regression" else "svm"
    run = seqsvm.run(searched({"content": content, "label": labels}, model, task=task))
    assert shares(run).keys() == {"start", "end"}
    assert run.metrics["models"]["model"]["r2" if task == "regression" else "accuracy"] > 0.95


def test_the_saved_model_is_the_sum_with_the_reported_weights_and_holds_no_other_candidate(cli, tmp_path):
    content, first, last = two_ended(80)
    pipeline = searched({"content": content, "label": (2 * first + last).astype(str)})
    run = seqsvm.run(pipeline, tmp_path)
    weights = run.metrics["models"]["model"]["kernel_weights"]["mix"]
    gram = Spectrum(k=3, first=3).gram(content)
    assert weights["start"] == pytest.approx(shares(run)["start"] / (1 - gram.mean()), rel=0.01)
    pipeline["kernels"]["mix"] = {"type": "sum", "input": list(weights), "weights": list(weights.values())}
    given = seqsvm.run(pipeline).models["model"].decision_function(content)
    np.testing.assert_allclose(
        seqsvm.load(tmp_path / "models/model.seqsvm").decision_function(content), given, atol=1e-2
    )
    assert "middle" not in cli("inspect", "models/model.seqsvm").out
    assert "% start" in (tmp_path / "report.md").read_text()
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["kernels"]["mix"]["weights"] == "search"


def test_a_candidate_with_no_weight_is_computed_only_for_the_sample(monkeypatch):
    sizes, fit_apply = {}, Words.fit_apply

    def watched(stage, texts):
        sizes.setdefault(stage.digits, []).append(len(texts))
        return fit_apply(stage, texts)

    monkeypatch.setattr(Words, "fit_apply", watched)
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=1600)
    train = {"content": [f"code {label}7 {samples.sentence(rng, [])}" for label in labels], "label": labels}
    features = {name: {"type": "words", "digits": name} for name in ("mask", "keep")}
    features["keep"]["stop_words"] = samples.FILLER
    kernels = {f"on-{name}": {"type": "linear", "input": name} for name in features}
    kernels["mix"] = {"type": "sum", "input": list(kernels), "weights": "search"}
    data = {"train": train, "test": {"content": ["code 17"], "label": [1]}}
    stages = {"features": features, "kernels": kernels, "models": {"model": {"type": "svm", "input": "mix"}}}
    assert shares(seqsvm.run({"data": data, **stages})) == {"on-keep": 1}
    assert max(sizes["mask"]) == 1500 and max(sizes["keep"]) == 1600


def test_the_search_obeys_groups():
    """Whole sequences give away the label of a group, and the first residues give a weaker, general hint."""
    rng = np.random.default_rng(0)
    labels = np.arange(40) % 2
    hints = np.where(np.arange(40) < 34, labels, 1 - labels)
    content = np.repeat(["WC"[hint] * 3 + samples.protein(rng, length=30) for hint in hints], 4)
    train = {"content": content, "label": np.repeat(labels, 4)}
    pipelines = [
        searched(train | extra, candidates=["middle", "start"])
        for extra in ({}, {"group": np.arange(160) // 4})
    ]
    alone = [
        seqsvm.run(each).metrics["models"]["model"]["kernel_search"]["mix"]["candidates"]
        for each in pipelines
    ]
    assert (
        alone[0]["middle"]["score"] > 0.99 and alone[1]["middle"]["score"] < 0.6 < alone[1]["start"]["score"]
    )


def test_a_fold_never_sees_its_own_labels_in_choosing_the_mix(tmp_path):
    content, first, last = two_ended(90)
    fold, scores = np.arange(90) % 3, []
    noisy = np.where(np.arange(90) % 7, first, last)
    for labels in (noisy, np.where(fold == 0, last, noisy)):
        seqsvm.run(searched({"content": content, "label": labels, "fold": fold}), tmp_path)
        scores.append(samples.read_scores(tmp_path / "scores" / "model.tsv")[1])
    np.testing.assert_array_equal(scores[0][::3], scores[1][::3])
    assert not np.allclose(scores[0][1::3], scores[1][1::3])


def test_the_mix_is_the_same_under_any_memory_and_threads(monkeypatch):
    content, first, last = two_ended(150)
    train = {"content": content, "label": (2 * first + last + (np.arange(150) % 9 == 0)) % 4}
    pipeline = searched(train, candidates=["middle", "curved", "start", "end"])
    roomy = seqsvm.run(pipeline, threads=1).metrics["models"]["model"]["kernel_weights"]
    monkeypatch.setattr(plan, "should_drop_a_matrix", lambda wanted, held: True)
    monkeypatch.setattr(memory, "headroom", lambda: 60 * 10**6)
    assert seqsvm.run(pipeline, threads=3).metrics["models"]["model"]["kernel_weights"] == roomy
    assert len(roomy["mix"]) > 1


def test_a_candidate_that_does_not_suit_is_left_out_with_its_reason(tmp_path):
    content, first, _ = two_ended(40)
    pipeline = searched({"content": content, "label": first}, candidates=["long", "curved", "start"])
    pipeline["models"]["model"]["solver"] = "linear"
    seqsvm.run(pipeline, tmp_path)
    found = json.loads((tmp_path / "metrics.json").read_text())["models"]["model"]["kernel_search"]["mix"]
    assert [candidate["left_out"] for candidate in found["candidates"].values()] == [
        "many items have fewer than 40 letters",
        "model uses the linear solver, and that needs explicit features",
        None,
    ]
    assert "Not tried: long, because many items" in (tmp_path / "report.html").read_text()
    with pytest.raises(seqsvm.Error, match="every candidate of mix was left out: long, because"):
        seqsvm.run(searched({"content": content, "label": first}, candidates=["long"]))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"models.model.tune": {"mix.weights": [[1, 1, 1]]}}, "searched for already"),
        ({"kernels.mix.weights": None, "models.model.tune": {"mix.weights": ["search"]}}, "cannot be one of"),
        (
            {"kernels.middle": {"type": "sum", "input": ["start", "end"], "weights": "auto"}},
            "cannot be `auto`",
        ),
    ],
)
def test_a_search_that_cannot_work_is_refused(overrides, message):
    content, first, _ = two_ended(20)
    with pytest.raises(seqsvm.Error, match=message):
        seqsvm.run(searched({"content": content, "label": first}), overrides=overrides)


def target_of(codes):
    return Target(
        MULTICLASS, tuple(map(str, range(codes.max() + 1))), codes[:, None] == np.arange(codes.max() + 1)
    )


def test_a_sample_keeps_a_rare_class_whole():
    codes = (np.arange(8000) % 400 == 0).astype(int)
    sample = draw_sample(target_of(codes), np.random.default_rng(0).permutation(8000), 0)
    assert np.bincount(codes[sample]).tolist() == [1980, 20]


def test_of_many_small_classes_a_sample_takes_whole_ones():
    codes = np.arange(6000) // 5
    sample = draw_sample(target_of(codes), np.random.default_rng(0).permutation(6000), 0)
    assert len(sample) == 1500 and set(np.bincount(codes[sample])) == {0, 5}


def test_large_data_keeps_the_linear_solver_unless_another_kernel_gains_much(monkeypatch):
    monkeypatch.setattr("seqsvm.training.search.searcher.MOST_FOR_MATRIX", 390)  # above any fold's size
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 2))
    pipeline = {"evaluation": {"folds": 2}, "models": dict.fromkeys(["nb", "knn", "tree"])}
    chosen = []
    for labels in (x[:, 0] + 0.25 * x[:, 1] ** 2 + 2 * rng.normal(size=400) > 0, x.prod(axis=1) > 0):
        run = seqsvm.run({"data": {"train": {"content": x, "label": labels}}, **pipeline})
        chosen.append(set(run.metrics["models"]["svm"]["kernel_weights"]["kernel"]))
    assert chosen[0] == {"linear"} and chosen[1] - {"linear"}


def test_targets_far_from_zero_get_the_same_mix():
    content, first, last = two_ended(60)
    values = first + 1.5 * last + np.random.default_rng(0).normal(0, 0.1, 60)
    runs = [
        seqsvm.run(searched({"content": content, "label": values + offset}, "knn", task="regression"))
        for offset in (0, 1e9)
    ]
    assert shares(runs[0]) == shares(runs[1])


def test_an_estimator_searches_too():
    content, first, _ = two_ended(40)
    kernel = Sum(kernels=[Spectrum(k=8), Spectrum(k=3, first=3)], weights="search")
    new, truth, _ = two_ended(20, seed=1)
    assert KernelSVC(kernel).fit(content, first).score(new, truth) == 1
