"""Kernels, and the Gram matrices made from them. Importing one here registers it."""

from seqsvm.kernels.combinations import Product, Sum
from seqsvm.kernels.cosine import Cosine
from seqsvm.kernels.edit import Edit
from seqsvm.kernels.gappy_pair import GappyPair
from seqsvm.kernels.linear import Linear
from seqsvm.kernels.local_alignment import LocalAlignment
from seqsvm.kernels.maps import Polynomial, Sigmoid
from seqsvm.kernels.matern import Matern
from seqsvm.kernels.mercer import check_mercer, eigen_features
from seqsvm.kernels.mismatch import Mismatch
from seqsvm.kernels.precomputed import Precomputed
from seqsvm.kernels.rbf import Rbf
from seqsvm.kernels.repair import Repair
from seqsvm.kernels.spectrum import Spectrum
from seqsvm.kernels.substring import Substring

__all__ = [
    "Cosine",
    "Edit",
    "GappyPair",
    "Linear",
    "LocalAlignment",
    "Matern",
    "Mismatch",
    "Polynomial",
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
