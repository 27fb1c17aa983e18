"""Telling strangers from members."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqsvm
from seqsvm.training.familiarity.cuts import outlier_gauge, parting_gauge
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def topics(numbers, each, seed):
    """Documents whose topics have words of their own, with a few of any topic's among common ones."""
    rng = np.random.default_rng(seed)
    words = np.array([[f"{first}{second}ing" for second in "aeiou"] for first in "bcdfghjklm"])
    texts = [
        " ".join(
            [*rng.choice(words[number], 4), *rng.choice(words.ravel(), 1), *rng.choice(samples.FILLER, 5)]
        )
        for number in numbers
        for _ in range(each)
    ]
    return {"content": texts, "label": [f"topic {number}" for number in numbers for _ in range(each)]}


def share_unfamiliar(model, items):
    return np.mean(model.familiarity(items) < 0.5)


def clues(model):
    return [clue.tag for clue in model._predictor.familiarity.clues]


@pytest.mark.parametrize("settings", [{}, {"probabilities": True}])
def test_items_of_unknown_classes_are_unfamiliar(settings):
    members, strangers = topics(range(7), 40, seed=1), topics(range(7, 10), 60, seed=2)["content"]
    model = seqsvm.run(samples.text_pipeline(topics(range(7), 40, seed=0), members, **settings)).models["svm"]
    assert share_unfamiliar(model, members["content"]) < 0.05
    assert share_unfamiliar(model, strangers) > 0.85
    assert None not in model.predict(strangers)
    withheld = [label is None for label in model.predict(strangers, abstain=True)]
    assert withheld == list(model.familiarity(strangers) < 0.5)


@pytest.mark.parametrize("classes", [2, 3])
def test_where_classes_cover_everything_hard_cases_are_familiar_and_gibberish_is_not(classes):
    train, test = (samples.documents(300, seed, noise=0.7, classes=classes) for seed in (0, 1))
    run = seqsvm.run({"data": {"train": train, "test": test}, "preset": "quick"})
    assert run.metrics["models"]["svm"]["accuracy"] < 0.8
    for model in run.models.values():
        assert share_unfamiliar(model, test["content"]) < 0.03
        gibberish = ["xkcd qwfp the zzyzx arst bank oien dhneio", "el banco dijo que hoy no, new", "qqq"]
        assert share_unfamiliar(model, gibberish) == 1


def test_multilabel_items_with_no_label_are_familiar():
    train, test = (samples.tagged_documents(300, seed) for seed in (0, 1))
    model = seqsvm.run(samples.text_pipeline(train, test)).models["svm"]
    unlabelled = [text for text, labels in zip(test["content"], test["label"], strict=True) if not labels]
    assert share_unfamiliar(model, unlabelled) < 0.05
    stranger = ["wheat " + "zzyzx qwfp " * 9]
    assert (model.predict(stranger), model.predict(stranger, abstain=True)) == ([["farm"]], [[]])


def test_far_vectors_are_unfamiliar_to_every_model():
    rows = np.random.default_rng(0).normal(size=(400, 4))
    train, test = ({"content": part, "label": part[:, 0] > 0} for part in np.split(rows, 2))
    for model in seqsvm.run({"data": {"train": train, "test": test}, "preset": "quick"}).models.values():
        assert share_unfamiliar(model, test["content"]) < 0.03
        assert share_unfamiliar(model, np.array([[30.0, 0, 0, 0], [0, -12, 0, 12]])) == 1


def protein_model(train):
    kernels = {
        "hits": {"type": "homology"},
        "pairs": {"type": "spectrum", "k": 2},
        "both": {"type": "sum", "input": ["hits", "pairs"]},
    }
    data = {"train": train, "test": {key: column[:3] for key, column in train.items() if key != "id"}}
    models = {"svm": {"type": "svm", "input": "both", "probabilities": True}}
    return seqsvm.run({"data": data, "kernels": kernels, "models": models}).models["svm"]


