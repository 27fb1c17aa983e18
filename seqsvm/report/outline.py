"""Which sections a report has, and in what order."""

from collections.abc import Callable, Iterable

from seqsvm.report.blocks import Block, Section
from seqsvm.report.sections import (
    categories,
    coverage,
    geometry,
    lineages,
    many_categories,
    mistakes,
    per_category,
    similarity,
    summary,
    training,
    yardstick,
)
from seqsvm.report.sections.run import RunView
from seqsvm.tasks.base import Topic

Part = Callable[[RunView], Iterable[Block]]

_TOPICS: dict[Part, Topic] = {
    categories.fold_notes: Topic.CATEGORIES,
    categories.largest: Topic.CATEGORIES,
    categories.curves: Topic.CATEGORIES,
    categories.every_category: Topic.CATEGORIES,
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
        lineages.as_wholes,
        lineages.by_rank,
        geometry.clusters,
        summary.warnings,
        summary.notes,
        categories.fold_notes,
        many_categories.scores_left_out,
    ],
    "Fit": [geometry.fits],
    "By category": [categories.largest, many_categories.by_size, per_category.largest],
    "Curves": [coverage.curves, categories.curves, per_category.curves],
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
    "All categories": [categories.every_category, per_category.every_split],
    "Settings and sources": [summary.provenance],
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
    summary.results,
    coverage.labels_given,
    lineages.as_wholes,
    summary.verdict,
    coverage.caveat,
    yardstick.against_best_hit,
]


def sections(run: RunView) -> list[Section]:
    """The sections of the full report. Those with nothing to show are left out."""
    found = (Section(title, _blocks(run, parts)) for title, parts in _FULL.items())
    return [section for section in found if section.blocks]


def brief(run: RunView) -> list[Block]:
    """The short report, for a terminal."""
    return _blocks(run, _BRIEF)


def _blocks(run: RunView, parts: Iterable[Part]) -> list[Block]:
    wanted = (part for part in parts if part not in _TOPICS or _TOPICS[part] in run.task.topics)
    return [block for part in wanted for block in part(run)]
