from itertools import combinations, pairwise

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from seqsvm.core.errors import Error
from seqsvm.kernels.alignment import lanes, wide
from seqsvm.kernels.alignment.edit import Edit
from seqsvm.kernels.alignment.local import AlignmentPoints, LocalAlignment

BLOSUM62 = substitution_matrices.load("BLOSUM62")
RAW = LocalAlignment(normalize=False)


def protein(length, seed):
    return "".join(np.random.default_rng(seed).choice(list("ACDEFGHIKLMNPQRSTVWY"), length))


def enumerated(x, y, beta, gap_open, gap_extend):
    """An alignment pairs some positions of x with as many of y, in order."""

    def gaps(positions):
        return sum(gap_open + gap_extend * (b - a - 2) for a, b in pairwise(positions) if b > a + 1)

    scores = [
        sum(BLOSUM62[x[i]][y[j]] for i, j in zip(left, right, strict=True)) - gaps(left) - gaps(right)
        for size in range(1, min(len(x), len(y)) + 1)
        for left in combinations(range(len(x)), size)
        for right in combinations(range(len(y)), size)
    ]
    return logsumexp(beta * np.array([0, *scores])) / beta


def in_logarithms(x, y):
    """Saigo's recurrence at the default settings, one anti-diagonal at a time."""
    scores = np.array([[BLOSUM62[a][b] for b in BLOSUM62.alphabet] for a in x])
    scores = scores[:, [BLOSUM62.alphabet.index(b) for b in y]] / 2
    m, down, across = np.full((3, len(x) + 1, len(y) + 1), -np.inf)
    for total in range(2, len(x) + len(y) + 1):
        i = np.arange(max(1, total - len(y)), min(len(x), total - 1) + 1)
        j = total - i
        before = [np.zeros(len(i)), m[i - 1, j - 1], down[i - 1, j - 1], across[i - 1, j - 1]]
        m[i, j] = scores[i - 1, j - 1] + np.logaddexp.reduce(before)
        down[i, j] = np.logaddexp(m[i - 1, j] - 5.5, down[i - 1, j] - 0.5)
        across[i, j] = np.logaddexp(np.logaddexp(m[i, j - 1], down[i, j - 1]) - 5.5, across[i, j - 1] - 0.5)
    return 2 * np.logaddexp(0, logsumexp(m))


@given(
    st.lists(st.text("AWCKXB", max_size=6), min_size=1, max_size=3),
    st.sampled_from([0.1, 0.5, 4, 100]),
    st.sampled_from([(11, 1), (2, 0.5), (0, 0), (5000, 1)]),
)
def test_it_sums_over_every_alignment(strings, beta, gaps):
    kernel = LocalAlignment(beta=beta, gap_open=gaps[0], gap_extend=gaps[1], normalize=False)
    expected = [[enumerated(x, y, beta, *gaps) for y in strings] for x in strings]
    np.testing.assert_allclose(kernel.gram(strings), expected, rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose(kernel.gram(strings, strings, dtype="float32"), expected, rtol=1e-5, atol=1e-6)


def test_a_large_beta_gives_the_smith_waterman_score():
    aligner = PairwiseAligner(
        mode="local", open_gap_score=-11, extend_gap_score=-1, substitution_matrix=BLOSUM62
    )
    x = protein(80, 0)
    others = [protein(60, 1), x[5:30] + x[34:], x[:40] + "GGG" + x[40:]]
    found = LocalAlignment(beta=500, normalize=False).gram([x], others)[0]
    np.testing.assert_allclose(found, [aligner.score(x, y) for y in others], atol=0.01)


@pytest.mark.parametrize("piecemeal", [False, True])
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-6), ("float64", 1e-11)])
def test_homologues_beyond_each_range_of_floats_are_exact(dtype, tolerance, piecemeal, monkeypatch):
    if piecemeal:
        monkeypatch.setattr(lanes, "_STEPS_PER_CALL", 5000)
        monkeypatch.setattr(wide, "_CELLS_PER_CALL", 5000)
    first, second = protein(300, 0), protein(350, 1)
    # With the domains swapped, the better alignment starts only after the worse has overflowed.
    others = [protein(50, 2), first[:15], first[:100], second + first]
    expected = [in_logarithms(first + second, other) for other in others]
    np.testing.assert_allclose(RAW.gram([first + second], others, dtype=dtype)[0], expected, rtol=tolerance)


