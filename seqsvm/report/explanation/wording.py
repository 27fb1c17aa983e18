"""The phrases and the shading that the terminal and the web page share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from seqsvm.core.wording import printable
from seqsvm.explain.results import ItemExplanation, ItemExplanations, Listing, ModelExplanation, Track

RESIDUES_PER_LINE = 60
_IN_BRIEF = 10


class ShadedPiece(NamedTuple):
    """A residue, or a run of text such as a word."""

    start: int
    text: str
    """Safe to print."""
    contribution: float
    strength: float
    """The contribution as a share of the item's largest, from -1 to 1."""


def in_brief(
    explanation: ModelExplanation | ItemExplanations,
) -> tuple[ModelExplanation | ItemExplanations, str]:
    """Its first few categories or items, and if there are more, a sentence on how Python gets at them."""
    shown: ModelExplanation | ItemExplanations
    if isinstance(explanation, ModelExplanation):
        total, noun = len(explanation.categories), "categories"
        shown = replace(explanation, categories=dict(islice(explanation.categories.items(), _IN_BRIEF)))
    else:
        items = list(explanation.items)
        total, noun, shown = len(items), "items", replace(explanation, items=items[:_IN_BRIEF])
    rest = f'These are the first {_IN_BRIEF} of {total:,} {noun}. table() and save("why.html") give them all.'
    return shown, rest if total > _IN_BRIEF else ""


def signed(value: float) -> str:
    """A contribution for people.

    >>> signed(0.25), signed(-1234.5), signed(2e-5), signed(0)
    ('+0.250', '-1234.500', '+2.0e-05', '+0.000')
    """
    if 1e-9 < abs(value) < 1e-3:
        return f"{value:+.1e}"
    return f"{round(value, 3) + 0.0:+.3f}"  # adding 0 turns -0 into 0


def prediction_line(item: ItemExplanation) -> str:
    if item.why_no_label:
        return f"No label: {item.why_no_label}"
    if item.is_value:
        return f"Predicted value: {item.score:.6g}"
    return f"Predicted: {', '.join(item.labels) or 'no label'}"


def sum_of_parts(item: ItemExplanation) -> str:
    """The score as a sum, such as "+1.5 = -0.5 (bias) +2.0 (words)"."""
    parts = [f"{signed(item.bias)} (bias)"]
    for listing in item.listings:
        name = listing.stage if len(item.listings) > 1 else listing.unit
        parts.append(f"{signed(listing.total)} ({name})")
    return f"{signed(item.score)} = {' '.join(parts)}"


def heading(listing: Listing, all_listings: list[Listing]) -> str:
    """What a listing's terms are, and their stage if that is needed to tell it from the others."""
    unit = listing.unit if listing.unit == "k-mers" else listing.unit.capitalize()
    return f"{unit} ({listing.stage})" if len(all_listings) > 1 else unit


def shaded(item: ItemExplanation) -> Iterator[tuple[Track, list[ShadedPiece]]]:
    """Each of the item's tracks, in pieces that are shaded on one scale."""
    by_track = [track.pieces() for track in item.tracks]
    largest = max((abs(value) for pieces in by_track for _, _, value in pieces), default=0) or 1
    for track, pieces in zip(item.tracks, by_track, strict=True):
        shaded_pieces = [
            ShadedPiece(start, _printable_lines(track.text[start:end]), value, value / largest)
            for start, end, value in pieces
        ]
        yield track, shaded_pieces


def _printable_lines(text: str) -> str:
    return "\n".join(printable(line) for line in re.split(r"\r\n?|\n", text.replace("\t", " ")))
