"""Is it better than BLAST? The best other model against the best hit, overall and by identity."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.wording import listed
from seqsvm.evaluation.bands import DUPLICATE, NO_RELATIVE, similarity_bands
from seqsvm.evaluation.identity import IDENTITY
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.figures import Figure
from seqsvm.metrics.marks import in_both, per_item
from seqsvm.report.blocks import Block, Paragraph
from seqsvm.report.sections.run import RunView, in_prose

Standing = Literal["ahead", "level", "behind"]

_FEWEST_IN_BAND = 20  # the figure of a smaller band is mostly luck, so it is left to the table
_BEYOND_CHANCE = 1.96  # standard errors
_BAND_WORDS = {NO_RELATIVE: "with no relative", DUPLICATE: "on duplicates"}
_VERBS = {"ahead": "is ahead of", "level": "is level with", "behind": "is behind"}


def against_best_hit(run: RunView) -> Iterator[Block]:
    yardstick = next((model for model in run.models if model.is_yardstick), None)
    others = [model for model in run.models if not model.is_yardstick]
    if yardstick is None or not others:
        return
    figure = run.task.subset_figure
    model = run.best_of(others, figure)
    ours, theirs = figure.of(model.metrics), figure.of(yardstick.metrics)
    if ours is None or theirs is None:
        return
    standing = _standing(ours, theirs, _differ_overall(run, figure, model, yardstick))
    text = (
        f"{model.title} {_VERBS[standing]} {yardstick.title}, which answers as a BLAST search would: "
        f"{figure.name} {_side_by_side(figure, ours, theirs)}."
    )
    places = _by_identity(run, figure, model, yardstick)
    if clauses := [f"{word} {listed(bands)}" for word, bands in places.items() if bands]:
        text += f" By identity to the nearest training sequence, it is {'; and '.join(clauses)}."
    if standing == "level" or places["level"]:
        text += " Level means that the difference could be chance."
    yield Paragraph(text)


def _differ_overall(run: RunView, figure: Figure, one: ModelResult, other: ModelResult) -> bool:
    """By the run's own paired test, of which one of the two is the best model."""
    comparison = run.result.metrics.get("comparison")
    leads = comparison["figures"][figure.key]["others"] if comparison else {}
    return any(leads[model.name]["significant"] for model in (one, other) if model.name in leads)


def _by_identity(
    run: RunView, figure: Figure, model: ModelResult, yardstick: ModelResult
) -> dict[Standing, list[str]]:
    """The bands of identity in words, by how the model stands in them."""
    places: dict[Standing, list[str]] = {"ahead": [], "level": [], "behind": []}
    leakage, entry = run.result.leakage, run.result.metrics.get("leakage")
    if not leakage or not entry or leakage.measure != IDENTITY or run.task.per_category:
        return places
    tested = run.rows.searchsorted(leakage.rows)
    groups = leakage.rows if run.dataset.groups is None else run.dataset.groups[leakage.rows]
    masks = dict(similarity_bands(leakage))
    for band in entry["bands"]:
        ours, theirs, inside = band["models"][model.name], band["models"][yardstick.name], masks[band["name"]]
        if band["items"] < _FEWEST_IN_BAND or ours is None or theirs is None:
            continue
        gains = _credits(run, model, tested[inside]) - _credits(run, yardstick, tested[inside])
        standing = _standing(ours, theirs, beyond_chance(np.sign(ours - theirs) * gains, groups[inside]))
        where = _BAND_WORDS.get(band["name"], f"at {band['name']}")
        places[standing].append(
            where if standing == "level" else f"{where} ({_side_by_side(figure, ours, theirs)})"
        )
    return places


def _credits(run: RunView, model: ModelResult, places: Indices) -> Floats:
    """A value for each of some tested items, whose mean is the model's figure on them.

    For accuracy it is 1 or 0. Micro F1 is a ratio of sums, so there it is F1 plus the item's influence on it.
    """
    items = run.scored(model)
    truth, chosen = items.truth[places], items.chosen[places]
    hits, labels = 2 * per_item(in_both(truth, chosen)), per_item(truth) + per_item(chosen)
    if not run.task.overlapping:
        return np.where(hits == labels, 1.0, 0.0)
    f1 = hits.sum() / max(labels.sum(), 1)
    credits: Floats = f1 + (hits - f1 * labels) / (labels.mean() or 1)
    return credits


def beyond_chance(gains: Floats, groups: Indices) -> bool:
    """McNemar's test that one model's gains over another add up to more than 0. A group counts as one trial.

    >>> [beyond_chance(np.ones(wins), np.arange(wins)) for wins in (1, 5, 6)]
    [False, False, True]
    >>> beyond_chance(np.ones(60), np.zeros(60, int))
    False
    """
    by_group = np.bincount(groups, gains)
    return bool(by_group.sum() - 1 > _BEYOND_CHANCE * np.linalg.norm(by_group))


def _standing(ours: float, theirs: float, differ: bool) -> Standing:
    if not differ:
        return "level"
    return "ahead" if ours > theirs else "behind"


def _side_by_side(figure: Figure, ours: float, theirs: float) -> str:
    return f"{in_prose(figure, ours)} against {in_prose(figure, theirs)}"
