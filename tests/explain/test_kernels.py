"""Each kind of kernel gives the explanation that it can."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import seqsvm
from seqsvm.extend import Flow, Kernel
from seqsvm.kernels import Mismatch
from seqsvm.kernels.counting import windowed
from seqsvm.kernels.explaining import ScoreTerm
from seqsvm.kernels.linear import VectorPoints
from tests.explain.models import MOTIFS, explain_items, explain_model, proteins, trained
from tests.extend.registry import only_in_this_module
from tests.kernels import slow

NEW = proteins(3, seed=1)[0]


def saved_and_not(kernels, folder, machine="svm", count=30):
    model = trained(*proteins(count), {"type": machine, "input": "kernel"}, kernels=kernels)
    model.save(folder / "model")
    return seqsvm.load(folder / "model"), model


def assert_adds_up(model):
    found = explain_items(model, NEW, "bound")
    totals = [item.bias + sum(listing.total for listing in item.listings) for item in found]
    assert totals == pytest.approx(model.decision_function(NEW)[:, 0], abs=1e-5)
    return found


def test_a_repaired_kernel_is_explained_by_the_training_items_that_it_holds(tmp_path):
    kernels = {"edits": {"type": "edit", "scale": 20}, "kernel": {"type": "repair", "input": "edits"}}
    sequences = proteins(30)[0]
    for model in saved_and_not(kernels, tmp_path, "ridge"):
        assert_adds_up(model)
        (item,) = explain_items(model, sequences[3:4], "bound")
        assert item.listings[0].positive[0][0] == f"training item 4: {sequences[3][:24]}…"
        assert explain_model(model).categories["bound"][0].unit == "support vectors"


def test_kmers_are_found_beneath_a_repair(tmp_path):
    kernels = {"words": {"type": "spectrum"}, "kernel": {"type": "repair", "input": "words"}}
    for model in saved_and_not(kernels, tmp_path):
        assert_adds_up(model)
        assert explain_model(model).categories["bound"][0].positive[0][0] in MOTIFS["bound"]


def test_each_part_of_a_sum_gives_residues_though_its_weights_are_too_many_to_keep(tmp_path, monkeypatch):
    monkeypatch.setattr(windowed, "MOST_WEIGHTS", 10)
    kernels = {
        "mismatch": {"type": "mismatch"},
        "pairs": {"type": "gappy_pair"},
        "edits": {"type": "edit"},
        "unused": {"type": "spectrum"},
        "kernel": {"type": "sum", "input": ["mismatch", "pairs", "edits", "unused"], "weights": [1, 1, 1, 0]},
    }
    model, _ = saved_and_not(kernels, tmp_path)
    item = assert_adds_up(model)[0]
    assert [listing.unit for listing in item.listings] == ["stretches", "stretches", "support vectors"]
    listings = explain_model(model).categories["bound"]
    assert [listing.unit for listing in listings] == ["k-mers", "k-mers", "support vectors"]
    assert listings[0].positive[0][0] in MOTIFS["bound"]


class Tryptophans(Kernel):
    """Its points fold into weights, but the stage says nothing of how to explain them."""

    type = "tryptophans"
    reads = (Flow.STRINGS,)

    def apply(self, state, *inputs):
        return VectorPoints(np.array([[string.count("W"), 1.0] for string in inputs[0]]).reshape(-1, 2))


registered = only_in_this_module(Tryptophans)


def test_a_kernel_that_says_nothing_is_explained_all_the_same(tmp_path):
    saved, unsaved = saved_and_not({"kernel": {"type": "tryptophans"}}, tmp_path)
    assert assert_adds_up(unsaved)[0].listings[0].unit == "support vectors"
    assert assert_adds_up(saved)[0].listings[0].unit == "kernels"
    assert explain_model(saved).categories["bound"][0].positive == []


def test_memory_does_not_grow_with_the_support_vectors_counts():
    kernel = Mismatch(k=8, m=1, alphabet="dna")

    def peak(count):
        support = kernel.apply(None, slow.random_strings(0, count, slow.DNA, 300, 301))
        coefficients = scipy.sparse.csr_array(np.random.default_rng(0).normal(size=(1, count)))
        explainer = kernel.explainer(None, ScoreTerm(coefficients, support))
        support.diagonal()  # measured on threads, whose number decides the peak
        tracemalloc.start()
        explainer.contributions(support.take(np.arange(1)), 0, 0)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2)  # so that compiling is not measured
    assert peak(800) < 1.2 * peak(200)  # the counts of the 600 more would take 50 MB
