"""Small plots as inline SVG. Colours and type come from the page's style sheet, so they follow its theme."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from seqsvm.core.arrays import Floats, Indices
from seqsvm.report.blocks import plain, shortened

COLOURS = 10
"""The series `s0` to `s9` of the style sheet. Lines past these are dashed."""
OTHER = -1
"""The grey series."""

_LETTER_WIDTH = 6.4


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @classmethod
    def fraction(cls, title: str, ticks: int = 5) -> Self:
        return cls(title, 0, 1.02, [(tick, f"{tick:g}") for tick in np.linspace(0, 1, ticks)])

    @classmethod
    def named(cls, title: str, names: Sequence[str], most: int = 10, length: int = 12) -> Self:
        """One place for each name, at 0, 1, 2..., of which at most `most` are written."""
        ticks = [(place, shortened(name, length)) for place, name in enumerate(names)]
        return cls(title, -0.5, len(names) - 0.5, ticks[:: math.ceil(len(names) / most)])

    @classmethod
    def around(cls, title: str, values: ArrayLike, margin: float = 0.05) -> Self:
        """Room for the values, with ticks at round numbers."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
        size = max(abs(low), abs(high))
        all_alike = high - low <= size * 1e-9
        room = (size * 0.05 or 0.5) if all_alike else (high - low) * margin
        low, high = low - room, high + room
        power = 10.0 ** math.floor(math.log10((high - low) / 6))
        gap = next(power * m for m in (1, 2, 5, 10, 20) if (high - low) / (power * m) <= 6)
        ticks = np.arange(math.ceil(low / gap), math.floor(high / gap) + 1) * gap
        return cls(title, low, high, [(tick, f"{tick:z,.10g}") for tick in ticks])


class Plot:
    """Marks are drawn in the order that they are added. Sizes are in CSS pixels."""

    def __init__(self, title: str, x: Axis, y: Axis, width: int = 440, height: int = 300) -> None:
        self.title, self.x, self.y, self.width, self.height = title, x, y, width, height
        longest = max((len(text) for _, text in y.ticks), default=0)
        self.left, self.right = round(longest * _LETTER_WIDTH) + (28 if y.title else 10), width - 14
        self.top, self.bottom = 28 if title else 8, height - (42 if x.title else 24)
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

    def _add(self, element: str, kind: str, series: int, attributes: str, hint: str = "") -> None:
        colour = "other" if series == OTHER else f"s{series % COLOURS}"
        if series >= COLOURS:
            colour += " again"
        inside = f"<title>{_text(hint)}</title>" if hint else ""
        self.marks.append(f'<{element} class="{kind} {colour}" {attributes}>{inside}</{element}>')

    def line(self, xs: ArrayLike, ys: ArrayLike, series: int = 0, hint: str = "") -> None:
        points = " ".join(map("{},{}".format, *self._place(xs, ys)))
        self._add("polyline", "guide" if series == OTHER else "line", series, f'points="{points}"', hint)

    def interval(self, low: float, high: float, y: float, series: int = 0) -> None:
        points = " ".join(map("{},{}".format, *self._place([low, high], [y])))
        self._add("polyline", "range", series, f'points="{points}"')

    def dots(self, xs: ArrayLike, ys: ArrayLike, series: int = 0) -> None:
        """Many small points, as the round ends of strokes with no length."""
        self._add("path", "dots", series, f'd="{"".join(map("M{} {}h0".format, *self._place(xs, ys)))}"')

    def marker(self, x: float, y: float, series: int = 0, hint: str = "") -> None:
        for across, down in zip(*self._place([x], [y]), strict=True):
            self._add("circle", "marker", series, f'cx="{across}" cy="{down}" r="4"', hint)

    def rings(self, xs: ArrayLike, ys: ArrayLike) -> None:
        for across, down in zip(*self._place(xs, ys), strict=True):
            self._add("circle", "ring", OTHER, f'cx="{across}" cy="{down}" r="6.5"')

    def boxes(self, corners: Floats, series: int, opacity: float, hints: Sequence[str] = ()) -> None:
        """Filled rectangles, from rows of (x, y, opposite x, opposite y), with a hint for each or none."""
        sides = *self._place(corners[:, 0], corners[:, 1]), *self._place(corners[:, 2], corners[:, 3])
        paths = list(map("M{0} {1}H{2}V{3}H{0}z".format, *sides))
        if not hints:  # then one element can draw them all
            paths, hints = ["".join(paths)], [""]
        for path, hint in zip(paths, hints, strict=True):
            self._add("path", "area", series, f'd="{path}" opacity="{opacity:.2f}"', hint)

    def regions(self, xs: Floats, ys: Floats, levels: Indices, looks: dict[int, tuple[int, float]]) -> None:
        """Fill the cells between the edges `xs` and `ys`. `looks` gives each level's series and opacity."""
        across, up = np.nonzero(np.diff(levels, axis=1, prepend=levels[:, :1] - 1))
        ends = np.append(up[1:], 0)  # a run of one level ends where the next starts, or else at the top
        corners = np.column_stack([xs[across], ys[up], xs[across + 1], ys[np.where(ends, ends, -1)]])
        for level, look in looks.items():
            self.boxes(corners[levels[across, up] == level], *look)

    def __html__(self) -> Markup:
        left, right, top, bottom = self.left, self.right, self.top, self.bottom
        xs = self._place([tick for tick, _ in self.x.ticks], [self.y.low])[0]
        ys = self._place([self.x.low], [tick for tick, _ in self.y.ticks])[1]
        grid = "".join(f"M{left} {y}H{right}" for y in ys)
        base = f"M{left} {bottom}H{right}" + "".join(f"M{x} {bottom}v4" for x in xs)
        title = shortened(self.title, int((self.width - left) / _LETTER_WIDTH / 1.15))
        name = _text(self.title or f"{self.y.title} against {self.x.title}")
        size = f'viewBox="0 0 {self.width} {self.height}" width="{self.width}"'
        parts = [
            f'<svg {size} role="img" aria-label="{name}">',
            f'<path class="grid" d="{grid}"/><path class="axis" d="{base}"/>',
            *(
                _label(text, "middle", x=x, y=bottom + 16)
                for x, (_, text) in zip(xs, self.x.ticks, strict=True)
            ),
            *(
                _label(text, "end", x=left - 6, y=y + 4)
                for y, (_, text) in zip(ys, self.y.ticks, strict=True)
            ),
            _label(self.x.title, "middle", x=(left + right) / 2, y=self.height - 7),
            _label(self.y.title, "middle", x=-(top + bottom) / 2, y=12, transform="rotate(-90)"),
            _label(title, "heading", x=left, y=16),
            *self.marks,
            "</svg>",
        ]
        return Markup("".join(parts))


def _text(text: str) -> str:
    return str(escape(plain(text)))


def _label(text: str, kind: str, **attributes: float | str) -> str:
    written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f'<text class="{kind}" {written}>{_text(text)}</text>' if text else ""
