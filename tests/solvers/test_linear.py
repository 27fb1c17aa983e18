import numpy as np
import pytest
import scipy.sparse
from sklearn.svm import LinearSVC

from seqsvm.solvers.linear.solver import FeatureRows, solve_linear
from tests.solvers.svm_problems import objective, problem_of, spread_out, worst_violation


def documents(count=400, width=300):
    random = np.random.default_rng(0)
    rows = random.random((count, width)) * (random.random((count, width)) < 0.03)
    rows[0] = 0
    return rows, np.where(rows @ random.normal(size=width) + random.normal(size=count) > 1, 1.0, -1.0)


def test_a_case_solved_by_hand():
    # With the bias as a feature, the least w² + b² that has w + b ≥ 1 and b ≤ -1 is w = 2, b = -1.
    rows = FeatureRows.of(np.array([[0.0], [1], [4]]))
    ((solution,),) = solve_linear(rows, [problem_of(np.array([-1.0, 1, 1]))], [np.inf], 1e-9)
    assert spread_out(solution, 3) == pytest.approx([-3, 2, 0], abs=1e-6)
    assert (solution.bias, solution.squared_norm) == pytest.approx((-1, 5))


@pytest.mark.parametrize("cost", [0.01, 1, 30])
@pytest.mark.parametrize(
    "form", [np.array, scipy.sparse.csr_array, lambda rows: scipy.sparse.csr_array(rows, dtype=np.float32)]
)
def test_objective_and_conditions_agree_with_liblinear(cost, form):
    rows, signs = documents()
    ((solution,),) = solve_linear(FeatureRows.of(form(rows)), [problem_of(signs)], [cost], 1e-3)
    beta, matrix = spread_out(solution, len(rows)), rows @ rows.T + 1
    peer = LinearSVC(loss="hinge", C=cost, tol=1e-8, max_iter=10**6, random_state=0).fit(rows, signs)
    losses = np.maximum(1 - signs * peer.decision_function(rows), 0)
    primal = (np.square(peer.coef_).sum() + peer.intercept_[0] ** 2) / 2 + cost * losses.sum()

    assert solution.converged
    assert objective(matrix, signs, beta) == pytest.approx(primal, rel=1e-4)
    assert solution.objective == pytest.approx(primal, rel=1e-4)
    assert solution.bias == pytest.approx(beta.sum(), abs=1e-3)
    assert worst_violation(rows @ rows.T, signs, cost, beta, solution.bias) <= 1.01e-3


def test_a_path_reaches_the_same_optima_in_fewer_moves():
    features, signs = documents(width=1500)
    rows, costs = FeatureRows.of(features), [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
    (warm,) = solve_linear(rows, [problem_of(signs)], costs, 1e-3)
    cold = [solve_linear(rows, [problem_of(signs)], [cost], 1e-3)[0][0] for cost in costs]
    assert [s.objective for s in warm] == pytest.approx([s.objective for s in cold], rel=1e-4)
    assert sum(s.iterations for s in warm) < sum(s.iterations for s in cold)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [0.01, 1, 3])
def test_problems_solved_in_step_each_meet_their_own_conditions(dtype, scale):
    features = (scale * documents(count=1500)[0]).astype(dtype)
    random = np.random.default_rng(1)
    noisy = features @ random.normal(size=(300, 7)) / scale + random.normal(size=(1500, 7))
    sides = np.where(noisy > [-9e9, -2, 0, 1, 2, 4, 5], 1.0, -1.0).T.copy()
    paths = solve_linear(FeatureRows.of(features), [problem_of(signs) for signs in sides], [0.1, 1], 1e-4)
    gram = features.astype(float) @ features.astype(float).T
    for signs, path in zip(sides, paths, strict=True):
        for cost, solution in zip([0.1, 1], path, strict=True):
            beta = spread_out(solution, len(signs))
            assert solution.converged and solution.bias == pytest.approx(beta.sum(), abs=1e-4)
            assert worst_violation(gram, signs, cost, beta, solution.bias) <= 1.01e-4
