import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from seqsvm.core.errors import Error
from seqsvm.learners.kmedoids import KMedoids
from seqsvm.learners.knn import KNN
from seqsvm.learners.naive_bayes import NaiveBayes
from seqsvm.learners.ridge import Ridge
from seqsvm.learners.svm import SVM
from seqsvm.learners.svr import SVR

GROUPS = np.arange(30) % 3
ROWS = 5 * np.eye(3)[GROUPS] + np.random.default_rng(0).random((30, 3))
GRAM = ROWS @ ROWS.T


def altered(place, value):
    matrix = GRAM.copy()
    matrix[place] = value
    return matrix


@pytest.mark.parametrize("container", [list, np.array, pd.Series, iter])
@pytest.mark.parametrize(("names", "order"), [(["b", "c", "a"], ["a", "b", "c"]), ([2, 10, -1], [-1, 10, 2])])
def test_labels_come_back_as_given_and_are_sorted_as_text(container, names, order):
    labels = [names[group] for group in GROUPS]
    fitted = SVM().fit(GRAM, container(labels))
    assert fitted.categories == order and fitted.converged
    assert fitted.predict(GRAM).tolist() == labels
    assert [order[best] for best in fitted.decision_function(GRAM).argmax(axis=1)] == labels


@pytest.mark.parametrize("form", [np.array, lambda y: y.astype(int), scipy.sparse.csr_array, pd.DataFrame])
def test_a_boolean_array_is_multilabel_even_with_full_or_empty_columns(form):
    members = np.column_stack([GROUPS == 0, GROUPS < 0, GROUPS < 2, GROUPS < 3])
    fitted = SVM().fit(GRAM, form(members))
    assert fitted.categories == [0, 1, 2, 3]
    np.testing.assert_array_equal(fitted.predict(GRAM), members)


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asfortranarray, scipy.sparse.csr_array, pd.DataFrame])
def test_any_form_of_matrix_gives_the_same_scores(form):
    expected = SVM().fit(GRAM, GROUPS).decision_function(GRAM[:7])
    np.testing.assert_allclose(SVM().fit(form(GRAM), GROUPS).decision_function(form(GRAM[:7])), expected)


@pytest.mark.parametrize("learner", [SVM(solver="linear"), NaiveBayes()])
@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
def test_some_learners_take_feature_rows(learner, form):
    fitted = learner.fit(form(ROWS[:20]), GROUPS[:20])
    np.testing.assert_array_equal(fitted.predict(form(ROWS[20:])), GROUPS[20:])
    with pytest.raises(Error, match="3 columns, one per feature"):
        fitted.predict(GRAM)


def test_floats_are_regressed_on_by_a_learner_that_can_do_either():
    assert Ridge().fit(GRAM, GROUPS).categories == [0, 1, 2]
    for fitted in Ridge().fit(GRAM, GROUPS.astype(float)), SVR().fit(GRAM, GROUPS):
        assert fitted.categories == []
        np.testing.assert_allclose(fitted.predict(GRAM), GROUPS, atol=0.3)


def test_clustering_needs_no_labels():
    fitted = KMedoids(k=3).fit(GRAM)
    clusters = fitted.predict(GRAM, GRAM.diagonal())
    assert fitted.categories == [0, 1, 2] == sorted(clusters[:3])
    np.testing.assert_array_equal(clusters, clusters[GROUPS])


def test_distances_need_the_new_items_diagonal_unless_the_kernel_is_normalised():
    fitted = KMedoids(k=3).fit(GRAM)
    with pytest.raises(Error, match="give them as `diagonal`"):
        fitted.predict(GRAM)
    with pytest.raises(Error, match="each of the 30 items"):
        fitted.predict(GRAM, diagonal=[1, 2])
    cosines = GRAM / np.sqrt(np.outer(GRAM.diagonal(), GRAM.diagonal()))
    fitted = KMedoids(k=3).fit(cosines)
    np.testing.assert_allclose(*(fitted.decision_function(cosines, own) for own in (None, np.ones(30))))


def test_neighbours_are_ranked_without_the_new_items_diagonal():
    np.testing.assert_array_equal(KNN(k=3).fit(GRAM, GROUPS).predict(GRAM), GROUPS)


@pytest.mark.parametrize(
    ("gram", "y", "message"),
    [
        (GRAM[:, :29], GROUPS, "square, not 30 by 29"),
        (GRAM[::-1], GROUPS, "not symmetric"),
        (altered((3, 20), np.nan), GROUPS, "NaN or infinity, first in row 3"),
        (altered((4, 4), np.inf), GROUPS, "NaN or infinity, first in row 4"),
        (["MKV", "LLA"], [0, 1], "matrix of kernel values"),
        (np.empty((0, 0)), [], "no items"),
        (GRAM, GROUPS[1:], "29 entries, but there are 30"),
        (GRAM, None, "needs y"),
        (GRAM, ["a"] * 30, "only one class, a"),
        (GRAM, ["a", "b", np.nan] * 10, "nan at 2"),
        (GRAM, pd.Series(["a", None, "b"] * 10, dtype="string"), "<NA> at 1"),
        (GRAM, [["a"], ["a", "b"], []] * 10, "boolean"),
        (GRAM, ROWS, "should be boolean"),
        (GRAM, np.zeros((30, 2), bool), "no item in y"),
    ],
)
def test_faulty_training_input_is_refused(gram, y, message):
    with pytest.raises(Error, match=message):
        SVM().fit(gram, y)


@pytest.mark.parametrize(("y", "message"), [(["a"] * 30, "one number"), ([0, np.inf] * 15, "first at 1")])
def test_faulty_numbers_are_refused(y, message):
    with pytest.raises(Error, match=message):
        SVR().fit(GRAM, y)


@pytest.mark.parametrize(
    ("gram", "message"),
    [
        (GRAM[:5, :5], "one per training item"),
        (GRAM[0], "a row per item"),
        (altered((1, 2), np.nan), "row 1"),
    ],
)
def test_a_faulty_test_matrix_is_refused(gram, message):
    with pytest.raises(Error, match=message):
        SVM().fit(GRAM, GROUPS).decision_function(gram)
