"""Which of a table's rows are items: those that `data.where` keeps, and those that a reviewer accepted."""

from collections.abc import Mapping

from seqsvm.core.settings import as_tuple
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.settings import Column
from seqsvm.data.tables.selection import rows_where
from seqsvm.data.tables.table import InputTable, name_key

_ACCEPTED = frozenset(("accept", "accepted", "approve", "approved", "correct", "valid", "keep"))
_REFUSED = frozenset((
    "reject", "rejected", "ignore", "ignored", "skip", "skipped", "discard", "discarded", "incorrect",
    "invalid", "wrong",
))  # fmt: skip


def wanted_rows(table: InputTable, clues: Clues) -> InputTable:
    """The rows that `data.where` keeps. A later file, such as a test set, need not have its columns."""
    conditions = {}
    for column, values in clues.settings.where.items():
        later_file = clues.training and clues.earlier.columns is not None
        if later_file and not column.isdecimal() and name_key(column) not in table.positions:
            message = f"{table.source.name} has no column {column}, so data.where does not choose by it there"
            clues.remarks.once(f"where {column}", message)
        elif table.sample:
            conditions[table.find(column, "data.where")] = as_tuple(values)
    return rows_where(table, conditions) if conditions else table


def verdict_column(spare: Mapping[Column, ColumnProfile], clues: Clues) -> tuple[str, str] | None:
    """A column that is not read and that accepts or rejects each row, with its word for accepting."""
    chosen_by = set(map(name_key, clues.settings.where))
    for column, profile in spare.items():
        if profile.distinct > len(_REFUSED) or name_key(column) in chosen_by:
            continue
        words = {text.casefold() for text in profile.texts}
        if words <= _ACCEPTED | _REFUSED and words & _REFUSED:
            return str(column), min(words & _ACCEPTED, default="accept")
    return None


def warn_of_rejected_rows(table: InputTable, spare: Mapping[Column, ColumnProfile], clues: Clues) -> None:
    if clues.labelled and (verdict := verdict_column(spare, clues)):
        column, accepted = verdict
        clues.remarks.once(
            "verdicts",
            f"{table.source.name}: the column {column} rejects some rows, yet their labels are taken as "
            f"true; to keep only the others, set data.where to {{{column}: {accepted}}}",
        )
