import numpy as np
import pytest
import scipy.sparse

from seqsvm.core.errors import Error
from seqsvm.features import tfidf
from seqsvm.features.tfidf import Tfidf


@pytest.fixture
def counts(monkeypatch):
    monkeypatch.setattr(tfidf, "_ENTRIES_PER_STRIP", 64)
    dense = np.random.default_rng(0).poisson(0.4, (60, 30)).astype(np.float32)
    dense[[0, 17, 59]] = 0
    return scipy.sparse.csr_array(dense)


def test_the_worked_example():
    training = scipy.sparse.csr_array(
        np.arange(811_400)[:, None] < [18_164, 6_722, 19_240, 25_234], dtype="f4"
    )
    stage = Tfidf(normalize=False)
    weighted = stage.apply(stage.fit(training), np.array([[27, 3, 3, 14]]))
    assert weighted.toarray()[0] == pytest.approx([2.388, 1.253, 0.978, 1.773], abs=1e-3)


@pytest.mark.parametrize("tf", ["sublinear", "raw", "binary"])
@pytest.mark.parametrize("idf", ["smooth", "none"])
def test_it_agrees_with_scikit_learn(counts, tf, idf):
    from sklearn.feature_extraction.text import TfidfTransformer

    given = counts.sign() if tf == "binary" else counts
    peer = TfidfTransformer(sublinear_tf=tf == "sublinear", use_idf=idf != "none").fit(given[:40])
    stage = Tfidf(tf=tf, idf=idf)
    ours = stage.apply(stage.fit(counts[:40]), counts)
    assert (ours.dtype, ours.indices.dtype) == (np.float32, np.int32)
    np.testing.assert_allclose(ours.toarray(), peer.transform(given).toarray(), atol=1e-6)


def test_a_row_does_not_depend_on_its_batch(counts):
    state, whole = Tfidf().fit_apply(counts)
    for row in range(counts.shape[0]):
        assert (Tfidf().apply(state, counts[[row]]) != whole[[row]]).nnz == 0


def test_a_term_in_every_item_leaves_no_entry_and_the_counts_unchanged():
    counts = scipy.sparse.csr_array(np.array([[1.0, 2], [1, 0], [3, 0]]))
    _, rows = Tfidf().fit_apply(counts)
    assert rows.nnz == 1
    assert rows.toarray().tolist() == [[0, 1], [0, 0], [0, 0]]
    assert counts.toarray().tolist() == [[1, 2], [1, 0], [3, 0]]


def test_unusable_input_is_refused(counts):
    with pytest.raises(Error, match="negative"):
        Tfidf().fit(-counts)
    with pytest.raises(Error, match="idf: smooth"):
        Tfidf().fit(np.eye(2))
    with pytest.raises(Error, match="30 columns"):
        Tfidf().apply(Tfidf().fit(counts), counts[:, :5])
