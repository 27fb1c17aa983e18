"""Rare categories are solved on their hard negatives. Every answer is checked here on all the items."""

import numpy as np
import pytest
import scipy.sparse
from sklearn.svm import SVC

from seqsvm.core.threads import limit_threads
from seqsvm.gram.sources import MatrixGram
from seqsvm.kernels.linear import VectorPoints
from seqsvm.learners import methods
from seqsvm.learners.multiclass import against_rest
from seqsvm.learners.svm import SVM
from seqsvm.solvers.linear.solver import FeatureRows, solve_linear
from seqsvm.solvers.rare.linear import solve_rare_by_descent
from seqsvm.solvers.rare.negatives import find_highest
from seqsvm.solvers.rare.smo import solve_rare_by_smo
from seqsvm.tasks import MULTICLASS
from seqsvm.tasks.base import Target
from tests.solvers.svm_problems import source_of, spread_out

COSTS = [0.3, 1, 10, 100]


def catalogue(count=3000, classes=200, width=4000):
    """Unit rows of Zipf words, and labels. Class 0 is too large to be rare, and some rows are copies."""
    random = np.random.default_rng(0)
    labels = np.concatenate([np.arange(classes), np.zeros(300, int), random.integers(classes, size=count)])[
        :count
    ]
    words = np.minimum(random.zipf(1.3, (count, 10)), width) - 1
    words[:, :3] = (13 * labels[:, None] + random.integers(20, size=(count, 3))) % width
    words[-20:] = words[:20]
    rows = scipy.sparse.csr_array((np.ones(words.size), (np.repeat(np.arange(count), 10), words.ravel())))
    rows = scipy.sparse.diags_array(np.sqrt(1 / rows.power(2).sum(axis=1))) @ rows
    return scipy.sparse.csr_array(rows, dtype=np.float32).sorted_indices(), labels


ROWS, LABELS = catalogue()
TARGET = Target(MULTICLASS, tuple(f"{c:03}" for c in range(200)), LABELS[:, None] == np.arange(200))
GRAM = (ROWS @ ROWS.T).toarray()
EVERY, FOLD = np.arange(len(LABELS)), np.flatnonzero(np.arange(len(LABELS)) % 7 != 3)
WEIGHTS = [None, "balanced", {"001": 4, "000": 0.2}]


def violation(problem, cost, solution, matrix=GRAM):
    """Items with α below its bound lie on or outside the margin, and those with α above 0 on or inside it."""
    outputs = solution.coefficients @ matrix[solution.items].astype(float) + solution.bias
    alpha = problem.targets * spread_out(solution, len(matrix))[problem.items]
    excess, upper = problem.targets * outputs[problem.items] - 1, cost * np.abs(problem.signed_weights)
    assert np.isin(solution.items, problem.items).all() and alpha.min() >= 0 and (alpha <= upper).all()
    return max((-excess[alpha < upper]).max(), excess[alpha > 0].max())


@pytest.mark.parametrize("count", [1, 5, 64, 500])
def test_the_highest_values_above_a_floor_are_found(count):
    values = np.random.default_rng(count).normal(size=301)
    scores, positions = np.empty(count), np.empty(count, np.int64)
    assert find_highest(values, 0.5, scores, positions) == values.max()
    expected = np.argsort(-values)[: min(count, np.count_nonzero(values > 0.5))]
    assert sorted(positions[positions >= 0]) == sorted(expected)


@pytest.mark.parametrize("floor", [-np.inf, 0.0, 2.5, 9.0])
@pytest.mark.parametrize("seed", range(4))
def test_the_highest_are_found_among_many_ties_and_items_that_are_set_aside(seed, floor):
    random = np.random.default_rng(seed)
    values = random.normal(size=5003).round(seed) * (random.random(5003) < 0.3)
    values[random.random(5003) < 0.3 * seed] = -np.inf
    scores, positions = np.empty(40), np.empty(40, np.int64)
    assert find_highest(values, floor, scores, positions) == max(values.max(), floor)
    found = np.unique(positions[positions >= 0])
    assert sorted(values[found]) == sorted(values[values > floor])[-40:]


