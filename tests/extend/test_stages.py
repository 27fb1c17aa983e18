"""Stages that are defined in a user's own program."""

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist

import seqsvm
from seqsvm.core.stage import known_stages
from seqsvm.extend import Features, Flow, FunctionKernel, Kernel, Points, Shape, State, check_kernel
from tests.extend.registry import only_in_this_module

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = np.random.default_rng(0).normal(size=(30, 3))


class Laplacian(FunctionKernel):
    type = "laplacian"
    reads = (Flow.MATRIX,)
    definite = True

    width: float = 1.0

    def compare(self, x, y):
        return np.exp(-np.abs(x - y).sum() / self.width)


class LetterCounts(Features):
    """As counts are usually built: an entry for each occurrence, which SciPy sums only when asked."""

    type = "letter_counts"
    reads = (Flow.STRINGS,)

    def apply(self, state, *inputs):
        columns = [ord(letter) - ord("A") for item in inputs[0] for letter in item]
        starts = np.cumsum([0, *map(len, inputs[0])])
        return scipy.sparse.csr_array((np.ones(len(columns)), columns, starts), (len(inputs[0]), 26))


registered = only_in_this_module(Laplacian, LetterCounts)


def test_features_that_list_a_column_several_times_are_summed():
    train = {"content": ["AAAC", "ACCC"] * 10, "label": ["a", "c"] * 10}
    pipeline = {
        "data": {"train": train, "kind": "protein"},
        "features": {"letters": {"type": "letter_counts"}},
        "kernels": {"kernel": {"type": "rbf", "input": "letters"}},
        "models": {"svm": {"type": "svm", "input": "kernel"}},
    }
    run = seqsvm.run(pipeline)
    assert run.metrics["models"]["svm"]["accuracy"] == 1
    assert run.models["svm"].predict(["CAAA", "CCAC"]) == ["a", "c"]


@pytest.mark.parametrize(("span", "offsets"), [(2, (0, 2)), (2, (-1, 0)), (0, ())])
def test_a_shape_reads_only_within_its_span(span, offsets):
    with pytest.raises(ValueError, match="within the span"):
        Shape(span, offsets)


@pytest.mark.parametrize("store", [np.array, scipy.sparse.csr_array])
def test_a_function_of_vectors(store):
    check_kernel(Laplacian(), store(ROWS[:8]))
    expected = np.exp(-cdist(ROWS[:5], ROWS, "cityblock") / 2)
    np.testing.assert_allclose(Laplacian(width=2).gram(store(ROWS[:5]), store(ROWS)), expected)


def test_a_function_gives_the_model_that_its_matrix_gives(tmp_path):
    pipeline = {
        "data": {"train": {"content": ROWS, "label": ROWS.sum(axis=1)}, "task": "regression"},
        "kernels": {"kernel": {"type": "laplacian", "width": 3}},
        "models": {"ridge": {"type": "ridge", "input": "kernel"}},
    }
    seqsvm.run(pipeline).models["ridge"].save(tmp_path / "model")
    gram, new = (np.exp(-cdist(rows, ROWS, "cityblock") / 3) for rows in (ROWS, ROWS + 0.1))
    expected = known_stages()["ridge"]().fit(gram, ROWS.sum(axis=1)).predict(new)
    np.testing.assert_allclose(seqsvm.load(tmp_path / "model").predict(ROWS + 0.1), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("value", "message"), [("1 / 0", "failed with ZeroDivisionError"), ("1e999", "gave inf")]
)
def test_a_failure_in_the_function_names_the_pair(value, message):
    with pytest.raises(seqsvm.Error, match=rf"Cell.compare\('MKV', 'ACD'\) {message}"):
        run_cell(value)().gram(["MKV"], ["ACD"])


def run_cell(value):
    """Define a kernel as a notebook's cell does, with no file."""
    names = {"__name__": "notebook", "FunctionKernel": FunctionKernel}
    exec(f"class Cell(FunctionKernel):\n type = 'cell'\n def compare(self, x, y): return {value}", names)
    return names["Cell"]


def test_a_cell_can_be_run_again_and_shares_no_cache_entry_with_its_past():
    first, second = run_cell(1), run_cell(2)
    assert known_stages()["cell"] is second
    assert first().fingerprint() == first().fingerprint() != second().fingerprint()


def test_a_name_is_refused_to_a_second_class():
    with pytest.raises(
        seqsvm.Error, match=r"Usurper cannot have the type svm, which belongs to seqsvm\..*SVM"
    ):

        class Usurper(Kernel):
            type = "svm"

    with pytest.raises(seqsvm.Error, match="cannot have the tag vectors"):

        class Second(State, tag="vectors"):
            pass

    assert known_stages()["svm"].section == "models"


def test_points_that_lack_a_required_method_cannot_be_made():
    class Bare(Points):
        pass

    with pytest.raises(TypeError, match=r"__len__.*cross.*diagonal.*take"):
        Bare()
