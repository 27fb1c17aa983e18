import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.tasks import REGRESSION, TASKS
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds


def labelled(values, task="multilabel"):
    return Target(TASKS[task], tuple(f"c{c:03}" for c in range(values.shape[1])), values)


def classes(numbers):
    return labelled(np.eye(max(numbers) + 1, dtype=bool)[numbers], "multiclass")


def held(target, folds):
    return np.array([target.values[fold.test].sum(axis=0) for fold in folds])


@given(
    st.integers(1, 40),
    st.integers(2, 7),
    st.sampled_from(["multiclass", "multilabel", "regression", "clustering"]),
    st.none() | st.integers(1, 30),
    st.integers(0, 100),
)
def test_every_item_is_tested_once_and_no_group_is_split(size, count, task, most_groups, seed):
    random = np.random.default_rng(seed)
    target = {
        "multiclass": classes(random.integers(0, 4, size)),
        "multilabel": labelled(random.random((size, 5)) < 0.2),
        "regression": Target(TASKS[task], (), random.integers(0, 5, size).astype(float)),
        "clustering": Target(TASKS[task], (), np.zeros((size, 0), bool)),
    }[task]
    groups = most_groups and random.integers(0, most_groups, size) * 7
    units = np.arange(size) if groups is None else groups
    folds = make_folds(target, groups, count, seed)
    if len(set(units)) == 1:
        assert folds == []
        return
    assert [fold.name for fold in folds] == [str(n + 1) for n in range(min(count, len(set(units))))]
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(size))
    for fold in folds:
        assert len(fold.test)
        assert fold.train.tolist() == sorted(set(range(size)) - set(fold.test))
        assert not set(units[fold.train]) & set(units[fold.test])


@given(st.lists(st.integers(0, 6), min_size=5, max_size=80), st.integers(0, 100))
def test_classes_and_sizes_differ_by_at_most_one(numbers, seed):
    target = classes(numbers)
    counts = held(target, make_folds(target, None, 5, seed))
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_multilabel_categories_are_spread_evenly_however_rare():
    values = np.random.default_rng(0).random((3000, 40)) < np.geomspace(0.002, 0.3, 40)
    folds = make_folds(labelled(values), None, 5, 0)
    assert np.ptp(held(labelled(values), folds), axis=0).max() <= 3
    assert np.ptp([len(fold.test) for fold in folds]) <= 3


def test_groups_are_stratified_too():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(120), random.integers(1, 9, 120))
    target = classes(groups % 4)
    counts = held(target, make_folds(target, groups, 5, 0))
    assert np.ptp(counts, axis=0).max() <= 2


def test_regression_folds_each_span_the_range():
    values = np.random.default_rng(0).exponential(size=500)
    for fold in make_folds(Target(REGRESSION, (), values), None, 5, 0):
        assert (
            np.histogram(values[fold.test], np.quantile(values, np.linspace(0, 1, 5)))[0].tolist() == [25] * 4
        )


@pytest.mark.parametrize("groups", [None, np.arange(60) // 3])
def test_the_seed_decides(groups):
    def first(seed):
        return make_folds(classes(np.arange(60) // 30), groups, 5, seed)[0].test.tolist()

    assert first(1) == first(1) != first(2)


def test_labels_do_not_shape_the_folds_of_a_clustering():
    one, other = (labelled(np.eye(2, dtype=bool)[np.arange(20) // n % 2], "clustering") for n in (1, 10))
    assert make_folds(one, None, 4, 0)[0].test.tolist() == make_folds(other, None, 4, 0)[0].test.tolist()
