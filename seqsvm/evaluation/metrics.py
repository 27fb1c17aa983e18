"""The figures in metrics.json. Each is a plain float, or None where it is undefined."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from seqsvm.core.arrays import Array, Floats, Indices, Mask
from seqsvm.core.items import Split
from seqsvm.core.threads import checkpoint
from seqsvm.evaluation.ranking import break_even, roc_areas
from seqsvm.evaluation.results import HeldOut
from seqsvm.tasks.base import Target

Figures = dict[str, Any]

_LEAST_PROBABILITY = 1e-15
_AVERAGED = ("break_even", "precision", "recall", "f1", "mcc", "roc_auc", "roc50")


def describe_data(target: Target, splits: Sequence[Split]) -> Figures:
    """The `data` entry. `train` and `test` count the items that are ever on that side."""
    sides = np.zeros((2, len(target)), bool)
    for split in splits:
        sides[0, split.train] = sides[1, split.test] = True
    train, test = sides.sum(axis=1).tolist()
    return {"train": train, "test": test, "categories": len(target.categories), "task": target.task.name}


def measure(target: Target, predictions: HeldOut, splits: Sequence[Split]) -> Figures:
    """One model's entry, pooled over the splits. `target` is the whole dataset's."""
    folds = []
    if len(splits) > 1 and not has_tasks(predictions):
        for number, split in enumerate(splits):
            figures = measure_part(target, predictions, predictions.split == number)
            figures.pop("categories", None)
            folds.append({"name": split.name, "train": len(split.train), "test": len(split.test), **figures})
    pooled = measure_part(target, predictions, slice(None))
    if target.task == "clustering" and folds:
        # Each fold numbers its clusters afresh, so their agreement can be averaged but not pooled.
        pooled = {
            key: _mean(fold[key] for fold in folds) for key in pooled if key not in ("clusters", "sizes")
        }
        pooled |= {"clusters": folds[0]["clusters"], "sizes": None}
    return {**pooled, "folds": folds}


def measure_part(target: Target, predictions: HeldOut, part: Mask | slice) -> Figures:
    """The figures for some of the predictions' rows."""
    truth, scores = target.values[predictions.rows[part]], predictions.scores[part]
    if predictions.chosen is None:
        return _regression(truth, scores[:, 0])
    chosen = predictions.chosen[part]
    if target.task == "clustering":
        return _clustering(truth, chosen)
    exclusive = target.task == "multiclass" and not has_tasks(predictions)
    figures = _classification(target.categories, truth, scores, chosen, has_tasks(predictions))
    if exclusive:
        figures = {"accuracy": figures["accuracy"], "mcc": _multiclass_mcc(truth, chosen), **figures}
    if predictions.probabilities is not None:
        figures |= _calibration(truth, predictions.probabilities[part], ~np.isnan(scores), exclusive)
    return figures


def has_tasks(predictions: HeldOut) -> bool:
    """Whether each category has training and test items of its own."""
    return bool(len(predictions.split) and predictions.split[0] < 0)


def first_label(marks: Mask) -> Indices:
    """Each row's first marked column, or the number of columns for a row with none."""
    first: Indices = np.column_stack([marks, np.ones(len(marks), bool)]).argmax(axis=1)
    return first


def cross_table(truth: Mask, chosen: Mask) -> Indices:
    """Items by true category (rows) and given label or cluster. The last row and column are for none."""
    height, width = truth.shape[1] + 1, chosen.shape[1] + 1
    cells = first_label(truth) * width + first_label(chosen)
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def _ratio(numerator: float, denominator: float) -> float | None:
    return _finite(numerator / denominator) if denominator else None


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return _ratio(math.fsum(defined), len(defined))


def _classification(names: Sequence[str], truth: Mask, scores: Floats, chosen: Mask, tasks: bool) -> Figures:
    columns: list[Array] = [np.ascontiguousarray(table.T) for table in (truth, scores, chosen)]
    categories = {name: _one_category(*column) for name, *column in zip(names, *columns, strict=True)}
    present = [figures for figures in categories.values() if figures["support"]]
    micro = _one_category(*(column.ravel() for column in columns))
    hits = math.fsum(figures["break_even"] * figures["support"] for figures in present)
    micro["break_even_per_category"] = _ratio(hits, micro.pop("support"))
    if tasks:  # each task has its own negatives, so ranking their scores together would mean nothing
        micro |= dict.fromkeys(["break_even", "roc_auc", "roc50"])
    macro = {key: _mean(figures[key] for figures in present) for key in _AVERAGED}
    # Leaving out the categories that a model never gives would reward it for ignoring them.
    macro |= {key: _mean(figures[key] or 0.0 for figures in present) for key in ("precision", "mcc")}
    exact = int(np.count_nonzero((truth == chosen).all(axis=1)))
    accuracy = None if tasks else _ratio(exact, len(truth))
    return {"accuracy": accuracy, "micro": micro, "macro": macro, "categories": categories}


