"""The order in which to label items."""

import numpy as np
import pytest

import seqsvm
from seqsvm.core.items import Items
from seqsvm.labelling import selection
from seqsvm.labelling.selection import covering_order, label_next
from seqsvm.model.file import read_model
from tests.samples import documents, tagged_documents, text_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:.*near-duplicate")

SURE = ["wheat barley harvest soil", "bank loan rates credit", "port cargo tanker dock"]
TORN = ["wheat harvest bank loan", "port cargo credit bond"]


def trained(folder, columns):
    seqsvm.run(text_pipeline(columns, columns), folder)
    return read_model(folder / "models" / "svm.seqsvm")


def ordered(model, texts, most=100):
    return [texts[row] for row in label_next(model, Items(texts, {"content": texts}), most)]


@pytest.mark.parametrize("seed", range(3))
def test_the_lazy_order_is_that_of_trying_every_item_at_every_step(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(40, 6)), random.random(40)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    similarities, order = points @ points.T, []
    while len(order) < 25:
        left = [item for item in range(40) if item not in order]
        order.append(max(left, key=lambda item: similarities[[*order, item]].max(axis=0) @ weights))
    assert covering_order(similarities, weights, 25).tolist() == order


def test_near_copies_of_one_uncertain_item_do_not_crowd_out_another(tmp_path):
    copies = [f"{TORN[0]} {word}" for word in ("xa", "xb", "xc", "xd")]  # the model knows none of those words
    order = ordered(trained(tmp_path, documents()), ["", *copies, TORN[1], SURE[0]])
    assert sorted(order[:2]) == [TORN[1], copies[0]]
    assert order[-1] == ""


def test_only_the_least_certain_are_shortlisted_and_the_rest_follow(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "SHORTLIST", 2)
    model = trained(tmp_path, documents())
    order = ordered(model, SURE + TORN)
    assert (set(order[:2]), set(order[2:])) == (set(TORN), set(SURE))
    assert ordered(model, SURE + TORN, most=3) == order[:3]


def test_in_multilabel_data_two_clear_topics_are_no_doubt(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "SHORTLIST", 1)
    faint = "wheat the said today report week new after more"
    assert ordered(trained(tmp_path, tagged_documents()), [f"{SURE[0]} {SURE[1]}", faint], most=1) == [faint]
