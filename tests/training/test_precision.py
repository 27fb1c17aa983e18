"""A promised precision, and probabilities among many classes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import binomtest

import seqsvm
from seqsvm.solvers.softmax import fit_softmax
from seqsvm.training.precision import track_record
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LABELS = st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=40)


@given(LABELS, st.sampled_from([0.2, 0.5, 0.7]))
def test_the_cut_is_the_lowest_whose_clopper_pearson_bound_meets_the_precision(labels, wanted):
    confidences, right = np.array([c for c, _ in labels], float), np.array([r for _, r in labels])

    def bound(cut):
        kept = right[confidences >= cut]
        return binomtest(int(kept.sum()), len(kept), alternative="greater").proportion_ci(0.99).low

    lowest = min((cut for cut in set(confidences) if bound(cut) >= wanted), default=np.inf)
    record = track_record(confidences, right)
    assert ((confidences >= record.cut_for(wanted)) == (confidences >= lowest)).all()
    assert record.share_kept(wanted) == pytest.approx(np.mean(confidences >= lowest))


def test_the_promise_needs_enough_labels():
    few, enough = (track_record(np.ones(count), np.ones(count, bool)) for count in (89, 90))
    assert (few.cut_for(0.95), enough.cut_for(0.95)) == (np.inf, -np.inf)
    assert "89 held-out labels support 0.94 at most" in few.shortfall(0.95)
    assert enough.shortfall(0.95) is None


def blobs(count, seed, classes=4, spread=2.2):
    labels = np.arange(count) % classes
    rows = spread * np.eye(classes)[labels] + np.random.default_rng(seed).normal(size=(count, classes))
    return {"content": rows, "label": np.array([f"c{label:02}" for label in labels])}


def trained(train, test, **settings):
    pipeline = {
        "data": {"train": train, "test": test},
        "kernels": {"linear": {"type": "linear"}},
        "models": {"svm": {"type": "svm", "input": "linear", "C": 0.1, **settings}},
    }
    return seqsvm.run(pipeline)


def precision_and_coverage(labels, truth):
    given = np.array([label is not None for label in labels])
    return np.mean(np.array(labels)[given] == truth[given]), given.mean()


def test_the_promise_holds_nine_times_in_ten():
    new, found = blobs(4000, seed=1000), []
    for seed in range(30):
        model = trained(blobs(400, seed), blobs(8, 999), probabilities=True).models["svm"]
        found.append(precision_and_coverage(model.predict(new["content"], precision=0.93), new["label"]))
    precisions, coverages = np.array(found).T
    assert precision_and_coverage(model.predict(new["content"]), new["label"])[0] < 0.88
    assert np.mean(precisions >= 0.93) >= 0.9
    assert coverages.mean() > 0.5


@pytest.mark.parametrize(
    "settings", [{}, {"probabilities": True}, {"probabilities": True, "multiclass": "ovo"}]
)
def test_a_models_own_precision_is_kept_in_its_run_and_can_be_replaced(settings):
    test = blobs(3000, seed=1)
    run = trained(blobs(1000, seed=0), test, precision=0.92, **settings)
    model, metrics = run.models["svm"], run.metrics["models"]["svm"]
    precision, coverage = precision_and_coverage(model.predict(test["content"]), test["label"])
    assert (metrics["micro"]["precision"], metrics["coverage"]) == pytest.approx((precision, coverage))
    assert precision >= 0.92
    assert 0.5 < coverage < 0.9
    assert None not in model.predict(test["content"], precision=0.5)


def test_a_model_with_no_inner_folds_can_be_asked_for_a_precision():
    test = blobs(3000, seed=1, classes=2, spread=1.5)
    model = trained(blobs(3000, seed=0, classes=2, spread=1.5), test).models["svm"]
    assert model._predictor.learned.decision.record.labels == 600  # one fold is enough
    precision, coverage = precision_and_coverage(model.predict(test["content"], precision=0.9), test["label"])
    assert precision >= 0.9
    assert 0.5 < coverage < 0.95


def test_in_multilabel_data_a_precision_only_takes_labels_away():
    train, test = (samples.tagged_documents(2000, seed, noise=0.6) for seed in (0, 1))
    model = seqsvm.run(samples.text_pipeline(train, test, threshold="f1")).models["svm"]
    usual, precise = model.predict(test["content"]), model.predict(test["content"], precision=0.88)

    def precision(labels):
        return np.mean(
            [label in own for given, own in zip(labels, test["label"], strict=True) for label in given]
        )

    assert all(set(fewer) <= set(more) for fewer, more in zip(precise, usual, strict=True))
    assert precision(usual) < 0.85
    assert precision(precise) >= 0.88


def test_a_precision_out_of_reach_gives_no_label_and_says_so():
    with pytest.warns(UserWarning, match=r"0.999 cannot be promised.*support 0\.9\d at most"):
        run = trained(blobs(200, seed=0), blobs(20, seed=1), precision=0.999)
    assert run.metrics["models"]["svm"]["coverage"] == 0
    with pytest.warns(UserWarning, match="svm: a precision of 0.999 cannot be promised"):
        assert run.models["svm"].predict(np.eye(4)) == [None] * 4


@pytest.mark.parametrize("scale", [0.05, 1, 8])
def test_the_softmax_is_the_likeliest(scale):
    logits = scale * (np.random.default_rng(0).normal(size=(2, 300, 6)) + np.eye(6)[0])
    margins, counts = logits - logits[:, :, :1], np.tile([1, 1, 1, 1, 4, 4], (300, 1))

    def loss(w):
        return (
            logsumexp(w[0] * margins[0] + w[1] * margins[1], b=counts, axis=1).sum()
            + ((w - 1) ** 2).sum() / 2
        )

    expected = minimize(loss, [1, 1], method="Nelder-Mead").x
    np.testing.assert_allclose(fit_softmax(margins, counts, np.ones(2)), expected, rtol=5e-3)


def test_probabilities_among_many_classes_mean_what_they_say():
    test = blobs(4000, seed=1, classes=20, spread=3.5)
    model = trained(blobs(2000, seed=0, classes=20, spread=3.5), test, probabilities=True).models["svm"]
    probabilities = model.predict_proba(test["content"])
    stated, right = probabilities.max(axis=1), model.predict(test["content"]) == test["label"]
    bins = (stated * 10).astype(int)
    assert np.abs(np.bincount(bins, stated - right)).sum() / len(stated) < 0.025

    # Normalised sigmoids give the same labels, and say too little.
    calibration = model._predictor.learned.decision.calibration
    each = 1 / (1 + np.exp(-calibration.log_odds(model.decision_function(test["content"]))))
    np.testing.assert_array_equal(each.argmax(axis=1), probabilities.argmax(axis=1))
    assert (each.max(axis=1) / each.sum(axis=1)).mean() < right.mean() - 0.05