def test_identical_long_proteins_are_finite():
    long = protein(5000, 0)
    assert RAW.gram([long], [long])[0, 0] >= sum(BLOSUM62[letter][letter] for letter in long)


@pytest.mark.parametrize("kernel", [LocalAlignment(), Edit(scale=20)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_entry_does_not_depend_on_its_batch(kernel, dtype, monkeypatch):
    monkeypatch.setattr(AlignmentPoints, "cells_per_tile", 10**5)
    strings = [protein(n * 7 % 60, n % 9) for n in range(70)] + [protein(7, 1)] * 2
    cross = kernel.gram(strings[::-1], strings, dtype=dtype)[::-1]
    for row, column in np.random.default_rng(0).integers(len(strings), size=(30, 2)):
        assert kernel.gram([strings[row]], [strings[column]], dtype=dtype)[0, 0] == cross[row, column]
    gram = kernel.gram(strings, dtype=dtype)
    assert (gram == gram.T).all()
    np.testing.assert_allclose(gram, cross, rtol=100 * np.finfo(dtype).eps)


def test_normalised_it_is_one_for_an_item_and_zero_for_an_empty_one():
    strings = ["MKVLW", "MKILW", "--*"]
    raw, gram = RAW.gram(strings), LocalAlignment().gram(strings)
    assert gram[0, 1] == pytest.approx(raw[0, 1] / np.sqrt(raw[0, 0] * raw[1, 1]))
    assert gram.diagonal().tolist() == [1, 1, 0]
    assert not gram[2].any()


@pytest.mark.parametrize(
    ("settings", "messy", "clean"),
    [
        ({}, "1 mk--vl\nw*", "MKVLW"),
        ({}, "MKUéOW", "MKXXXW"),
        ({"first": 2}, "M-KVLW", "MK"),
        ({"last": 2}, "MKVLW*", "LW"),
        ({"first": 1, "last": 2}, "MKVLW", "MLW"),
        ({"first": 4, "last": 4}, "MKVLW", "MKVLW"),
        ({"alphabet": "dna"}, "acgu?", "ACGTN"),
    ],
)
def test_sequences_are_cleaned_and_cut(settings, messy, clean):
    plain = RAW.replace(alphabet=settings.get("alphabet", "protein"))
    assert RAW.replace(**settings).gram([messy]) == plain.gram([clean])


def test_a_matrix_without_x_scores_it_as_an_average_letter():
    mean = np.mean(np.array(substitution_matrices.load("GONNET1992")["W"]))
    found = RAW.replace(matrix="gonnet1992").gram(["X"], ["W"])[0, 0]
    assert found == pytest.approx(2 * np.log1p(np.exp(mean / 2)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"matrix": "BLOSUM63"}, "did you mean BLOSUM62"),
        ({"matrix": "NUC.4.4"}, "no matrix for protein"),
        ({"alphabet": "text"}, "protein or DNA"),
    ],
)
def test_unusable_settings_are_explained(settings, message):
    with pytest.raises(Error, match=message):
        LocalAlignment(**settings).gram(["MKV"])


def levenshtein(x, y):
    row = list(range(len(y) + 1))
    for i, a in enumerate(x, 1):
        above, row = row, [i]
        for j, b in enumerate(y, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (a != b)))
    return row[-1]


@given(st.lists(st.text("aAb é語", max_size=12), min_size=1, max_size=5))
def test_edit_follows_the_levenshtein_distance(strings):
    distances = np.array([[levenshtein(x, y) for y in strings] for x in strings])
    np.testing.assert_allclose(Edit(scale=3, alphabet="text").gram(strings), np.exp(-distances / 3))
