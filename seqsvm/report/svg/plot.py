"""A plot with two axes."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from seqsvm.core.arrays import Floats, Indices
from seqsvm.report.svg.axis import Axis
from seqsvm.report.svg.colours import COLOURS, INK, OTHER, PAPER, QUIET, RULE, colour_of
from seqsvm.report.svg.text import LINE, escaped, label, width_of, wrapped

_WIDEST_TICK = 130
_LEAST_WIDTH = 140


class Plot:
    """Marks are drawn in the order that they are added.

    Sizes are in CSS pixels. The plot grows beyond them if its words need more room.
    """

    def __init__(self, title: str, x: Axis, y: Axis, width: int = 440, height: int = 300) -> None:
        self.title, self.x, self.y = title, x, y
        self._x_ticks = [wrapped(text, _WIDEST_TICK) for _, text in x.ticks]
        self._y_title = wrapped(y.title, height - 70)
        widest = max((width_of(text) for _, text in y.ticks), default=0)
        overhang = max(map(_widest_line, self._x_ticks), default=0) / 2 + 2
        self.left = math.ceil(max(widest + 10 + (LINE + 3) * len(self._y_title), overhang))
        self.right = max(width - math.ceil(max(overhang, 14)), self.left + _LEAST_WIDTH)
        self.width = self.right + math.ceil(max(overhang, 14))
        self._title = wrapped(title, self.width - 4, bold=True)
        self._x_title = wrapped(x.title, self.right - self.left)
        self._tick_lines = max([1, *map(len, self._x_ticks)])
        self.top = 10 + LINE * len(self._title)
        self.bottom = self.top + height - (25 if title else 10) - (42 if x.title else 24)
        self.height = self.bottom + 9 + LINE * self._tick_lines + (LINE + 3) * len(self._x_title)
        self.marks: list[str] = []

    def _place(self, xs: ArrayLike, ys: ArrayLike) -> tuple[list[float], list[float]]:
        """In pixels, less any point that is not finite."""
        across = (np.asarray(xs, float) - self.x.low) / (self.x.high - self.x.low)
        up = (np.asarray(ys, float) - self.y.low) / (self.y.high - self.y.low)
        across, up = np.broadcast_arrays(across, up)
        shown = np.isfinite(across + up)
        return (
            (self.left + across[shown] * (self.right - self.left)).round(1).tolist(),
            (self.bottom - up[shown] * (self.bottom - self.top)).round(1).tolist(),
        )

    def _add(self, element: str, attributes: str, hint: str = "") -> None:
        inside = f"<title>{escaped(hint)}</title>" if hint else ""
        self.marks.append(f"<{element} {attributes}>{inside}</{element}>")

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> str:
        return " ".join(map("{},{}".format, *self._place(xs, ys)))

    def line(self, xs: ArrayLike, ys: ArrayLike, series: int = 0, hint: str = "") -> None:
        """The series `OTHER` gives a faint line, for reference."""
        look = 'stroke-dasharray="3 4"' if series == OTHER else 'class="line" stroke-width="1.7"'
        if series >= COLOURS:
            look += ' stroke-dasharray="5 4"'
        self._add("polyline", f'{look} stroke="{colour_of(series)}" points="{self._points(xs, ys)}"', hint)

    def interval(self, low: float, high: float, y: float, series: int = 0) -> None:
        look = f'stroke="{colour_of(series)}" stroke-width="3" opacity="0.55"'
        self._add("polyline", f'{look} points="{self._points([low, high], [y])}"')

    def dots(self, xs: ArrayLike, ys: ArrayLike, series: int = 0) -> None:
        """Many small points, as the round ends of strokes with no length."""
        strokes = "".join(map("M{} {}h0".format, *self._place(xs, ys)))
        self._add("path", f'stroke="{colour_of(series)}" stroke-width="5" opacity="0.7" d="{strokes}"')

    def marker(self, x: float, y: float, series: int = 0, hint: str = "") -> None:
        look = f'class="marker" fill="{colour_of(series)}" stroke="{PAPER}"'
        for across, down in zip(*self._place([x], [y]), strict=True):
            self._add("circle", f'{look} cx="{across}" cy="{down}" r="4"', hint)

    def rings(self, xs: ArrayLike, ys: ArrayLike) -> None:
        for across, down in zip(*self._place(xs, ys), strict=True):
            self._add("circle", f'class="ring" stroke="{INK}" cx="{across}" cy="{down}" r="6.5"')

    def regions(self, xs: Floats, ys: Floats, levels: Indices, looks: dict[int, tuple[int, float]]) -> None:
        """Fill the cells between the edges `xs` and `ys`. `looks` gives each level's series and opacity."""
        across, up = np.nonzero(np.diff(levels, axis=1, prepend=levels[:, :1] - 1))
        ends = np.append(up[1:], 0)  # a run of one level ends where the next starts, or else at the top
        corners = np.column_stack([xs[across], ys[up], xs[across + 1], ys[np.where(ends, ends, -1)]])
        for level, (series, opacity) in looks.items():
            own = corners[levels[across, up] == level]
            sides = *self._place(own[:, 0], own[:, 1]), *self._place(own[:, 2], own[:, 3])
            boxes = "".join(map("M{0} {1}H{2}V{3}H{0}z".format, *sides))
            look = f'fill="{colour_of(series)}" opacity="{opacity:.2f}" shape-rendering="crispEdges"'
            self._add("path", f'{look} d="{boxes}"')

    def markup(self) -> str:
        return "".join([*self._frame(), *self.marks])

    def _frame(self) -> Iterator[str]:
        left, right, top, bottom = self.left, self.right, self.top, self.bottom
        xs = self._place([tick for tick, _ in self.x.ticks], [self.y.low])[0]
        ys = self._place([self.x.low], [tick for tick, _ in self.y.ticks])[1]
        grid = "".join(f"M{left} {y}H{right}" for y in ys)
        base = f"M{left} {bottom}H{right}" + "".join(f"M{x} {bottom}v4" for x in xs)
        yield f'<path class="grid" stroke="{RULE}" d="{grid}"/>'
        yield f'<path class="axis" stroke="{QUIET}" d="{base}"/>'
        for x, lines in _with_room(list(zip(xs, self._x_ticks, strict=True))):
            yield label(lines, x, bottom + 17)
        for y, (_, text) in zip(ys, self.y.ticks, strict=True):
            yield label([text], left - 6, y + 4, "end")
        yield label(self._x_title, (left + right) / 2, bottom + 20 + LINE * self._tick_lines)
        yield label(self._y_title, 13, (top + bottom) / 2, upright=True)
        yield label(self._title, 2, 14, "start", "heading")


def _widest_line(lines: list[str]) -> float:
    return max(map(width_of, lines), default=0)


def _with_room(ticks: list[tuple[float, list[str]]]) -> list[tuple[float, list[str]]]:
    """The labels along an axis: all of them, or every second or third if they would run into each other."""
    for step in range(1, len(ticks)):
        pairs = pairwise(ticks[::step])
        if all(
            abs(b - a) >= (_widest_line(one) + _widest_line(other)) / 2 + 4 for (a, one), (b, other) in pairs
        ):
            return ticks[::step]
    return ticks[:1]
