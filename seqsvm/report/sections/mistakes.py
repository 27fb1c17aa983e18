"""Where a classifier goes wrong: what it confuses, what it is wrongly sure of, and its probabilities."""

from collections.abc import Iterator, Mapping

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.wording import count
from seqsvm.evaluation.results import ModelResult
from seqsvm.metrics.figures import BRIER, LOG_LOSS
from seqsvm.metrics.marks import pairs_of, per_item, without
from seqsvm.metrics.probabilities import stated_probabilities
from seqsvm.metrics.scored import ScoredItems
from seqsvm.metrics.tables import ScoreTable
from seqsvm.report.blocks import Block, Charts, Paragraph, ReportTable, Row
from seqsvm.report.sections.confusion import confusion
from seqsvm.report.sections.run import ITEM_HEADINGS, LISTED, RunView, figure_cells
from seqsvm.report.svg import OTHER, Axis, Plot

WORTH_A_LOOK = "Worth a look: where a good model is sure and wrong, the fault may lie in the label."

_PROBABILITY_BINS = 10
_FEWEST_IN_BIN = 5


def wrong_labels(run: RunView) -> Iterator[Block]:
    def of_model(model: ModelResult) -> Iterator[Block]:
        chosen = model.predictions.chosen
        assert chosen is not None
        yield from _false_calls(run, model, chosen)
        yield from confusion(run, model)
        yield from _most_confident(run, model, chosen)

    yield run.tabs(of_model)


def _false_calls(run: RunView, model: ModelResult, chosen: Sparse) -> Iterator[Block]:
    is_none = per_item(run.truth) == 0
    if total := int(is_none.sum()):
        called = np.count_nonzero(per_item(chosen)[is_none])
        yield Paragraph(
            f"{model.title} gave a label to {called:,} of the {count(total, 'item')} of no category "
            f"({called / total:.1%}), and rightly none to the rest."
        )


def _most_confident(run: RunView, model: ModelResult, chosen: Sparse) -> Iterator[Block]:
    item, category = pairs_of(without(chosen, run.truth))
    if not len(item):
        missed = without(run.truth, chosen).nnz
        but = f", but missed {missed:,}" if missed else ""
        yield Paragraph(f"{model.title} gave no wrong label{but}.")
        return
    predictions = model.predictions
    keys = [_depth_in_fold(run, predictions.scores, chosen, item, category)]
    if predictions.probabilities is not None:  # the last key sorts first
        keys.append(-predictions.probabilities.at(item, category))
    listed = np.lexsort(keys)[:LISTED]
    rows: list[Row] = [
        [
            *run.identify(run.rows[i]),
            run.labels(run.rows[i]),
            run.named(run.target.categories[c]),
            *confidence(model, i, c),
        ]
        for i, c in zip(item[listed], category[listed], strict=True)
    ]
    caption = WORTH_A_LOOK
    if len(run.folds) > 1 and predictions.probabilities is None:
        caption += " Each fold's scores have their own scale, so the order is by rank within the fold."
    yield ReportTable(
        f"The most confident mistakes of {model.title}",
        [*ITEM_HEADINGS, "Truth", "Given", *confidence_headings(model)],
        rows,
        caption=caption,
        words=4,
    )


def _depth_in_fold(
    run: RunView, scores: ScoreTable, chosen: Sparse, item: Indices, category: Indices
) -> Floats:
    """For some (item, category) pairs: the share of the labels given in their fold that score higher."""
    depth = np.zeros(len(item))
    given_item, given_category = pairs_of(chosen)
    given_scores, fold = scores.at(given_item, given_category), run.models[0].predictions.split
    for fold_number in np.unique(fold[item]):
        given, here = np.sort(given_scores[fold[given_item] == fold_number]), fold[item] == fold_number
        depth[here] = 1 - given.searchsorted(scores.at(item[here], category[here]), "right") / len(given)
    return depth


def confidence_headings(model: ModelResult) -> list[str]:
    return ["Score"] if model.predictions.probabilities is None else ["Score", "Probability"]


def confidence(model: ModelResult, item: int, category: int) -> list[str]:
    """A tested item's score for a category, and its probability if the model gives those."""
    tables = (model.predictions.scores, model.predictions.probabilities)
    values = [table.at(np.array([item]), np.array([category]))[0] for table in tables if table is not None]
    return ["" if np.isnan(value) else f"{value:z.3f}" for value in values]


def calibration(run: RunView) -> Iterator[Block]:
    models = [model for model in run.models if model.predictions.probabilities is not None]
    if not models:
        return
    figures = [LOG_LOSS, BRIER]
    columns = [figure_cells(figure, [figure.of(model.metrics) for model in models]) for figure in figures]
    yield ReportTable(
        "How good the probabilities are",
        ["Model", *(figure.title for figure in figures)],
        [[model.title, *cells] for model, *cells in zip(models, *columns, strict=True)],
        caption="Lower is better for both. Log loss is the harder on a model that is sure and wrong.",
    )
    ranges = {model.name: _by_probability(run.scored(model)) for model in models}
    if all(np.count_nonzero(sizes >= _FEWEST_IN_BIN) < 2 for sizes, _, _ in ranges.values()):
        return
    yield Charts(
        "Reliability",
        lambda: [_reliability(run, ranges)],
        "Probabilities can be taken at face value where the line follows the diagonal. Below it the model is "
        f"too sure. Ranges with fewer than {_FEWEST_IN_BIN} cases are left out.",
        [model.title if model in models else "" for model in run.models],
    )


def _reliability(run: RunView, ranges: Mapping[str, Floats]) -> Plot:
    plot = Plot(
        "", Axis.fraction("Probability stated", 6), Axis.fraction("Share that were true", 6), 380, 350
    )
    plot.line([0, 1], [0, 1], OTHER)
    for series, model in enumerate(run.models):
        if model.name not in ranges:
            continue
        sizes, stated, true = ranges[model.name]
        full = sizes >= _FEWEST_IN_BIN
        means, shares = stated[full] / sizes[full], true[full] / sizes[full]
        plot.line(means, shares, series, model.title)
        for mean, share, size in zip(means, shares, sizes[full], strict=True):
            plot.marker(
                mean, share, series, f"{model.title}: {share:.0%} of {size:,.0f} cases stated at {mean:.0%}"
            )
    return plot


def _by_probability(items: ScoredItems) -> Floats:
    """Three rows, with a column for each range: its cases, their summed probability, and the true ones."""
    sums = np.zeros((3, _PROBABILITY_BINS))
    for ranked in stated_probabilities(items):
        actual, stated, weights = ranked.weighted()
        bins = np.minimum((stated * _PROBABILITY_BINS).astype(np.intp), _PROBABILITY_BINS - 1)
        sums += [np.bincount(bins, weights * amounts, _PROBABILITY_BINS) for amounts in (1, stated, actual)]
    return sums
