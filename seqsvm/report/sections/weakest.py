"""The categories that the best model finds hardest, and the terms that are typical of each category."""

from collections.abc import Iterator

from seqsvm.core.wording import count
from seqsvm.report.blocks import Block, Cell, ReportTable, Row, number
from seqsvm.report.sections.category_tables import FIGURES
from seqsvm.report.sections.confusion import Confusions
from seqsvm.report.sections.run import LISTED, RunView

_FIGURES = [FIGURES[key] for key in ("precision", "recall", "f1")]
_IN_BRIEF = 5


def weakest(run: RunView) -> Iterator[Block]:
    if not run.weakest:
        return
    notes: dict[str, list[Cell | str]] = {}
    if any(taken_for := _taken_for(run)):
        notes["Most often taken for"] = taken_for
    if run.terms and any(terms := [", ".join(run.terms.by_category[c]) for c in run.weakest]):
        notes[f"Typical {run.terms.unit}"] = list(terms)
    caption = (
        "Precision is the share of the items given a label that truly have it. Recall is the share of the "
        "category's members that were found, and F1 balances the two."
    )
    if run.fewest_judged > 1 and len(run.target.categories) > LISTED:
        caption += f" Only categories with at least {run.fewest_judged} tested members are listed."
    yield _table(run, run.weakest, notes, caption)


def weakest_in_brief(run: RunView) -> Iterator[Block]:
    if run.weakest:
        yield _table(run, run.weakest[:_IN_BRIEF], {}, "")


def _table(run: RunView, shown: list[int], notes: dict[str, list[Cell | str]], caption: str) -> ReportTable:
    rows: list[Row] = []
    for category, *remarks in zip(shown, *notes.values(), strict=True):
        name = run.target.categories[category]
        entry = run.best.metrics["categories"][name]
        figures = [figure.show(figure.of(entry)) for figure in _FIGURES]
        rows.append([run.named(name), number(entry["support"]), *figures, *remarks])
    title = f"Each category for {run.best.title}, the weakest first"
    if len(shown) < len(run.target.categories):
        title = f"The {count(len(shown), 'weakest category', 'weakest categories')} of {run.best.title}"
    header = ["Category", "Tested", *(figure.heading for figure in _FIGURES), *notes]
    return ReportTable(title, header, rows, caption=caption, notes=len(notes))


def _taken_for(run: RunView) -> list[Cell | str]:
    """For each weak category, the label that its members most often got instead. Of two, that is plain."""
    if len(run.target.categories) <= 2:
        return []
    confusions = Confusions(run, run.best)
    cells: list[Cell | str] = []
    for category in run.weakest:
        if commonest := next((each for each in confusions.commonest() if each.truth == category), None):
            given = run.named(confusions.names[commonest.given])
            cells.append(Cell(f"{given.text} ({commonest.items:,})", whole=given.whole))
        else:
            cells.append("")
    return cells


def typical(run: RunView) -> Iterator[Block]:
    """Left out where the table of the weakest has every category already."""
    if run.terms is None or len(run.weakest) == len(run.target.categories):
        return
    unit, terms = run.terms.unit, run.terms.by_category
    rows: list[Row] = [
        [run.named(run.target.categories[category]), ", ".join(terms[category])]
        for category in run.listed.tolist()
        if terms[category]
    ]
    if rows:
        yield ReportTable(
            f"The typical {unit} of each category",
            ["Category", f"Typical {unit}"],
            rows,
            caption=f"These {unit} are far commoner in the category than outside it, the most telling first. "
            "They come from counting; seqsvm explain gives a model's own weights. A category in which "
            "nothing stands out from chance is left out.",
            words=2,
            style="sortable",
        )
