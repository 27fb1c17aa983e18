"""Testing on the latest items, for data with `columns.time`."""

from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.times import period_in_words
from seqsvm.tasks.periods import period_folds, period_starts


def before_the_tested_period(dataset: Dataset, folds: int) -> Indices:
    """The rows that are not among the latest, where a run would test on those. Otherwise, all the rows."""
    rows = np.arange(len(dataset.items))
    if dataset.splits or dataset.times is None or not len(starts := _tested_period(dataset.times, folds)):
        return rows
    return np.flatnonzero(~(dataset.times >= starts[0]))


def _tested_period(times: Array, folds: int) -> Array:
    """Its first moment, or nothing if all the items have one time."""
    return period_starts(times, 1 / folds, 1)


def split_by_time(dataset: Dataset, times: Array, folds: int) -> tuple[Dataset, Split]:
    """A split that tests the latest `1 / folds` of the items, and the dataset with any note on it."""
    starts = _tested_period(times, folds)
    if not len(starts):
        raise Error(
            f"cannot test on later items, because all have the same time, {period_in_words(times)}; name "
            "another column as data.columns.time, or none"
        )
    later = times[times >= starts[0]]
    splits = period_folds(times, dataset.groups, starts)
    if not splits:
        raise Error(
            f"data.columns.time and the groups conflict: each of the {len(later):,} latest items "
            f"({period_in_words(later)}) shares a group with an earlier one, so none can be tested. To "
            "test on later items of known groups, leave out the groups; to test on new groups, leave out "
            "the time"
        )
    split = replace(splits[0], name="later")
    if left_out := len(later) - len(split.test):
        remark = (
            f"Of the {len(later):,} latest items, {count(left_out, 'was', 'were')} not tested, for sharing a "
            "group with an earlier item"
        )
        if left_out > len(split.test):
            warn(f"{remark}; if the model will meet the same groups again, leave out the groups")
        else:
            dataset = replace(dataset, notes=(*dataset.notes, f"{remark}."))
    _check_categories(dataset, split)
    return dataset, split


def _check_categories(dataset: Dataset, split: Split) -> None:
    """Unlike other folds, periods cannot give each category its share."""
    target = dataset.target
    if not target.task.classifies:
        return
    known, learned_from = target.task.split_target(target, split)  # the second may have a class for "none"
    if len(learned_from.categories) < (2 if target.task.exclusive else 1):
        raise Error(
            f"cannot test on later items, because the {len(split.train):,} earlier ones have "
            f"{count(len(known), 'category', 'categories')}; the labels follow data.columns.time too closely"
        )
    tested = target.take(split.test).present()
    if new := [target.categories[column] for column in np.setdiff1d(tested, known)]:
        warn(
            f"{count(len(new), 'category first appears', 'categories first appear')} in the tested period "
            f"({first_few(new)}); only the saved models know of such categories, so the figures count their "
            "items as missed"
        )


def warn_unless_later(times: Array, split: Split) -> None:
    """A given test set stays as it is, whatever its times."""
    trained = times[split.train]
    if np.isnan(trained).all():
        return
    if earlier := np.count_nonzero(times[split.test] < np.nanmax(trained)):
        warn(
            f"{earlier:,} of the {len(split.test):,} given test items are earlier than the last training "
            "item, so this is no test of the future; data.columns.time orders only the inner folds"
        )
