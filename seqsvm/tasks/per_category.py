"""Per-category splits: each category has training and test items of its own, as in the SCOP benchmark.

Users know each split as a "task". An item may be tested by one split and trained on by another, so its
score is NaN in the column of any category whose split does not test it.
"""

from collections.abc import Collection, Sequence

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split
from seqsvm.core.wording import count
from seqsvm.metrics.arithmetic import mean
from seqsvm.metrics.bootstrap import Resamples, Units
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.figures import ROC, ROC50
from seqsvm.metrics.ranking import roc_auc
from seqsvm.metrics.resampling import Draws
from seqsvm.metrics.scored import ScoredItems
from seqsvm.tasks.base import Target, Topic
from seqsvm.tasks.multilabel import Multilabel


class PerCategory(Multilabel):
    """Learners and files see multilabel data. Only the testing differs."""

    per_category = True
    headlines = (ROC, ROC50)
    leading = (ROC,)
    subset_figure = ROC
    topics = Topic.SPLITS | Topic.SAVED_MODELS
    split_noun = "task"

    def split_target(self, target: Target, split: Split) -> tuple[Indices, Target]:
        if split.category is None:  # the saved model learns every category, from all the items
            return super().split_target(target, split)
        columns = np.array([split.category])
        return columns, target.only(columns).take(split.train)

    def labelling_problems(self, asked: Collection[str], categories: Sequence[str]) -> dict[str, str]:
        problems = {}
        if "at_least_one" in asked:
            problems["at_least_one"] = "each task has one category, so every item would be given it"
        return problems | super().labelling_problems(asked, categories)

    def measure_labels(self, items: ScoredItems) -> Figures:
        return {"accuracy": None}  # no item is tested for all of its labels

    def measure_subset(self, items: ScoredItems, rows: Indices) -> float | None:
        """The mean over the splits that test both members and non-members among these items."""
        truth = items.truth[rows]
        return mean(map(roc_auc, items.scores.take(rows).by_category(truth, np.unique(truth.indices))))

    def resampling_units(self, groups: Indices, models: Sequence[Figures]) -> Units:
        """The splits on which every model has a ROC."""
        scored = tuple(
            name
            for name in models[0]["categories"]
            if all(model["categories"][name]["roc_auc"] is not None for model in models)
        )
        return Units("tasks", np.arange(len(scored)), scored)

    def resample(self, items: ScoredItems, figures: Figures, resamples: Resamples) -> Draws:
        splits = [figures["categories"][name] for name in resamples.units.categories]
        return {
            ROC: resamples.mean(np.array([split["roc_auc"] for split in splits], float)),
            ROC50: resamples.mean(np.array([split["roc50"] for split in splits], float)),
        }

    def describe(self, items: str, target: Target) -> str:
        splits = count(len(target.categories), self.split_noun)
        return f"{items} in {splits}, each with its own training and test items."

    def describe_splits(self, splits: Sequence[Split], grouped: bool) -> str:
        return ""
