import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.svm import SVC

from seqsvm.solvers.smo.solver import solve_smo
from tests.solvers.svm_problems import (
    KERNELS,
    blobs,
    objective,
    problem_of,
    source_of,
    spread_out,
    worst_violation,
)


def solve(matrix, signs, cost, tolerance=1e-3):
    return solve_smo(source_of(matrix), problem_of(signs), [cost], tolerance)[0]


def test_a_hard_margin_solved_by_hand():
    # The nearest opposite points are 1 and 3, so f(x) = x - 2, and w = 3α - α gives α = 1/2.
    points = np.array([[0.0], [1], [3], [5]])
    solution = solve(points @ points.T, np.array([-1.0, -1, 1, 1]), np.inf, 1e-9)
    assert solution.converged
    assert spread_out(solution, 4) == pytest.approx([0, -0.5, 0.5, 0], abs=1e-8)
    assert (solution.bias, solution.squared_norm, solution.objective) == pytest.approx((-2, 1, 0.5))


def test_with_no_free_vector_the_bias_is_the_middle_of_its_range():
    # Both α are 0.1, so w = 0.2, and b may lie from -1 - 0.2 to 1 - 0.6.
    points = np.array([[1.0], [3]])
    assert solve(points @ points.T, np.array([-1.0, 1]), 0.1).bias == pytest.approx(-0.4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("kernel", "count", "cost", "cut"),
    [
        ("linear", 40, 1, 0.3),
        ("linear", 600, 10, 0.3),
        ("linear", 600, 0.001, 0),
        ("rbf", 600, 1, 2.5),
        ("rbf", 300, 1000, 0.3),
        ("flat", 600, 1000, 0.3),
        ("cubic", 400, 0.5, -1),
        ("narrow", 2600, 10, 0),  # more free vectors than a working set holds
        ("rbf", 3000, 0.05, 0),  # and more bounded ones
    ],
)
def test_objective_and_conditions_agree_with_libsvm(kernel, count, cost, cut, dtype):
    points, signs = blobs(count, seed=count, cut=cut)
    points[-5:] = points[:5]  # duplicates, some with opposite labels
    matrix = KERNELS[kernel](points).astype(dtype)
    solution = solve(matrix, signs, cost)
    beta, exact = spread_out(solution, count), matrix.astype(float)
    peer = SVC(kernel="precomputed", C=cost).fit(exact, signs)
    theirs = np.bincount(peer.support_, peer.dual_coef_[0], count)

    assert solution.converged
    assert objective(exact, signs, beta) == pytest.approx(objective(exact, signs, theirs), rel=1e-4)
    assert solution.objective == pytest.approx(objective(exact, signs, beta), rel=1e-8)
    assert worst_violation(matrix, signs, cost, beta, solution.bias) <= 1e-3
    assert abs(beta.sum()) < 1e-9 * cost


def test_a_float32_matrix_reaches_a_tolerance_finer_than_float32():
    points, signs = blobs(500)
    matrix = KERNELS["narrow"](points).astype(np.float32)
    solution = solve(matrix, signs, 10, 1e-10)
    assert worst_violation(matrix, signs, 10, spread_out(solution, 500), solution.bias) < 2e-10


@pytest.mark.parametrize("scale", [1e-9, 1e12, 1e60])
def test_scaling_the_kernel_against_the_cost_changes_nothing(scale):
    points, signs = blobs(300)
    matrix = KERNELS["rbf"](points)
    scaled = solve(matrix * scale, signs, 1 / scale)
    assert scaled.objective * scale == pytest.approx(solve(matrix, signs, 1).objective, rel=1e-5)


@pytest.mark.parametrize("count", [50, 500])
def test_a_subset_reads_only_its_own_rows_and_columns(count):
    points, signs = blobs(700)
    matrix = KERNELS["rbf"](points)
    rows = np.sort(np.random.default_rng(0).choice(np.arange(20, 700), count, replace=False))
    masked = np.full_like(matrix, np.nan)
    masked[np.ix_(rows, rows)] = matrix[np.ix_(rows, rows)]
    within = solve_smo(source_of(masked), problem_of(signs[rows], rows), [1], 1e-3)[0]
    alone = solve(matrix[np.ix_(rows, rows)], signs[rows], 1)
    np.testing.assert_array_equal(within.items, rows[alone.items])
    np.testing.assert_array_equal(within.coefficients, alone.coefficients)


def test_a_path_reaches_the_same_optima_in_fewer_iterations():
    points, signs = blobs(800, width=60)
    matrix, costs = KERNELS["rbf"](points), [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, np.inf]
    warm = solve_smo(source_of(matrix), problem_of(signs), costs, 1e-3)
    cold = [solve(matrix, signs, cost) for cost in costs]
    assert [s.objective for s in warm] == pytest.approx([s.objective for s in cold], rel=1e-5)
    assert sum(s.iterations for s in warm) < 0.8 * sum(s.iterations for s in cold)
    for solution, cost in zip(warm, costs, strict=True):
        assert worst_violation(matrix, signs, cost, spread_out(solution, 800), solution.bias) <= 1e-3


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_one_side_only_gives_a_constant(sign):
    solution = solve(np.eye(3), np.full(3, sign), 1)
    assert solution.converged and solution.bias == sign and not len(solution.items)


@given(
    arrays(float, (7, 7), elements=st.integers(-3, 3)),
    arrays(bool, 7),
    st.sampled_from([0.01, 1, 100]),
    st.sampled_from([np.float32, np.float64]),
)
def test_any_symmetric_matrix_ends_at_a_stationary_point(half, positive, cost, dtype):
    matrix, signs = (half + half.T).astype(dtype), np.where(positive, 1.0, -1.0)
    solution = solve(matrix, signs, cost)
    assert solution.converged
    assert worst_violation(matrix, signs, cost, spread_out(solution, 7), solution.bias) <= 1e-3
