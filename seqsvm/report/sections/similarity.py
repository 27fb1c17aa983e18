"""How near the test items lie to the training items, and what that does to the score."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.wording import count
from seqsvm.evaluation.headlines import ACCURACY, MICRO_F1, Figure
from seqsvm.evaluation.leakage import describe_leakage
from seqsvm.evaluation.ranking import roc_auc
from seqsvm.evaluation.results import HeldOut, Leakage
from seqsvm.evaluation.similarity import EXACT
from seqsvm.report.blocks import Block, Row, Table, Text, number
from seqsvm.report.sections.run import Run, compared


def overlap(run: Run) -> Iterator[Block]:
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
    yield Text(sentence + (", in at least one task." if run.tasks else "."))


def _have(items: int) -> str:
    return count(items, "has", "have") if items else "none has"


def by_similarity(run: Run) -> Iterator[Block]:
    yield from overlap(run)
    leakage = run.result.leakage
    if leakage is None or (leakage.measure == EXACT and not leakage.duplicate.any()):
        return
    figure = MICRO_F1 if run.target.task == "multilabel" and not run.tasks else run.figures[0]

    def row(title: str, inside: Mask) -> Row:
        places = run.rows.searchsorted(leakage.rows[inside])
        values = [_score(run, figure, model.predictions, places) for model in run.models]
        return [title, number(len(places)), *compared(figure, values)]

    clear = leakage.nearest < leakage.threshold
    yield Table(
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


def _score(run: Run, figure: Figure, predictions: HeldOut, places: Indices) -> float | None:
    truth = run.truth[places]
    if predictions.chosen is None:
        return float(np.sqrt(np.mean((predictions.scores[places, 0] - truth) ** 2)))
    chosen = predictions.chosen[places]
    if figure is ACCURACY:
        return float((truth == chosen).all(axis=1).mean())
    if run.tasks:  # the mean over the tasks that test both members and non-members among these items
        columns = zip(truth.T, predictions.scores[places].T, strict=True)
        areas = [roc_auc(t[~np.isnan(s)], s[~np.isnan(s)]) for t, s in columns if t.any()]
        defined = [area for area in areas if area is not None]
        return float(np.mean(defined)) if defined else None
    labels = np.count_nonzero(truth) + np.count_nonzero(chosen)
    return float(2 * np.count_nonzero(truth & chosen) / labels) if labels else None
