"""Pictures of the items themselves: regression errors, clusters, a fit or boundary, and the eigen map."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqsvm.core.arrays import Floats, Indices, Mask
from seqsvm.evaluation.results import ModelResult, Surface
from seqsvm.metrics.figures import RMSE
from seqsvm.metrics.marks import first_label, no_marks, per_category
from seqsvm.report.blocks import Block, Cell, Charts, ReportTable, Row, number
from seqsvm.report.sections.run import ITEM_HEADINGS, LISTED, RunView
from seqsvm.report.svg import COLOURS, OTHER, Axis, Plot

_MOST_DOTS = 2000
_SHADES = 10
_VALUE_BANDS = 4
_NEIGHBOURS = 5
_LEAST_PATTERN = 0.35  # as a share of the way from chance to perfect agreement


def _thinned(rows: Indices) -> Indices:
    if len(rows) <= _MOST_DOTS:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, _MOST_DOTS, replace=False))


def residuals(run: RunView) -> Iterator[Block]:
    def of_model(model: ModelResult) -> Iterator[Block]:
        (truth, values), shown = run.scored(model).values(), _thinned(np.arange(len(run.rows)))
        errors = values - truth

        def draw() -> Iterator[Plot]:
            both = np.append(truth, values)
            plot = Plot("", Axis.around("True value", both), Axis.around("Predicted value", both), height=360)
            plot.line([plot.x.low, plot.x.high], [plot.x.low, plot.x.high], OTHER)
            plot.dots(truth[shown], values[shown])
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
            "the errors is a pattern that it missed.",
        )
        rows = [
            [*run.identify(run.rows[i]), *map(RMSE.show, (truth[i], values[i], errors[i]))]
            for i in np.argsort(-np.abs(errors), kind="stable")[:LISTED]
        ]
        header = [*ITEM_HEADINGS, "Truth", "Predicted", "Error"]
        yield ReportTable(f"The largest errors of {model.title}", header, rows, words=2)

    yield run.tabs(of_model)


def clusters(run: RunView) -> Iterator[Block]:
    # Each fold has clusters of its own, so after cross-validation the saved model's have no counts.
    counted = _tests_the_saved_model(run)
    header = ["Cluster", "Medoid", "Content"]
    if counted:
        header.append("Items" if _clustered_whole(run) else "Test items")
    if counted and run.target.categories:
        header.append("Commonest class")
    for model in run.models:
        chosen = model.predictions.chosen
        assert chosen is not None
        rows: list[Row] = []
        for cluster, name in enumerate(run.task.output_names(run.target.categories, chosen.shape[1])):
            members = first_label(chosen) == cluster
            medoid = ["", ""] if model.kept is None else run.identify(model.kept[cluster])
            row: Row = [name, *medoid, number(int(members.sum())), _commonest(run, members)]
            rows.append(row[: len(header)])
        caption = "A medoid is the member that lies nearest to the rest of its cluster."
        notes = int("Commonest class" in header)
        yield ReportTable(
            f"The clusters of {model.title}", header, rows, caption=caption, words=3, notes=notes
        )


def _tests_the_saved_model(run: RunView) -> bool:
    return len(run.result.splits) == 1 and not run.result.splits[0].by_time


def _clustered_whole(run: RunView) -> bool:
    """Whether the saved model's cluster is known for every item."""
    return len(run.result.splits) == 1 and len(run.rows) == len(run.target)


def _commonest(run: RunView, members: Mask) -> Cell:
    counts = per_category(run.truth[members])
    if not counts.any():
        return Cell("–")
    return Cell(f"{run.target.categories[counts.argmax()]} ({counts.max() / members.sum():.0%})")


def _colours(run: RunView, model: ModelResult) -> tuple[Indices, Indices, list[str]]:
    """A series for each item, one for each category or cluster, and the series' names."""
    if run.task.numeric:
        edges = np.quantile(run.target.values, np.linspace(0, 1, _VALUE_BANDS + 1))
        names = [f"{edges[band]:.3g} to {edges[band + 1]:.3g}" for band in range(_VALUE_BANDS)]
        return edges[1:-1].searchsorted(run.target.values), np.arange(0), names
    marks, names = run.target.members, list(run.target.categories)
    if not run.task.supervised and (chosen := model.predictions.chosen) is not None:
        marks = chosen if _clustered_whole(run) else no_marks(len(run.target), chosen.shape[1])
        names = run.task.output_names(run.target.categories, marks.shape[1])
    coloured = np.arange(len(names))
    if len(names) > COLOURS:
        coloured = np.argsort(-per_category(marks), kind="stable")[:COLOURS]
    of_category = np.full(len(names) + 1, OTHER)
    of_category[coloured] = np.arange(len(coloured))
    of_item = np.append(np.arange(len(coloured)), OTHER)[first_label(marks[:, coloured].sorted_indices())]
    return of_item, of_category, [run.named(names[category]).text for category in coloured]


def _scatter(plot: Plot, xs: Floats, ys: Floats, series: Indices) -> None:
    for one in np.unique(series):
        plot.dots(xs[series == one], ys[series == one], one)


def fits(run: RunView) -> Iterator[Block]:
    models = [model for model in run.models if model.surface is not None]
    if not models:
        return
    regression = run.task.numeric
    curve = regression and all(model.surface and len(model.surface.axes) == 1 for model in models)
    caption = "Dots are training items, and rings mark those that the model keeps."
    if regression and not curve:
        caption += " The greyer the ground, the higher the predicted value."
    yield Charts(
        "The fit" if regression else "The decision boundary",
        lambda: map(partial(_fit, run), models),
        caption,
        [] if curve else _colours(run, models[0])[2],
    )


