"""What the tasks that score categories have in common."""

from abc import abstractmethod
from collections.abc import Collection, Sequence

from seqsvm.core.arrays import Sparse
from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import first_few
from seqsvm.metrics.categories import combine_categories, measure_categories
from seqsvm.metrics.coverage import measure_coverage
from seqsvm.metrics.entries import Figures
from seqsvm.metrics.probabilities import measure_probabilities
from seqsvm.metrics.scored import ScoredItems
from seqsvm.tasks.base import Target, Task, Topic


class Classification(Task):
    """A task with one column of scores for each category."""

    topics = Topic.CATEGORIES | Topic.WRONG_LABELS | Topic.SAVED_MODELS

    def strata(self, target: Target, folds: int) -> Sparse:
        return self.with_class_for_none(target).members

    def in_model_terms(self, target: Target, categories: Sequence[str]) -> Target:
        """It has the model's categories as well as the data's own."""
        unknown = sorted(set(target.categories) - set(categories))
        if unknown and len(unknown) == len(target.categories):
            raise Error(
                f"none of the data's labels ({first_few(unknown)}) is one of the model's "
                f"({first_few(categories)}); say where they are, with data.columns.label"
            )
        if unknown:
            warn(f"The model has no category {first_few(unknown)}, so those labels count as missed")
        return super().in_model_terms(target, categories).among([*categories, *unknown])

    def labelling_problems(self, asked: Collection[str], categories: Sequence[str]) -> dict[str, str]:
        if "abstain_below" in asked and "probabilities" not in asked:
            return {"abstain_below": "this needs `probabilities: true`"}
        return {}

    @abstractmethod
    def measure_labels(self, items: ScoredItems) -> Figures:
        """The figures that judge each item's labels as a whole, such as accuracy."""

    def measure(self, items: ScoredItems) -> Figures:
        by_category = measure_categories(items, rank_together=not self.per_category)
        return self._with_figures_of_items(items, by_category)

    def combine_folds(self, items: ScoredItems, folds: Sequence[Figures]) -> Figures:
        by_category = combine_categories(items, folds)
        return self._with_figures_of_items(items, by_category)

    def _with_figures_of_items(self, items: ScoredItems, by_category: Figures) -> Figures:
        of_labels = self.measure_labels(items) | measure_coverage(items.chosen)
        return of_labels | by_category | measure_probabilities(items, self.exclusive)
