"""Is it better than BLAST? The run's first model against the best hit, overall and by identity."""

from collections.abc import Iterator

from seqsvm.evaluation.bands import DUPLICATE, NO_RELATIVE
from seqsvm.evaluation.identity import IDENTITY
from seqsvm.metrics.entries import BandEntry
from seqsvm.metrics.figures import Figure
from seqsvm.report.blocks import Block, Paragraph
from seqsvm.report.sections.run import RunView

_FEWEST_IN_BAND = 20  # the figure of a smaller band is mostly luck, so it is left to the table
_AHEAD, _LEVEL, _BEHIND = "ahead", "level", "behind"
_BAND_WORDS = {NO_RELATIVE: "with no relative", DUPLICATE: "on duplicates"}


def against_best_hit(run: RunView) -> Iterator[Block]:
    yardstick = next((model for model in run.models if model.is_yardstick), None)
    first = next((model for model in run.models if not model.is_yardstick), None)
    if yardstick is None or first is None:
        return
    figure = run.task.subset_figure if run.task.subset_figure in run.task.headlines else run.task.leading[0]
    ours, theirs = figure.of(first.metrics), figure.of(yardstick.metrics)
    if ours is None or theirs is None:
        return
    standing = {_AHEAD: "is ahead of", _LEVEL: "is level with", _BEHIND: "is behind"}[
        _standing(figure, ours, theirs)
    ]
    sentences = [
        f"{first.title} {standing} {yardstick.title}, which answers as a BLAST search would: "
        f"{figure.name} {_side_by_side(figure, ours, theirs)}."
    ]
    leakage = run.result.metrics.get("leakage")
    if leakage and leakage["measure"] == IDENTITY:
        sentences += _by_identity(run.task.subset_figure, leakage["bands"], first.name, yardstick.name)
    yield Paragraph(" ".join(sentences), "verdict")


def _by_identity(figure: Figure, bands: list[BandEntry], model: str, yardstick: str) -> list[str]:
    places: dict[str, list[str]] = {_AHEAD: [], _LEVEL: [], _BEHIND: []}
    for band in bands:
        ours, theirs = band["models"][model], band["models"][yardstick]
        if band["items"] >= _FEWEST_IN_BAND and ours is not None and theirs is not None:
            where = _BAND_WORDS.get(band["name"], f"at {band['name']}")
            places[_standing(figure, ours, theirs)].append(f"{where} ({_side_by_side(figure, ours, theirs)})")
    clauses = [f"{standing} {' and '.join(listed)}" for standing, listed in places.items() if listed]
    return (
        [f"By identity to the nearest training sequence, it is {'; and '.join(clauses)}."] if clauses else []
    )


def _standing(figure: Figure, ours: float, theirs: float) -> str:
    if figure.show(ours) == figure.show(theirs):
        return _LEVEL
    return _AHEAD if figure.best_of([ours, theirs]) == ours else _BEHIND


def _side_by_side(figure: Figure, ours: float, theirs: float) -> str:
    unit = "%" if figure.style == "percent" else ""
    return f"{figure.show(ours)}{unit} against {figure.show(theirs)}{unit}"
