"""Pictures of the items themselves: regression errors, clusters, a fit or boundary, and the eigen map."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.evaluation.headlines import RMSE, Figure
from seqsvm.evaluation.metrics import first_label
from seqsvm.evaluation.results import ModelResult
from seqsvm.report.blocks import Block, Cell, Charts, Row, Table, number, shortened
from seqsvm.report.sections.run import Run
from seqsvm.report.svg import COLOURS, OTHER, Axis, Plot

_MOST_DOTS = 2000
_LISTED = 10
_SHADES = 10
_VALUE_BANDS = 4
_SPEARMAN = Figure("spearman", "Spearman's correlation", "fraction")


def _thinned(rows: Indices) -> Indices:
    if len(rows) <= _MOST_DOTS:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, _MOST_DOTS, replace=False))


def residuals(run: Run) -> Iterator[Block]:
    if run.target.task != "regression":
        return

    def of_model(model: ModelResult) -> Iterator[Block]:
        values, shown = model.predictions.scores[:, 0], _thinned(np.arange(len(run.rows)))
        errors = values - run.truth

        def draw() -> Iterator[Plot]:
            both = np.append(run.truth, values)
            plot = Plot("", Axis.around("True value", both), Axis.around("Predicted value", both), height=360)
            plot.line([plot.x.low, plot.x.high], [plot.x.low, plot.x.high], OTHER)
            plot.dots(run.truth[shown], values[shown])
            yield plot
            error_axis = Axis.around("Error", np.append(errors, 0))
            plot = Plot("", Axis.around("Predicted value", values), error_axis, height=360)
            plot.line([plot.x.low, plot.x.high], [0, 0], OTHER)
            plot.dots(values[shown], errors[shown])
            yield plot

        yield Charts(
            f"The predictions of {model.title}",
            draw,
            "Each dot is a test item, and a perfect model's lie on the dashed line. A bend or a funnel in "
            f"the errors is a pattern that it missed. {_SPEARMAN.title} is "
            f"{_SPEARMAN.show(_SPEARMAN.of(model.metrics))}.",
        )
        rows = [
            [*run.identify(run.rows[i]), *map(RMSE.show, (run.truth[i], values[i], errors[i]))]
            for i in np.argsort(-np.abs(errors), kind="stable")[:_LISTED]
        ]
        header = ["Item", "", "Truth", "Predicted", "Error"]
        yield Table(f"The largest errors of {model.title}", header, rows, words=2)

    yield run.tabs(of_model)


def clusters(run: Run) -> Iterator[Block]:
    if run.target.task != "clustering":
        return
    whole = _clustered_whole(run)
    for model in run.models:
        chosen = model.predictions.chosen
        assert chosen is not None
        rows: list[Row] = []
        header = ["Cluster", "Medoid", "", "Items" if whole else "Test items", "Commonest class"]
        # Each fold has clusters of its own, so after cross-validation the saved model's have no counts.
        width = 3 if len(run.result.splits) > 1 else 4 + bool(run.target.categories)
        for cluster, members in enumerate(chosen.T):
            medoid = ["", ""] if model.kept is None else run.identify(model.kept[cluster])
            row: Row = [str(cluster + 1), *medoid, number(int(members.sum())), _commonest(run, members)]
            rows.append(row[:width])
        caption = "A medoid is the member that lies nearest to the rest of its cluster."
        yield Table(f"The clusters of {model.title}", header[:width], rows, caption=caption, words=3)


def _clustered_whole(run: Run) -> bool:
    """Whether the saved model's cluster is known for every item."""
    return len(run.result.splits) == 1 and len(run.rows) == len(run.target)


def _commonest(run: Run, members: Mask) -> Cell:
    counts = run.truth[members].sum(axis=0)
    if not counts.any():
        return Cell("–")
    return Cell(
        f"{shortened(run.target.categories[counts.argmax()], 24)} ({counts.max() / members.sum():.0%})"
    )


def _colours(run: Run, model: ModelResult) -> tuple[Indices, Indices, list[str]]:
    """A series for each item, one for each category or cluster, and the series' names."""
    if run.target.task == "regression":
        edges = np.quantile(run.target.values, np.linspace(0, 1, _VALUE_BANDS + 1))
        names = [f"{edges[band]:.3g} to {edges[band + 1]:.3g}" for band in range(_VALUE_BANDS)]
        return edges[1:-1].searchsorted(run.target.values), np.arange(0), names
    marks, names = run.target.values, list(run.target.categories)
    if run.target.task == "clustering" and (chosen := model.predictions.chosen) is not None:
        marks = chosen if _clustered_whole(run) else np.zeros((len(run.target), chosen.shape[1]), bool)
        names = [f"cluster {cluster + 1}" for cluster in range(marks.shape[1])]
    coloured = np.arange(len(names))
    if len(names) > COLOURS:
        coloured = np.argsort(-marks.sum(axis=0), kind="stable")[:COLOURS]
    of_category = np.full(len(names) + 1, OTHER)
    of_category[coloured] = np.arange(len(coloured))
    of_item = np.append(np.arange(len(coloured)), OTHER)[first_label(marks[:, coloured])]
    return of_item, of_category, [names[category] for category in coloured]


