"""The colours of figures. They are written into each, since few drawing programs read CSS variables."""

PAPER, INK, QUIET, RULE = "#ffffff", "#1d2630", "#55606c", "#e3e7ec"

# The first seven follow Okabe and Ito's palette, which colour-blind readers can tell apart.
_SERIES = (
    *("#1478b8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#b8ad1c"),
    *("#7a5cc4", "#8c5a3c", "#c2264b"),
)
_GREY = "#98a2ad"

COLOURS = len(_SERIES)
"""Series past these repeat the colours, with dashed lines."""
OTHER = -1
"""The grey series."""


def colour_of(series: int) -> str:
    return _GREY if series == OTHER else _SERIES[series % COLOURS]
