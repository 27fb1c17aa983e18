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
        are_marks = values.dtype == np.bool_
        self._values: Floats = values.reshape(len(values), -1).astype(np.float32 if are_marks else np.float64)
        # Memberships are nearly all 0, so they are centred only after their product with the factor.
        # Numbers are centred first, as they may lie too far from 0 for float32.
        sparse = self._values if are_marks else self._values - self._values.mean(axis=0)
        self._by_output = scipy.sparse.csr_array(sparse.T.astype(np.float32))
        self._means = sparse.mean(axis=0).astype(np.float32)
        self._groupings = [_groups_by_size(groups) for groups in groupings]

    def predict(self, kernel: Floats, penalty: float) -> Floats | None:
        """(items, outputs) for one grouping after another, or None if `kernel` is too far from definite."""
        system = kernel + np.float32(1)  # a constant feature, which gives the model its bias
        system[np.diag_indices_from(system)] += penalty
        lower, failed = lapack.spotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            return None
        root = lapack.strtri(lower, lower=True, overwrite_c=True)[0]  # A = rootᵀ root
        halfway = self._by_output @ root.T - np.outer(self._means, root.sum(axis=1))
        dual = blas.strmm(1.0, root, halfway, side=1, lower=True, overwrite_b=True).T  # A Y
        alone = self._values - dual / np.einsum("ij,ij->j", root, root)[:, None]
        predictions = np.stack([alone] * len(self._groupings))
        for predicted, grouping in zip(predictions, self._groupings, strict=True):
            for groups in grouping:
                columns = root.T[groups].astype(np.float64)  # (groups, members, items)
                inverses = np.linalg.inv(columns @ columns.transpose(0, 2, 1))
                predicted[groups] = self._values[groups] - inverses @ dual[groups]
        return predictions.reshape(-1, alone.shape[1])


def _groups_by_size(groups: Indices | None) -> list[Indices]:
    """A (groups, members) array for each size of group, but for groups of one item or of all.

    >>> [each.tolist() for each in _groups_by_size(np.array([7, 5, 7, 9, 5, 8, 8, 8]))]
    [[[1, 4], [0, 2]], [[5, 6, 7]]]
    """
    if groups is None:
        return []
    _, numbers, counts = np.unique(groups, return_inverse=True, return_counts=True)
    by_group = np.argsort(numbers, kind="stable")
    sizes = counts[numbers[by_group]]
    return [by_group[sizes == size].reshape(-1, size) for size in np.unique(sizes) if 1 < size < len(groups)]