def _scatter(plot: Plot, xs: Floats, ys: Floats, series: Indices) -> None:
    for one in np.unique(series):
        plot.dots(xs[series == one], ys[series == one], one)


def fits(run: Run) -> Iterator[Block]:
    models = [model for model in run.models if model.surface is not None]
    if not models:
        return
    regression = run.target.task == "regression"
    curve = regression and all(model.surface and len(model.surface.axes) == 1 for model in models)
    yield Charts(
        "The fit" if regression else "The decision boundary",
        lambda: map(partial(_fit, run), models),
        "Dots are training items, and rings mark those that the model keeps."
        + (" The darker the ground, the higher the predicted value." if regression and not curve else ""),
        [] if curve else _colours(run, models[0])[2],
    )


def _fit(run: Run, model: ModelResult) -> Plot:
    assert model.surface is not None
    axes, values, splits = model.surface.axes, model.surface.values, run.result.splits
    matrices = (column for column in run.dataset.items.fields.values() if not isinstance(column, list))
    inputs = next(matrix for matrix in matrices if matrix.shape[1] == len(axes))
    inputs = inputs.toarray() if hasattr(inputs, "toarray") else inputs
    shown = _thinned(splits[0].train if len(splits) == 1 else np.arange(len(inputs)))
    of_item, of_category, _ = _colours(run, model)
    regression = run.target.task == "regression"
    title = model.title if model.kept is None else f"{model.title}: keeps {len(model.kept):,}"
    names = run.dataset.reading.vector_columns(len(axes)) or ["Input 1", "Input 2"]
    across = Axis.around(names[0], axes[0], margin=0)
    if len(axes) == 2:
        heights = inputs[:, 1]
        plot = Plot(title, across, Axis.around(names[1], axes[1], margin=0), height=400)
    elif regression:
        heights, of_item = run.target.values, np.full(len(inputs), OTHER)
        plot = Plot(title, across, Axis.around("Value", np.append(values, heights)))
    else:
        heights = np.random.default_rng(0).uniform(0.15, 0.85, len(inputs))  # spread out, to be seen
        plot = Plot(title, across, Axis("", 0, 1, []), height=160)
    if len(axes) == 2 or not regression:
        edges = [np.concatenate([axis[:1], (axis[1:] + axis[:-1]) / 2, axis[-1:]]) for axis in axes]
        if regression:
            values = (values - values.min()) / (np.ptp(values) or 1) * _SHADES
        levels = values.astype(np.intp).reshape(len(axes[0]), -1)
        looks = {
            level: (OTHER, 0.7 * level / _SHADES) if regression else (of_category[level], 0.16)
            for level in np.unique(levels).tolist()
        }
        plot.regions(edges[0], edges[1] if len(axes) == 2 else np.array([0.0, 1.0]), levels, looks)
    _scatter(plot, inputs[shown, 0], heights[shown], of_item[shown])
    if len(axes) == 1 and regression:
        plot.line(axes[0], values)
    if model.kept is not None:
        kept = np.intersect1d(model.kept, shown) if len(model.kept) > _MOST_DOTS else model.kept
        plot.rings(inputs[kept, 0], heights[kept])
    return plot


def eigen_map(run: Run) -> Iterator[Block]:
    if (projection := run.result.projection) is None:
        return
    of_item, _, names = _colours(run, run.models[0])
    # A few items of extreme composition can take up both axes and leave the rest in one spot.
    low, high = np.quantile(projection.coordinates, [0.03, 0.97], axis=0)
    near = (np.abs(projection.coordinates - (low + high) / 2) <= 1.5 * (high - low)).all(axis=1)
    series, (xs, ys) = of_item[projection.rows[near]], projection.coordinates[near].T

    def draw() -> Iterator[Plot]:
        plot = Plot("", Axis.around("First axis", xs), Axis.around("Second axis", ys), 640, 460)
        _scatter(plot, xs, ys, series)
        yield plot

    coloured, grey = (series != OTHER).any(), (series == OTHER).any()
    yield Charts(
        "As the kernel sees them" + f" ({projection.kernel})" * (projection.kernel != "kernel"),
        draw,
        f"{len(near):,} training items on the first two axes of the kernel's eigen map"
        + f", less {np.count_nonzero(~near):,} far from the rest" * (not near.all())
        + ". Items that it finds alike lie close. A model uses all the axes, so it may separate what "
        "overlaps here." + " Grey dots belong to none of the categories listed." * bool(coloured and grey),
        names if coloured else [],
    )
