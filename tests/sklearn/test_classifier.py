import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

import seqsvm
from seqsvm.sklearn import Classifier
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DOCUMENTS, NEW = samples.documents(60, noise=0.6), samples.documents(60, seed=1, noise=0.6)
TEXTS = DOCUMENTS["content"]
CLEAR = ["wheat barley harvest", "bank loan rates", "port cargo tanker"]


def coded(columns, values):
    return [values[list(samples.TOPICS).index(label)] for label in columns["label"]]


@pytest.mark.parametrize("train", [DOCUMENTS, samples.proteins(45)], ids=["text", "protein"])
def test_it_is_the_svm_that_a_default_run_saves(train):
    fitted = Classifier().fit(train["content"], train["label"])
    saved = seqsvm.run({"data": {"train": train}, "evaluation": {"folds": 2}}).models["svm"]
    items = train["content"][::-1]
    np.testing.assert_allclose(fitted.decision_function(items), saved.decision_function(items), atol=1e-5)
    np.testing.assert_allclose(fitted.predict_proba(items), saved.predict_proba(items), atol=1e-5)
    assert fitted.predict(items).tolist() == saved.predict(items) == fitted.model_.predict(items)


def test_with_integer_labels_the_share_that_agree_is_the_accuracy():
    values = [10, 2, -1]  # as text they sort in another order
    fitted, y = Classifier().fit(TEXTS, coded(DOCUMENTS, values)), np.array(coded(NEW, values))
    accuracy = fitted.model_.evaluate(NEW["content"], y).metrics["models"]["svm"]["accuracy"]
    assert (
        0.5 < (fitted.predict(NEW["content"]) == y).mean() == accuracy == fitted.score(NEW["content"], y) < 1
    )
    assert fitted.classes_.tolist() == [-1, 2, 10]
    for figures in fitted.predict_proba(CLEAR), fitted.decision_function(CLEAR):
        assert fitted.classes_[figures.argmax(axis=1)].tolist() == values


@pytest.mark.parametrize(
    "values",
    [
        np.array([3, 20, 100], np.uint8),
        np.array([2.0, 1.0, 10.0]),
        np.array([True, False, False]),
        np.array(["b ", "01", "1"], object),
        np.array(["NA", "None", "a|b"]),
    ],
    ids=str,
)
def test_labels_come_back_in_their_own_type(values):
    found = Classifier("quick").fit(TEXTS, np.array(coded(DOCUMENTS, values), values.dtype)).predict(CLEAR)
    assert found.dtype == values.dtype and found.tolist() == values.tolist()


def test_cross_val_score_gives_each_folds_accuracy():
    X, y, folds = pd.Series(TEXTS), np.array(coded(DOCUMENTS, [0, 1, 2])), StratifiedKFold(3)
    expected = [
        (Classifier().fit(X[train], y[train]).predict(X[test]) == y[test]).mean()
        for train, test in folds.split(X, y)
    ]
    assert cross_val_score(Classifier(), X, y, cv=folds).tolist() == expected and min(expected) > 1 / 3


def test_two_classes_score_the_second():
    y, new_y = coded(DOCUMENTS, [10, 9, 9]), coded(NEW, [10, 9, 9])
    fitted = Classifier("quick").fit(TEXTS, y)
    area = roc_auc_score(new_y, fitted.decision_function(NEW["content"]))
    assert 0.7 < area == pytest.approx(roc_auc_score(new_y, fitted.predict_proba(NEW["content"])[:, 1]))


def test_a_grid_search_tries_its_settings():
    grid = {"overrides": [{"features.counts.min_length": length} for length in (7, 2)]}
    search = GridSearchCV(Classifier("quick"), grid, cv=2).fit(TEXTS, DOCUMENTS["label"])
    assert search.best_params_["overrides"] == {"features.counts.min_length": 2}


def test_a_0_1_array_comes_back_as_one():
    tagged = samples.tagged_documents()
    y = pd.DataFrame(
        {name: [name in each for each in tagged["label"]] for name in ["ships", "unused", "farm"]}
    )
    for labels in y, y.to_numpy(np.int8):
        fitted = Classifier("quick").fit(tagged["content"], labels)
        found = fitted.predict(tagged["content"])
        assert found.dtype == np.asarray(labels).dtype and (found == y.to_numpy()).mean() > 0.97
        assert not fitted.predict_proba(CLEAR)[:, 1].any()


