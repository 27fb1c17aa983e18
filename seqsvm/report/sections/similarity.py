"""How near the test items lie to the training items, and what that does to the score."""

from collections.abc import Iterator
from itertools import pairwise

from seqsvm.core.arrays import Mask
from seqsvm.core.wording import count
from seqsvm.evaluation.leakage import describe_leakage
from seqsvm.evaluation.results import Leakage
from seqsvm.evaluation.similarity import EXACT
from seqsvm.report.blocks import Block, Paragraph, ReportTable, Row, number
from seqsvm.report.sections.run import RunView, compared


def overlap(run: RunView) -> Iterator[Block]:
    if (leakage := run.result.leakage) is None:
        return
    found = describe_leakage(leakage)
    items = count(len(run.rows), "test item")
    whose = (
        f"a random {found['checked']:,} of the {items}"
        if found["checked"] < len(run.rows)
        else f"the {items}"
    )
    copies, near = found["duplicates"], found["near_duplicates"]
    sentence = f"Of {whose}, {_have(copies)} a duplicate among the training items"
    if leakage.measure != EXACT:
        how_many = f"another {near:,}" if copies and near else _have(near)
        sentence += f", and {how_many} a near-duplicate ({leakage.measure} of {leakage.threshold:g} or more)"
    yield Paragraph(sentence + (", in at least one task." if run.task.per_category else "."))


def _have(items: int) -> str:
    return count(items, "has", "have") if items else "none has"


def by_similarity(run: RunView) -> Iterator[Block]:
    yield from overlap(run)
    leakage = run.result.leakage
    if leakage is None or (leakage.measure == EXACT and not leakage.duplicate.any()):
        return
    figure = run.task.subset_figure
    scored = [run.scored(model) for model in run.models]

    def row(title: str, inside: Mask) -> Row:
        places = run.rows.searchsorted(leakage.rows[inside])
        values = [run.task.measure_subset(items, places) for items in scored]
        return [title, number(len(places)), *compared(figure, values)]

    clear = leakage.nearest < leakage.threshold
    yield ReportTable(
        f"{figure.heading} by similarity to the nearest training item",
        ["Similarity", "Items", *run.titles],
        [row(title, inside) for title, inside in _bands(leakage) if inside.any()],
        [row("without near-duplicates", clear)] if clear.any() and not clear.all() else [],
        "A model finds it easy to label what it has nearly seen. For items unlike the training set, expect "
        "the figures of the first rows.",
    )


def _bands(leakage: Leakage) -> Iterator[tuple[str, Mask]]:
    distinct = ~leakage.duplicate
    if leakage.measure == EXACT:
        yield "no duplicate", distinct
    else:
        edges = [0, *(round(leakage.threshold * share, 1) for share in (0.25, 0.45, 0.7)), leakage.threshold]
        for low, high in pairwise(edges):
            yield f"{low:g} to {high:g}", (low <= leakage.nearest) & (leakage.nearest < high)
        yield f"{leakage.threshold:g} or more", distinct & (leakage.nearest >= leakage.threshold)
    yield "duplicate", leakage.duplicate
