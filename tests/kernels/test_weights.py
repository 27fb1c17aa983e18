import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

from seqsvm.core.errors import Error
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.counting import windowed
from seqsvm.kernels.counting.gappy_pair import GappyPair
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.derived.combinations import Sum
from seqsvm.kernels.derived.cosine import Cosine
from tests.kernels import slow

KERNELS = [
    Spectrum(),
    Spectrum(k=7, normalize=False),
    Spectrum(k=4, alphabet="text", fold_text=True),
    Spectrum(alphabet="dna", reverse_complement=True, first=9, last=9),
    Mismatch(k=2, m=1),
    Mismatch(alphabet="dna"),
    Mismatch(k=4, alphabet="text"),
    GappyPair(max_distance=8),
    Cosine(kernel=GappyPair(normalize=False)),
    Sum(kernels=[Spectrum(), Mismatch(k=4)], weights=[2, 0.5]),
]


def folded(kernel, support, coefficients, items):
    fitted, points = fit_kernel(kernel, support)
    return fitted.points(items), points.collapse(scipy.sparse.csr_array(coefficients, dtype=float))


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_positions_add_up_to_the_score(kernel):
    support, items = slow.random_strings(0, 9, "ACG"), [*slow.random_strings(1, 3, "AAACCGgX- "), "", "X"]
    coefficients = np.random.default_rng(0).normal(size=(2, 9))
    points, weights = folded(kernel, support, coefficients, items)
    expected = kernel.gram(items, support) @ coefficients.T
    for item, string in enumerate(items):
        shares = points.by_position(weights, item, 1)
        assert len(shares) == len(string)
        assert shares.sum() == pytest.approx(expected[item, 1], abs=1e-9)
    assert_allclose(points.score(weights), expected, atol=1e-9)


def test_shares_fall_on_the_inputs_own_letters():
    points, weights = folded(Spectrum(normalize=False), ["LQE"], [[3]], ["aa-l-qEXLQ*"])
    assert points.by_position(weights, 0, 0).tolist() == [0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("kernel", "best"),
    [(Spectrum(k=5), "WCHMW"), (Mismatch(), "WCHMW"), (Spectrum(k=5, alphabet="text"), "WCHMW"),
     (Sum(kernels=[Spectrum(k=5), Mismatch()]), "WCHMW"), (GappyPair(), "W")],
)  # fmt: skip
def test_a_planted_motif_is_heaviest(kernel, best):
    background = slow.random_strings(0, 40, "ADEFGIKL")
    support = [x[:9] + "WCHMW" + x[9:] for x in background] + background
    points, weights = folded(kernel, support, [[1] * 40 + [-1] * 40], [])
    assert points.heaviest(weights, 0, 3)[0][0] == best


def test_a_kmer_weighs_what_it_scores_alone():
    kernel, support = Mismatch(k=3, normalize=False), slow.random_strings(0, 4, "ACDE")
    points, weights = folded(kernel, support, [[1, -2, 3, -1]], [])
    words, values = zip(*points.heaviest(weights, 0, 10), strict=True)
    assert_allclose(values, kernel.gram(words, support) @ [1, -2, 3, -1])
    assert list(values) == sorted(values, reverse=True)


def test_pairs_are_spelled_with_their_gaps_and_strands_once():
    points, weights = folded(GappyPair(), ["CAAAAAAAW"], [[1]], [])
    assert {"C", "CA", "C..A", "C.{7}W"} <= dict(points.heaviest(weights, 0, 99)).keys()
    points, weights = folded(Spectrum(alphabet="dna", reverse_complement=True), ["GTT"], [[1]], [])
    assert [word for word, _ in points.heaviest(weights, 0, 9)] == ["AAC"]


def test_huge_weights_are_declined(monkeypatch):
    monkeypatch.setattr(windowed, "MOST_WEIGHTS", 10)
    assert folded(Sum(kernels=[Spectrum()]), ["ACDEFGHIK"], [[1]], [])[1] is None


@pytest.mark.parametrize("keys", [[[0, 8000]], [[1, 0]], [[0, -1]], [[0, 0, 0]]])
def test_altered_weights_are_refused_before_compiled_code_reads_them(keys):
    with pytest.raises(Error):
        Spectrum().apply(None, ["ACD"]).score(windowed.WindowWeights(np.array(keys), np.ones((1, 1))))
