import warnings

import numpy as np
import pytest

import seqsvm
from tests import samples


@pytest.mark.parametrize("make", [samples.documents, samples.tagged_documents])
def test_shuffling_the_test_labels_changes_no_score_or_label(tmp_path, make):
    train, test = make(90, noise=0.5), make(40, seed=1, noise=0.5)
    shuffled = test | {"label": [test["label"][n] for n in np.random.default_rng(0).permutation(40)]}
    for name, held in [("a", test), ("b", shuffled)]:
        run = seqsvm.run({"data": {"train": train, "test": held}}, tmp_path / name)
    for model in run.models:
        first, second = (samples.read_scores(tmp_path / name / "scores" / f"{model}.tsv")[0] for name in "ab")
        assert first.pop("truth") != second.pop("truth")
        assert first == second


def random_items(kind, rng, size, scale=1):
    """`scale` makes items that are longer or larger than any training item."""
    if kind == "vectors":
        return rng.normal(size=(size, 5)) * scale
    if kind == "text":
        words = [f"w{letter}{other}" for letter in "abcdef"[: 3 * scale] for other in "ghijklmn"]
        return [" ".join(rng.choice(words, rng.integers(3, 12 * scale))) for _ in range(size)]
    letters = list("ACGT" if kind == "dna" else samples.AMINO_ACIDS)
    return ["".join(rng.choice(letters, rng.integers(20, 40 * scale))) for _ in range(size)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("task", ["multiclass", "regression"])
@pytest.mark.parametrize("kind", ["text", "protein", "dna", "vectors"])
def test_adding_or_changing_test_items_never_changes_the_saved_model(tmp_path, kind, task):
    rng = np.random.default_rng(0)

    def side(size, scale, classes):
        labels = rng.normal(size=size) * scale if task == "regression" else np.resize(list(classes), size)
        return {"content": random_items(kind, rng, size, scale), "label": labels}

    train, files = side(45, 1, "abc"), []
    for test in (side(3, 1, "abc"), side(70, 1, "ab"), side(8, 200, "abz")):
        seqsvm.run({"data": {"train": train, "test": test, "task": task}}, tmp_path)
        files.append({path.name: path.read_bytes() for path in (tmp_path / "models").iterdir()})
    assert len(files[0]) >= 3
    for name, content in files[0].items():
        assert content == files[1][name] == files[2][name], name


def test_a_tuned_variant_that_learns_from_items_is_fitted_without_the_test_fold(tmp_path):
    """Untuned, this `standardize` learns nothing. An outlier in a fold must not rescale that fold's model."""
    rng = np.random.default_rng(0)
    content = rng.normal(size=(40, 2))
    train = {"label": (content[:, 0] > 0).astype(str), "fold": [str(n % 2) for n in range(40)]}
    stages = {
        "features": {"s": {"type": "standardize", "center": False, "scale": False}},
        "models": {"svm": {"type": "svm", "input": "s", "tune": {"s.scale": [True]}}},
    }
    scores = []
    for outlier in (1, 1000):
        content[0] *= outlier
        seqsvm.run({"data": {"train": train | {"content": content}}, **stages}, tmp_path)
        scores.append(samples.read_scores(tmp_path / "scores" / "svm.tsv")[1])
    np.testing.assert_array_equal(scores[0][2::2], scores[1][2::2])


def test_nested_folds_never_see_their_own_labels(tmp_path):
    """Relabelling one outer fold must leave that fold's tuned, calibrated scores as they were."""
    columns = samples.proteins(60) | {"fold": [str(n % 4) for n in range(60)]}
    changed = columns | {"label": [columns["label"][n - (n % 4 == 0)] for n in range(60)]}
    stages = {
        "kernels": {
            "a": {"type": "spectrum", "k": 1},
            "b": {"type": "spectrum"},
            "k": {"type": "sum", "input": ["a", "b"], "weights": "auto"},
        },
        "models": {
            "svm": {
                "type": "svm",
                "input": "k",
                "tune": {"C": [0.1, 10], "b.k": [2, 3]},
                "probabilities": True,
            }
        },
    }
    scores = []
    for train in (columns, changed):
        seqsvm.run({"data": {"train": train}, **stages}, tmp_path)
        scores.append(samples.read_scores(tmp_path / "scores" / "svm.tsv")[1])
    np.testing.assert_array_equal(scores[0][::4], scores[1][::4])
    assert not np.allclose(scores[0][1::4], scores[1][1::4])


def test_random_labels_give_chance():
    rng = np.random.default_rng(0)
    train = {
        "content": [samples.protein(rng) for _ in range(400)],
        "label": rng.permutation(["a", "b"] * 200),
    }
    models = seqsvm.run({"data": {"train": train}}).metrics["models"]
    assert models.pop("hit")["coverage"] < 0.01  # unrelated proteins have no hit, and so no label
    for metrics in models.values():
        assert metrics["accuracy"] == pytest.approx(0.5, abs=0.09)


def families(seed):
    """20 random sequences under random labels, with five one-mutation copies of each."""
    rng = np.random.default_rng(seed)
    content = []
    for _ in range(20):
        ancestor = samples.protein(rng, length=100)
        content += [
            ancestor[:n] + rng.choice(samples.AMINO_ACIDS) + ancestor[n + 1 :]
            for n in rng.integers(100, size=5)
        ]
    return {"content": content, "label": np.repeat(rng.permutation(["a", "b"] * 10), 5)}


def test_grouping_similar_items_removes_the_flattery(tmp_path):
    stages = {"kernels": {"s": {"type": "spectrum"}}, "models": {"svm": {"type": "svm", "input": "s"}}}
    honest = []
    for seed in range(10):
        pipeline = {"data": {"train": families(seed)}, **stages}
        with pytest.warns(UserWarning, match="group_similar"):
            assert seqsvm.run(pipeline).metrics["models"]["svm"]["accuracy"] > 0.95
        with warnings.catch_warnings(action="error"):
            run = seqsvm.run(pipeline, tmp_path, {"evaluation.group_similar": True})
        folds = np.reshape(samples.read_scores(tmp_path / "scores" / "svm.tsv")[0]["fold"], (20, 5))
        assert (folds == folds[:, :1]).all()
        honest.append(run.metrics["models"]["svm"]["accuracy"])
    assert np.mean(honest) == pytest.approx(0.5, abs=0.12)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_test_item_does_not_join_two_training_items_into_a_group(tmp_path):
    train = samples.proteins(30)
    bridges = [
        first + second for first, second in zip(train["content"][:6], train["content"][6:12], strict=True)
    ]
    stages = {"kernels": {"s": {"type": "spectrum"}}, "evaluation": {"group_similar": True}}
    stages["models"] = {"svm": {"type": "svm", "input": "s", "probabilities": True}}
    files = []
    for content in (bridges, samples.proteins(6, seed=1)["content"]):
        seqsvm.run(
            {"data": {"train": train, "test": {"content": content, "label": train["label"][:6]}}, **stages},
            tmp_path,
        )
        files.append((tmp_path / "models/svm.seqsvm").read_bytes())
    assert files[0] == files[1]


def test_a_fold_that_holds_every_labelled_item_is_named():
    train = samples.documents(12) | {"label": [["a"], ["b"]] * 3 + [[]] * 6, "fold": list("xxxxxxyyyyyy")}
    with pytest.raises(seqsvm.Error, match="fold x holds every labelled item"):
        seqsvm.run(samples.text_pipeline(train))
