from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.metrics import euclidean_distances, mutual_info_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from seqsvm import tasks
from seqsvm.core.errors import Error
from seqsvm.gram.sources import GramSource, MatrixGram
from seqsvm.learners.knn import KNN
from seqsvm.learners.naive_bayes import NaiveBayes
from seqsvm.learners.selection import FeatureSelector
from seqsvm.learners.tree import Tree
from seqsvm.metrics.marks import as_marks
from seqsvm.tasks.base import Target

RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(4, size=150)
DENSE = RANDOM.poisson(RANDOM.gamma(0.3, 2, (4, 40))[CLASSES]).astype(float)
COUNTS = scipy.sparse.csr_array(DENSE)
VECTORS = RANDOM.normal(size=(150, 5)) + RANDOM.normal(size=(4, 5))[CLASSES]
TRAIN, TEST = np.flatnonzero(np.arange(150) % 3), np.arange(0, 150, 3)
ONE_HOT = CLASSES[:, None] == np.arange(4)
MULTICLASS = Target(tasks.MULTICLASS, tuple("abcd"), ONE_HOT).take(TRAIN)
MULTILABEL = Target(tasks.MULTILABEL, tuple("abcd"), ONE_HOT | (RANDOM.random((150, 4)) < 0.1)).take(TRAIN)
REGRESSION = Target(tasks.REGRESSION, (), VECTORS[:, 0] ** 2 - 2).take(TRAIN)


def scores(learner, inputs, target):
    machine = learner.train(inputs, TRAIN, target)
    machine.check()
    return machine.scores(machine.outputs(inputs, TEST))


def linear(rows):
    return MatrixGram(rows @ rows.T, (rows**2).sum(axis=1))


def against_the_rest(joint):
    return np.column_stack(
        [joint[:, c] - logsumexp(np.delete(joint, c, 1), 1) for c in range(joint.shape[1])]
    )


@pytest.mark.parametrize("classes", [ONE_HOT.T, ONE_HOT.T[:1]])
def test_gain_is_mutual_information(classes):
    labels = np.arange(1, len(classes) + 1) @ classes
    expected = [mutual_info_score(labels, column > 0) / np.log(2) for column in DENSE.T]
    np.testing.assert_allclose(FeatureSelector(COUNTS).gain(as_marks(classes.T)), expected, atol=1e-12)


@pytest.mark.parametrize("count", [1, 6, 250])
def test_each_category_chooses_as_if_it_ranked_every_feature(count):
    random = np.random.default_rng(count)
    selector = FeatureSelector(scipy.sparse.csr_array(random.random((90, 300)) < random.random(300) ** 8))
    members = random.random((90, 6)) < [0.02, 0.03, 0.1, 0.5, 0.9, 1]
    expected = [selector.best(as_marks(own[:, None]), count) for own in members.T]
    np.testing.assert_equal(selector.best_for_each(as_marks(members), count), expected)


def test_dense_features_are_present_above_their_mean():
    rows = RANDOM.normal(50, 1, (150, 6))
    rows[:, 4] += 3 * ONE_HOT[:, 0]
    assert FeatureSelector(rows).best(as_marks(ONE_HOT[:, :1]), 1).tolist() == [4]


@pytest.mark.parametrize("select", [None, 7])
def test_multilabel_bayes_matches_scikit_learn(select):
    found = scores(NaiveBayes(smoothing=0.5, select=select), COUNTS, MULTILABEL)
    for category, members in enumerate(MULTILABEL.values.T):
        rows = DENSE[:, FeatureSelector(COUNTS[TRAIN]).best(as_marks(members[:, None]), select or 40)]
        joint = MultinomialNB(alpha=0.5).fit(rows[TRAIN], members).predict_joint_log_proba(rows[TEST])
        np.testing.assert_allclose(found[:, category], joint[:, 1] - joint[:, 0], atol=1e-9)


