import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.report.cells import number_rows, safe_cell, safe_column


def test_numbers_have_their_digits_and_no_more():
    values = np.array([[9999999.6, 0.99999996, 1e-4, -0.0], [1 / 3, np.nan, -np.inf, -1.2345678e-100]])
    assert number_rows(values, 7) == ["1e+07\t1\t0.0001\t0", "0.3333333\t\t-inf\t-1.234568e-100"]
    assert number_rows(np.array([[np.nan], [2], [np.nan]]), 7) == ["", "2", ""]


@given(st.lists(st.text("=+-@ \t\r\n\0a1", max_size=3), max_size=3))
def test_a_column_is_guarded_as_its_cells_are(texts):
    assert safe_column(texts) == [safe_cell(text) for text in texts]
