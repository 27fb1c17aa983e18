"""A drawing as an SVG element that can be saved and used by itself."""

from collections.abc import Sequence

from markupsafe import Markup

from seqsvm.report.blocks import Drawing
from seqsvm.report.svg.colours import COLOURS, PAPER, colour_of
from seqsvm.report.svg.text import FONT_SIZE, LINE, escaped, label, width_of, wrapped

_MARGIN = 12
_KEY = 16  # the room for a legend entry's dot
_SMALLEST_SCALE = 0.76  # any smaller, and its text could not be read; the page scrolls it instead
_STYLE = (
    f'font-family="Helvetica, Arial, \'Liberation Sans\', sans-serif" font-size="{FONT_SIZE}" fill="none" '
    'stroke-linecap="round" stroke-linejoin="round"'
)


def as_svg(drawing: Drawing, heading: str, legend: Sequence[str] = ()) -> Markup:
    """The drawing, with its figure's heading above it and the legend below.

    A page has one heading and legend for all of a figure's drawings, so these two lie outside the `viewBox`,
    in a group that the page hides. Saving widens the view to `data-whole`.
    """
    width, height = drawing.width, drawing.height
    lines = wrapped(heading, width, bold=True)
    above = _MARGIN + LINE * len(lines) + 4
    keys, below = _legend(legend, width, top=height)
    x, y, across, down = -_MARGIN, -above, width + 2 * _MARGIN, above + height + below + _MARGIN
    name = escaped(f"{heading}: {drawing.title}" if drawing.title else heading)
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'data-whole="{x} {y} {across} {down}" style="min-width:{width * _SMALLEST_SCALE:.0f}px" '
        f'role="img" aria-label="{name}" {_STYLE}>'
        f'<g class="when-saved"><rect x="{x}" y="{y}" width="{across}" height="{down}" fill="{PAPER}"/>'
        f"{label(lines, 0, y + _MARGIN + FONT_SIZE, 'start', 'heading')}{keys}</g>"
        f"{drawing.markup()}</svg>"
    )


def _legend(entries: Sequence[str], width: int, top: int) -> tuple[str, int]:
    """Its markup and its height. Entries run along a row while they fit, and empty ones are left out."""
    parts, x, y, bottom = [], 0.0, top + LINE, top
    for series, entry in enumerate(entries):
        if not (lines := wrapped(entry, width - _KEY)):
            continue
        room = _KEY + max(map(width_of, lines))
        if x and x + room > width:
            x, y = 0, bottom + LINE
        colour = colour_of(series)
        fill = colour if series < COLOURS else "none"
        parts.append(f'<circle cx="{x + 6:.1f}" cy="{y - 4}" r="4" stroke="{colour}" fill="{fill}"/>')
        parts.append(label(lines, x + _KEY, y, "start", "ink"))
        x, bottom = x + room + _MARGIN, max(bottom, y + LINE * (len(lines) - 1))
    return "".join(parts), bottom - top
