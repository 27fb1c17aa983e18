"""Cross-validated kernel ridge regression, which stands in for the SVM while kernels are compared.

With `A = (K + λI)⁻¹`, the residuals of a group g of items under a model trained on all the others are
`(A_gg)⁻¹ (A Y)_g`. So one factorisation cross-validates every class over every group.
"""

import numpy as np
import scipy.sparse
from scipy.linalg import blas, lapack

from seqsvm.core.arrays import Floats, Indices


class LeaveGroupOut:
    """Predicts each item from the items outside its group. With no other group, from all the others."""

    def __init__(self, values: Floats, groups: Indices | None) -> None:
        self._values = values.reshape(len(values), -1).astype(np.float64)
        # Memberships are nearly all 0, so they are centred only after their product with the factor.
        # Numbers are centred first, as they may lie too far from 0 for float32.
        sparse = self._values if values.dtype == np.bool_ else self._values - self._values.mean(axis=0)
        self._by_output = scipy.sparse.csr_array(sparse.T, dtype=np.float32)
        self._means = sparse.mean(axis=0).astype(np.float32)
        self._groups: list[Indices] = []
        """The members of each group that has several."""
        if groups is not None:
            names, sizes = np.unique(groups, return_counts=True)
            shared = (sizes > 1) & (sizes < len(groups))
            self._groups = [np.flatnonzero(groups == name) for name in names[shared]]

    def predict(self, kernel: Floats, penalty: float) -> Floats | None:
        """(items, outputs), or None if `kernel` is too far from positive semi-definite for this penalty."""
        system = kernel + np.float32(1)  # a constant feature, which gives the model its bias
        system[np.diag_indices_from(system)] += penalty
        lower, failed = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            return None
        root = lapack.strtri(lower, lower=True, overwrite_c=True)[0]  # A = rootᵀ root
        halfway = self._by_output @ root.T - np.outer(self._means, root.sum(axis=1))
        dual = blas.strmm(1.0, root, halfway.T, lower=True, trans_a=True, overwrite_b=True)
        residuals = dual / np.einsum("ij,ij->j", root, root)[:, None]
        for members in self._groups:
            columns = root[:, members].astype(np.float64)
            residuals[members] = np.linalg.solve(columns.T @ columns, dual[members])
        predictions: Floats = self._values - residuals
        return predictions
