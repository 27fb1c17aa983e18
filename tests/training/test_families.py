"""How homologues count in a search among kernels."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import seqsvm
from seqsvm.training.search.families import Families
from seqsvm.training.search.leave_out import LeaveGroupOut
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def candidates(train):
    kernels = {"relatives": {"type": "homology"}, "end": {"type": "spectrum", "k": 1, "last": 1}}
    kernels["mix"] = {"type": "sum", "input": list(kernels), "weights": "search"}
    data, models = {"train": train, "test": train}, {"svm": {"type": "svm", "input": "mix"}}
    run = seqsvm.run({"data": data, "kernels": kernels, "models": models})
    return run.metrics["models"]["svm"]["kernel_search"]["mix"]["candidates"]


def test_a_kernel_that_helps_only_without_relatives_still_gets_a_share():
    """With relatives in view, homology alone is perfect. The last letter is right three times in four."""
    families, rng = samples.families(count=40, size=3), np.random.default_rng(0)
    sides = np.arange(120) % 2
    ends = np.where(rng.random(120) < 0.75, sides, 1 - sides)
    content = [sequence + "WC"[end] for sequence, end in zip(families["content"], ends, strict=True)]
    found = candidates({"content": content, "label": sides})
    assert found["relatives"]["share"] > 0 and found["end"]["share"] > 0


def test_homology_is_left_out_where_nothing_is_related():
    rng = np.random.default_rng(0)
    found = candidates({"content": [samples.protein(rng) for _ in range(30)], "label": [0, 1] * 15})
    assert "few of the items have a homologue" in found["relatives"]["left_out"]


def test_homology_is_left_out_where_everything_is_related():
    found = candidates(samples.families(count=1, size=12) | {"label": [0, 1] * 6})
    assert "one family" in found["relatives"]["left_out"]


def test_a_family_that_is_most_of_the_sample_is_not_held_out():
    matches = np.zeros((7, 7))
    matches[0, 1] = matches[1, 2] = matches[2, 3] = matches[4, 5] = 100
    families = Families.of(csr_array(matches)).groups()
    assert len(set(families[:4])) == 4 and families[4] == families[5] and len(set(families)) == 6


def test_several_groupings_give_one_set_of_predictions_after_another():
    rng = np.random.default_rng(0)
    x, y, groups = rng.normal(size=(20, 5)), rng.normal(size=(20, 2)), np.arange(20) // 3
    kernel = (x @ x.T).astype(np.float32)
    apart = [LeaveGroupOut(y, each).predict(kernel, 1) for each in (None, groups)]
    np.testing.assert_array_equal(LeaveGroupOut(y, None, groups).predict(kernel, 1), np.vstack(apart))