def test_an_item_with_nothing_to_go_on_gets_the_commonest_class():
    fitted = Classifier("quick").fit(TEXTS, coded(DOCUMENTS, [1, 2, 2]))
    assert fitted.predict(["", None]).tolist() == [2, 2]
    np.testing.assert_allclose(fitted.predict_proba([""]), [[1 / 3, 2 / 3]])


def test_items_come_in_any_form(tmp_path):
    labels = DOCUMENTS["label"]
    expected = Classifier("quick").fit(TEXTS, labels).decision_function(TEXTS)
    (tmp_path / "texts.csv").write_text("\n".join(["body", *TEXTS]))
    frames = [library.DataFrame({"body": TEXTS}) for library in (pd, pl)]
    for X in np.array(TEXTS), pl.Series(TEXTS), *frames, seqsvm.read(tmp_path / "texts.csv"):
        np.testing.assert_allclose(
            Classifier("quick").fit(X, pl.Series(labels)).decision_function(X), expected
        )
    assert (
        cross_val_score(Classifier("quick"), seqsvm.read(tmp_path / "texts.csv"), labels, cv=2).min() > 1 / 3
    )


def test_vectors_are_items_too():
    X = np.random.default_rng(0).normal(size=(80, 2))
    y = X[:, 0] * X[:, 1] > 0
    expected = Classifier("quick").fit(X, y).predict(X)
    assert (expected == y).mean() > 0.9
    for frame in pd.DataFrame(X), pd.DataFrame(X, columns=["u", "v"]), pl.DataFrame(X):
        assert Classifier("quick").fit(frame, y).predict(frame).tolist() == expected.tolist()


def test_groups_stay_whole_in_the_inner_folds():
    """Each text has copies, and a random label. Only folds that part the copies make that look learnable."""
    rng = np.random.default_rng(0)
    texts = [" ".join(samples.protein(rng, length=6).lower() for _ in range(5)) + " note" for _ in range(30)]
    X, y = np.repeat(texts, 4), np.repeat(rng.integers(2, size=30), 4)
    parted, whole = Classifier("quick").fit(X, y), Classifier("quick").fit(X, y, groups=np.arange(120) // 4)
    assert parted.predict_proba(X).max(axis=1).mean() > 0.9
    assert not np.allclose(whole.predict_proba(X), parted.predict_proba(X), atol=0.02)


def test_it_clones_and_pickles():
    fitted = Classifier("quick", overrides={"seed": 1}, threads=1).fit(TEXTS, DOCUMENTS["label"])
    assert pickle.loads(pickle.dumps(fitted)).predict(CLEAR).tolist() == list(samples.TOPICS)
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(CLEAR)


@pytest.mark.parametrize(
    ("settings", "X", "values", "message"),
    [
        ({"preset": "fast"}, TEXTS, "abc", "preset"),
        ({}, TEXTS[:-1], "abc", "content has 59"),
        ({}, TEXTS, "aaa", "only one class"),
        ({}, TEXTS, [0.5, 1.5, 2.25], "continuous"),
        ({}, TEXTS, ["a", "a ", "b"], "differ only in spacing"),
        ({}, TEXTS, ["a", "#N/A", "b"], "rename #N/A"),
        ({}, pd.DataFrame(DOCUMENTS), "abc", "drop or rename its column label"),
        ({}, pd.DataFrame(DOCUMENTS).to_dict("records"), "abc", "drop or rename its column label"),
        ({"overrides": {"data.labels.min_count": 30}}, TEXTS, "abc", "settled by X, y"),
        ({"overrides": {"models.svm.precision": 0.9}}, TEXTS, "abc", "labels every item"),
        ({"overrides": {"models.nb.smoothing": 2}}, TEXTS, "abc", "only the svm"),
    ],
)
def test_mistakes_are_value_errors(settings, X, values, message):
    with pytest.raises(ValueError, match=message):
        Classifier(**{"preset": "quick", **settings}).fit(X, coded(DOCUMENTS, values))