def _fit(run: RunView, model: ModelResult) -> Plot:
    surface, splits = model.surface, run.result.splits
    assert surface is not None
    axes, inputs = surface.axes, _inputs(run, len(surface.axes))
    shown = _thinned(splits[0].train if _tests_the_saved_model(run) else np.arange(len(inputs)))
    of_item, of_category, _ = _colours(run, model)
    is_curve = len(axes) == 1 and run.task.numeric
    title = model.title if model.kept is None else f"{model.title}: keeps {len(model.kept):,}"
    names = run.dataset.reading.vector_columns(len(axes)) or ["Input 1", "Input 2"]
    across = Axis.around(names[0], axes[0], margin=0)
    if len(axes) == 2:
        heights = inputs[:, 1]
        plot = Plot(title, across, Axis.around(names[1], axes[1], margin=0), height=400)
    elif is_curve:
        heights, of_item = run.target.values, np.full(len(inputs), OTHER)
        plot = Plot(title, across, Axis.around("Value", np.append(surface.values, heights)))
    else:
        heights = np.random.default_rng(0).uniform(0.15, 0.85, len(inputs))  # spread out, to be seen
        plot = Plot(title, across, Axis("", 0, 1, []), height=160)
    if not is_curve:
        _paint_ground(plot, surface, None if run.task.numeric else of_category)
    _scatter(plot, inputs[shown, 0], heights[shown], of_item[shown])
    if is_curve:
        plot.line(axes[0], surface.values)
    if model.kept is not None:
        kept = np.intersect1d(model.kept, shown) if len(model.kept) > _MOST_DOTS else model.kept
        plot.rings(inputs[kept, 0], heights[kept])
    return plot


def _inputs(run: RunView, dimensions: int) -> Floats:
    """The items' vectors, over which a surface was computed."""
    matrices = (column for column in run.dataset.items.fields.values() if not isinstance(column, list))
    inputs = next(matrix for matrix in matrices if matrix.shape[1] == dimensions)
    return inputs if isinstance(inputs, np.ndarray) else inputs.toarray()


def _paint_ground(plot: Plot, surface: Surface, series_of_category: Indices | None) -> None:
    """Each cell in the colour of its category or, with no categories, in a grey that shows its value."""
    values = surface.values.reshape(len(surface.axes[0]), -1)
    if series_of_category is None:
        levels = ((values - values.min()) / (np.ptp(values) or 1) * _SHADES).astype(np.intp)
        looks = {level: (OTHER, 0.7 * level / _SHADES) for level in np.unique(levels).tolist()}
    else:
        levels = values.astype(np.intp)
        looks = {level: (series_of_category[level], 0.16) for level in np.unique(levels).tolist()}
    edges = [np.concatenate([axis[:1], (axis[1:] + axis[:-1]) / 2, axis[-1:]]) for axis in surface.axes]
    plot.regions(edges[0], edges[1] if len(edges) == 2 else np.array([0.0, 1.0]), levels, looks)


def eigen_map(run: RunView) -> Iterator[Block]:
    if (projection := run.result.projection) is None:
        return
    of_item, _, names = _colours(run, run.models[0])
    # A few items of extreme composition can take up both axes and leave the rest in one spot.
    low, high = np.quantile(projection.coordinates, [0.03, 0.97], axis=0)
    near = (np.abs(projection.coordinates - (low + high) / 2) <= 1.5 * (high - low)).all(axis=1)
    series, (xs, ys) = of_item[projection.rows[near]], projection.coordinates[near].T
    if not _shows_a_pattern(projection.coordinates[near], series):
        return

    def draw() -> Iterator[Plot]:
        plot = Plot("", Axis.around("First axis", xs), Axis.around("Second axis", ys), 640, 460)
        _scatter(plot, xs, ys, series)
        yield plot

    title = "As the kernel sees them"
    if projection.kernel != "kernel":
        title += f" ({projection.kernel})"
    caption = f"{len(near):,} training items on the first two axes of the kernel's eigen map"
    if not near.all():
        caption += f", less {np.count_nonzero(~near):,} far from the rest"
    caption += (
        ". Items that it finds alike lie close. A model uses all the axes, so it may separate what "
        "overlaps here."
    )
    coloured = series != OTHER
    if coloured.any() and not coloured.all():
        caption += " Grey dots belong to none of the categories listed."
    yield Charts(title, draw, caption, names if coloured.any() else [])


def _shows_a_pattern(points: Floats, series: Indices) -> bool:
    """Whether most dots have a colour, and share it with their nearest neighbours well beyond chance."""
    coloured = series != OTHER
    if coloured.sum() <= max(_NEIGHBOURS, len(series) / 2):
        return False
    points, series = points[coloured], series[coloured]
    as_drawn = points / np.maximum(np.ptp(points, axis=0), 1e-300)
    distances = np.linalg.norm(as_drawn[:, None] - as_drawn, axis=2)
    np.fill_diagonal(distances, np.inf)
    agreement = np.mean(series[distances.argsort(axis=1)[:, :_NEIGHBOURS]] == series[:, None])
    by_chance = np.mean(series[:, None] == series)
    return bool(agreement - by_chance > _LEAST_PATTERN * (1 - by_chance))
