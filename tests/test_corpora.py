"""The bundled pipelines on real data, against published figures and scikit-learn."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import seqsvm
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.tasks.folds import make_folds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NO_BASELINES = {"models.nb": None, "models.knn": None, "models.tree": None}


def test_reuters_reproduces_the_published_table(corpus):
    corpus("reuters21578")
    metrics = seqsvm.run("reuters").metrics
    assert metrics["data"] == {"train": 9603, "test": 3299, "categories": 90, "task": "multilabel"}
    published = {"nb": 72.3, "tree": 79.4, "knn": 82.6, "svm-c05": 86.7, "svm": 87.5, "svm-rbf": 86.4}
    assert metrics["models"].keys() == published.keys()
    for name, figure in published.items():
        assert 100 * metrics["models"][name]["micro"]["break_even"] >= figure - (
            0.3 if "svm" in name else 2.5
        )


def test_tuned_thresholds_on_reuters(corpus):
    corpus("reuters21578")
    found = seqsvm.run("reuters-tuned").metrics["models"]["svm"]
    assert found["micro"]["f1"] >= 0.88
    assert found["macro"]["f1"] >= 0.57


def test_the_linear_solver_is_close_to_smo_on_reuters(corpus):
    corpus("reuters21578")
    others = NO_BASELINES | {"models.svm-rbf": None, "models.svm-c05.C": 1, "models.svm-c05.solver": "linear"}
    rows, smo = (
        found["micro"] for found in seqsvm.run("reuters", overrides=others).metrics["models"].values()
    )
    for key in ("break_even", "f1"):
        assert rows[key] == pytest.approx(smo[key], abs=0.003)


def test_remote_homology(corpus):
    corpus("scop153")
    found = seqsvm.run("scop153", overrides=NO_BASELINES).metrics["models"]
    assert len(found["substring"]["categories"]) == 54
    assert found["spectrum"]["macro"]["roc_auc"] == pytest.approx(0.771, abs=0.005)
    assert found["mismatch"]["macro"]["roc_auc"] == pytest.approx(0.870, abs=0.005)


@pytest.mark.parametrize("name", ["sms", "reuters-r52"])
def test_the_text_defaults_match_scikit_learn(corpus, name):
    folder = corpus("sms")  # R52 is downloaded, which only a run with the large corpora should do
    data = {"corpus": name}
    if name == "sms":
        data = {"train": folder / "sms.tsv", "columns": {"content": 2, "label": 1}}
    dataset = load_dataset(DataSettings(**data))
    texts, labels = np.array(dataset.items.content(), object), dataset.target.values.argmax(axis=1)
    peer, hits = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()), []
    for split in dataset.splits or make_folds(dataset.target, None, 5, 0):
        peer.fit(texts[split.train], labels[split.train])
        hits += list(peer.predict(texts[split.test]) == labels[split.test])
    ours = seqsvm.run({"data": data}, overrides=NO_BASELINES).metrics["models"]["svm"]["accuracy"]
    assert ours >= np.mean(hits) - 0.002


def test_the_protein_defaults_beat_the_spectrum_kernel():
    plain = {"kernels": {"k": {"type": "spectrum", "k": 3}}, "models": {"svm": {"type": "svm", "input": "k"}}}
    ours, spectrum = (
        seqsvm.run({"data": {"corpus": "viral"}, **stages}).metrics["models"]["svm"]["accuracy"]
        for stages in ({}, plain)
    )
    assert ours >= spectrum + 0.04
