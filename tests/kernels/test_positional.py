"""The positional kernel, against its definition."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from Bio.Align import substitution_matrices
from hypothesis import given, settings, strategies
from numpy.testing import assert_allclose

import seqsvm
from seqsvm.kernels import Positional, Rbf
from seqsvm.kernels.explaining import ScoreTerm
from tests.explain.models import explain_items, explain_model, trained
from tests.kernels import slow

BLOSUM = substitution_matrices.load("BLOSUM62")
PLACINGS = strategies.fixed_dictionaries(
    {
        "shift": strategies.sampled_from([1, 1, 2, 5]),
        "anchor": strategies.sampled_from(["start", "end", "center"]),
        "span": strategies.none() | strategies.integers(1, 12),
    }
)


def strands(string, kernel):
    if kernel.alphabet != "text":
        string = re.sub(r"[-\s]", "", string.upper()).rstrip("*")
    if kernel.alphabet == "dna":
        string = string.replace("U", "T")
    other = string.translate(str.maketrans("ACGT", "TGCA"))[::-1]
    return [string, other] if kernel.reverse_complement else [string]


def placed(string, length, kernel):
    """Each (bin, k-mer)'s share, by the triangle around the bin's centre."""
    counts, span = Counter(), kernel.span or 1000
    for strand in strands(string, kernel):
        origin = {"start": 0, "end": len(strand), "center": len(strand) // 2}[kernel.anchor]
        first = {"start": 0, "end": origin - span, "center": origin - span // 2}[kernel.anchor]
        for start in range(max(first, 0), min(first + span, len(strand)) - length + 1):
            word = strand[start : start + length]
            if slow.runs(word, kernel.alphabet) == [word]:
                for number in range(-len(strand) - 1, len(strand) + 2):
                    if (share := 1 - abs((start - origin) / kernel.shift - number)) > 0:
                        counts[number, word] += share
    return counts


def cosines(matrix):
    norms = np.sqrt(np.where(np.diag(matrix) > 0, np.diag(matrix), 1))
    return matrix / np.outer(norms, norms)


def by_definition(strings, kernel):
    counts = [[placed(string, length, kernel) for string in strings] for length in range(1, kernel.k + 1)]
    each = [slow.products(rows, rows) for rows in counts]
    return np.mean([cosines(matrix) for matrix in each], axis=0) if kernel.normalize else sum(each)


def assert_gives(kernel, strings, expected):
    assert_allclose(kernel.gram(strings), expected, atol=1e-9)
    assert_allclose(kernel.gram(strings, strings[:2]), expected[:, :2], atol=1e-9)


@pytest.mark.parametrize(
    ("alphabet", "both_strands"), [("dna", True), ("dna", False), ("protein", False), ("text", False)]
)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(data=strategies.data(), placing=PLACINGS, normalize=strategies.booleans())
def test_it_equals_a_brute_force_count(alphabet, both_strands, data, placing, normalize):
    strings = data.draw(slow.strings_in(alphabet))
    k = data.draw(strategies.integers(1, 2 if alphabet == "text" else 5))
    kernel = Positional(
        k=k, alphabet=alphabet, reverse_complement=both_strands, normalize=normalize, **placing
    )
    assert_gives(kernel, strings, by_definition(strings, kernel))


@pytest.mark.parametrize(("alphabet", "k"), [("dna", 20), ("protein", 9)])
def test_the_longest_kmers_do_not_overflow(alphabet, k):
    strings = ["T" * 30, "T" * 29 + "A", "Y" * 30, "A" + "Y" * 29]
    kernel = Positional(k=k, alphabet=alphabet, anchor="end")
    assert_gives(kernel, strings, by_definition(strings, kernel))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(strings=slow.strings_in("protein"), placing=PLACINGS, normalize=strategies.booleans())
def test_a_matrix_takes_the_place_of_identity(strings, placing, normalize):
    kernel = Positional(k=1, matrix="blosum62", normalize=normalize, **placing)
    scores = np.array([[BLOSUM[a, b] for b in slow.PROTEIN] for a in slow.PROTEIN])
    centred = scores - scores.mean(axis=0) - scores.mean(axis=1)[:, None] + scores.mean()

    def product(x, y):
        pairs = ((a, b, m * n) for (p, a), m in x.items() for (q, b), n in y.items() if p == q)
        return sum(times * centred[slow.PROTEIN.index(a), slow.PROTEIN.index(b)] for a, b, times in pairs)

    counts = [placed(string, 1, kernel) for string in strings]
    expected = np.array([[product(x, y) for y in counts] for x in counts], float)
    assert_gives(kernel, strings, cosines(expected) if normalize else expected)


def test_an_rbf_over_it_sees_the_few_differences_between_long_variants():
    (wild,) = slow.random_strings(0, 1, shortest=265, longest=266)
    sites = slow.random_strings(1, 30, shortest=4, longest=5)
    variants = [wild[:38] + letters + wild[42:] for letters in sites] + ["W" + wild[1:]]
    distances = np.array(
        [
            [
                sum(BLOSUM[a, a] + BLOSUM[b, b] - 2 * BLOSUM[a, b] for a, b in zip(x, y, strict=True))
                for y in variants[:8]
            ]
            for x in variants
        ]
    )
    inner = Positional(k=1, matrix="BLOSUM62", normalize=False)
    assert inner.apply(inner.fit(variants), variants).precise
    assert_allclose(Rbf(kernel=inner, sigma=5).gram(variants, variants[:8]), np.exp(-distances / 50), 1e-9)


def test_a_matrix_that_no_vectors_fit_still_gives_a_definite_kernel():
    table = substitution_matrices.load("PAM250")
    gram = Positional(k=1, matrix="PAM250", normalize=False).gram(list(slow.PROTEIN))
    scores = np.array([[table[a, b] for b in slow.PROTEIN] for a in slow.PROTEIN])
    found, wanted = (np.add.outer(np.diag(m), np.diag(m)) - 2 * m for m in (gram, scores))
    assert np.linalg.eigvalsh(gram)[0] > -1e-9
    assert 1e-6 < np.abs(found - wanted).max() < 0.1 * wanted.max()


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"matrix": "BLOSUM62"}, "set k to 1"),
        ({"matrix": "BLOSUM26", "k": 1}, "unknown matrix"),
        ({"matrix": "BLOSUM62", "k": 1, "alphabet": "dna"}, "no matrix for dna"),
        ({"matrix": "BLOSUM62", "k": 1, "alphabet": "text"}, "protein or DNA"),
        ({"k": 10}, "9 at most"),
        ({"first": 10}, "takes `span`"),
    ],
)
def test_impossible_settings_are_refused(given, problem):
    with pytest.raises(seqsvm.Error, match=problem):
        Positional(**given).gram(["ACGT"])


def test_a_saved_variant_model_predicts_as_it_did(tmp_path):
    variants = ["MTYK" + letters + "NGK" for letters in slow.random_strings(0, 40, shortest=2, longest=3)]
    kernels = {
        "letters": {"type": "positional", "k": 1, "matrix": "BLOSUM62", "normalize": False},
        "kernel": {"type": "rbf", "input": "letters", "sigma": 4},
    }
    fitness = [BLOSUM[variant[4], "L"] + row / 100 for row, variant in enumerate(variants)]
    ridge = {"type": "ridge", "input": "kernel"}
    model = trained(variants, fitness, ridge, kernels=kernels, kind="protein", task="regression")
    model.save(tmp_path / "model")
    predicted = seqsvm.load(tmp_path / "model").predict(variants)
    assert_allclose(predicted, model.predict(variants), atol=1e-9)
    assert np.corrcoef(predicted, fitness)[0, 1] > 0.9


def test_a_sequence_too_long_to_number_needs_a_span():
    strings = ["ACGT" * 2**19]
    with pytest.raises(seqsvm.Error, match="set its span"):
        Positional(k=1, alphabet="dna").gram(strings)
    assert Positional(k=1, alphabet="dna", span=8, normalize=False).gram(strings).item() == 8


@pytest.mark.parametrize(
    ("placing", "name"),
    [
        ({}, "TATAAA at 7"),
        ({"anchor": "end"}, "TATAAA at -15"),
        ({"anchor": "center"}, "TATAAA at -4 from the center"),
        ({"shift": 3}, "TATAAA at 5–9"),
        ({"shift": 3, "anchor": "end"}, "TATAAA at -17 to -13"),
    ],
)
def test_a_saved_model_names_the_motif_and_its_position(tmp_path, placing, name):
    backgrounds = slow.random_strings(0, 80, slow.DNA, 21, 22)
    sequences = [s[:6] + "TATAAA" + s[12:] if row % 2 else s for row, s in enumerate(backgrounds)]
    kernel = {"type": "positional", "k": 6, **placing}
    model = trained(
        sequences,
        ["no", "yes"] * 40,
        {"type": "svm", "input": "kernel"},
        kernels={"kernel": kernel},
        kind="dna",
    )
    model.save(tmp_path / "model")
    loaded = seqsvm.load(tmp_path / "model")
    assert_allclose(loaded.decision_function(sequences), model.decision_function(sequences), atol=1e-5)
    assert explain_model(loaded).categories["yes"][0].positive[0][0] == name
    (item,) = explain_items(loaded, sequences[1:2], "yes")
    shares = item.tracks[0].values
    assert item.bias + shares.sum() == pytest.approx(item.score, abs=1e-5)
    assert set(np.argsort(-shares)[:4]) <= set(range(6, 12))


@pytest.mark.parametrize("kernel", [Positional(k=3, shift=2), Positional(k=1, matrix="BLOSUM62")])
def test_explanations_are_the_same_when_the_weights_do_not_fit(kernel):
    strings = slow.random_strings(0, 12, "ACDKX-", 0, 20)
    state = kernel.fit(strings)
    support, batch = kernel.apply(state, strings[:9]), kernel.apply(state, strings[9:])
    coefficients = np.random.default_rng(0).normal(size=(2, 9))
    term = ScoreTerm(scipy.sparse.csr_array(coefficients), support)
    roomy, tight = kernel.explainer(state, term), kernel.explainer(state, replace(term, room=1))
    assert tight.heaviest(1, 5).names == roomy.heaviest(1, 5).names
    for row, score in enumerate(kernel.gram(strings[9:], strings[:9]) @ coefficients[1]):
        shares = tight.contributions(batch, row, 1).values
        assert_allclose(shares, roomy.contributions(batch, row, 1).values, atol=1e-12)
        assert shares.sum() == pytest.approx(score)
