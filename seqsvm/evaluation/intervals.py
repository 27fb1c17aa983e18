"""Error bars on the headline figures, and whether the best model's lead could be chance."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.memory import headroom
from seqsvm.core.threads import checkpoint, in_threads
from seqsvm.evaluation.headlines import R2, Figure, headlines
from seqsvm.evaluation.metrics import has_tasks
from seqsvm.evaluation.resampling import RESAMPLES, Resamples, resample_items, resample_tasks
from seqsvm.evaluation.results import HeldOut
from seqsvm.tasks.base import Target

CONFIDENCE = 0.95
FEWEST_UNITS = 5


def add_error_bars(
    metrics: dict[str, Any],
    target: Target,
    predictions: Mapping[str, HeldOut],
    groups: Indices | None,
    seed: int,
) -> None:
    """Add `intervals` to each model's entry in `metrics["models"]`, and `comparison` to `metrics`.

    `target` and `groups` are the whole dataset's. For a clustering, or with too few items, groups or
    tasks to resample, `intervals` is empty and `comparison` is None.
    """
    entries = {name: metrics["models"][name] for name in predictions}
    metrics["comparison"] = None
    for entry in entries.values():
        entry["intervals"] = {}
    if not predictions or target.task == "clustering":
        return
    first = next(iter(predictions.values()))
    tasks = []
    if has_tasks(first):
        scored = [entry["categories"] for entry in entries.values()]
        tasks = [name for name in target.categories if all(c[name]["roc_auc"] is not None for c in scored)]
        unit = np.arange(len(tasks))
    else:
        unit = np.unique(first.rows if groups is None else groups[first.rows], return_inverse=True)[1]
    units = int(unit.max(initial=-1)) + 1
    if units < FEWEST_UNITS:
        return
    resamples = Resamples(unit, seed)

    def draw(name: str) -> dict[Figure, Floats]:
        checkpoint()
        if tasks:
            return resample_tasks(entries[name], tasks, resamples)
        return resample_items(target, predictions[name], resamples)

    roomy = 3 * first.scores.nbytes * len(entries) < headroom()
    draws = dict(zip(entries, (in_threads if roomy else map)(draw, entries), strict=True))
    # The bootstrap is too sure of itself on few units. This is close to t(n - 1) / z × sqrt(n / (n - 1)).
    widening = 1 + 1.8 / (units - 2)
    verdicts = {}
    for figure in headlines(target.task, bool(tasks)):
        errors = {}
        for name, entry in entries.items():
            value, drawn = figure.of(entry), draws[name][figure]
            entry["intervals"][figure.key] = None
            if value is not None and (defined := np.isfinite(drawn)).any():
                errors[name] = np.where(defined, drawn - np.median(drawn[defined]), 0) * widening
                entry["intervals"][figure.key] = _interval(figure, value, errors[name][defined])
        if len(errors) > 1:
            verdicts[figure.key] = _compare(figure, {name: entries[name] for name in errors}, errors)
    metrics["comparison"] = {
        "resampled": "tasks" if tasks else "items" if units == len(unit) else "groups",
        "units": units,
        "resamples": RESAMPLES,
        "confidence": CONFIDENCE,
        "figures": verdicts,
    }


def _interval(figure: Figure, value: float, errors: Floats) -> list[float]:
    ends = value + np.quantile(errors, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    lowest, highest = -np.inf if figure is R2 else 0, np.inf if figure.style == "amount" else 1
    return [float(end) for end in ends.clip(lowest, highest)]


def _compare(figure: Figure, entries: Mapping[str, Any], errors: Mapping[str, Floats]) -> dict[str, Any]:
    """The best model against each other one, on the same resamples.

    The best was picked by looking, so any pair might have been the one tested. Each lead is therefore
    held against the largest standardised error among all the pairs, as in Tukey's range test.
    """
    largest = np.zeros(RESAMPLES)
    for one, other in combinations(errors.values(), 2):
        gap = one - other - (one - other).mean()
        if gap.std() > 0:
            largest = np.maximum(largest, np.abs(gap) / gap.std())
    best = str(figure.best(entries))
    others = {}
    for name, entry in entries.items():
        if name != best:
            lead = abs((figure.of(entries[best]) or 0) - (figure.of(entry) or 0))
            by_chance = largest * (errors[best] - errors[name]).std()
            margin = float(np.quantile(by_chance, CONFIDENCE))
            p_value = (1 + int(np.count_nonzero(by_chance >= lead))) / (1 + RESAMPLES)
            others[name] = {
                "lead": lead,
                "interval": [lead - margin, lead + margin],
                "p_value": p_value,
                "significant": p_value < 1 - CONFIDENCE,
            }
    return {"best": best, "others": others}


def verdict_in_words(figure: Figure, verdict: Mapping[str, Any], titles: Mapping[str, str]) -> str:
    """One figure's entry of `comparison.figures`, as a sentence or three."""
    others = sorted(verdict["others"].items(), key=lambda pair: pair[1]["lead"])
    level = [titles[name] for name, other in others if not other["lead"]]
    close = [titles[name] for name, other in others if other["lead"] and not other["significant"]]
    beaten = [titles[name] for name, other in others if other["significant"]]
    leaders = _listed([titles[verdict["best"]], *level])
    sentences = [f"{leaders} {'tie for' if level else 'has'} the best {figure.name}."]
    if close:
        sentences.append(f"The lead over {_listed(close)} is small enough to be chance.")
    if beaten:
        whom = "every other model" if len(beaten) == len(others) > 1 else _listed(beaten)
        sentences.append(f"The lead over {whom} is too large to put down to chance.")
    return " ".join(sentences)


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