@pytest.mark.parametrize("class_weight", WEIGHTS)
def test_smo_meets_the_conditions_on_every_item_of_a_fold(class_weight):
    problems = against_rest(FOLD, TARGET.take(FOLD), class_weight).only(np.arange(1, 13))
    for number, path in enumerate(solve_rare_by_smo(source_of(GRAM), problems, COSTS, 1e-3)):
        for cost, solution in zip(COSTS, path, strict=True):
            assert violation(problems.problem(number), cost, solution) <= 1.01e-3
            assert solution.coefficients.sum() == pytest.approx(0, abs=1e-9)
            own = GRAM[np.ix_(solution.items, solution.items)]
            assert solution.squared_norm == pytest.approx(solution.coefficients @ own @ solution.coefficients)


def test_smo_agrees_with_libsvm():
    problems = against_rest(EVERY, TARGET, None).only(np.array([5]))
    (path,) = solve_rare_by_smo(source_of(GRAM), problems, [0.3, 3], 1e-5)
    for cost, solution in zip([0.3, 3], path, strict=True):
        peer = SVC(kernel="linear", C=cost, tol=1e-6).fit(_for_libsvm(ROWS), LABELS == 5)
        ours = solution.coefficients @ GRAM[solution.items] + solution.bias
        np.testing.assert_allclose(ours, peer.decision_function(_for_libsvm(ROWS)), atol=1e-3)


def _for_libsvm(rows):
    return scipy.sparse.csr_array(
        (rows.data, rows.indices.astype("i4"), rows.indptr.astype("i4")), rows.shape
    )


@pytest.mark.parametrize("class_weight", WEIGHTS)
def test_descent_meets_the_conditions_on_every_item(class_weight):
    rows, problems = FeatureRows.of(ROWS), against_rest(EVERY, TARGET, class_weight).only(np.arange(1, 21))
    assert len(rows.index.common.values) and len(rows.index.others.values)
    paths = solve_rare_by_descent(rows, problems, COSTS, 1e-3)
    for number, path in enumerate(paths):
        for cost, solution in zip(COSTS, path, strict=True):
            assert violation(problems.problem(number), cost, solution) <= 1.01e-3
            assert solution.bias == pytest.approx(solution.coefficients.sum(), abs=1e-3)
    (general,) = solve_linear(rows, [problems.problem(0)], COSTS, 1e-3)
    assert [s.objective for s in paths[0]] == pytest.approx([s.objective for s in general], rel=1e-4)


def test_a_problem_in_which_every_item_is_a_support_vector_is_given_up():
    source, problems = source_of(np.eye(3000, dtype=np.float32)), against_rest(EVERY, TARGET, None)
    assert solve_rare_by_smo(source, problems.only(np.array([1])), [1], 1e-5) == [None]


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_many_categories_get_the_general_solvers_model_on_any_number_of_threads(solver, monkeypatch):
    source = MatrixGram(GRAM, GRAM.diagonal().astype(float), VectorPoints(ROWS))

    def trained(threads):
        with limit_threads(threads):
            return SVM(solver=solver).train(source, FOLD, TARGET.take(FOLD))

    one, several = trained(1), trained(3)
    monkeypatch.setattr(methods, "_MANY_RARE", 10**6)
    general = trained(2)
    assert (one.coefficients != several.coefficients).nnz == 0
    assert (one.summary.iterations[1:] != general.summary.iterations[1:]).any()
    np.testing.assert_allclose(one.outputs(source, EVERY), general.outputs(source, EVERY), atol=5e-3)
    np.testing.assert_allclose(one.summary.margins, general.summary.margins, rtol=5e-3)
