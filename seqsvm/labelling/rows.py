"""A sheet's rows for the items that have labels."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from seqsvm.core.arrays import Indices
from seqsvm.data.gather import Gathered
from seqsvm.data.records import Record
from seqsvm.data.tables.review_sheet import ACTION
from seqsvm.labelling.doubts import EVEN_ODDS, Doubts
from seqsvm.labelling.label_cells import LabelCells


class Action(StrEnum):
    """What a row asks of its reader."""

    LABEL = "label"
    CHECK = "check"
    UNJUDGED = "unjudged"
    """No other item of its class could be trained on, or the model finds nothing in it."""
    NOTHING = ""
    CHECKED = "checked"
    """Only people write this. It keeps a label that they have confirmed from leading every later sheet."""


@dataclass(frozen=True, eq=False)
class Row:
    record: Record
    label: str
    suggested: str = ""
    doubt: float = math.nan
    action: Action = Action.NOTHING


def labelled_rows(data: Gathered, judged: Indices, doubts: Doubts, cells: LabelCells) -> list[Row]:
    """The training items that have a label, most doubtful first. Shuffles are made anew by each run.

    The `doubts` are of the `judged` ones. The others are those that a run tests for being the latest.
    """
    rows, classes = [], {*doubts.classes, *cells.settings.none_labels}
    items = {row: item for item, row in enumerate(judged.tolist())}
    for row, record in enumerate(data.training):
        if record.made:
            continue
        if (item := items.get(row)) is None:
            rows.append(Row(record, cells.given(record)))
            continue
        doubt = float(doubts.doubts[item])
        label, suggestion = cells.given(record), doubts.suggestion(item)
        if doubt <= EVEN_ODDS:
            rows.append(Row(record, label, label, doubt))
            continue
        if cells.settings.separator and cells.only is None:  # the model has no say on classes that it lacks
            suggestion += [name for name in record.categories if name not in classes]
        action = Action.UNJUDGED if math.isnan(doubt) else Action.CHECK
        rows.append(Row(record, label, cells.suggested(suggestion), doubt, action))
    too_rare = [record for record in data.left_out if record.split == "train" and record.categories]
    rows += [Row(record, cells.given(record), action=Action.UNJUDGED) for record in too_rare]
    rows = [replace(row, action=Action.CHECKED) if _is_checked(row.record, data) else row for row in rows]
    places = {action: place for place, action in enumerate(Action)}
    return sorted(rows, key=lambda row: (places[row.action], 0 if math.isnan(row.doubt) else -row.doubt))


def tested_rows(data: Gathered, cells: LabelCells) -> list[Row]:
    """The test items in their own order. No model has a say on them, or it would mark its own work."""
    rows = [Row(record, cells.given(record)) for record in data.records if not record.made]
    rows += [Row(record, cells.given(record) or cells.unlabelled) for record in data.left_out]
    return [row for row in rows if row.record.split == "test"]


def _is_checked(record: Record, data: Gathered) -> bool:
    return data.spare_cells(record).get(ACTION, "").lower() == Action.CHECKED
