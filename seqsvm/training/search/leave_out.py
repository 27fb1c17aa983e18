"""Cross-validated kernel ridge regression, which stands in for the SVM while kernels are compared.

With `A = (K + λI)⁻¹`, the residuals of a group g of items under a model trained on all the others are
`(A_gg)⁻¹ (A Y)_g`. So one factorisation cross-validates every class over every group.
"""

import numpy as np
import scipy.sparse
from scipy.linalg import blas, lapack

from seqsvm.core.arrays import Floats, Indices


class LeaveGroupOut:
    """Predicts each item from the items outside its group. With no other group, from all the others.

    It does so once for each of the `groupings`. None puts every item in a group by itself.
    """

    def __init__(self, values: Floats, *groupings: Indices | None) -> None:
        self._values = values.reshape(len(values), -1).astype(np.float64)
        # Memberships are nearly all 0, so they are centred only after their product with the factor.
        # Numbers are centred first, as they may lie too far from 0 for float32.
        sparse = self._values if values.dtype == np.bool_ else self._values - self._values.mean(axis=0)
        self._by_output = scipy.sparse.csr_array(sparse.T, dtype=np.float32)
        self._means = sparse.mean(axis=0).astype(np.float32)
        self._groupings = [_shared_groups(groups) for groups in groupings]

    def predict(self, kernel: Floats, penalty: float) -> Floats | None:
        """(items, outputs) for one grouping after another, or None if `kernel` is too far from definite."""
        system = kernel + np.float32(1)  # a constant feature, which gives the model its bias
        system[np.diag_indices_from(system)] += penalty
        lower, failed = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            return None
        root = lapack.strtri(lower, lower=True, overwrite_c=True)[0]  # A = rootᵀ root
        halfway = self._by_output @ root.T - np.outer(self._means, root.sum(axis=1))
        dual = blas.strmm(1.0, root, halfway.T, lower=True, trans_a=True, overwrite_b=True)
        alone = self._values - dual / np.einsum("ij,ij->j", root, root)[:, None]
        predictions = np.stack([alone] * len(self._groupings))
        for predicted, groups in zip(predictions, self._groupings, strict=True):
            for members in groups:
                columns = root[:, members].astype(np.float64)
                predicted[members] = self._values[members] - np.linalg.solve(
                    columns.T @ columns, dual[members]
                )
        return predictions.reshape(-1, alone.shape[1])


def _shared_groups(groups: Indices | None) -> list[Indices]:
    """The members of each group that has several, but not all."""
    if groups is None:
        return []
    names, sizes = np.unique(groups, return_counts=True)
    return [np.flatnonzero(groups == name) for name in names[(sizes > 1) & (sizes < len(groups))]]
