"""Taking some rows of a column."""

import numpy as np
import pytest
import scipy.sparse

from seqsvm.core.items import take

LETTERS = list("abcdefg")


@pytest.mark.parametrize(
    "rows", [[], [0], [6], [2, 3, 4], [0, 1, 2, 3, 4], range(7), [4, 3, 2], [1, 1, 3], [-2, -1], [-1, 0]]
)
def test_rows_are_taken_whether_or_not_they_are_consecutive(rows):
    rows, matrix = np.array(rows, np.intp), np.arange(14.0).reshape(7, 2)
    assert take(LETTERS, rows) == [LETTERS[row] for row in rows]
    assert np.array_equal(take(scipy.sparse.csr_array(matrix), rows).toarray(), matrix[rows])


def test_consecutive_rows_that_run_past_the_end_are_an_error():
    with pytest.raises(IndexError):
        take(LETTERS, np.arange(5, 9))
