"""Explanations for the terminal. Users' text goes through `printable`, and is never read as markup."""

from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from seqsvm.core.wording import printable
from seqsvm.explain.results import ItemExplanation, ItemExplanations, Listing, ModelExplanation, Term, Track
from seqsvm.report.blocks import shortened
from seqsvm.report.explanation.wording import (
    RESIDUES_PER_LINE,
    ShadedPiece,
    heading,
    prediction_line,
    shaded,
    signed,
    sum_of_parts,
)

_FOR, _AGAINST = "dark_orange3", "dodger_blue2"
# Faint to strong, from the 256 colours that most terminals have.
_SHADES_FOR = ("#ffd7af", "#ffaf5f", "#ff8700")
_SHADES_AGAINST = ("#d7d7ff", "#afd7ff", "#5fafff")
_SHADE_FROM = (0.08, 0.3, 0.6)  # the strength at which each begins


def print_explanation(explanation: ModelExplanation | ItemExplanations, console: Console) -> None:
    if isinstance(explanation, ModelExplanation):
        _print_model(explanation, console)
    else:
        print_items(explanation.items, console)


def _print_model(explanation: ModelExplanation, console: Console) -> None:
    console.print(_text(explanation.title, "bold"))
    console.print(_text(explanation.method, "dim"))
    for category, listings in explanation.categories.items():
        console.print()
        console.print(_text(category, "bold underline"))
        for listing in listings:
            console.print(_table(listing, heading(listing, listings)))


def print_items(items: Iterable[ItemExplanation], console: Console) -> None:
    method = ""
    for item in items:
        method = item.method
        description = _text(shortened(item.description, 80))
        console.print(Text.assemble(_text(item.id, "bold underline"), " ", description))
        console.print(_text(prediction_line(item)))
        console.print(
            Text.assemble("Score for ", _text(item.category, "bold"), ": ", _text(sum_of_parts(item)))
        )
        for track, pieces in shaded(item):
            console.print()
            console.print(_coloured(track, pieces, named=len(item.tracks) > 1))
        for listing in item.listings:
            console.print()
            console.print(_table(listing, heading(listing, item.listings)))
            if abs(listing.rest) > 1e-9:
                console.print(_text(f"All other {listing.unit}: {signed(listing.rest)}", "dim"))
        console.print()
    if method:
        console.print(_text(f"{method} Orange is for the category, and blue against.", "dim"))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _table(listing: Listing, terms: str) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for title, style in (f"{terms} for", _FOR), ("Against", _AGAINST):
        table.add_column(_text(title), overflow="fold", min_width=12)
        table.add_column(justify="right", style=style, no_wrap=True)
    for positive, negative in zip_longest(listing.positive, listing.negative):
        table.add_row(*_cells(positive), *_cells(negative))
    return table


def _cells(term: Term | None) -> tuple[Text, Text]:
    if term is None:
        return Text(), Text()
    name, value = term
    return _text(name), Text(signed(value))


def _coloured(track: Track, pieces: list[ShadedPiece], named: bool) -> Text:
    """The track's text on coloured ground. Residues are numbered, and grouped in tens."""
    text = Text()
    if named:
        text.append(f"{printable(track.field)}:\n", "dim")
    for piece in pieces:
        if track.residues and piece.start % RESIDUES_PER_LINE == 0:
            line_end = "\n" if piece.start else ""
            text.append(f"{line_end}{piece.start + 1:>6} ", "dim")
        elif track.residues and piece.start % 10 == 0:
            text.append(" ")
        text.append(piece.text, _shade(piece.strength))
    return text


def _shade(strength: float) -> str:
    level = int(np.digitize(abs(strength), _SHADE_FROM))
    if level == 0:
        return ""
    shades = _SHADES_FOR if strength > 0 else _SHADES_AGAINST
    return f"#000000 on {shades[level - 1]}"
