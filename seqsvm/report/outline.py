"""Which sections a report has, and in what order."""

from collections.abc import Callable, Iterable

from seqsvm.report.blocks import Block, Section
from seqsvm.report.sections import categories, geometry, mistakes, similarity, summary, training
from seqsvm.report.sections.run import Run

Part = Callable[[Run], Iterable[Block]]

_FULL: dict[str, list[Part]] = {
    "Results": [summary.verdict, summary.results, geometry.clusters, summary.warnings, summary.notes],
    "Fit": [geometry.fits],
    "By category": [categories.largest],
    "Curves": [categories.curves],
    "How sure": [summary.certainty],
    "Mistakes": [mistakes.mistakes, geometry.residuals],
    "Probabilities": [mistakes.calibration],
    "Near-duplicates": [similarity.by_similarity],
    "Training": [training.training],
    "Map of the items": [geometry.eigen_map],
    "All categories": [categories.every_category],
    "Settings and sources": [summary.provenance],
}
# A terminal is read from the bottom, so there the verdict comes last. Warnings were shown as they arose.
_BRIEF: list[Part] = [
    summary.notes,
    categories.largest,
    geometry.clusters,
    training.saved_models,
    similarity.overlap,
    summary.results,
    summary.verdict,
]


def sections(run: Run) -> list[Section]:
    found = (
        Section(title, [block for part in parts for block in part(run)]) for title, parts in _FULL.items()
    )
    return [section for section in found if section.blocks]


def brief(run: Run) -> list[Block]:
    return [block for part in _BRIEF for block in part(run)]
