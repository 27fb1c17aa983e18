"""Kernels, and the Gram matrices made from them. Importing one here registers it."""

from seqsvm.gram.mercer import check_mercer, eigen_features
from seqsvm.kernels.alignment.edit import Edit
from seqsvm.kernels.alignment.local import LocalAlignment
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

__all__ = [
    "Cosine",
    "Edit",
    "GappedKmer",
    "GappyPair",
    "Homology",
    "Linear",
    "LocalAlignment",
    "Matern",
    "Mismatch",
    "Polynomial",
    "Positional",
    "Precomputed",
    "Product",
    "Rbf",
    "Repair",
    "Sigmoid",
    "Spectrum",
    "Substring",
    "Sum",
    "check_mercer",
    "eigen_features",
]
