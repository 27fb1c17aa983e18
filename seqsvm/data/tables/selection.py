"""Keeping only the rows that `data.where` asks for."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import count, first_few
from seqsvm.data.tables.table import SAMPLE_ROWS, InputTable, Row, cell_text

_VALUES_SHOWN = 10


def rows_where(table: InputTable, conditions: Mapping[int, Collection[str]]) -> InputTable:
    """The table with only the rows that have, in each of these columns, one of its values in any case."""
    rows = _matching(table, conditions)
    first = list(islice(rows, SAMPLE_ROWS))
    return replace(table, sample=[cells for _, cells in first], rows=chain(first, rows))


def _matching(table: InputTable, conditions: Mapping[int, Collection[str]]) -> Iterator[Row]:
    allowed = {index: {value.casefold() for value in values} for index, values in conditions.items()}
    reasons: Counter[str] = Counter()
    kept = left_out = 0
    for line, cells in table.rows:
        for index, values in allowed.items():
            if (value := cell_text(cells[index])).casefold() not in values:
                left_out += 1
                if len(reasons) < _VALUES_SHOWN:
                    reasons[f"{table.reference(index)} is {value or 'empty':.40}"] += 1
                break
        else:
            kept += 1
            yield line, cells
    why = first_few(list(reasons))
    if left_out and not kept:
        raise Error(f"{table.source.name}: no row meets data.where; in its rows, {why}")
    if left_out:
        note(f"{table.source.name}: data.where left out {count(left_out, 'row')}, in which {why}")
