"""`predict --nearest`, and the training items that a model file keeps for it."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import seqsvm
from seqsvm.model.file import read_model
from seqsvm.training import kept_items
from tests import samples
from tests.formats.kinds import FOLDER
from tests.kernels.test_homology import STRANGER

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ONLY_SVM = {"preset": "quick", "models": dict.fromkeys(["nb", "knn", "tree"])}
MODEL = "run/models/svm.seqsvm"


def train(data, **pipeline):
    seqsvm.run({"data": data, "evaluation": {"folds": 2, "inner_folds": 2}, **pipeline}, "run")


def nearest(cli, contents, model=MODEL):
    Path("new.jsonl").write_text("\n".join(json.dumps({"content": each}) for each in contents))
    printed = cli("predict", model, "new.jsonl", "--nearest", "--format", "jsonl").out
    return [json.loads(line)["nearest"] for line in printed.splitlines()]


def holds(cli):
    shown = " ".join(cli("inspect", MODEL).out.split())
    return shown[shown.index("Holds") :]


def test_a_sequence_gets_its_best_hit_with_identity_and_e_value(cli):
    families = samples.families()
    train({"train": families}, **ONLY_SVM)
    known = families["content"][9]
    changed = known[:40] + ("W" if known[40] != "W" else "C") + known[41:]
    close, half, stranger = nearest(cli, [changed, known[:40] + "X" * 40, STRANGER])
    assert (close["id"], close["label"], close["coverage"]) == ("f3m1", "class1", 1)
    assert close["similarity"] == pytest.approx(79 / 80) and close["evalue"] < half["evalue"] < 1e-10
    assert (half["similarity"], half["coverage"], stranger) == (1, 0.5, None)
    assert "the ids, labels and sequences of 24 training items" in holds(cli)

    plain, with_nearest = (cli("predict", MODEL, "new.jsonl", *more).out for more in ([], ["--nearest"]))
    added = [f"nearest_{part}" for part in ("id", "label", "similarity", "evalue", "coverage")]
    assert with_nearest.splitlines()[0].split("\t") == plain.splitlines()[0].split("\t") + added


def test_a_text_gets_the_training_text_with_the_highest_cosine(cli):
    texts, new = samples.documents(30), samples.documents(8, seed=1)["content"]
    train({"train": texts | {"id": [f"t{number}" for number in range(30)]}}, **ONLY_SVM)
    vectorizer = TfidfVectorizer(sublinear_tf=True).fit(texts["content"])
    cosines = (vectorizer.transform(new) @ vectorizer.transform(texts["content"]).T).toarray()
    *found, unknown = nearest(cli, [*new, "giraffe"])
    assert [(each["id"], each["label"]) for each in found] == [
        (f"t{row}", texts["label"][row]) for row in cosines.argmax(axis=1)
    ]
    np.testing.assert_allclose([each["similarity"] for each in found], cosines.max(axis=1), atol=2e-5)
    assert unknown is None
    assert "the ids, labels and words of 30 training items" in holds(cli)
    assert "no training items" not in holds(cli)


@pytest.mark.parametrize(
    ("task", "labels", "expected"),
    [("regression", [0.5, 1.5, 2.5, 3.5], 1.5), ("multilabel", [["a"], ["a", "b"], ["b"], ["a"]], "a|b")],
)
def test_the_label_suits_the_task_and_a_test_item_is_never_the_nearest(task, labels, expected, cli):
    known = {"content": ["wheat crop", "bank loan", "port ship", "wheat barn"], "label": labels}
    test = {"content": ["bank loan port"], "label": labels[:1]}
    stages = samples.TEXT_STAGES | {"models": {"svm": {"type": "knn", "input": "linear"}}}
    seqsvm.run({"data": {"train": known, "test": test, "task": task}, **stages}, "run")
    assert nearest(cli, test["content"])[0]["label"] == expected


def test_a_file_of_weights_keeps_nothing_unasked_and_says_what_to_set(cli):
    seqsvm.run(samples.text_pipeline(samples.documents(60)), "run")
    assert "no training items" in holds(cli)
    Path("new.txt").write_text("wheat\n")
    for model in MODEL, FOLDER / "1/models/text-svm.seqsvm":
        assert "models.svm.keep_items: true" in " ".join(
            cli("predict", model, "new.txt", "--nearest", code=2).err.split()
        )


def test_the_default_model_can_be_told_to_keep_nothing(cli):
    models = ONLY_SVM["models"] | {"svm": {"keep_items": False}}
    train({"train": samples.documents(60)}, preset="quick", models=models)
    assert "no training items" in holds(cli)


def test_vectors_cannot_be_kept():
    data = {"train": {"content": np.eye(4), "label": list("aabb")}}
    with pytest.raises(seqsvm.Error, match="only text and sequences"):
        seqsvm.run({"data": data, "models": {"svm": {"type": "svm", "keep_items": True}}})


@pytest.mark.parametrize("name", ["homologues-svm", "nearest-svm"])
def test_a_stored_file_still_gives_it(name, cli):
    known = (samples.families(4, 2) if name == "homologues-svm" else samples.documents(6))["content"][3]
    (found,) = nearest(cli, [known], FOLDER / f"1-homology/models/{name}.seqsvm")
    assert found["similarity"] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("keep_items", "is_kept"), [(None, False), (True, True)])
def test_very_many_items_are_kept_only_on_request(monkeypatch, tmp_path, keep_items, is_kept):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kept_items, "MOST_LETTERS_KEPT", 100)
    seqsvm.run(samples.text_pipeline(samples.documents(60), type="knn", keep_items=keep_items), "run")
    assert (read_model(Path(MODEL)).training_items is not None) == is_kept
