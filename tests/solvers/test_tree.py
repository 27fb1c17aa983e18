import numpy as np
import pytest
import scipy.sparse
from scipy.stats import entropy

from seqsvm.solvers.tree.grow import grow
from seqsvm.solvers.tree.histograms import Bins, CountedBranch
from seqsvm.solvers.tree.sorted_values import SortedBranch, SortedValues


def grown(rows, answers, min_leaf):
    root = SortedBranch.root(SortedValues.of(rows), answers, min_leaf, np.arange(rows.shape[1]))
    return grow(root, answers, min_leaf, None)


def impurity(answers):
    return len(answers) * (answers.var() if answers.dtype.kind == "f" else entropy(np.bincount(answers)))


def least_impurity(rows, answers, min_leaf):
    sides = [column <= value for column in rows.T for value in np.unique(column)]
    allowed = [side for side in sides if min_leaf <= side.sum() <= len(side) - min_leaf]
    return min((impurity(answers[side]) + impurity(answers[~side]) for side in allowed), default=None)


@pytest.mark.parametrize("classes", [2, 12, None])
@pytest.mark.parametrize(("min_leaf", "form"), [(1, np.array), (4, scipy.sparse.csr_array)])
def test_every_split_is_the_best_of_all_and_lies_midway(classes, min_leaf, form):
    random = np.random.default_rng(min_leaf)
    counts, signed = random.poisson(0.4, (3, 70)), random.integers(-2, 3, (2, 70))
    rows = np.column_stack(
        [*counts, *signed, -counts[0], np.zeros(70), random.choice([-3, -0.5, 0.25, 8], 70)]
    )
    answers = random.integers(classes, size=70) if classes else 1e6 + random.normal(size=70)
    tree = grown(form(rows), answers, min_leaf)

    pending = [(0, np.arange(70))]
    for node, members in pending:
        own, best = answers[members], least_impurity(rows[members], answers[members], min_leaf)
        if tree.feature[node] < 0:
            assert (tree.leaves[members] == node).all()
            assert best is None or len(set(own)) == 1
            continue
        values = rows[members, tree.feature[node]]
        left = values <= tree.threshold[node]
        assert impurity(own[left]) + impurity(own[~left]) == pytest.approx(best, abs=1e-5)
        assert tree.threshold[node] == (values[left].max() + values[~left].min()) / 2
        pending += zip(tree.children[node], [members[left], members[~left]], strict=True)
    assert len(pending) == len(tree.feature) > 9


def test_features_that_never_vary_give_one_leaf():
    for rows in np.zeros((6, 2)), np.ones((6, 2)):
        assert grown(rows, np.arange(6), 1).feature.tolist() == [-1]


@pytest.mark.parametrize("seed", range(20))
def test_histograms_grow_the_same_tree_as_sorted_values(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([-2, -0.5, 1, 2, 3], (200, 30)) * (random.random((200, 30)) < random.random(30) ** 2)
    answers, min_leaf = random.random(200) < random.choice([0.02, 0.1, 0.5]), seed % 5 + 1
    columns, ranks, features = (
        SortedValues.of(rows),
        random.permutation(30),
        np.flatnonzero(np.arange(30) % 4),
    )
    roots = (
        CountedBranch(Bins.of(columns), features, answers, min_leaf, ranks, np.arange(200)),
        SortedBranch.root(columns.only(features), answers, min_leaf, ranks),
    )
    counted, expected = (grow(root, answers, min_leaf, None) for root in roots)
    assert len(expected.feature) > 1
    np.testing.assert_equal(vars(counted), vars(expected))
