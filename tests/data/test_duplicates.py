"""Which items are copies of which."""

import numpy as np
import scipy.sparse

from seqsvm.core.items import Items
from seqsvm.data.duplicates import first_copies


def items_of(content, size):
    return Items([str(row) for row in range(size)], {"content": content})


def test_each_text_points_to_its_first_copy_and_an_empty_one_to_itself():
    texts = np.random.default_rng(0).choice(["", " ", "oats", " OATS", "loan", "a loan"], 1200).tolist()
    plain = [text.strip().lower() for text in texts]
    expected = [plain.index(text) if text else row for row, text in enumerate(plain)]
    assert first_copies(items_of(texts, 1200), "text").tolist() == expected


def test_sparse_rows_with_no_values_are_copies_of_nothing():
    rows = scipy.sparse.csr_array(np.array([[0.0, 0], [1, 2], [0, 0], [1, 2]]))
    assert first_copies(items_of(rows, 4), "vectors").tolist() == [0, 1, 2, 1]