@pytest.mark.parametrize(("select", "scale"), [(None, 1), (7, 1), (None, 500)])
def test_multiclass_bayes_gives_log_odds_however_sure_it_is(select, scale):
    rows = scale * DENSE[:, FeatureSelector(COUNTS[TRAIN]).best(MULTICLASS.members, select or 40)]
    joint = MultinomialNB().fit(rows[TRAIN], CLASSES[TRAIN]).predict_joint_log_proba(rows[TEST])
    found = scores(NaiveBayes(select=select), scale * COUNTS, MULTICLASS)
    np.testing.assert_allclose(found, against_the_rest(joint), atol=1e-7)


@pytest.mark.parametrize("target", [MULTICLASS, MULTILABEL])
def test_gaussian_bayes_matches_the_densities(target):
    def joint(members):
        rows = VECTORS[TRAIN][members]
        variance = (len(rows) * rows.var(axis=0) + VECTORS[TRAIN].var(axis=0)) / (len(rows) + 1)
        return norm.logpdf(VECTORS[TEST], rows.mean(axis=0), variance**0.5).sum(axis=1) + np.log(len(rows))

    inside, outside = (
        np.column_stack([joint(m) for m in side.T]) for side in (target.values, ~target.values)
    )
    expected = against_the_rest(inside) if target is MULTICLASS else inside - outside
    far_and_constant = np.column_stack([VECTORS + 1e6, np.full(150, 0.1)])
    np.testing.assert_allclose(scores(NaiveBayes(), far_and_constant, target), expected, atol=1e-6)


def test_multinomial_bayes_refuses_negative_features():
    with pytest.raises(Error, match="distribution: gaussian"):
        NaiveBayes(distribution="multinomial").train(VECTORS, TRAIN, MULTICLASS)


def test_uniform_neighbours_match_scikit_learn():
    learner = KNN(k=7, weights="uniform")
    votes = KNeighborsClassifier(7).fit(VECTORS[TRAIN], CLASSES[TRAIN]).predict_proba(VECTORS[TEST])
    np.testing.assert_allclose(scores(learner, linear(VECTORS), MULTICLASS), votes - 0.5, atol=1e-12)
    means = KNeighborsRegressor(7).fit(VECTORS[TRAIN], REGRESSION.values).predict(VECTORS[TEST])
    np.testing.assert_allclose(scores(learner, linear(VECTORS), REGRESSION)[:, 0], means)


class Blocks(GramSource):
    def __init__(self, whole):
        self.shape, self.dtype, self.diagonal, self.points = whole.shape, whole.dtype, whole.diagonal, None
        self.block = whole.block

    def block(self, rows, columns):
        raise NotImplementedError


@pytest.mark.parametrize("wrap", [lambda source: source, Blocks])
def test_votes_are_weighted_by_cosine(wrap):
    rows = np.abs(VECTORS)
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    for item, found in zip(TEST, scores(KNN(k=9), wrap(linear(rows)), MULTILABEL), strict=True):
        nearest = np.argsort(np.linalg.norm(rows[TRAIN] - rows[item], axis=1))[:9]
        shares = np.average(MULTILABEL.values[nearest], axis=0, weights=unit[TRAIN[nearest]] @ unit[item])
        np.testing.assert_allclose(found, shares - 0.5, atol=1e-12)


def two_clouds(width):
    """Classes a unit apart in every column, with their squared distances. The first class comes first."""
    classes = np.arange(150) >= 75
    rows = np.random.default_rng(width).normal(size=(150, width)) + classes[:, None]
    target = Target(tasks.MULTICLASS, ("a", "b"), np.column_stack([~classes, classes])).take(TRAIN)
    return classes, target, euclidean_distances(rows, squared=True)


@pytest.mark.parametrize("weights", ["similarity", "uniform"])
@pytest.mark.parametrize(
    ("width", "sigma", "dtype"),
    [(50, 1, np.float32), (320, 1, np.float64), (320, 2.3, np.float32), (20_000, 20, np.float32)],
)
def test_neighbours_are_found_by_similarities_far_below_the_diagonal(width, sigma, dtype, weights):
    classes, target, squared = two_clouds(width)
    gram = np.exp(-squared / (2 * sigma**2)).astype(dtype)
    assert 0 < np.median(gram[TEST][:, TRAIN].max(axis=1)) < 1e-13
    source = MatrixGram(gram, np.ones(150))
    found = scores(KNN(k=1, weights=weights), source, target).argmax(axis=1)
    nearest = TRAIN[squared[TEST][:, TRAIN].argmin(axis=1)]
    assert found.tolist() == classes[nearest].tolist()
    assert np.mean(scores(KNN(weights=weights), source, target).argmax(axis=1) == classes[TEST]) >= 0.95
    assert KNN().train(source, TRAIN, target).training_summary() is None


