"""How near the test items lie to the training items, and what that does to the score."""

from collections.abc import Iterator

from seqsvm.core.wording import count, percent
from seqsvm.evaluation.identity import COVERAGE_IN_WORDS, IDENTITY
from seqsvm.evaluation.similarity import EXACT
from seqsvm.metrics.entries import BandEntry
from seqsvm.report.blocks import Block, Paragraph, ReportTable, Row, number
from seqsvm.report.sections.run import RunView, figure_cells

_ON_BANDS = (
    "A model finds it easy to label what it has nearly seen. For items unlike the training set, expect the "
    "figures of the first rows."
)
_ON_IDENTITY = (
    f" A relative has a local alignment with E ≤ 0.001 {COVERAGE_IN_WORDS}, leaving low-complexity runs "
    "aside. Identity is the share of its columns that agree, gaps included."
)


def overlap(run: RunView) -> Iterator[Block]:
    if run.dataset.grouping:
        yield Paragraph(run.dataset.grouping)
    if (found := run.result.metrics.get("leakage")) is None:
        return
    items = count(len(run.rows), "test item")
    whose = (
        f"a random {found['checked']:,} of the {items}"
        if found["checked"] < len(run.rows)
        else f"the {items}"
    )
    copies, near, threshold = found["duplicates"], found["near_duplicates"], found["threshold"]
    sentence = f"Of {whose}, {_have(copies)} a duplicate among the training items"
    how_many = f"another {near:,}" if copies and near else _have(near)
    if found["measure"] == IDENTITY:
        sentence += (
            f", and {how_many} a relative with {percent(threshold)} identity or more {COVERAGE_IN_WORDS}"
        )
    elif found["measure"] != EXACT:
        sentence += f", and {how_many} a near-duplicate ({found['measure']} of {threshold:g} or more)"
    yield Paragraph(sentence + (", in at least one task." if run.task.per_category else "."))


def _have(items: int) -> str:
    return count(items, "has", "have") if items else "none has"


def by_similarity(run: RunView) -> Iterator[Block]:
    yield from overlap(run)
    yield from _table_of_bands(run)


def by_identity(run: RunView) -> Iterator[Block]:
    """For a terminal, which shows the table only where the verdict speaks of it."""
    if any(model.is_yardstick for model in run.models):
        yield from _table_of_bands(run)


def _table_of_bands(run: RunView) -> Iterator[Block]:
    found = run.result.metrics.get("leakage")
    if found is None or (found["measure"] == EXACT and not found["duplicates"]):
        return
    figure, clear = run.task.subset_figure, found["without_near_duplicates"]

    def row(band: BandEntry, title: str) -> Row:
        values = [band["models"][model.name] for model in run.models]
        return [title, number(band["items"]), *figure_cells(figure, values)]

    measure, item, clear_title, caption = "similarity", "item", clear["name"], _ON_BANDS
    if found["measure"] == IDENTITY:
        measure, item, caption = IDENTITY, "sequence", _ON_BANDS + _ON_IDENTITY
        clear_title = f"all under {percent(found['threshold'])}"
    yield ReportTable(
        f"{figure.heading} by {measure} to the nearest training {item}",
        [measure.capitalize(), "Items", *run.titles],
        [row(band, band["name"]) for band in found["bands"]],
        [row(clear, clear_title)] if 0 < clear["items"] < found["checked"] else [],
        caption,
    )
