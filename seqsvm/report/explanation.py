"""Explanations for the terminal and as tables. Users' text goes in as rich's `Text`, never as markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from seqsvm.explain.results import ItemExplanation, Listing, ModelExplanation, Track
from seqsvm.report.blocks import plain, shortened

RESIDUES_PER_LINE = 60
_FOR, _AGAINST = "dark_orange3", "dodger_blue2"
_SHADES = {  # from the 256 colours that most terminals have
    True: ("#ffd7af", "#ffaf5f", "#ff8700"),
    False: ("#d7d7ff", "#afd7ff", "#5fafff"),
}
_FAINTEST = 0.08


def signed(value: float) -> str:
    """A contribution for people.

    >>> signed(0.25), signed(-1234.5), signed(2e-5), signed(0)
    ('+0.250', '-1234.500', '+2.0e-05', '+0.000')
    """
    return f"{value:+.1e}" if 1e-9 < abs(value) < 1e-3 else f"{round(value, 3) + 0.0:+.3f}"


def verdict(item: ItemExplanation) -> str:
    if item.blank:
        return "No label: the model finds no features in this item"
    if item.category == "value" and not item.labels:
        return f"Predicted value: {item.score:.6g}"
    return f"Predicted: {', '.join(item.labels) or 'no label'}"


def sum_of_parts(item: ItemExplanation) -> str:
    several = len(item.listings) > 1
    parts = [("bias", item.bias), *((one.stage if several else one.unit, one.total) for one in item.listings)]
    return f"{signed(item.score)} = " + " ".join(f"{signed(value)} ({name})" for name, value in parts)


def heading(listing: Listing, others: list[Listing]) -> str:
    """What a listing's terms are, and their stage if that is needed to tell it from the others."""
    unit = listing.unit if listing.unit == "k-mers" else listing.unit.capitalize()
    return f"{unit} ({listing.stage})" if len(others) > 1 else unit


def shaded(item: ItemExplanation) -> Iterator[tuple[Track, list[tuple[int, str, float, float]]]]:
    """Each track in pieces: (start, printable text, contribution, share of the item's largest)."""
    pieces = [track.pieces() for track in item.tracks]
    largest = max((abs(value) for some in pieces for _, _, value in some), default=0) or 1
    for track, some in zip(item.tracks, pieces, strict=True):
        yield (
            track,
            [(start, _lines(track.text[start:end]), value, value / largest) for start, end, value in some],
        )


def print_model(explanation: ModelExplanation, console: Console) -> None:
    console.print(Text(plain(explanation.title), "bold"))
    console.print(Text(explanation.method, "dim"))
    for category, listings in explanation.categories.items():
        console.print()
        console.print(Text(plain(category), "bold underline"))
        for listing in listings:
            console.print(_table(listing, heading(listing, listings)))


def print_items(items: Iterable[ItemExplanation], console: Console) -> None:
    method = ""
    for item in items:
        method = item.method
        title = Text.assemble((plain(item.id), "bold underline"), " ", plain(shortened(item.description, 80)))
        console.print(title)
        console.print(Text(plain(verdict(item))))
        console.print(
            Text.assemble("Score for ", (plain(item.category), "bold"), ": ", plain(sum_of_parts(item)))
        )
        for track, pieces in shaded(item):
            console.print()
            console.print(_coloured(track, pieces, named=len(item.tracks) > 1))
        for listing in item.listings:
            console.print()
            console.print(_table(listing, heading(listing, item.listings)))
            if abs(listing.rest) > 1e-9:
                console.print(Text(f"All other {listing.unit}: {signed(listing.rest)}", "dim"))
        console.print()
    if method:
        console.print(Text(f"{method} Orange is for the category, and blue against.", "dim"))


def model_rows(explanation: ModelExplanation) -> Iterator[list[str | float]]:
    yield ["category", "stage", "term", "weight"]
    for category, listings in explanation.categories.items():
        for listing in listings:
            for term, weight in listing.positive + listing.negative[::-1]:
                yield [category, listing.stage, term, weight]


def item_rows(items: Iterable[ItemExplanation], residues: bool) -> Iterator[list[str | float]]:
    """A row for each residue, or each word that counts. Positions run from 1, in the input's own letters.

    An item's contributions, its `bias` and its `unplaced` share add up to its `score`.
    """
    place = ["position", "residue"] if residues else ["start", "end", "text"]
    yield ["id", "category", "field", *place, "contribution", "unplaced", "bias", "score"]
    for item in items:
        totals = [item.unplaced, item.bias, item.score]
        found: list[list[str | float]] = [
            [track.field, start + 1, *([] if residues else [end]), track.text[start:end], value]
            for track in item.tracks
            for start, end, value in track.pieces()
            if residues or value
        ]
        for cells in found or [["", *[""] * len(place), 0.0]]:
            yield [item.id, item.category, *cells, *totals]


def _lines(text: str) -> str:
    return "\n".join(plain(line) for line in re.split(r"\r\n?|\n", text.replace("\t", " ")))


def _table(listing: Listing, terms: str) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for title, style in (f"{terms} for", _FOR), ("Against", _AGAINST):
        table.add_column(Text(plain(title)), overflow="fold", min_width=12)
        table.add_column(justify="right", style=style, no_wrap=True)
    for pair in zip_longest(listing.positive, listing.negative):
        cells = [(plain(term[0]), signed(term[1])) if term else ("", "") for term in pair]
        table.add_row(*(Text(cell) for side in cells for cell in side))
    return table


def _coloured(track: Track, pieces: list[tuple[int, str, float, float]], named: bool) -> Text:
    text = Text.assemble((f"{plain(track.field)}:\n" if named else "", "dim"))
    for start, letters, _, strength in pieces:
        if track.residues and start % RESIDUES_PER_LINE == 0:
            text.append(("\n" if start else "") + f"{start + 1:>6} ", "dim")
        elif track.residues and start % 10 == 0:
            text.append(" ")
        shade = _SHADES[strength > 0][int(np.digitize(abs(strength), [0.3, 0.6]))]
        text.append(letters, f"#000000 on {shade}" if abs(strength) >= _FAINTEST else "")
    return text
