"""A confusion matrix as a picture, with its colour scale."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from seqsvm.core.arrays import Floats, Indices
from seqsvm.report.svg.colours import RULE, colour_of
from seqsvm.report.svg.text import LINE, escaped, label, width_of, wrapped

_RIGHT, _WRONG = colour_of(0), colour_of(1)
_SCALE = (0.01, 0.05, 0.25, 0.5, 1.0)
_SWATCH, _SCALE_WIDTH, _SCALE_HEIGHT = 42, 280, 92
_WIDEST_NAME, _WIDEST_HEADING, _FEW_COLUMNS = 178, 90, 6
_DARK = 0.75  # above this opacity, a cell's text must be light


class ConfusionMatrix:
    """`counts` has a row for each of `rows` and a column for each of `columns`. Hits are on its diagonal.

    `shares` has the same shape, and gives each count as a share of its true category.
    """

    title = ""

    def __init__(self, rows: Sequence[str], columns: Sequence[str], counts: Indices, shares: Floats) -> None:
        self._rows, self._columns, self._counts, self._shares = rows, columns, counts, shares
        self._names = [wrapped(name, _WIDEST_NAME) for name in rows]
        heading = max(map(width_of, columns))
        is_small = len(columns) <= _FEW_COLUMNS
        self._across = max(width_of(f"{counts.max():,}") + 6, 56 if is_small else 22)
        if is_small and heading <= _WIDEST_HEADING:
            self._across = max(self._across, heading + 8)
        self._upright = heading > self._across - 4
        self._left = 30 + max((width_of(line) for name in self._names for line in name), default=0)
        self._top = 26 + (heading if self._upright else LINE)
        self._right = self._left + self._across * len(columns)
        heights = [max(LINE * len(lines) + 4, 38 if is_small else 22) for lines in self._names]
        self._ys = self._top + np.cumsum([0, *heights])
        self._bottom = self._ys[-1]
        self.width = math.ceil(max(self._right + 12, _SCALE_WIDTH))
        self.height = math.ceil(self._bottom + _SCALE_HEIGHT)

    def markup(self) -> str:
        return "".join([*self._frame(), *self._cells(), *self._scale()])

    def _frame(self) -> Iterator[str]:
        left, top, right, bottom = self._left, self._top, self._right, self._bottom
        xs, ys = np.linspace(left, right, len(self._columns) + 1), self._ys
        rules = [f"M{x:.1f} {top:.1f}V{bottom:.1f}" for x in xs]
        rules += [f"M{left:.1f} {y:.1f}H{right:.1f}" for y in ys]
        yield f'<path class="grid" stroke="{RULE}" d="{"".join(rules)}"/>'
        yield label(["Given"], (left + right) / 2, 13)
        yield label(["Truth"], 13, (top + bottom) / 2, upright=True)
        for x, name in zip(xs + self._across / 2, self._columns, strict=False):
            if self._upright:
                yield label([name], x + 4, top - 6, "start", "ink", upright=True)
            else:
                yield label([name], x, top - 6, look="ink")
        for y, lines in zip((ys[1:] + ys[:-1]) / 2, self._names, strict=True):
            yield label(lines, left - 8, y + 4 - LINE * (len(lines) - 1) / 2, "end", "ink")

    def _cells(self) -> Iterator[str]:
        for row, column in zip(*np.nonzero(self._counts), strict=True):
            x, y = self._left + column * self._across, self._ys[row]
            down = self._ys[row + 1] - y
            items, share = f"{self._counts[row, column]:,}", self._shares[row, column]
            given = self._rows[column] if column < len(self._rows) else self._columns[column]
            yield f"<g><title>{escaped(f'{self._rows[row]}, given {given}: {share:.1%}')}</title>"
            yield _square(x, y, self._across, down, _RIGHT if row == column else _WRONG, share)
            middle = x + self._across / 2, y + down / 2 + 4
            yield label([items], *middle, look="light" if _opacity(share) > _DARK else "ink")
            yield "</g>"

    def _scale(self) -> Iterator[str]:
        left, top = max(min(self._left, self.width - _SWATCH * len(_SCALE) - 12), 56), self._bottom + 32
        yield label(["Share of the true category"], left, top - 7, "start")
        for y, name, colour in [(top, "Right", _RIGHT), (top + 17, "Wrong", _WRONG)]:
            yield label([name], left - 8, y + 12, "end")
            for place, share in enumerate(_SCALE):
                yield _square(left + place * _SWATCH, y, _SWATCH, 15, colour, share)
        for place, share in enumerate(_SCALE):
            yield label([f"{share:.0%}"], left + (place + 0.5) * _SWATCH, top + 47)


def _opacity(share: float) -> float:
    """By the square root, so that a rare mistake can still be seen."""
    return min(0.06 + math.sqrt(share), 1.0)


def _square(x: float, y: float, width: float, height: float, colour: str, share: float) -> str:
    size = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {size} fill="{colour}" fill-opacity="{_opacity(share):.2f}"/>'
