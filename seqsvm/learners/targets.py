"""The `y` that Python users give, as a Target."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from seqsvm.core.arrays import Array, Matrix, dense
from seqsvm.core.errors import Error
from seqsvm.metrics.marks import one_label_each
from seqsvm.tasks import CLUSTERING, MULTICLASS, MULTILABEL, REGRESSION
from seqsvm.tasks.base import Target, TaskName


def as_target(
    learner: str, tasks: tuple[TaskName, ...], y: ArrayLike | Matrix | None, count: int
) -> tuple[Target, list[object]]:
    """The target for `count` items, and its categories as the user wrote them.

    `learner` is a name for messages, and `tasks` are those that it can learn.
    """
    if CLUSTERING.name in tasks:
        return Target(CLUSTERING, (), np.zeros((count, 0), np.bool_)), []
    if y is None:
        raise Error(f"{learner} needs y, with one entry per item")
    values = _as_array(y)
    if len(values) != count:
        raise Error(f"y has {len(values):,} entries, but there are {count:,} items")
    are_floats = values.dtype.kind == "f" and values.ndim == 1
    if REGRESSION.name in tasks and (are_floats or MULTICLASS.name not in tasks):
        return _numbers(values), []
    if values.ndim == 1:
        return _labels(values)
    if MULTILABEL.name not in tasks:
        raise Error(f"{learner} takes one label per item")
    return _memberships(values)


def _as_array(y: ArrayLike | Matrix) -> Array:
    y = list(y) if isinstance(y, Iterator) else y
    try:
        values = dense(y)
        if values.dtype.kind == "U" and isinstance(y, list | tuple):  # or NaN would become the text "nan"
            values = np.array(y, object)
    except ValueError:
        values = np.empty(())
    if values.ndim not in (1, 2):
        raise Error("y should hold one label or number per item, or be a boolean (items, categories) array")
    return values


def _numbers(values: Array) -> Target:
    try:
        numbers = values.astype(np.float64).reshape(len(values))
    except (TypeError, ValueError):
        raise Error("y should hold one number per item") from None
    if not np.isfinite(numbers).all():
        raise Error(f"y holds NaN or infinity, first at {np.isfinite(numbers).argmin()} (counting from 0)")
    return Target(REGRESSION, (), numbers)


def _labels(values: Array) -> tuple[Target, list[object]]:
    labels = [label.item() if isinstance(label, np.generic) else label for label in values.tolist()]
    for position, label in enumerate(labels):
        known = label is not None and (label == label) is True  # NaN and pandas' NA equal nothing
        if not known or isinstance(label, list | set | tuple):
            raise Error(
                f"y holds {label!r} at {position} (counting from 0); give each item one label, or give a "
                "boolean (items, categories) array"
            )
    by_text = {str(label): label for label in labels}
    names = sorted(by_text)
    if len(names) == 1:
        raise Error(f"y has only one class, {names[0]}; training needs at least two")
    columns = {name: column for column, name in enumerate(names)}
    members = one_label_each(np.array([columns[str(label)] for label in labels]), len(names))
    return Target(MULTICLASS, tuple(names), members), [by_text[name] for name in names]


def _memberships(values: Array) -> tuple[Target, list[object]]:
    if values.dtype != np.bool_ and not np.isin(values, (0, 1)).all():
        raise Error("a y with two dimensions should be boolean, with a column per category")
    if not values.any():
        raise Error("no item in y belongs to any category")
    columns: list[object] = list(range(values.shape[1]))
    return Target(MULTILABEL, tuple(map(str, columns)), values.astype(np.bool_, copy=False)), columns
