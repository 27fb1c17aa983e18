"""The gapped k-mer kernel, against its definitions."""

import re
from collections import Counter
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from numpy.testing import assert_allclose, assert_array_equal

import seqsvm
from seqsvm.core import memory
from seqsvm.kernels import GappedKmer
from tests.explain.models import explain_items, explain_model, trained
from tests.kernels import slow

_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def words(string, length, alphabet, both_strands):
    found = slow.windows(string, length, alphabet)
    return found + [word.translate(_COMPLEMENT)[::-1] for word in found] if both_strands else found


def by_mismatches(strings, length, k, alphabet, both_strands):
    """gkm-SVM's form: two words that agree in `n` places share C(n, k) gapped k-mers."""
    each = [words(string, length, alphabet, both_strands) for string in strings]
    return [[sum(comb(sum(map(str.__eq__, u, v)), k) for u in x for v in y) for y in each] for x in each]


@pytest.mark.parametrize(
    ("alphabet", "both_strands"), [("dna", True), ("dna", False), ("protein", False), ("text", False)]
)
@settings(derandomize=True, deadline=None, max_examples=20)
@given(data=strategies.data(), length=strategies.integers(1, 6))
def test_all_masks_give_the_sum_over_pairs_of_words(alphabet, both_strands, data, length):
    strings, k = data.draw(slow.strings_in(alphabet)), data.draw(strategies.integers(1, length))
    kernel = GappedKmer(l=length, k=k, alphabet=alphabet, reverse_complement=both_strands, normalize=False)
    expected = np.array(by_mismatches(strings, length, k, alphabet, both_strands))
    assert_array_equal(kernel.gram(strings), expected)
    norms = np.sqrt(np.maximum(np.diag(expected), 1))
    cosines = expected / np.outer(norms, norms)
    assert_allclose(kernel.replace(normalize=True).gram(strings, strings[:2]), cosines[:, :2], atol=1e-12)


def test_a_sample_counts_just_its_masks():
    strings = slow.random_strings(0, 60, "AACGT", 0, 90)
    kernel = GappedKmer(l=7, k=4, masks=5, seed=3, alphabet="dna", normalize=False)
    masks = [shape.offsets for shape in kernel.shapes(4)]
    assert len(set(masks)) == 5
    for both_strands in False, True:
        counts = [
            Counter(
                (mask, *(w[at] for at in mask)) for mask in masks for w in words(s, 7, "dna", both_strands)
            )
            for s in strings
        ]
        found = kernel.replace(reverse_complement=both_strands).gram(strings)
        assert_array_equal(found, slow.products(counts, counts))


def test_a_sample_follows_its_seed_and_holds_no_shifted_copies():
    samples = [[shape.offsets for shape in GappedKmer(masks=24, seed=seed).shapes(4)] for seed in (0, 1)]
    assert samples[0] != samples[1]
    for masks in samples:
        assert len({tuple(offset - mask[0] for offset in mask) for mask in masks}) == 24
    assert len(GappedKmer(masks=1000).shapes(4)) == 330


def test_a_seed_always_gives_the_masks_that_stored_models_were_trained_on():
    assert [shape.offsets for shape in GappedKmer(l=6, k=3, masks=3).shapes(4)] == [
        (0, 1, 4),
        (0, 4, 5),
        (1, 3, 4),
    ]


def test_only_a_few_masks_are_counted_at_once(monkeypatch):
    strings = slow.random_strings(0, 200, slow.DNA, 300, 301)
    kernel = GappedKmer(masks=80, alphabet="dna")
    points = kernel.apply(None, strings)
    assert points.total_scratch_bytes() == 40 * points.scratch_bytes() > 2**26
    expected = kernel.gram(strings[:3], strings)
    monkeypatch.setattr(memory, "headroom", lambda: 10**7)
    block = np.empty((3, 200))
    points.take(np.arange(3)).cross(points, block)
    assert_array_equal(block, expected)
    assert all(part.scratch.counts is None for part in points.summands())
    with pytest.raises(seqsvm.Error, match="sample fewer masks"):
        points.features()


@pytest.mark.parametrize(("given", "problem"), [({"l": 5}, "lower k"), ({"l": 30}, "limit of 10,000")])
def test_impossible_settings_are_refused(given, problem):
    with pytest.raises(seqsvm.Error, match=problem):
        GappedKmer(**given)


def test_it_needs_a_whole_word():
    assert GappedKmer(l=9, k=2).shortest_input == 9


def test_a_saved_model_shows_the_motif_on_whichever_strand_its_mask_reads(tmp_path):
    backgrounds = slow.random_strings(0, 120, slow.DNA, 24, 25)
    sequences = [s[:12] + "TTGCTT" + s[12:] if row % 2 else s for row, s in enumerate(backgrounds)]
    kernel = {"type": "gapped_kmer", "l": 6, "k": 5, "masks": 1, "reverse_complement": True}
    model = trained(
        sequences,
        ["no", "yes"] * 60,
        {"type": "svm", "input": "kernel"},
        kernels={"kernel": kernel},
        kind="dna",
    )
    model.save(tmp_path / "model")
    loaded = seqsvm.load(tmp_path / "model")
    assert_allclose(loaded.decision_function(sequences), model.decision_function(sequences), atol=1e-5)
    best = [word for word, _ in explain_model(loaded).categories["yes"][0].positive[:2]]
    for strand in "TTGCTT", "AAGCAA":
        assert any(re.search(word.strip("."), strand) for word in best)
    (item,) = explain_items(loaded, sequences[1:2], "yes")
    assert item.bias + item.tracks[0].values.sum() == pytest.approx(item.score, abs=1e-5)
