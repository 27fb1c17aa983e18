"""Reading the files that some paths stand for, one after another."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from seqsvm.core.progress import step
from seqsvm.data.files.find import find_sources
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.columns import ColumnGuess
from seqsvm.data.guess.file import OpenFile, open_file
from seqsvm.data.guess.folders import PlacedFile, guess_layout
from seqsvm.data.records import Block, Piece, flattened
from seqsvm.data.variants.expand import with_whole_sequences


def open_inputs(
    paths: Sequence[str], clues: Clues, hashes: dict[str, str] | None = None
) -> Iterator[OpenFile]:
    """Each file in turn, which stays open until the next is asked for. Their SHA-256 go into `hashes`."""
    layout = guess_layout(find_sources(paths, hashes), clues)
    clues = replace(clues, documents=layout.documents)
    with ExitStack() as stack:
        advance = stack.enter_context(step("Reading documents", len(layout.files))) if layout.listed else None
        for placed in layout.files:
            with open_file(placed.source, clues) as opened:
                file = replace(opened, pieces=with_whole_sequences(opened.pieces, clues))
                if layout.listed:
                    yield OpenFile(file.settings, _as_listed(file.pieces, placed), file.text)
                elif len(layout.files) > 1:
                    yield OpenFile(file.settings, _among_others(file.pieces, placed), file.text)
                else:
                    yield file
            clues = following(clues, file.settings.columns)
            if advance:
                advance(1)


def following(clues: Clues, table: ColumnGuess | None) -> Clues:
    """The clues for the files after this one. The first table of a run is the precedent for the others."""
    if table is None or not clues.training or clues.earlier.columns is not None:
        return clues
    return replace(clues, earlier=clues.earlier.replace(columns=table.settings, width=table.width))


def _as_listed(pieces: Iterator[Piece], placed: PlacedFile) -> Iterator[Piece]:
    for record in flattened(pieces):
        record.label, record.split = placed.labels, placed.side
        yield record


def _among_others(pieces: Iterator[Piece], placed: PlacedFile) -> Iterator[Piece]:
    """Give each record its file's side and, if it has no id, one made of the file's name and its number."""
    name, side = placed.source.short_name, placed.side
    if side and side not in name.lower():
        name = f"{side}/{name}"
    number = 0
    for piece in pieces:
        if isinstance(piece, Block) and not side and piece.ids and all(piece.ids):
            number += len(piece)
            yield piece
            continue
        for record in flattened([piece]):
            if not record.line:  # it is the whole file
                record.id = name
            elif not record.id:
                record.id = f"{name}:{number + 1}"
            number += not record.unfinished
            record.split = record.split or side
            yield record
