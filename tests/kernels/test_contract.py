"""What every kernel promises."""

import importlib
import pkgutil

import numpy as np
import pytest
import scipy.sparse

import seqsvm.kernels
from seqsvm.core.stage import known_stages
from seqsvm.extend import check_kernel
from seqsvm.kernels.alignment.edit import Edit
from seqsvm.kernels.alignment.local import LocalAlignment
from seqsvm.kernels.base import fit_kernel
from seqsvm.kernels.counting.gapped_kmer import GappedKmer
from seqsvm.kernels.counting.gappy_pair import GappyPair
from seqsvm.kernels.counting.mismatch import Mismatch
from seqsvm.kernels.counting.positional.stage import Positional
from seqsvm.kernels.counting.spectrum import Spectrum
from seqsvm.kernels.counting.substring import Substring
from seqsvm.kernels.derived.combinations import Product, Sum
from seqsvm.kernels.derived.cosine import Cosine
from seqsvm.kernels.derived.maps import Polynomial, Sigmoid
from seqsvm.kernels.derived.matern import Matern
from seqsvm.kernels.derived.rbf import Rbf
from seqsvm.kernels.derived.repair import Repair
from seqsvm.kernels.homology import Homology
from seqsvm.kernels.linear import Linear
from seqsvm.kernels.precomputed import Precomputed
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
    (Rbf(sigma="auto", factor=0.5), SPARSE),
    (Matern(kernel=Spectrum(k=2), length_scale="auto"), PROTEIN),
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
    (Positional(k=3), PROTEIN),
    (Positional(shift=4, anchor="center", span=21, alphabet="dna", reverse_complement=True), DNA),
    (Positional(k=2, anchor="end", alphabet="text", normalize=False), TEXT),
    (Positional(k=1, matrix="BLOSUM62", shift=3), PROTEIN),
    (Rbf(kernel=Positional(k=1, matrix="BLOSUM62", normalize=False), sigma=20), PROTEIN),
    (Sum(kernels=[Positional(k=2), GappedKmer(l=4, k=2)], weights=[1, 3]), PROTEIN),
    (Edit(scale=20), PROTEIN),
    (LocalAlignment(), PROTEIN),
    (LocalAlignment(alphabet="dna", normalize=False), DNA),
    (Homology(), strings("ACDEFGHIKLMNPQRSTVWY")),
    (Homology(alphabet="dna", min_bits=20), strings("ACGT")),
    (Precomputed(path="matrix.npy"), [f"item{row}" for row in ROWS]),
    (Repair(kernel=Sigmoid()), DENSE),
    (Repair(kernel=Spectrum(k=2)), PROTEIN),
    (Cosine(kernel=Mismatch(k=3, normalize=False)), PROTEIN),
    (Matern(kernel=Substring()), PROTEIN),
    (Sum(kernels=[Linear(), Cosine()], weights=[1, 3]), DENSE),
    (Sum(kernels=[Spectrum(), GappyPair()]), PROTEIN),
    (Sum(kernels=[Rbf(kernel=Spectrum()), LocalAlignment()]), PROTEIN),
    (Product(kernels=[Spectrum(k=2), Substring()]), PROTEIN),
]


INDEFINITE = ["Sigmoid()"]
"""The cases whose matrices have a negative eigenvalue. The rest must have none, whatever they claim."""


@pytest.mark.parametrize(("kernel", "items"), CASES, ids=[repr(kernel)[:60] for kernel, _ in CASES])
def test_it_keeps_the_contract(kernel, items, tmp_path):
    if isinstance(kernel, Precomputed):
        path = tmp_path / kernel.path
        np.save(path, DENSE @ DENSE.T)
        path.with_name(f"{path.name}.ids").write_text("\n".join(reversed(items)))
        kernel = kernel.replace(path=str(path))
    check_kernel(kernel, items, indefinite=repr(kernel) in INDEFINITE)
    points = fit_kernel(kernel, items)[1]
    assert points.items_held() == SIZE
    if points.explicit:
        assert points.collapse(scipy.sparse.csr_array(np.ones((1, SIZE)))) is not None


def test_every_registered_kernel_has_a_case():
    for module in pkgutil.walk_packages(seqsvm.kernels.__path__, "seqsvm.kernels."):
        importlib.import_module(module.name)
    ours = [stage for stage in known_stages().values() if stage.__module__.startswith("seqsvm.kernels.")]
    assert {kernel.type for kernel, _ in CASES} == {stage.type for stage in ours}
