from itertools import product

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
from seqsvm.kernels.counting.weights import WindowWeights
from seqsvm.kernels.derived.combinations import Sum
from seqsvm.kernels.explaining import ScoreTerm
from seqsvm.kernels.linear import Linear, VectorPoints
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
    Mismatch(k=8, m=1),
]


@pytest.fixture(params=["weights", "support", "no room"])
def explained(request):
    """A kernel's explainer and some items' points, for each way in which it can come by its weights."""

    def explained(kernel, support, coefficients, items=()):
        fitted, points = fit_kernel(kernel, support)
        sparse = scipy.sparse.csr_array(np.array(coefficients, float))
        term = {
            "weights": ScoreTerm(sparse, None, points.collapse(sparse)),
            "support": ScoreTerm(sparse, points),
            "no room": ScoreTerm(sparse, points, room=1),
        }[request.param]
        return kernel.explainer(fitted.state, term), fitted.points(items)

    return explained


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_positions_add_up_to_the_score(kernel, explained):
    support, items = slow.random_strings(0, 9, "ACG"), [*slow.random_strings(1, 3, "AAACCGgX- "), "", "X"]
    coefficients = np.random.default_rng(0).normal(size=(3, 9)) * [[1], [0], [1]]
    coefficients[2, ::2] = 0
    explainer, points = explained(kernel, support, coefficients, items)
    expected = kernel.gram(items, support) @ coefficients.T
    for rows in np.arange(2, 5), np.arange(2):
        batch = points.take(rows)
        for (place, row), output in product(enumerate(rows), range(3)):
            shares = explainer.contributions(batch, place, output).values
            assert len(shares) == len(items[row])
            assert shares.sum() == pytest.approx(expected[row, output], abs=1e-9)
    assert explainer.heaviest(1, 3).names == []


def test_shares_fall_on_the_inputs_own_letters(explained):
    explainer, points = explained(Spectrum(normalize=False), ["LQE"], [[3]], ["aa-l-qEXLQ*"])
    assert explainer.contributions(points, 0, 0).values.tolist() == [0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("kernel", "best"),
    [(Spectrum(k=5), "WCHMW"), (Mismatch(), "WCHMW"), (Spectrum(k=5, alphabet="text"), "WCHMW"),
     (GappyPair(), "W")],
)  # fmt: skip
def test_a_planted_motif_is_heaviest(kernel, best, explained):
    background = slow.random_strings(0, 40, "ADEFGIKL")
    support = [x[:9] + "WCHMW" + x[9:] for x in background] + background
    explainer, _ = explained(kernel, support, [[1] * 40 + [-1] * 40])
    assert explainer.heaviest(0, 3).names[0] == best


@pytest.mark.parametrize("k", [3, 15])
def test_the_heaviest_kmers_are_those_that_score_most_alone(explained, k):
    kernel, coefficients = Mismatch(k=k, normalize=False), [1, -2, 3, -1]
    support = slow.random_strings(0, 4, "ACDE" if k == 3 else "AAC")
    kmers = sorted({kmer for string in support for kmer in slow.windows(string, k, "protein")})
    alone = dict(zip(kmers, kernel.gram(kmers, support) @ coefficients, strict=True))
    found = explained(kernel, support, [coefficients])[0].heaviest(0, 4)
    assert_allclose(found.values, [alone[kmer] for kmer in found.names])
    ranked = sorted(alone.values())
    assert_allclose(found.values, ranked[:-5:-1] + ranked[:4])


def test_pairs_are_spelled_with_their_gaps_and_strands_once(explained):
    explainer, _ = explained(GappyPair(), ["CAAAAAAAW"], [[1]])
    assert {"C", "CA", "C..A", "C.{7}W"} <= set(explainer.heaviest(0, 99).names)
    explainer, _ = explained(Spectrum(alphabet="dna", reverse_complement=True), ["GTT"], [[1]])
    assert explainer.heaviest(0, 9).names == ["AAC"]


def test_huge_weights_are_declined(monkeypatch):
    monkeypatch.setattr(windowed, "MOST_WEIGHTS", 10)
    points = fit_kernel(Sum(kernels=[Spectrum()]), ["ACDEFGHIK"])[1]
    assert points.collapse(scipy.sparse.csr_array([[1.0]])) is None


@pytest.mark.parametrize("kernel", [Mismatch(k=7, alphabet="dna"), Mismatch(k=8)], ids=repr)
def test_counts_too_many_to_hold_fold_into_the_same_scores(kernel):
    support, items = slow.random_strings(0, 800, "ACG", 200, 201), slow.random_strings(1, 3, "ACG")
    fitted, points = fit_kernel(kernel, support)
    coefficients = np.random.default_rng(0).normal(size=(2, len(support)))
    scores = fitted.points(items).score(points.collapse(scipy.sparse.csr_array(coefficients)))
    assert points.total_scratch_bytes() > 2**26 and points.scratch.counts is None
    assert_allclose(scores, kernel.gram(items, support) @ coefficients.T, atol=1e-9)


def test_folding_keeps_no_counts():
    points = fit_kernel(Mismatch(), ["ACDEFGHIK"])[1]
    points.collapse(scipy.sparse.csr_array([[1.0]]))
    assert points.scratch.counts is None


def test_a_part_that_folds_but_cannot_score_does_not_drop_out_of_a_sum():
    class Unfinished(VectorPoints):
        def score(self, weights):
            raise NotImplementedError

    points = Sum().apply(None, Linear().apply(None, np.eye(2)), Unfinished(np.eye(2)))
    with pytest.raises(NotImplementedError):
        points.score(points.collapse(scipy.sparse.csr_array([[1.0, 2.0]])))


@pytest.mark.parametrize("keys", [[[0, 8000]], [[1, 0]], [[0, -1]], [[0, 0, 0]]])
def test_altered_weights_are_refused_before_compiled_code_reads_them(keys):
    with pytest.raises(Error):
        Spectrum().apply(None, ["ACD"]).score(WindowWeights(np.array(keys), np.ones((1, 1))))
