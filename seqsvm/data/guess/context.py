"""Which columns of a table are its context, and what each of them holds."""

from collections.abc import Sequence

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.context.columns import ContextColumn, guess_column
from seqsvm.data.guess.clues import Clues, each_column
from seqsvm.data.records import Record
from seqsvm.data.settings import Column, ColumnSettings
from seqsvm.data.tables.table import InputTable, name_key

_SETTING = "data.columns.context"


def context_name(column: Column) -> str:
    return f"column{column}" if isinstance(column, int) else column


def find_context(table: InputTable, clues: Clues) -> list[int | None]:
    """The columns' numbers from 0. For new items they are in the model's order, with None if lacking."""
    given = [table.find(column, _SETTING) for column in each_column(clues.settings.columns.context)]
    if len(set(given)) < len(given):
        raise Error(f"{_SETTING} lists a column twice")
    if clues.training:
        return list(given)
    trained = list(each_column(clues.earlier.columns.context if clues.earlier.columns else None))
    if given:
        return list(_in_trained_order(table, given, trained))
    found = [_as_trained(table, column, clues) for column in trained]
    if lacking := [str(column) for column, index in zip(trained, found, strict=True) if index is None]:
        clues.remarks.once("no context", lacks_context(table.source.name, lacking))
    return found


def lacks_context(source: str, names: Sequence[str]) -> str:
    """The warning for new items that come without some of a model's context."""
    columns = "columns" if len(names) > 1 else "column"
    return (
        f"{source} lacks the context {columns} {first_few(names)}, which the model was trained with; "
        "the values were read as missing, so predictions may be worse"
    )


def _as_trained(table: InputTable, column: Column, clues: Clues) -> int | None:
    if isinstance(column, int):  # positions mean the same only in a table of the same width
        return column - 1 if clues.earlier.width == table.width else None
    return table.find(column, _SETTING) if name_key(column) in table.positions else None


def _in_trained_order(table: InputTable, given: list[int], trained: list[Column]) -> list[int]:
    """Columns that have kept their names go by those, and the others stand for the rest in turn."""
    if len(given) != len(trained):
        has = first_few([str(column) for column in trained], 20) or "none"
        raise Error(f"{_SETTING} lists {count(len(given), 'column')}, but the model reads {has}")
    keys = [name_key(column) for column in trained]
    by_name = {table.keys[index]: index for index in given if table.keys[index] in keys}
    renamed = (index for index in given if index not in by_name.values())
    return [by_name[key] if key in by_name else next(renamed) for key in keys]


def guess_context(training: Sequence[Record], columns: ColumnSettings | None) -> dict[str, ContextColumn]:
    """What each context column holds, by its name."""
    names = [context_name(column) for column in each_column(columns.context if columns else None)]
    if names and (bare := next((record for record in training if not record.context), None)):
        raise Error(f"{_SETTING} names columns of a table, but {bare.source.name} is not one")
    return {name: _guess_one(training, index, name) for index, name in enumerate(names)}


def _guess_one(training: Sequence[Record], index: int, name: str) -> ContextColumn:
    cells = [record.context[index] for record in training]
    column = guess_column(cells, lambda row: f"{training[row].where}, column {name}")
    filled, distinct = sum(map(bool, cells)), len(column.categories)
    if not filled:
        warn(f"The context column {name} is empty in every training item")
    elif distinct > max(10, filled / 2):
        warn(
            f"The context column {name} was read as categories, but it has {distinct:,} values in "
            f"{filled:,} items, so little can be learned from it; text belongs in data.columns.content"
        )
    return column
