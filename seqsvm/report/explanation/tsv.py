"""Explanations as a table, for other programs to read."""

from collections.abc import Iterator
from typing import IO, TypeAlias

from seqsvm.core.wording import printable
from seqsvm.explain.results import ItemExplanation, ItemExplanations, ModelExplanation
from seqsvm.report.cells import TableWriter

_Row: TypeAlias = list[str | float]


def write_tsv(explanation: ModelExplanation | ItemExplanations, stream: IO[str]) -> None:
    """Users' text is written as it is, so that ids still match, unless a terminal would obey its controls."""
    rows = explanation_rows(explanation)
    if stream.isatty():
        rows = ([printable(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    TableWriter(stream, "\t").writerows(rows)


def explanation_rows(explanation: ModelExplanation | ItemExplanations) -> Iterator[_Row]:
    """The header, and then the rows."""
    return _model_rows(explanation) if isinstance(explanation, ModelExplanation) else _item_rows(explanation)


def _model_rows(explanation: ModelExplanation) -> Iterator[_Row]:
    yield ["category", "stage", "term", "weight"]
    for category, listings in explanation.categories.items():
        for listing in listings:
            for term, weight in [*listing.positive, *reversed(listing.negative)]:
                yield [category, listing.stage, term, weight]


def _item_rows(explanations: ItemExplanations) -> Iterator[_Row]:
    """A row for each residue, or each word that counts. An item with neither has one row with no place.

    An item's contributions, its `bias` and its `unplaced` share add up to its `score`.
    """
    place = ["position", "residue"] if explanations.residues else ["start", "end", "text"]
    no_place: _Row = ["", *("" for _ in place), 0.0]
    yield ["id", "category", "field", *place, "contribution", "unplaced", "bias", "score"]
    for item in explanations.items:
        totals = [item.unplaced, item.bias, item.score]
        for cells in list(_placed_cells(item, explanations.residues)) or [no_place]:
            yield [item.id, item.category, *cells, *totals]


def _placed_cells(item: ItemExplanation, residues: bool) -> Iterator[_Row]:
    """Each piece's field, place and contribution. Positions run from 1, in the input's own letters."""
    for track in item.tracks:
        for start, end, value in track.pieces():
            if residues:
                yield [track.field, start + 1, track.text[start:end], value]
            elif value:
                yield [track.field, start + 1, end, track.text[start:end], value]