def test_a_kernel_that_finds_no_neighbours_is_reported():
    classes, _, squared = two_clouds(2000)
    with pytest.warns(UserWarning, match="no nearest neighbours.*larger sigma"):
        KNN().fit(np.exp(-squared / 2), classes)


def test_blank_items_are_nobodys_neighbours_and_get_the_prior():
    rows = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.3, 0, 0.95], [0, 0, 0]])
    target = Target(tasks.MULTICLASS, ("a", "b"), np.array([[0, 1], [1, 0], [0, 1]], bool))
    machine = KNN(k=1).train(linear(rows), np.arange(3), target)
    np.testing.assert_allclose(
        machine.outputs(linear(rows), np.array([3, 4])), [[0.5, -0.5], [-1 / 6, 1 / 6]]
    )


@pytest.mark.parametrize("rows", [COUNTS, VECTORS])
def test_trees_predict_as_scikit_learn_does(rows):
    # Deeper trees meet equally good splits, between which the two choose differently.
    options = {"min_samples_leaf": 9, "max_depth": 2, "random_state": 0}
    oracle = DecisionTreeClassifier(criterion="entropy", **options)
    shares = oracle.fit(rows[TRAIN], CLASSES[TRAIN]).predict_proba(rows[TEST])
    np.testing.assert_allclose(scores(Tree(min_leaf=9, max_depth=2), rows, MULTICLASS), shares - 0.5)
    values = DecisionTreeRegressor(**options).fit(rows[TRAIN], REGRESSION.values).predict(rows[TEST])
    np.testing.assert_allclose(scores(Tree(min_leaf=9, max_depth=2), rows, REGRESSION)[:, 0], values)
    found = scores(Tree(min_leaf=9, max_depth=1, select=4), rows, MULTILABEL)
    for category, members in enumerate(MULTILABEL.values.T):
        chosen = rows[:, FeatureSelector(rows[TRAIN]).best(as_marks(members[:, None]), 4)]
        shares = oracle.set_params(max_depth=1).fit(chosen[TRAIN], members).predict_proba(chosen[TEST])
        np.testing.assert_allclose(found[:, category], shares[:, 1] - 0.5)


def test_the_seed_decides_between_equal_features():
    twins = np.repeat(VECTORS[:, :1], 6, axis=1)
    asked = [Tree(seed=seed).train(twins, TRAIN, MULTICLASS).feature[0] for seed in [0, *range(8)]]
    assert asked[0] == asked[1] and len(set(asked)) > 2


def test_a_tree_that_loops_is_refused():
    forest = Tree().train(COUNTS, TRAIN, MULTICLASS)
    with pytest.raises(Error, match="loop"):
        replace(forest, children=np.zeros_like(forest.children)).check()


@pytest.mark.parametrize("task", [tasks.MULTICLASS, tasks.MULTILABEL])
@pytest.mark.parametrize(
    ("learner", "inputs"),
    [(NaiveBayes(), COUNTS), (NaiveBayes(), VECTORS), (Tree(select=3), COUNTS), (KNN(k=500), linear(DENSE))],
)
def test_a_category_that_every_item_has_is_scored(learner, inputs, task):
    found = scores(learner, inputs, Target(task, ("a",), np.ones((len(TRAIN), 1), bool)))
    assert np.isfinite(found).all()
    assert np.median(found) > 0


@pytest.mark.parametrize("common", [1.0, 5.0])
def test_a_regression_tree_selects_its_feature_when_most_items_have_one_value(common):
    rows = np.random.default_rng(0).random((300, 20))
    values = np.where(rows[:, 15] > 0.4, common, 6 - common)
    assert Tree(select=3).fit(rows, values).predict(rows) == pytest.approx(values)
