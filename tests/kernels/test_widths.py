"""`rbf` and `matern` with a width of `auto`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.gaussian_process import kernels as processes

import seqsvm
from seqsvm.core.threads import limit_threads
from seqsvm.extend import FunctionKernel
from seqsvm.kernels import Matern, Rbf, Spectrum
from seqsvm.kernels.base import fit_kernel
from seqsvm.model.file import read_model
from tests import samples
from tests.extend.registry import only_in_this_module
from tests.kernels import slow

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X, Y = np.split(np.random.default_rng(0).normal(5, 30, size=(60, 4)), [20])


def root_mean_square_distance(rows):
    return np.sqrt(pdist(rows, "sqeuclidean").mean())


def test_the_width_is_the_training_items_typical_distance_times_the_factor():
    width = root_mean_square_distance(Y) / 2
    assert_allclose(Rbf(sigma="auto", factor=0.5).gram(X, Y), processes.RBF(width)(X, Y), atol=1e-3)
    assert_allclose(
        Matern(length_scale="auto", factor=0.5).gram(X, Y), processes.Matern(width)(X, Y), atol=1e-3
    )


def test_the_factor_multiplies_a_given_width_too():
    assert_allclose(Rbf(sigma=20, factor=3).gram(X), Rbf(sigma=60).gram(X))
    assert_allclose(Rbf(sigma=[10, 20, 30, 40], factor=2).gram(X), Rbf(sigma=[20, 40, 60, 80]).gram(X))
    assert_allclose(Matern(length_scale=20, factor=3).gram(X), Matern(length_scale=60).gram(X))


def test_over_another_kernel_the_distance_is_that_kernels():
    strings = slow.random_strings(0, 9, "ACD")
    squares = 2 - 2 * Spectrum().gram(strings)
    expected = np.exp(-squares / (2 * squares.sum() / (9 * 8)))
    assert_allclose(Rbf(kernel=Spectrum(), sigma="auto").gram(strings), expected, atol=1e-3)


def test_a_sample_of_many_items_gives_one_width_on_any_number_of_threads():
    rows = np.random.default_rng(0).normal(size=(3000, 300)) + np.arange(3000)[:, None] % 2
    widths = set()
    for threads in 1, 2, 5:
        with limit_threads(threads):
            widths.add(fit_kernel(Rbf(sigma="auto"), rows)[0].state.distance)
    (width,) = widths
    assert width == pytest.approx(np.sqrt(2 * rows.var(axis=0).sum()), rel=0.02)


@pytest.mark.parametrize("rows", [[[0.3, 7.0]], [[0.3, 7.0]] * 5, [[0.0, 0.0]] * 3])
def test_items_that_coincide_get_a_width_of_one(rows):
    assert fit_kernel(Rbf(sigma="auto"), rows)[0].state.distance == 1


def clouds(count, columns, seed):
    labels = np.arange(count) % 2
    rows = np.random.default_rng(seed).normal(size=(count, columns)) + labels[:, None]
    return {"content": rows, "label": np.array(["near", "far"])[labels].tolist()}


@pytest.mark.parametrize("columns", [50, 20_000])
def test_two_clouds_separate_and_the_model_keeps_the_training_width(columns, tmp_path):
    train, test = clouds(60, columns, seed=0), clouds(40, columns, seed=1)
    pipeline = {
        "data": {"train": train, "test": test},
        "kernels": {"kernel": {"type": "rbf", "sigma": "auto"}},
        "models": {
            "svm": {"type": "svm", "input": "kernel", "tune": {"kernel.factor": [0.5, 1]}},
            "knn": {"type": "knn", "input": "kernel"},
        },
    }
    for model in seqsvm.run(pipeline).models.values():
        model.save(tmp_path / "model")
        assert (
            np.mean(np.array(seqsvm.load(tmp_path / "model").predict(test["content"])) == test["label"])
            > 0.95
        )
        width = read_model(tmp_path / "model").states["kernel"].distance
        assert width == pytest.approx(root_mean_square_distance(train["content"]), rel=1e-3)


class CountsItsCalls(FunctionKernel):
    type = "counts_its_calls"
    definite = True

    def compare(self, x, y):
        CALLS.append(None)
        return x.count("W") * y.count("W")


CALLS = []
registered = only_in_this_module(CountsItsCalls)


def test_the_inner_matrix_is_computed_once_for_all_folds():
    def calls(sigma):
        CALLS.clear()
        pipeline = {
            "data": {"train": samples.proteins(510)},
            "kernels": {
                "inner": {"type": "counts_its_calls"},
                "rbf": {"type": "rbf", "input": "inner", "sigma": sigma},
            },
            "models": {"knn": {"type": "knn", "input": "rbf"}},
            "evaluation": {"folds": 3},
        }
        seqsvm.run(pipeline)
        return len(CALLS)

    one_sample = 200 * 201 // 2
    assert calls("auto") - calls(1) < 5 * one_sample  # for three folds and the whole; a fold has 115,000
