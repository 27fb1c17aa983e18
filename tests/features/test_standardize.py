import numpy as np
import pytest
import scipy.sparse

from seqsvm.core.errors import Error
from seqsvm.core.memory import limit_memory
from seqsvm.features import standardize
from seqsvm.features.standardize import Standardize


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setattr(standardize, "_ENTRIES_PER_STRIP", 32)
    generator = np.random.default_rng(0)
    rows = generator.normal(5, [1, 1e3, 1e-3, 1, 1], (50, 5)) * (generator.random((50, 5)) < 0.7)
    rows[:, 3], rows[:, 4], rows[45] = 0.1, 0, 0
    return rows


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("center", [None, False, True])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("unit_length", [False, True])
def test_it_agrees_with_scikit_learn(rows, sparse, center, scale, unit_length):
    from sklearn.preprocessing import StandardScaler, normalize

    centred = not sparse if center is None else center
    expected = StandardScaler(with_mean=centred, with_std=scale).fit(rows[:40]).transform(rows)
    given = scipy.sparse.csr_array(rows) if sparse else rows.copy()
    stage = Standardize(center=center, scale=scale, unit_length=unit_length)
    ours = stage.apply(stage.fit(given[:40]), given)
    assert scipy.sparse.issparse(ours) == (sparse and not centred)
    ours, given = (m.toarray() if scipy.sparse.issparse(m) else m for m in (ours, given))
    np.testing.assert_allclose(ours, normalize(expected) if unit_length else expected, atol=1e-9)
    assert np.array_equal(given, rows)


def test_a_large_offset_does_not_hide_the_spread():
    _, out = Standardize().fit_apply(1e9 + np.array([[-1.0], [1.0]]))
    assert out.tolist() == [[-1], [1]]


def test_another_width_is_refused(rows):
    with pytest.raises(Error, match="fitted on 5 columns, but was given 2"):
        Standardize().apply(Standardize().fit(rows), rows[:, :2])


def test_centring_a_huge_sparse_matrix_is_refused():
    with limit_memory(10**9), pytest.raises(Error, match="center: false"):
        Standardize(center=True).fit_apply(scipy.sparse.eye_array(10**5, format="csr"))
