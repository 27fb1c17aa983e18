"""What each task answers when it is asked."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from seqsvm.core.errors import Error
from seqsvm.tasks import CLUSTERING, MULTICLASS, MULTILABEL, PER_CATEGORY, REGRESSION, TASKS
from seqsvm.tasks.base import Target
from seqsvm.tasks.folds import make_folds
from tests.evaluation.made_up import make_target, per_category_splits, predict, with_fold_scaled


@pytest.mark.parametrize("name", [*TASKS, "per-category"])
def test_a_task_measures_every_figure_that_it_names(name):
    target = make_target(name)
    task = target.task
    splits = per_category_splits(target) if task.per_category else make_folds(target, None, 2, 0)
    items = predict(target, splits).against(target)
    figures = task.measure(items)
    assert None not in [figure.of(figures) for figure in task.headlines]
    assert task.leading == task.headlines[: len(task.leading)]
    everything = np.arange(len(items.fold))
    assert task.measure_subset(items, everything) == pytest.approx(task.subset_figure.of(figures))


@pytest.mark.parametrize(("categories", "name"), [(1, "ROC"), (4, "break-even")])
def test_tuning_ranks_within_the_inner_folds(categories, name):
    target = make_target("multilabel", categories=categories)
    folds = make_folds(target, None, 4, 0)
    made, criterion = predict(target, folds), target.task.criterion(target, folds, f1_thresholds=False)
    assert criterion.name == name
    assert criterion.of(with_fold_scaled(made).scores) == criterion.of(made.scores)
    if name == "ROC":
        areas = [roc_auc_score(target.values[fold.test], made.scores.dense()[fold.test]) for fold in folds]
        members = [target.values[fold.test].sum() for fold in folds]
        assert criterion.of(made.scores) == pytest.approx(np.average(areas, weights=members))


@pytest.mark.parametrize(
    ("task", "asked", "categories", "refused"),
    [
        (MULTICLASS, ["threshold", "probabilities", "abstain_below"], "ab", []),
        (MULTICLASS, ["threshold", "at_least_one"], "abc", ["threshold", "at_least_one"]),
        (MULTILABEL, ["threshold", "at_least_one", "abstain_below"], "abc", ["abstain_below"]),
        (PER_CATEGORY, ["threshold", "at_least_one"], "abc", ["at_least_one"]),
        (REGRESSION, ["probabilities"], "", ["probabilities"]),
        (CLUSTERING, ["threshold"], "ab", ["threshold"]),
    ],
)
def test_labelling_settings_that_do_not_suit_are_named(task, asked, categories, refused):
    assert list(task.labelling_problems(asked, list(categories))) == refused


def test_a_split_learns_the_categories_that_it_has():
    target = make_target("per-category")
    split = per_category_splits(target)[2]
    columns, learned = PER_CATEGORY.split_target(target, split)
    assert (columns.tolist(), learned.categories) == ([2], ("c002",))
    assert learned.values[:, 0].tolist() == target.values[split.train, 2].tolist()
    target.values[split.train, 1] = False
    columns, learned = MULTILABEL.split_target(target, split)
    assert (columns.tolist(), learned.categories) == ([0, 2, 3], ("c000", "c002", "c003"))


def test_new_data_takes_the_models_task_and_categories():
    target = Target(MULTILABEL, ("b", "z"), np.array([[1, 0], [0, 1]], bool))
    with pytest.warns(UserWarning, match="no category z"):
        found = MULTICLASS.in_model_terms(target, ["a", "b"])
    assert found.task is MULTICLASS
    assert (found.categories, found.values.tolist()) == (("a", "b", "z"), [[0, 1, 0], [0, 0, 1]])
    with pytest.raises(Error, match="none of the data's labels"):
        MULTILABEL.in_model_terms(target, ["a"])
    with pytest.raises(Error, match="have several"):
        MULTICLASS.in_model_terms(Target(MULTILABEL, ("a", "b"), np.ones((1, 2), bool)), ["a", "b"])
