"""A classifier's figures for each category, and their micro and macro averages."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from seqsvm.core.arrays import Sparse
from seqsvm.core.threads import checkpoint
from seqsvm.metrics.arithmetic import mean, ratio, weighted_mean
from seqsvm.metrics.entries import BinaryFigures, CategoryFigures, Figures, Ranking
from seqsvm.metrics.marks import in_both, per_category, same_labels
from seqsvm.metrics.ranking import Ranked, average_precision, break_even, roc_areas
from seqsvm.metrics.scored import ScoredItems

_UNRANKED = Ranking(break_even=None, roc_auc=None, roc50=None, average_precision=None)


def measure_categories(items: ScoredItems, rank_together: bool = True) -> Figures:
    """`micro`, `macro` and `categories`, for items that one model scored.

    The micro-average ranks all the (item, category) pairs in one list. Without `rank_together` it has
    only the figures of the labels given.
    """
    truth, size = items.truth, items.truth.shape[0]
    present = np.flatnonzero(per_category(truth))
    rankings = dict(zip(present.tolist(), map(_rank, items.scores.by_category(truth, present)), strict=True))
    # A per-category split tests only some items, so its members are counted in its ranking.
    given, hits = per_category(items.chosen).tolist(), per_category(in_both(truth, items.chosen)).tolist()
    categories = {}
    for column, name in enumerate(items.categories):
        ranking, tested, members = rankings.get(column, (_UNRANKED, size, 0))
        categories[name] = _binary_figures(tested, members, given[column], hits[column], ranking)
    ranking, tested, members = _rank(items.scores.pooled(truth), rank_together)
    return _with_averages(categories, _binary_figures(tested, members, sum(given), sum(hits), ranking))


def combine_categories(items: ScoredItems, folds: Sequence[Figures]) -> Figures:
    """`micro`, `macro` and `categories` after cross-validation, given each fold's own.

    Labels are counted over all the items. Scores are never ranked across folds, since each fold's model
    has a scale of its own: a ranking figure is the mean of the folds', weighted by their members.
    """
    truth, chosen, (size, width) = items.truth, items.chosen, items.truth.shape
    both = in_both(truth, chosen)
    counts = np.column_stack([per_category(marks) for marks in (truth, chosen, both)]).tolist()
    categories = {}
    for name, (members, given, hits) in zip(items.categories, counts, strict=True):
        in_folds = [fold["categories"][name] for fold in folds]
        ranking = _mean_ranking((figures, figures["support"]) for figures in in_folds)
        categories[name] = _binary_figures(size, members, given, hits, ranking)
    ranking = _mean_ranking((fold["micro"], _members(fold["categories"])) for fold in folds)
    return _with_averages(categories, _binary_figures(size * width, truth.nnz, chosen.nnz, both.nnz, ranking))


def exact_match(truth: Sparse, chosen: Sparse) -> float | None:
    """The share of items that were given just their own labels."""
    return ratio(int(np.count_nonzero(same_labels(truth, chosen))), truth.shape[0])


def micro_f1(truth: Sparse, chosen: Sparse) -> float | None:
    """2 TP / (2 TP + FP + FN), over all the (item, category) pairs."""
    return ratio(2 * in_both(truth, chosen).nnz, truth.nnz + chosen.nnz)


def _rank(ranked: Ranked, wanted: bool = True) -> tuple[Ranking, int, int]:
    """A ranking's figures if they are wanted, its length, and its number of positives."""
    checkpoint()
    figures = _UNRANKED
    if wanted:
        area, area50 = roc_areas(ranked)
        figures = Ranking(
            break_even=break_even(ranked),
            roc_auc=area,
            roc50=area50,
            average_precision=average_precision(ranked),
        )
    return figures, ranked.size, len(ranked.positives)


def _binary_figures(size: int, positives: int, given: int, hits: int, ranking: Ranking) -> CategoryFigures:
    """Of `size` yes-or-no decisions, of which `given` were yes, and `hits` rightly so."""
    spread = math.sqrt(positives * (size - positives) * given * (size - given))
    return {
        "support": positives,
        "break_even": ranking["break_even"],
        "precision": ratio(hits, given),
        "recall": ratio(hits, positives),
        "f1": ratio(2 * hits, positives + given),
        "mcc": ratio(hits * size - positives * given, spread),
        "roc_auc": ranking["roc_auc"],
        "roc50": ranking["roc50"],
        "average_precision": ranking["average_precision"],
    }


def _mean_ranking(folds: Iterable[tuple[Ranking, int]]) -> Ranking:
    """From each fold's figures and its number of members."""
    # ROC is undefined just where a fold lacks members or non-members, and so has nothing to rank.
    counted = [(fold, members) for fold, members in folds if fold["roc_auc"] is not None]
    return Ranking(
        break_even=weighted_mean((fold["break_even"], members) for fold, members in counted),
        roc_auc=weighted_mean((fold["roc_auc"], members) for fold, members in counted),
        roc50=weighted_mean((fold["roc50"], members) for fold, members in counted),
        average_precision=weighted_mean((fold["average_precision"], members) for fold, members in counted),
    )


def _members(categories: Mapping[str, CategoryFigures]) -> int:
    return sum(figures["support"] for figures in categories.values())


def _with_averages(categories: dict[str, CategoryFigures], micro: CategoryFigures) -> Figures:
    present = [figures for figures in categories.values() if figures["support"]]
    # Precision and MCC are undefined for a category that a model never gives. Leaving it out of the mean
    # would reward the model for ignoring it, so it counts as 0.
    macro: BinaryFigures = {
        "break_even": mean(figures["break_even"] for figures in present),
        "precision": mean(figures["precision"] or 0.0 for figures in present),
        "recall": mean(figures["recall"] for figures in present),
        "f1": mean(figures["f1"] for figures in present),
        "mcc": mean(figures["mcc"] or 0.0 for figures in present),
        "roc_auc": mean(figures["roc_auc"] for figures in present),
        "roc50": mean(figures["roc50"] for figures in present),
        "average_precision": mean(figures["average_precision"] for figures in present),
    }
    per_category = weighted_mean((figures["break_even"], figures["support"]) for figures in present)
    return {
        "micro": {
            "break_even": micro["break_even"],
            "precision": micro["precision"],
            "recall": micro["recall"],
            "f1": micro["f1"],
            "mcc": micro["mcc"],
            "roc_auc": micro["roc_auc"],
            "roc50": micro["roc50"],
            "average_precision": micro["average_precision"],
            "break_even_per_category": per_category,
        },
        "macro": macro,
        "categories": categories,
    }
