from itertools import permutations

import numpy as np
import pytest
import yaml

import seqsvm
from seqsvm.core import memory
from seqsvm.gram.fill import gram_matrix
from seqsvm.kernels.counting.windowed import WindowPoints
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

KERNELS = {"linear": {"type": "linear", "input": "tfidf"}, "rbf": {"type": "rbf", "input": "linear"}}


def run(tmp_path, kernel, **model):
    train, test = samples.documents(900, noise=0.6), samples.documents(200, seed=1, noise=0.6)
    pipeline = samples.text_pipeline(train, test) | {"kernels": KERNELS}
    pipeline["models"] = {"model": {"type": "svm", "input": kernel, **model}}
    done = seqsvm.run(pipeline, tmp_path / "run")
    config = yaml.safe_load((done.folder / "config.yaml").read_text())["models"]["model"]
    scores = done.models["model"].decision_function(test["content"])
    return scores, config, (done.folder / "report.md").read_text()


@pytest.fixture
def no_gram_matrix(monkeypatch):
    monkeypatch.setattr("seqsvm.training.gram_store.gram_matrix", lambda *_: pytest.fail("work began"))


@pytest.fixture
def short_of_memory(monkeypatch):
    """Call it to leave less room than the 4 MB of these tests' Gram matrices."""
    return lambda: monkeypatch.setattr("seqsvm.training.plan.room_for_training", lambda: 3_000_000)


@pytest.mark.parametrize("model", [{"tol": 1e-5, "tune": {"C": [0.1, 1]}}, {"type": "knn"}])
def test_kernel_rows_on_demand_match_the_whole_matrix(tmp_path, short_of_memory, model):
    whole, _, report = run(tmp_path, "rbf", **model)
    assert "as it needs them" not in report
    short_of_memory()
    by_rows, _, report = run(tmp_path, "rbf", **model)
    assert "computes kernel rows as it needs them, because its Gram matrix would take 4 MB" in report
    assert np.quantile(np.abs(by_rows - whole), 0.99) < 1e-3  # kNN may break a near tie the other way


def test_explicit_features_take_the_linear_solver_and_the_config_says_so(tmp_path, short_of_memory):
    whole, config, _ = run(tmp_path, "linear")
    assert config["solver"] == "smo"
    short_of_memory()
    by_features, config, report = run(tmp_path, "linear")
    assert config["solver"] == "linear"
    assert "uses the linear solver" in report
    assert (by_features.argmax(axis=1) == whole.argmax(axis=1)).mean() > 0.98


@pytest.fixture
def room_only_for_a_sketch(monkeypatch):
    """Too little for these tests' Gram matrix, and few items count as many."""
    monkeypatch.setattr("seqsvm.training.plan.room_for_training", lambda: 10**8)
    monkeypatch.setattr("seqsvm.training.sizes.KernelSizes.on_whole_matrix", lambda *_: 10**9)
    monkeypatch.setattr("seqsvm.training.plan.MOST_FOR_KERNEL_ROWS", 500)
    return monkeypatch.undo


def test_the_low_rank_route_is_announced_and_its_config_repeats_it(tmp_path, room_only_for_a_sketch):
    approximate, config, report = run(tmp_path, "rbf")
    assert (config["solver"], config["landmarks"]) == ("low_rank", 1000)
    assert "takes the low-rank (Nyström) route with 1,000 landmarks, because its Gram matrix" in report
    forbidden, _, report = run(tmp_path, "rbf", solver="smo")
    assert "computes kernel rows as it needs them" in report
    assert (approximate.argmax(axis=1) == forbidden.argmax(axis=1)).mean() > 0.98

    room_only_for_a_sketch()
    again, _, report = run(tmp_path, "rbf", solver=config["solver"], landmarks=config["landmarks"])
    assert "landmarks, because the pipeline says so" in report
    np.testing.assert_array_equal(again, approximate)


def test_a_solver_that_was_asked_for_is_kept(tmp_path, short_of_memory):
    short_of_memory()
    assert run(tmp_path, "linear", solver="smo")[1]["solver"] == "smo"


def test_the_config_records_the_ridge_solver(tmp_path):
    assert run(tmp_path, "linear", type="ridge")[1]["solver"] == "primal"
    assert run(tmp_path, "rbf", type="ridge")[1]["solver"] == "dual"


@pytest.mark.parametrize("machine", [{"type": "ridge"}, {"type": "rvm"}, {"type": "glm"}])
def test_a_machine_that_cannot_fit_refuses_before_any_gram_matrix(no_gram_matrix, machine):
    rng = np.random.default_rng(0)
    data = {"train": {"content": rng.random((20_000, 2)), "label": rng.choice(["a", "b"], 20_000)}}
    models = {"svm": {"type": "svm", "input": "rbf"}, "big": {"input": "rbf", **machine}}
    with pytest.raises(seqsvm.Error, match=r"big: .* needs \d+\.\d GB.*raise `memory=`, or"):
        seqsvm.run(
            {"data": data, "kernels": {"rbf": {"type": "rbf"}}, "models": models},
            memory=memory.resident() + 2 * 10**9,
        )


