"""A sheet's rows for the items that have no label yet."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from seqsvm.core.progress import note
from seqsvm.core.wording import count
from seqsvm.data.gather import Gathered
from seqsvm.data.items import assemble
from seqsvm.data.reading import Reading
from seqsvm.data.records import Record
from seqsvm.data.residues import ResidueFilter
from seqsvm.data.settings import in_memory
from seqsvm.data.vectors import vectors_for_model
from seqsvm.labelling.label_cells import LabelCells
from seqsvm.labelling.rows import Action, Row
from seqsvm.labelling.selection import label_next, likeliest_labels
from seqsvm.model.predictor import Predictor


def left_unlabelled(data: Gathered) -> list[Record]:
    """The rows of the training files that the run left out for want of a label."""
    return [record for record in data.left_out if record.split == "train" and not record.categories]


def unseen_records(new: Gathered, known: Sequence[Record], reading: Reading) -> list[Record]:
    """The new items less repeats, and less those that the data has already, on either side."""
    if reading.own_fields and not reading.supplied:  # or else their ids look things up
        _tell_numbers_apart(new, known)
    keys = _contents([*known, *new.records], reading)
    seen, unseen = set(keys[: len(known)]), []
    for record, key in zip(new.records, keys[len(known) :], strict=True):
        if key not in seen:
            seen.add(key)
            unseen.append(record)
    if repeats := len(new.records) - len(unseen):
        note(f"Passed over {count(repeats, 'unlabelled item')}: repeats, or in the run's data already")
    return unseen


def rows_to_label(
    records: Sequence[Record],
    predictor: Predictor,
    reading: Reading,
    vectors: Mapping[str, str],
    cells: LabelCells,
    most: int,
) -> list[Row]:
    """At `most` so many of the records, best first. `vectors` is as `data.vectors` is."""
    if not records:
        return []
    items, residues = assemble(records, reading, vectors_for_model(reading, vectors)), ResidueFilter(reading)
    items, _ = residues.apply(items, lambda row: records[row].where)
    residues.report("comes last", "come last")
    order = label_next(predictor, items, most)
    return [
        Row(records[row], cells.unlabelled, cells.suggested(classes), action=Action.LABEL)
        for row, classes in zip(order.tolist(), likeliest_labels(predictor, items.take(order)), strict=True)
    ]


def _tell_numbers_apart(new: Gathered, known: Sequence[Record]) -> None:
    """Items with no ids are numbered from 1, as training items may be. So they become `new.csv:1`.

    If an earlier round's items came by that name too, they become `new.csv-2:1`.
    """
    has_ids = any(table.roles.id is not None for table in new.tables)
    if not has_ids and all(record.id == str(number) for number, record in enumerate(new.records, 1)):
        name = "new" if in_memory(new.settings.train) else new.records[0].source.short_name
        taken, prefix, round_ = {record.id.rpartition(":")[0] for record in known}, name, 1
        while prefix in taken:
            round_ += 1
            prefix = f"{name}-{round_}"
        for record in new.records:
            record.id = f"{prefix}:{record.id}"


def _contents(records: Sequence[Record], reading: Reading) -> list[Hashable]:
    """Equal for items that a model could not tell apart."""
    if not reading.own_fields:
        return [record.id for record in records]
    columns: list[Sequence[Hashable]] = []
    for column in assemble(records, reading.without_context(), {}).fields.values():
        if isinstance(column, list):
            columns.append([" ".join(text.split()) for text in column])
        else:
            columns.append([row.tobytes() for row in np.asarray(column)])
    columns.append([record.context if any(record.context) else () for record in records])
    return list(zip(*columns, strict=True))
