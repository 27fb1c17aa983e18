"""Thresholds and probabilities."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import _sigmoid_calibration
from sklearn.metrics import f1_score, precision_recall_curve, precision_score, recall_score

import seqsvm
from seqsvm.metrics.marks import as_marks
from seqsvm.metrics.ranking import Ranked
from seqsvm.metrics.tables import AllScores
from seqsvm.metrics.thresholds import best_cut, category_cuts
from seqsvm.solvers.platt import couple_pairs, fit_sigmoid
from tests import samples

RANKINGS = st.lists(st.tuples(st.booleans(), st.integers(-4, 4)), min_size=1, max_size=30).filter(
    lambda items: any(truth for truth, _ in items)
)


@given(RANKINGS)
def test_the_cut_has_the_best_f1(items):
    truth, scores = np.array([t for t, _ in items]), np.array([s for _, s in items], float)
    best = max(f1_score(truth, scores >= score) for score in set(scores))
    assert f1_score(truth, scores > best_cut(Ranked(truth, scores), None).threshold) == pytest.approx(best)


@given(RANKINGS, st.sampled_from([0.3, 0.6, 1.0]))
def test_the_cut_has_the_best_recall_at_a_precision(items, wanted):
    truth, scores = np.array([t for t, _ in items]), np.array([s for _, s in items], float)
    precisions, recalls, _ = (curve[:-1] for curve in precision_recall_curve(truth, scores))
    cut = best_cut(Ranked(truth, scores), wanted)
    assert cut.reached == (precisions >= wanted).any()
    assert precision_score(truth, scores > cut.threshold) >= min(wanted, precisions.max())
    if cut.reached:
        assert recall_score(truth, scores > cut.threshold) == recalls[precisions >= wanted].max()


def test_rare_categories_share_a_cut():
    rng = np.random.default_rng(0)
    truth = np.arange(200)[:, None] < [60, 60, 1, 2]
    cuts, rare = category_cuts(
        as_marks(truth), AllScores(truth + rng.normal([0, 0.3, 0, 0], 0.2, truth.shape)), None
    )
    assert rare.tolist() == [False, False, True, True]
    assert cuts[2] == cuts[3] and cuts[0].threshold < cuts[1].threshold


@pytest.mark.parametrize("gap", [0.5, 2, 50])
def test_the_sigmoid_is_platts(gap):
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.3
    scores = rng.normal(gap * truth - 1)
    assert fit_sigmoid(scores, truth, np.ones(300)) == pytest.approx(
        -np.array(_sigmoid_calibration(scores, truth)), abs=2e-3
    )


def test_coupling_recovers_the_probabilities_behind_consistent_pairs():
    expected = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    pairs = np.transpose(np.triu_indices(5, 1))
    wins = expected[:, pairs[:, 0]] / expected[:, pairs].sum(axis=2)
    np.testing.assert_allclose(couple_pairs(wins, pairs, 5), expected, atol=1e-6)


@pytest.mark.parametrize(("classes", "scheme"), [(2, "ovr"), (2, "ovo"), (3, "ovr"), (3, "ovo")])
def test_probabilities_are_calibrated_and_decide_the_label(classes, scheme):
    train, test = (samples.documents(600, seed, noise=0.65, classes=classes) for seed in (0, 1))
    plain, calibrated = (
        seqsvm.run(samples.text_pipeline(train, test, multiclass=scheme, probabilities=on))
        for on in (False, True)
    )
    model, texts = calibrated.models["svm"], test["content"]
    probabilities = model.predict_proba(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert model.predict(texts) == [model.categories[best] for best in probabilities.argmax(axis=1)]
    assert probabilities.max(axis=1).mean() == pytest.approx(
        calibrated.metrics["models"]["svm"]["accuracy"], abs=0.06
    )
    np.testing.assert_array_equal(
        model.decision_function(texts), plain.models["svm"].decision_function(texts)
    )
    with pytest.raises(seqsvm.Error, match="probabilities: true"):
        plain.models["svm"].predict_proba(texts)


def test_multilabel_probabilities_match_how_often_labels_are_right():
    train, test = (samples.tagged_documents(600, seed, noise=0.5) for seed in (0, 1))
    model = seqsvm.run(samples.text_pipeline(train, test, probabilities=True)).models["svm"]
    truth = np.array([[category in labels for category in model.categories] for labels in test["label"]])
    probabilities = model.predict_proba(test["content"])
    for side in (probabilities > 0.5, probabilities <= 0.5):
        assert probabilities[side].mean() == pytest.approx(truth[side].mean(), abs=0.05)


def test_a_required_precision_holds_on_new_items_at_a_cost_in_recall():
    train, test = (samples.tagged_documents(800, seed, noise=0.5) for seed in (0, 1))
    usual, precise = (
        seqsvm.run(samples.text_pipeline(train, test, threshold=goal)).metrics["models"]["svm"]["micro"]
        for goal in ("f1", {"precision": 0.95})
    )
    assert precise["precision"] > 0.91 > usual["precision"]
    assert precise["recall"] < usual["recall"]


def test_a_precision_that_cannot_be_reached_is_said_plainly():
    train = {"content": ["same words", "other text"] * 20, "label": [["a"], ["b"], [], ["a", "b"]] * 10}
    with pytest.warns(UserWarning, match=r"a precision of 0\.99 cannot be reached for a"):
        seqsvm.run(samples.text_pipeline(train, train, threshold={"precision": 0.99}))


def test_a_threshold_decides_for_the_positive_class():
    train = samples.documents(100, noise=0.6, classes=2)
    pipeline = samples.text_pipeline(train, train, threshold=0.9, probabilities=True)
    model = seqsvm.run(pipeline, overrides={"data.positive": "money"}).models["svm"]
    scores = model.decision_function(train["content"])[:, 1]
    assert ((scores > 0) & (scores < 0.9)).any()
    assert model.predict(train["content"]) == np.where(scores > 0.9, "money", "farm").tolist()


def test_scores_that_know_nothing_keep_the_threshold_at_zero():
    assert best_cut(Ranked(np.arange(1000) < 25, np.full(1000, -0.5)), None).threshold == 0


def test_at_least_one_label():
    train = samples.tagged_documents()
    for wanted, expected in [(False, []), (True, ["farm"])]:
        model = seqsvm.run(samples.text_pipeline(train, train, threshold=50, at_least_one=wanted)).models[
            "svm"
        ]
        assert model.predict(["wheat harvest", ""]) == [expected, []]


def test_abstaining():
    train = samples.documents(150, noise=0.6)
    model = seqsvm.run(samples.text_pipeline(train, train, probabilities=True, abstain_below=0.7)).models[
        "svm"
    ]
    unsure = model.predict_proba(train["content"]).max(axis=1) < 0.7
    assert 0 < unsure.sum() < len(unsure)
    assert [label is None for label in model.predict(train["content"])] == unsure.tolist()


def test_calibrating_on_one_item_a_class_is_warned_of():
    train = {"content": ["wheat barley", "bank loan", "ship cargo"], "label": ["farm", "money", "sea"]}
    with pytest.warns(UserWarning, match="cannot be trusted, because 3 categories were never both trained"):
        seqsvm.run(samples.text_pipeline(train, train, probabilities=True))


def test_one_lone_item_among_well_filled_classes_is_only_noted(tmp_path):
    train = samples.documents(60)
    train = {"content": [*train["content"], "violin cello"], "label": [*train["label"], "music"]}
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*cannot be trusted")
        seqsvm.run(samples.text_pipeline(train, train, probabilities=True), tmp_path / "run")
    assert "1 category was never both trained on and held out" in (tmp_path / "run" / "report.md").read_text(
        "utf-8"
    )
