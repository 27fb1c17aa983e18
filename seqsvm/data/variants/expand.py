"""Turning the names of variants into whole sequences, as the items are read."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from seqsvm.core.errors import Error
from seqsvm.core.progress import on_command_line
from seqsvm.core.wording import count
from seqsvm.data.guess.clues import Clues
from seqsvm.data.records import Block, Piece, Record, flattened
from seqsvm.data.variants.names import changes_in, mostly_mutation_names
from seqsvm.data.variants.reference import MisplacedChangeError, Reference

_WHOLE_SEQUENCE = re.compile(r"[A-Za-z*.\s-]*")
_POSITION_NUMBER = re.compile(r"(?<!\S)\d+(?!\S)")
_LOOKED_AT = 30
_LEAST_SITES_FOR_AN_OFFSET = 3


def with_whole_sequences(pieces: Iterable[Piece], clues: Clues) -> Iterator[Piece]:
    """The items of one input. If there is a reference, each name of a variant gives way to its sequence,
    and becomes the item's id unless it has one. If there is none, such names are an error.
    """
    if clues.earlier.reference:
        return _Expander(Reference(clues.earlier.reference, clues.kind), clues).expand(flattened(pieces))
    return iter(pieces) if clues.kind in ("text", "vectors") else _refusing_names(iter(pieces), clues)


def advice_on_reference(clues: Clues) -> str:
    """How to give a reference, in the command that is running."""
    if clues.training:
        return "set data.reference (--reference in seqsvm init) to the unchanged sequence, or its FASTA file"
    if on_command_line():
        return "give the unchanged sequence, or its FASTA file, with --set data.reference=…"
    return "give whole sequences, or train the model with data.reference"


def _refusing_names(pieces: Iterator[Piece], clues: Clues) -> Iterator[Piece]:
    """The pieces as they are, unless the first few name variants, which cannot be read with no reference."""
    top = list(islice(pieces, 1))
    if top and isinstance(top[0], Block):
        records = top[0].part(slice(_LOOKED_AT)).records()
    else:
        top += islice(pieces, _LOOKED_AT)
        records = list(flattened(top))
    is_document = bool(records) and not records[0].line
    for field in records[0].fields if records and not is_document else ():
        cells = [cell if isinstance(cell := record.fields.get(field), str) else "" for record in records]
        if mostly_mutation_names(cells):
            first = next(row for row, cell in enumerate(cells) if changes_in(cell))
            as_text = ". If they are ordinary text, set data.kind to text" if clues.kind is None else ""
            raise Error(
                f"{records[first].where}: {cells[first]:.60} and the like are names of mutations, not "
                f"sequences; {advice_on_reference(clues)}{as_text}"
            )
    yield from chain(top, pieces)


class _Expander:
    def __init__(self, reference: Reference, clues: Clues) -> None:
        self._reference, self._remarks = reference, clues.remarks
        self._expected: set[tuple[int, str]] = set()
        """Every position that a name has mentioned so far, with its residue."""

    def expand(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            try:
                record.fields = {
                    field: self._sequence(value, record) if isinstance(value, str) else value
                    for field, value in record.fields.items()
                }
            except MisplacedChangeError as error:
                raise Error(f"{record.where}: {error}{self._on_numbering(records)}") from None
            except Error as error:
                raise Error(f"{record.where}: {error}") from None
            yield record

    def _sequence(self, cell: str, record: Record) -> str:
        changes = changes_in(cell.strip())
        if changes is None:
            self._check_whole(cell, record)
            return cell
        self._expected.update(site for change in changes for site in change.expected)
        record.id = record.id or cell.strip()
        return self._reference.variant(changes)

    def _check_whole(self, cell: str, record: Record) -> None:
        length, full_length = sum(map(str.isalpha, cell)), len(self._reference.sequence)
        is_short = 2 * length < full_length
        if not _WHOLE_SEQUENCE.fullmatch(cell if is_short else _POSITION_NUMBER.sub("", cell)):
            raise Error(
                f"{cell!r:.60} is neither a sequence nor a variant that can be read. Write changes like "
                "V39I, V39*, V39del or V39_D40insGS, joined by colons; for others, such as a frameshift, "
                "give the whole sequence"
            )
        if is_short and length and len(record.fields) == 1:
            self._remarks.once(
                "short variant",
                f"{record.where}: {cell!r:.40} names no mutations, so it was read as a whole sequence, "
                f"though the reference has {count(full_length, 'residue')}",
            )

    def _on_numbering(self, rest: Iterator[Record]) -> str:
        """The end of an error message, once the rest of the input has shown whether an offset explains it."""
        for record in rest:
            for value in record.fields.values():
                changes = changes_in(value.strip()) if isinstance(value, str) else None
                self._expected.update(site for change in changes or () for site in change.expected)
        offsets = self._reference.offsets_that_fit(self._expected)
        # A site or two can be fitted by chance, though seldom by a shift of just one place.
        if len(self._expected) < _LEAST_SITES_FOR_AN_OFFSET and len(offsets) > 1:
            offsets = [offset for offset in offsets if abs(offset) == 1]
        if not offsets:
            return "; check the name, and that data.reference is the sequence that it was numbered from"
        offset = min(offsets, key=abs)
        residues = count(abs(offset), "residue")
        if offset > 0:
            shift, remedy = f"{offset} is added to", f"remove {residues} from the start of the reference"
        else:
            shift, remedy = f"{-offset} is taken from", f"give a reference that starts {residues} earlier"
        return (
            f". The numbering seems to have an offset: every change fits if {shift} its position. "
            f"Renumber the changes, or {remedy}"
        )
