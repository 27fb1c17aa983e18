"""Error bars on the headline figures, and whether the best model's lead could be chance."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.core.memory import headroom
from seqsvm.core.threads import checkpoint, in_threads
from seqsvm.evaluation.results import HeldOut
from seqsvm.metrics.bootstrap import RESAMPLES, Resamples
from seqsvm.metrics.entries import ComparedModels, Lead, ModelEntry, PairedTest
from seqsvm.metrics.figures import Figure
from seqsvm.metrics.resampling import Draws
from seqsvm.tasks.base import Target

CONFIDENCE = 0.95
FEWEST_UNITS = 5
_BYTES_PER_SCORE = 24  # a fold's copy, a sorted one, and masks


def add_error_bars(
    metrics: ComparedModels,
    target: Target,
    predictions: Mapping[str, HeldOut],
    groups: Indices | None,
    seed: int,
) -> None:
    """Add `intervals` to each model's entry in `metrics["models"]`, and `comparison` to `metrics`.

    `target` and `groups` are the whole dataset's. For a clustering, or with too few items, groups or
    per-category splits to resample, `intervals` is empty and `comparison` is None.
    """
    entries = {name: metrics["models"][name] for name in predictions}
    metrics["comparison"] = None
    for entry in entries.values():
        entry["intervals"] = {}
    if not predictions:
        return
    first = next(iter(predictions.values()))
    tested_groups = first.rows if groups is None else groups[first.rows]
    units = target.task.resampling_units(tested_groups, list(entries.values()))
    if units is None or units.count < FEWEST_UNITS:
        return
    draws = _draw(target, predictions, entries, Resamples.draw(units, seed))
    tests = {}
    for figure in target.task.headlines:
        errors = _add_intervals(figure, entries, draws, units.count)
        if len(errors) > 1:
            tests[figure.key] = _paired_test(figure, entries, errors)
    metrics["comparison"] = {
        "resampled": units.kind,
        "units": units.count,
        "resamples": RESAMPLES,
        "confidence": CONFIDENCE,
        "figures": tests,
    }


def _draw(
    target: Target,
    predictions: Mapping[str, HeldOut],
    entries: Mapping[str, ModelEntry],
    resamples: Resamples,
) -> dict[str, Draws]:
    """Each model's figures in each resample. The models go at once if there is room for their sorting."""

    def of_model(name: str) -> Draws:
        checkpoint()
        with np.errstate(divide="ignore", invalid="ignore"):
            return target.task.resample(predictions[name].against(target), entries[name], resamples)

    roomy = _BYTES_PER_SCORE * sum(held_out.scores.kept for held_out in predictions.values()) < headroom()
    draws = in_threads(of_model, predictions) if roomy else [of_model(name) for name in predictions]
    return dict(zip(predictions, draws, strict=True))


def _add_intervals(
    figure: Figure, entries: Mapping[str, ModelEntry], draws: Mapping[str, Draws], units: int
) -> dict[str, Floats]:
    """Give each entry its interval. Returns the error in each resample, for the models that have one."""
    # On few units the bootstrap's spread is too small. This is close to t(n - 1) / z × sqrt(n / (n - 1)).
    widening = 1 + 1.8 / (units - 2)
    errors: dict[str, Floats] = {}
    for name, entry in entries.items():
        value, drawn = figure.of(entry), draws[name][figure]
        defined = np.isfinite(drawn)
        if value is None or not defined.any():
            entry["intervals"][figure.key] = None
            continue
        errors[name] = np.where(defined, drawn - np.median(drawn[defined]), 0) * widening
        ends = value + np.quantile(errors[name][defined], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
        entry["intervals"][figure.key] = ends.clip(*figure.bounds).tolist()
    return errors


def _paired_test(
    figure: Figure, entries: Mapping[str, ModelEntry], errors: Mapping[str, Floats]
) -> PairedTest:
    """The best model against each other one, on the same resamples.

    The best was picked by looking, so any pair might have been the one tested. Each lead is therefore
    held against the largest standardised error among all the pairs, as in Tukey's range test.
    """
    largest = np.zeros(RESAMPLES)
    for one, other in combinations(errors.values(), 2):
        gap = one - other - (one - other).mean()
        if gap.std() > 0:
            largest = np.maximum(largest, np.abs(gap) / gap.std())
    values = {name: figure.of(entries[name]) or 0.0 for name in errors}
    best = str(figure.best({name: entries[name] for name in errors}))
    others = {
        name: _lead(abs(values[best] - values[name]), largest * (errors[best] - errors[name]).std())
        for name in errors
        if name != best
    }
    return {"best": best, "others": others}


def _lead(lead: float, by_chance: Floats) -> Lead:
    margin = float(np.quantile(by_chance, CONFIDENCE))
    p_value = (1 + int(np.count_nonzero(by_chance >= lead))) / (1 + RESAMPLES)
    return {
        "lead": lead,
        "interval": [lead - margin, lead + margin],
        "p_value": p_value,
        "significant": p_value < 1 - CONFIDENCE,
    }