def _one_category(truth: Mask, scores: Floats, chosen: Mask) -> Figures:
    checkpoint()
    if (untested := np.isnan(scores)).any():
        truth, scores, chosen = truth[~untested], scores[~untested], chosen[~untested]
    size = len(truth)
    positives, given, hits = (int(np.count_nonzero(marks)) for marks in (truth, chosen, truth & chosen))
    area, area50 = roc_areas(truth, scores) if positives else (None, None)
    spread = math.sqrt(positives * (size - positives) * given * (size - given))
    return {
        "support": positives,
        "break_even": break_even(truth, scores),
        "precision": _ratio(hits, given),
        "recall": _ratio(hits, positives),
        "f1": _ratio(2 * hits, positives + given),
        "mcc": _ratio(hits * size - positives * given, spread),
        "roc_auc": area,
        "roc50": area50,
    }


def _multiclass_mcc(truth: Mask, chosen: Mask) -> float | None:
    """Gorodkin's correlation over all the classes, with "no label" as one more."""
    table = cross_table(truth, chosen).astype(float)
    size, actual, given = table.sum(), table.sum(axis=1), table.sum(axis=0)
    spread = math.sqrt((size**2 - actual @ actual) * (size**2 - given @ given))
    return _ratio(table.trace() * size - actual @ given, spread)


def _calibration(truth: Mask, probabilities: Floats, tested: Mask, exclusive: bool) -> Figures:
    """Means over items when they have one class each, and otherwise over (item, category) pairs."""
    tested = tested & ~np.isnan(probabilities)
    actual, stated = truth[tested], probabilities[tested]
    of_outcome = stated[actual] if exclusive else np.where(actual, stated, 1 - stated)
    loss = -np.log(np.maximum(of_outcome, _LEAST_PROBABILITY)).sum()
    # With two classes both columns hold the same error, and the usual Brier score counts it once.
    cases = len(of_outcome) if truth.shape[1] > 2 else len(stated)
    return {"log_loss": _ratio(loss, len(of_outcome)), "brier": _ratio(((stated - actual) ** 2).sum(), cases)}


def _regression(truth: Floats, values: Floats) -> Figures:
    if not len(truth):
        return dict.fromkeys(["rmse", "mae", "r2", "spearman"])
    errors = values - truth
    unexplained = _ratio((errors**2).mean(), truth.var()) if np.ptp(truth) else None
    first, second = _centred_ranks(truth), _centred_ranks(values)
    return {
        "rmse": _finite(math.sqrt((errors**2).mean())),
        "mae": _finite(np.abs(errors).mean()),
        "r2": None if unexplained is None else 1 - unexplained,
        "spearman": _ratio((first * second).sum(), math.sqrt((first**2).sum() * (second**2).sum())),
    }


def _centred_ranks(values: Floats) -> Floats:
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - ties / 2 - len(values) / 2)[level]
    return ranks


def _clustering(truth: Array, chosen: Mask) -> Figures:
    figures: Figures = {"clusters": chosen.shape[1], "sizes": chosen.sum(axis=0).tolist()}
    if truth.ndim < 2 or not truth.shape[1]:
        return figures
    table = cross_table(truth, chosen)[:-1].astype(float)
    size, classes, clusters = table.sum(), table.sum(axis=1), table.sum(axis=0)
    both, in_class, in_cluster = (float((n * (n - 1)).sum()) for n in (table, classes, clusters))
    by_chance = _ratio(in_class * in_cluster, size * (size - 1)) or 0.0
    apart = _entropy(classes) + _entropy(clusters)
    return figures | {
        "adjusted_rand": _ratio(both - by_chance, (in_class + in_cluster) / 2 - by_chance),
        "normalized_mutual_information": _ratio(max(apart - _entropy(table), 0.0), apart / 2),
        "purity": _ratio(table[:, :-1].max(axis=0).sum(), size),
    }


def _entropy(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())
