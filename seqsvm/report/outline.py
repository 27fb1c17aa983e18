"""Which sections a report has, and in what order."""

from collections.abc import Callable, Iterable

from seqsvm.evaluation.results import RunResult
from seqsvm.report.blocks import Block, Report, Section
from seqsvm.report.sections import (
    advice,
    categories,
    coverage,
    geometry,
    learning,
    lineages,
    many_categories,
    methods,
    mistakes,
    per_category,
    similarity,
    summary,
    training,
    two_classes,
    weakest,
    yardstick,
)
from seqsvm.report.sections.heading import setting, title
from seqsvm.report.sections.run import RunView
from seqsvm.tasks.base import Topic

Part = Callable[[RunView], Iterable[Block]]

_TOPICS: dict[Part, Topic] = {
    categories.fold_notes: Topic.CATEGORIES,
    categories.largest: Topic.CATEGORIES,
    categories.curves: Topic.CATEGORIES,
    categories.every_category: Topic.CATEGORIES,
    weakest.weakest: Topic.CATEGORIES,
    weakest.weakest_in_brief: Topic.CATEGORIES,
    weakest.typical: Topic.CATEGORIES,
    two_classes.ranking: Topic.CATEGORIES,
    two_classes.roc_curves: Topic.CATEGORIES,
    many_categories.by_size: Topic.CATEGORIES,
    coverage.curves: Topic.WRONG_LABELS,
    mistakes.wrong_labels: Topic.WRONG_LABELS,
    lineages.as_wholes: Topic.RANKS,
    lineages.by_rank: Topic.RANKS,
    lineages.wrong_names: Topic.RANKS,
    per_category.largest: Topic.SPLITS,
    per_category.curves: Topic.SPLITS,
    per_category.highest_non_members: Topic.SPLITS,
    per_category.every_split: Topic.SPLITS,
    geometry.residuals: Topic.RESIDUALS,
    geometry.clusters: Topic.CLUSTERS,
    training.saved_models: Topic.SAVED_MODELS,
}
"""These parts are shown only if the run's task has their topic. The others are for every task."""

_FULL: dict[str, list[Part]] = {
    "Results": [
        summary.verdict,
        coverage.caveat,
        yardstick.against_best_hit,
        summary.results,
        coverage.labels_given,
        two_classes.ranking,
        lineages.as_wholes,
        lineages.by_rank,
        geometry.clusters,
        summary.warnings,
        summary.notes,
    ],
    "Weakest categories": [weakest.weakest],
    "What to try next": [advice.next_steps, learning.learning_curve],
    "Fit": [geometry.fits],
    "By category": [
        categories.largest,
        many_categories.by_size,
        per_category.largest,
        categories.fold_notes,
        many_categories.scores_left_out,
    ],
    "Curves": [two_classes.roc_curves, coverage.curves, categories.curves, per_category.curves],
    "How sure": [summary.certainty],
    "Mistakes": [
        mistakes.wrong_labels,
        lineages.wrong_names,
        per_category.highest_non_members,
        geometry.residuals,
    ],
    "Probabilities": [mistakes.calibration],
    "Near-duplicates": [similarity.by_similarity],
    "The kernel": [training.choices, training.kernel_search],
    "Training": [training.saved_models, training.kernel_weights, training.details],
    "Map of the items": [geometry.eigen_map],
    "All categories": [weakest.typical, categories.every_category, per_category.every_split],
    "Methods": [methods.paragraph],
    "Settings and sources": [methods.provenance],
}
# A terminal is read from the bottom, so there the verdict comes last. Warnings were shown as they arose.
_BRIEF: list[Part] = [
    summary.notes,
    categories.fold_notes,
    many_categories.scores_left_out,
    categories.largest,
    many_categories.by_size,
    per_category.largest,
    geometry.clusters,
    training.kernel_search,
    training.saved_models,
    training.kernel_weights,
    similarity.overlap,
    similarity.by_identity,
    lineages.by_rank,
    weakest.weakest_in_brief,
    advice.next_steps_in_brief,
    summary.results,
    coverage.labels_given,
    two_classes.ranking,
    lineages.as_wholes,
    summary.verdict,
    coverage.caveat,
    yardstick.against_best_hit,
]
_IN_A_NOTEBOOK: list[Part] = [*_FULL["Results"], weakest.weakest_in_brief, advice.next_steps_in_brief]


def full_report(result: RunResult) -> Report:
    """Sections with nothing to show are left out."""
    run = RunView(result)
    sections = (Section(name, _blocks(run, parts)) for name, parts in _FULL.items())
    return Report(title(run), setting(run), [section for section in sections if section.blocks])


def brief(run: RunView) -> list[Block]:
    """The short report, for a terminal."""
    return _blocks(run, _BRIEF)


def for_a_notebook(run: RunView) -> list[Block]:
    return _blocks(run, _IN_A_NOTEBOOK)


def _blocks(run: RunView, parts: Iterable[Part]) -> list[Block]:
    wanted = (part for part in parts if part not in _TOPICS or _TOPICS[part] in run.task.topics)
    return [block for part in wanted for block in part(run)]
