"""The `leakage` entry of metrics.json: the near-duplicates, and each model's figure by similarity."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from seqsvm.core.arrays import Mask
from seqsvm.evaluation.identity import IDENTITY, LEAST_COVERAGE
from seqsvm.evaluation.results import HeldOut, Leakage
from seqsvm.evaluation.similarity import EXACT
from seqsvm.metrics.entries import BandEntry, LeakageEntry
from seqsvm.tasks.base import Target

NO_RELATIVE, DUPLICATE = "no relative", "duplicate"

_PERCENT_EDGES = (30, 50, 70, 90, 97)


def describe_leakage(leakage: Leakage, target: Target, predictions: Mapping[str, HeldOut]) -> LeakageEntry:
    """`target` is the whole dataset's. The two counts do not overlap, and nor do the bands."""
    bands = [(name, inside) for name, inside in similarity_bands(leakage) if inside.any()]
    subsets = [*bands, ("without near-duplicates", ~leakage.near)]
    entries: list[BandEntry] = [
        {"name": name, "items": int(inside.sum()), "models": {}} for name, inside in subsets
    ]
    for model, held_out in predictions.items():
        items, places = held_out.against(target), held_out.rows.searchsorted(leakage.rows)
        for entry, (_, inside) in zip(entries, subsets, strict=True):
            entry["models"][model] = (
                target.task.measure_subset(items, places[inside]) if inside.any() else None
            )
    return {
        "measure": leakage.measure,
        "threshold": leakage.threshold,
        "checked": len(leakage.rows),
        "duplicates": int(leakage.duplicate.sum()),
        "near_duplicates": int((leakage.near & ~leakage.duplicate).sum()),
        "coverage": LEAST_COVERAGE if leakage.measure == IDENTITY else None,
        "figure": target.task.subset_figure.key,
        "bands": entries[:-1],
        "without_near_duplicates": entries[-1],
    }


def similarity_bands(leakage: Leakage) -> Iterator[tuple[str, Mask]]:
    """From the least similar. Each band holds its lower edge."""
    nearest, distinct = leakage.nearest, ~leakage.duplicate
    if leakage.measure == EXACT:
        yield "no duplicate", distinct
    elif leakage.measure == IDENTITY:
        lowest, highest = _PERCENT_EDGES[0], _PERCENT_EDGES[-1]
        yield NO_RELATIVE, nearest == 0
        yield f"under {lowest}%", (nearest > 0) & (nearest < lowest / 100)
        for low, high in pairwise(_PERCENT_EDGES):
            yield f"{low} to {high}%", (low / 100 <= nearest) & (nearest < high / 100)
        yield f"{highest}% or more", distinct & (nearest >= highest / 100)
    else:
        edges = [0, *(round(leakage.threshold * share, 1) for share in (0.25, 0.45, 0.7)), leakage.threshold]
        for start, end in pairwise(edges):
            yield f"{start:g} to {end:g}", (start <= nearest) & (nearest < end)
        yield f"{leakage.threshold:g} or more", distinct & leakage.near
    yield DUPLICATE, leakage.duplicate
