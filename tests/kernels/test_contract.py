"""What every kernel promises."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import seqsvm.kernels
from seqsvm.core.items import take
from seqsvm.core.stage import Stage
from seqsvm.kernels.alignment.edit import Edit
from seqsvm.kernels.alignment.local import LocalAlignment
from seqsvm.kernels.base import Kernel, fit_kernel
from seqsvm.kernels.counting.gapped_kmer import GappedKmer
from seqsvm.kernels.counting.gappy_pair import GappyPair
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.counting.substring import Substring
from seqsvm.kernels.derived.combinations import Product, Sum
from seqsvm.kernels.derived.cosine import Cosine
from seqsvm.kernels.derived.maps import Polynomial, Sigmoid
from seqsvm.kernels.derived.matern import Matern
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.derived.repair import Repair
from seqsvm.kernels.linear import Linear
from seqsvm.kernels.precomputed.kernel import Precomputed
from seqsvm.storage import codec
from tests.kernels import slow

SIZE = 14
ROWS = np.arange(SIZE)


def strings(letters):
    """With an empty one, a short one, a repeat and a near repeat."""
    drawn = slow.random_strings(0, SIZE - 4, letters, 10, 50)
    return [*drawn[:5], "", letters[0], drawn[1], drawn[2][3:] + drawn[0][:9], *drawn[5:]]


def vectors(width, density):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(SIZE, width)) * (generator.random((SIZE, width)) < density)
    rows[5], rows[7] = 0, rows[1]
    return rows


PROTEIN, DNA, TEXT = strings("AACCDEKLWX"), strings("AACCGGTTN"), strings("aab é中")
DENSE, SPARSE = vectors(3, 1), scipy.sparse.csr_array(vectors(60, 0.15))

CASES = [
    *((kernel, rows) for kernel in (Linear(), Cosine(), Polynomial(degree=3)) for rows in (DENSE, SPARSE)),
    *((kernel, rows) for kernel in (Sigmoid(), Rbf(sigma=2), Matern(nu=0.8)) for rows in (DENSE, SPARSE)),
    (Rbf(sigma=[1, 2, 3]), DENSE),
    (Rbf(covariance=[[2, 1, 0], [1, 2, 0], [0, 0, 1]]), DENSE),
    (Spectrum(), PROTEIN),
    (Spectrum(k=15, normalize=False), PROTEIN),
    (Spectrum(alphabet="text"), TEXT),
    (Mismatch(), PROTEIN),
    (Mismatch(alphabet="dna", reverse_complement=True), DNA),
    (Mismatch(k=4, alphabet="text", normalize=False), TEXT),
    (Substring(decay=0.7, min_length=2), PROTEIN),
    (Substring(alphabet="text", normalize=False), TEXT),
    (GappyPair(first=9, last=9), PROTEIN),
    (GappedKmer(l=6, k=3, alphabet="dna", reverse_complement=True), DNA),
    (GappedKmer(l=5, k=3, masks=4, normalize=False), PROTEIN),
    (Edit(scale=20), PROTEIN),
    (LocalAlignment(), PROTEIN),
    (LocalAlignment(alphabet="dna", normalize=False), DNA),
    (Precomputed(path="matrix.npy"), [f"item{row}" for row in ROWS]),
    (Repair(kernel=Sigmoid()), DENSE),
    (Cosine(kernel=Mismatch(k=3, normalize=False)), PROTEIN),
    (Matern(kernel=Substring()), PROTEIN),
    (Sum(kernels=[Linear(), Cosine()], weights=[1, 3]), DENSE),
    (Sum(kernels=[Spectrum(), GappyPair()]), PROTEIN),
    (Sum(kernels=[Rbf(kernel=Spectrum()), LocalAlignment()]), PROTEIN),
    (Product(kernels=[Spectrum(k=2), Substring()]), PROTEIN),
]


@dataclass
class Case:
    kernel: Kernel
    items: object

    @cached_property
    def fitted(self):
        return fit_kernel(self.kernel, self.items)[0]

    @cached_property
    def matrix(self):
        return block(self.points())

    def points(self, rows=ROWS):
        """Made afresh, so that they share no index or count with any others."""
        return self.fitted.points(take(self.items, np.array(rows, int)))

    def assert_close(self, found, expected, tolerance=1e-9):
        assert_allclose(found, expected, rtol=tolerance, atol=tolerance * min(np.abs(self.matrix).max(), 100))


def block(rows, columns=None, dtype=np.float64):
    out = np.full((len(rows), len(rows if columns is None else columns)), np.nan, dtype)
    if columns is None:
        rows.gram(out)
    else:
        rows.cross(columns, out)
    return out


@pytest.fixture(scope="module", params=CASES, ids=lambda case: repr(case[0])[:60])
def case(request, tmp_path_factory):
    kernel, items = request.param
    if isinstance(kernel, Precomputed):
        path = tmp_path_factory.mktemp("supplied") / kernel.path
        np.save(path, DENSE @ DENSE.T)
        path.with_name(f"{path.name}.ids").write_text("\n".join(reversed(items)))
        kernel = kernel.replace(path=str(path))
    return Case(kernel, items)


def test_every_registered_kernel_has_a_case():
    for module in pkgutil.walk_packages(seqsvm.kernels.__path__, "seqsvm.kernels."):
        importlib.import_module(module.name)
    ours = [stage for stage in Stage.registry.values() if stage.__module__.startswith("seqsvm.kernels.")]
    assert {kernel.type for kernel, _ in CASES} == {stage.type for stage in ours}


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-5)])
def test_the_matrix_is_finite_and_exactly_symmetric(case, dtype, tolerance):
    matrix = case.kernel.gram(case.items, dtype=dtype)
    assert matrix.dtype == dtype and np.isfinite(matrix).all()
    assert_array_equal(matrix, matrix.T)
    case.assert_close(matrix, case.matrix, tolerance)


def test_the_diagonal_is_the_matrixs(case):
    diagonal = case.points().diagonal()
    assert diagonal.dtype == np.float64
    case.assert_close(diagonal, np.diag(case.matrix))


def test_a_loop_over_pairs_agrees(case):
    rows = [0, 1, 2, 5, 6, 7, 8]
    singles = [case.points([row]) for row in rows]
    looped = [[block(case.points([row]), y).item() for y in singles] for row in rows]
    case.assert_close(looped, case.matrix[np.ix_(rows, rows)])


@pytest.mark.parametrize("rows", [[], [5], [9, 0, 0, 7], range(SIZE - 1, -1, -1)])
def test_a_block_does_not_depend_on_its_batch(case, rows):
    rows, columns = np.array(rows, int), np.array([8, 1, 5, 12, 2])
    expected, used, unused = case.matrix[np.ix_(rows, columns)], case.points(), case.points()
    block(used)
    for left in case.points(rows), used.take(rows), unused.take(rows):
        for right in case.points(columns), used.take(columns):
            case.assert_close(block(left, right), expected)
            case.assert_close(block(right, left), expected.T)
        case.assert_close(block(left), case.matrix[np.ix_(rows, rows)])
        assert_array_equal(left.blank(), used.blank()[rows])


def test_it_is_positive_semi_definite_if_it_says_so(case):
    smallest, *_, largest = np.linalg.eigvalsh(case.matrix)
    assert smallest > -1e-10 * largest or not case.points().definite


def test_features_and_weights_give_the_same_values(case):
    points, coefficients = case.points(), np.random.default_rng(0).normal(size=(2, 9))
    weights = case.points(ROWS[:9]).collapse(scipy.sparse.csr_array(coefficients))
    if points.explicit:
        features = scipy.sparse.csr_array(points.features())
        case.assert_close((features @ features.T).toarray(), case.matrix, 1e-5)
        assert weights is not None and features.has_canonical_format
    if weights is not None:
        case.assert_close(points.score(reloaded(weights)), case.matrix[:, :9] @ coefficients.T)


def test_saving_changes_nothing(case):
    case.assert_close(block(case.points(), reloaded(case.points())), case.matrix)
    assert reloaded(case.kernel).model_dump() == case.kernel.model_dump()


def reloaded(value):
    arrays = []
    return codec.decode(codec.encode(value, arrays), arrays)
