"""`data.negatives`: examples of no class, made by shuffling the items of the classes."""

from collections.abc import Collection
from dataclasses import replace

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.fields import guess_fields
from seqsvm.data.items import assemble
from seqsvm.data.reading import Reading
from seqsvm.data.records import Record
from seqsvm.data.residues import ResidueFilter
from seqsvm.letters.shuffles import shuffled

POSITIVE = "positive"
"""The class of items that came with no labels."""

_KEPT = {"dna": "dinucleotides", "protein": "amino acids"}
"""What a shuffle of each kind of sequence has in common with its source."""


def add_shuffles(data: Gathered, categories: Collection[str]) -> None:
    """Put a shuffle after each member of `categories`, with its side, fold, time and context.

    The two share a group, so that no fold made later can part them.
    """
    reading = _sequence_fields(data)
    items, _ = ResidueFilter(reading).apply(assemble(data.records, reading, {}))
    records: list[Record] = []
    for row, record in enumerate(data.records):
        records.append(record)
        if not any(name in categories for name in record.categories):
            continue
        record.group = record.group or f"\0{row}"  # no name in a file has that character
        fields = {
            name: shuffled(items.strings(name)[row], reading.kind, data.clues.seed) for name in reading.fields
        }
        records.append(replace(record, id=f"{record.id}_shuffled", fields=fields, categories=(), made=True))
    made, data.records = len(records) - len(data.records), records
    warn(
        f"The negatives are {count(made, 'shuffle')} of the positives, with the same {_KEPT[reading.kind]}. "
        "A good score against shuffles shows that there is a pattern beyond composition, but not how many "
        "false calls real sequences will get, as those are harder. To measure that, give real non-members "
        "with data.labels.none"
    )


def _sequence_fields(data: Gathered) -> Reading:
    settings = data.settings.replace(kind=data.clues.kind)
    reading = guess_fields(data.training, settings, data.only_sequences)
    if reading.kind not in _KEPT:
        raise Error(
            f"data.negatives shuffles proteins or DNA, but this is {reading.kind} data; give examples of no "
            "class instead, and name their label in data.labels.none"
        )
    if settings.vectors or reading.widths:
        raise Error("data.negatives makes new sequences, which would have none of the items' vectors")
    return reading
