"""Rows as the columns of a sheet, with the `data` settings that read it back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.data.dataset import Dataset
from seqsvm.data.files.find import Source
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.context import context_name
from seqsvm.data.items import assemble
from seqsvm.data.reading import Reading
from seqsvm.data.records import Record
from seqsvm.data.settings import ColumnSettings
from seqsvm.data.tables.review_sheet import ACTION, DOUBT, REVIEW_COLUMNS, SUGGESTED
from seqsvm.data.tables.table import name_key
from seqsvm.labelling.label_cells import LabelCells
from seqsvm.labelling.rows import Row

SheetColumns = dict[str, list[str] | Floats]
"""By heading. An empty string or NaN is an empty cell."""

LABEL = "label"
_ROLES: dict[str, Callable[[Record], str]] = {
    "group": lambda record: "" if record.group.startswith("\0") else record.group,  # made for a shuffle
    "fold": lambda record: record.fold,
    "time": lambda record: record.time,
}
_STILL_APPLY = {"kind", "task", "positive", "negatives", "vectors", "reference"}
"""Of the keys of `data`. The others say where the old files were, and how they were laid out."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """All that a run read, to be corrected and trained on."""

    columns: SheetColumns
    test: SheetColumns | None
    """The test items have a sheet of their own, so that nobody trains on them by mistake."""
    data: Mapping[str, object]
    """A pipeline's `data` section for the two, less their paths."""


class _Headings:
    """Gives columns their own headings where it can, since a model finds new items' columns by those."""

    def __init__(self) -> None:
        self._taken = {LABEL, *map(name_key, REVIEW_COLUMNS)}

    def claim(self, heading: str) -> str:
        # A reader takes `label.1` for a further column of labels.
        while name_key(heading) in self._taken or name_key(heading).startswith(f"{LABEL}."):
            heading = f"input_{heading}"
        self._taken.add(name_key(heading))
        return heading


def make_sheet(
    training: Sequence[Row], test: Sequence[Row], dataset: Dataset, data: Gathered, cells: LabelCells
) -> Sheet:
    """`data` must know the table of every row's record."""
    rows, headings, reading = [*training, *test], _Headings(), dataset.reading
    records, named = [row.record for row in rows], reading.columns or ColumnSettings()
    content, content_setting = _content(records, reading, headings)
    id_heading = headings.claim(named.id if isinstance(named.id, str) else "id")
    roles = _role_names(data, named)
    others = _other_columns(records, data, reading, roles, cells)
    heading_of = {name: headings.claim(name) for name in others}
    columns: SheetColumns = {
        id_heading: [record.id for record in records],
        LABEL: [row.label for row in rows],
        SUGGESTED: [row.suggested for row in rows],
        DOUBT: np.array([row.doubt for row in rows]).round(4),
        ACTION: [row.action.value for row in rows],
        **content,
        **{heading_of[name]: column for name, column in others.items()},
    }
    chosen = {"id": id_heading, "content": content_setting, "label": LABEL}
    chosen |= {role: heading_of[name] for role, name in roles.items()}
    if reading.context:
        chosen["context"] = [heading_of[name] for name in reading.context]
    settings = {key: value for key, value in dataset.settings.written().items() if key in _STILL_APPLY}
    settings |= {"header": True, "columns": chosen}
    if labels := cells.settings.model_dump(mode="json", exclude_defaults=True):
        settings["labels"] = labels

    def part(span: slice) -> SheetColumns:
        return {heading: column[span] for heading, column in columns.items()}

    return Sheet(part(slice(len(training))), part(slice(len(training), None)) if test else None, settings)


def _content(records: Sequence[Record], reading: Reading, headings: _Headings) -> tuple[SheetColumns, object]:
    """The columns of the items' fields, and `data.columns.content` for them."""
    named = reading.columns.content if reading.columns else None
    names = named if isinstance(named, dict) else {"content": named}
    columns: SheetColumns = {}
    setting: dict[str, str | list[str]] = {}
    for field, values in assemble(records, reading.without_context(), {}).fields.items():
        name = names.get(field)
        if isinstance(values, list):
            setting[field] = heading = headings.claim(name if isinstance(name, str) else field)
            columns[heading] = values
            continue
        matrix = np.asarray(values, np.float64)
        own = reading.vector_columns(matrix.shape[1]) or [f"{field}_{n + 1}" for n in range(matrix.shape[1])]
        setting[field] = vector = list(map(headings.claim, own))
        for heading, numbers in zip(vector, matrix.T.tolist(), strict=True):
            columns[heading] = list(map(repr, numbers))  # as text, they keep every digit
    return columns, setting["content"] if list(setting) == ["content"] else setting or []


def _role_names(data: Gathered, named: ColumnSettings) -> dict[str, str]:
    """What to call the groups, folds and times, of those that the data has."""
    spare = {name_key(name) for table in data.tables for name in table.spare}
    names = {}
    for role, cell_of in _ROLES.items():
        if any(map(cell_of, data.records)):
            name = getattr(named, role)
            names[role] = name if isinstance(name, str) else f"{role}_used" if role in spare else role
    return names


def _other_columns(
    records: Sequence[Record], data: Gathered, reading: Reading, roles: Mapping[str, str], cells: LabelCells
) -> dict[str, list[str]]:
    """All else that is known of the items, by the names that their files gave it."""
    columns = {name: [""] * len(records) for name in [*reading.context, *roles.values()]}
    spellings = {name_key(name): name for name in roles.values()}  # to new items, these are spare columns
    shown = cache(lambda source: Source(source.short_name, unit=source.unit))
    for row, record in enumerate(records):
        spare = {
            spellings.get(name_key(name), context_name(name)): cell
            for name, cell in data.spare_cells(record).items()
            if name not in REVIEW_COLUMNS
        }
        noted = {"description": record.description, "label_as_written": cells.as_written(record)}
        if record.description in spare.values():  # a table's description is one of its spare columns
            del noted["description"]
        found = [
            *((name, cell) for name, cell in noted.items() if cell),
            *spare.items(),
            *zip(reading.context, record.context, strict=False),
            *((name, _ROLES[role](record)) for role, name in roles.items()),
            ("read_from", shown(record.source).at(record.line)),
        ]
        for name, cell in found:
            if name not in columns:
                columns[name] = [""] * len(records)
            columns[name][row] = columns[name][row] or cell
    return columns