def test_a_solver_that_cannot_read_the_kernel_refuses_before_any_gram_matrix(no_gram_matrix):
    pipeline = samples.text_pipeline(samples.documents()) | {"kernels": KERNELS}
    pipeline["models"]["second"] = {"type": "svm", "input": "rbf", "solver": "linear"}
    with pytest.raises(seqsvm.Error, match=r"second: .* explicit features.* rbf has none"):
        seqsvm.run(pipeline)


def test_counts_that_fit_only_one_kernel_at_a_time_do_not_add_up(monkeypatch):
    """Neither in the Gram matrices of a sum's parts, nor in the saved model's weights."""
    counted, count = [], WindowPoints._count

    def watched(points):
        assert not any(earlier.scratch.counts for earlier in counted if earlier.stage != points.stage)
        if points.stage.type != "spectrum":  # which only looks for near-duplicates
            counted.append(points)
        return count(points)

    monkeypatch.setattr(WindowPoints, "_count", watched)
    data = samples.proteins()
    model = seqsvm.run({"data": {"train": data}, "preset": "quick"}).models["svm"]
    assert model.predict(data["content"]) == data["label"]
    assert {points.stage.type for points in counted} >= {"mismatch", "gappy_pair"}


def test_counts_and_matrices_that_cannot_fit_together_refuse_at_once(monkeypatch, no_gram_matrix):
    monkeypatch.setattr(WindowPoints, "scratch_bytes", lambda points: 50_000_000)
    monkeypatch.setattr(memory, "free", lambda: 51_000_000)
    with pytest.raises(seqsvm.Error, match=r"at its peak in training (svm|knn), needs .*free some memory"):
        seqsvm.run({"data": {"train": samples.proteins(600)}, "preset": "quick"})


def test_learning_weights_with_little_memory_computes_each_part_once(monkeypatch):
    computed = []
    monkeypatch.setattr(
        "seqsvm.training.gram_store.gram_matrix",
        lambda points, *rest: computed.append(type(points)) or gram_matrix(points, *rest),
    )
    monkeypatch.setattr(WindowPoints, "scratch_bytes", lambda points: 50_000_000)
    monkeypatch.setattr(memory, "headroom", lambda: 40_000_000 if computed else 120_000_000)
    overrides = {"kernels.kernel.weights": "auto", "evaluation.folds": 2, "evaluation.inner_folds": 2}
    seqsvm.run({"data": {"train": samples.proteins()}}, overrides=overrides)
    assert computed == [WindowPoints] * 3


@pytest.mark.parametrize(
    "model", [{"tol": 1e-6, "tune": {"C": [0.1, 1]}}, {"tol": 1e-6, "multiclass": "ovo"}, {"type": "knn"}]
)
@pytest.mark.parametrize("many_rare", [1, 1000])
def test_repeated_items_share_a_row_of_the_matrix_and_give_the_same_model(monkeypatch, model, many_rare):
    distinct, test = samples.documents(200, noise=0.6), samples.documents(60, seed=1, noise=0.6)
    rows = np.random.default_rng(0).integers(200, size=500)
    train = {name: [column[row] for row in rows] for name, column in distinct.items()}
    train["label"][:30] = train["label"][30:60]  # so some copies disagree
    test["content"][:10] = train["content"][:10]
    pipeline = samples.text_pipeline(train, test) | {"kernels": KERNELS}
    pipeline["models"] = {"model": {"type": "svm", "input": "rbf", **model}}
    monkeypatch.setattr("seqsvm.learners.methods._MANY_RARE", many_rare)
    plain = seqsvm.run(pipeline)

    shapes = []
    monkeypatch.setattr("seqsvm.training.plan._FEWEST_TO_SKIP_REPEATS", 100)
    monkeypatch.setattr(
        "seqsvm.training.gram_store.gram_matrix",
        lambda points, columns, dtype: (
            shapes.append((len(points), columns)) or gram_matrix(points, columns, dtype)
        ),
    )
    shared = seqsvm.run(pipeline)
    assert shapes == [(len({*train["content"], *test["content"]}), len({*train["content"]}))]
    assert shared.metrics["models"]["model"]["accuracy"] == plain.metrics["models"]["model"]["accuracy"]
    scores = [done.models["model"].decision_function(test["content"]) for done in (plain, shared)]
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_deriving_a_matrix_in_place_changes_no_model_in_any_order():
    pipeline = samples.text_pipeline(samples.documents(noise=0.6), samples.documents(30, seed=1, noise=0.6))
    kernels = KERNELS | {"both": {"type": "sum", "input": ["linear", "rbf"]}}

    def figures(names):
        models = {f"on-{name}": {"type": "svm", "input": name} for name in names}
        done = seqsvm.run(pipeline | {"kernels": kernels, "models": models})
        return {
            name: model.decision_function(["wheat bank port soil"]) for name, model in done.models.items()
        }

    alone = {name: scores for kernel in kernels for name, scores in figures([kernel]).items()}
    for order in permutations(kernels):
        for name, scores in figures(order).items():
            np.testing.assert_allclose(scores, alone[name], atol=1e-2)
