"""Text in a figure. SVG neither measures nor wraps it, so both are done here. Sizes are in CSS pixels."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from markupsafe import escape

from seqsvm.report.blocks import plain
from seqsvm.report.svg.colours import INK, QUIET

FONT_SIZE = 12
LINE = 15
"""From one baseline to the next."""

_BOLDER = 1.12
_BREAKS = re.compile(r"(?<=[ /,;])|(?<=[^_]_)(?!_)")  # but not in a rank's prefix, as in g__Bacillus


def width_of(text: str) -> float:
    """The most room that a line is likely to need, since the reader's font is not known.

    >>> width_of("illicit") < width_of("mammoth")
    True
    """
    return FONT_SIZE * sum(map(_ems, plain(text)))


def _ems(letter: str) -> float:
    if letter in "ijlft.,:;'!|() -/":
        return 0.38
    if letter in "mwMW@%…—" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.76 if letter.isupper() else 0.62


def wrapped(text: str, room: float, bold: bool = False) -> list[str]:
    """Lines that fit the room. They break at spaces and underscores, and within a word only if they must.

    >>> wrapped("card_payment_not_recognised", 110)
    ['card_payment_', 'not_recognised']
    """
    room /= _BOLDER if bold else 1
    lines = [""]
    for word in _BREAKS.split(text):
        for piece in [word] if width_of(word.rstrip()) <= room else word:
            if lines[-1] and width_of((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]


def escaped(text: str) -> str:
    return str(escape(plain(text)))


def label(
    lines: Sequence[str],
    x: float,
    y: float,
    anchor: Literal["start", "middle", "end"] = "middle",
    look: Literal["quiet", "ink", "heading", "light"] = "quiet",
    upright: bool = False,
) -> str:
    """Lines of text, of which the first has its baseline at (x, y). `upright` text reads upwards."""
    fill = {"quiet": QUIET, "light": "#ffffff"}.get(look, INK)
    shared = f'class="{look}" fill="{fill}" text-anchor="{anchor}"'
    if look == "heading":
        shared += ' font-weight="bold"'
    if upright:
        shared += ' transform="rotate(-90)"'
        x, y = -y, x
    return "".join(
        f'<text {shared} x="{x:.1f}" y="{y + number * LINE:.1f}">{escaped(line)}</text>'
        for number, line in enumerate(lines)
    )
