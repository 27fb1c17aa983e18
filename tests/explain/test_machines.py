"""A machine that says nothing of itself, as a plugin's may not, is still explained."""

from dataclasses import replace

import numpy as np
import pytest

from seqsvm import Model
from seqsvm.core.arrays import Floats, dense
from seqsvm.core.errors import Error
from seqsvm.learners.machine import Machine
from seqsvm.learners.terms import Terms
from tests.explain.models import documents, explain_items, explain_model, trained, word_model


class Plain(Machine):
    """`Σ weights · inputs + 1`, on features or on kernel values."""

    weights: Floats

    def outputs(self, inputs, rows):
        every = np.arange(inputs.shape[1])
        values = inputs.block(rows, every) if hasattr(inputs, "block") else dense(inputs[rows])
        return values @ self.weights + 1


class Talkative(Plain):
    about_weights = "Its own words."

    def output_terms(self, output, names):
        return Terms("rules", np.array([2.0]), lambda _: f"much {names.feature(0)}")


def with_machine(model, machine):
    predictor = model._predictor
    return Model(replace(predictor, learned=replace(predictor.learned, machine=machine)))


@pytest.fixture(scope="module")
def on_words():
    texts, stages = ["aa bb", "aa", "bb cc", "cc"], {"words": {"type": "words"}}
    return trained(texts, list("xxyy"), {"type": "naive_bayes", "input": "words"}, features=stages)


def test_features_are_explained_by_leaving_each_out(on_words):
    model = with_machine(on_words, Plain(np.array([[2.0, 0], [-3, 0], [5, 0]])))
    (item,) = explain_items(model, ["aa bb aa"], "x")
    assert (item.score, item.bias) == (2, 1)
    assert (item.listings[0].positive, item.listings[0].negative) == ([("aa", 4)], [("bb", -3)])
    assert item.tracks[0].values.tolist() == [1, 1, 0, -1.5, -1.5, 0, 1, 1]
    assert "set to 0" in item.method
    with pytest.raises(Error, match="give it items"):
        explain_model(model)


def test_kernel_values_are_explained_by_training_item():
    texts, labels = documents(9)
    weights = np.zeros((9, 3))
    weights[4, 0] = 7
    (item,) = explain_items(
        with_machine(word_model(texts, labels, type="knn"), Plain(weights)), [texts[4]], "grain"
    )
    ((name, value),) = item.listings[0].positive
    assert name.startswith("5: ") and (value, item.bias) == pytest.approx((7, 1), abs=1e-5)


def test_a_machine_can_give_terms_of_its_own(on_words):
    found = explain_model(with_machine(on_words, Talkative(np.zeros((3, 2)))))
    (listing,) = found.categories["x"]
    assert (found.method, listing.unit, listing.positive) == ("Its own words.", "rules", [("much aa", 2)])