def test_where_classes_are_families_a_member_needs_a_homologue():
    rng, train = np.random.default_rng(1), samples.families(count=6, size=6)
    relatives = [samples.mutated(rng, protein, 0.2, samples.AMINO_ACIDS) for protein in train["content"]]
    shuffled = ["".join(rng.permutation(list(protein))) for protein in relatives]
    orphans = samples.proteins(12)["content"]  # a quarter of the members have no homologue
    train = {"content": train["content"] + orphans, "label": train["label"] + train["label"][:12]}
    model = protein_model(train)
    assert "match_in_class" in clues(model)
    assert model.predict(relatives, abstain=True) == train["label"][:36]
    assert model.predict([*shuffled, "Q" * 80], abstain=True) == [None] * 37


def test_where_classes_are_not_families_no_homologue_is_needed():
    model = protein_model(samples.proteins(90))
    assert "match_in_class" not in clues(model)
    assert share_unfamiliar(model, samples.proteins(90, seed=1)["content"]) < 0.06
    assert share_unfamiliar(model, ["Q" * 60]) == 1


def test_closeness_is_the_same_from_weights_and_from_support_vectors(tmp_path):
    train, new = samples.documents(90, noise=0.5), samples.documents(20, seed=1)["content"]
    model = seqsvm.run(samples.text_pipeline(train, samples.documents(6))).models["svm"]
    model.save(tmp_path / "svm.seqsvm")
    saved = seqsvm.load(tmp_path / "svm.seqsvm")
    assert saved._predictor.learned.reference is None
    items, _ = seqsvm.data.in_memory.checked_items(new, model._predictor.reading)
    points = model._predictor.transform(items)["svm"]
    expected = (points.features() @ model._predictor.learned.reference.features().T).mean(axis=1)
    for each in (model, saved):
        np.testing.assert_allclose(
            each._predictor.learned.outputs_and_overlaps(points, 20)[1], expected, 1e-5
        )
    np.testing.assert_allclose(saved.familiarity(new), model.familiarity(new), atol=1e-6)


EVIDENCE = st.lists(st.integers(-20, 20).map(float), min_size=1, max_size=200).map(np.array)


@given(EVIDENCE, EVIDENCE)
def test_a_gauge_rises_and_turns_few_members_away(members, strangers):
    for gauge, most in [(parting_gauge(members, strangers), 0.05), (outlier_gauge(members[members != 0]), 0)]:
        if gauge is not None:
            readings = gauge.read(np.arange(-99.0, 99))
            assert (readings[0], readings[-1]) == (0, 1)
            assert (np.diff(readings) >= 0).all()
            assert np.sum(gauge.read(members[members != 0]) < 0.5) <= most * len(members)


def test_the_cut_between_two_normals_is_where_strangers_are_thrice_as_dense():
    members, strangers = np.random.default_rng(0).normal([[4], [0]], 1, (2, 200_000))
    assert parting_gauge(members, strangers).cut == pytest.approx(2 - np.log(3) / 4, abs=0.06)
    assert np.mean(members < parting_gauge(members, strangers + 3).cut) == pytest.approx(0.0025, abs=1e-4)


def test_a_batch_is_compared_with_the_training_items():
    members, strangers = topics(range(7), 30, seed=1), topics([8], 30, seed=2)["content"]
    model = seqsvm.run(samples.text_pipeline(topics(range(7), 40, seed=0), members)).models["svm"]

    def heard(items):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model.predict(items)
        return [str(warning.message) for warning in caught]

    assert heard(members["content"]) == heard(members["content"][::20]) == heard(strangers[:1]) == []
    (many,) = heard(members["content"] + strangers)
    assert "of 240 items" in many
    assert "are unfamiliar" in many
    (mix,) = heard(topics([3], 80, seed=3)["content"])
    assert "topic 3 has 100% of them, against 14%" in mix
