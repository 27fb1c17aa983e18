"""`data.columns.time`: when each item arose, as a date or as any number that rises with time."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.core.wording import count
from seqsvm.data.context.columns import ContextColumn, guess_column, is_missing
from seqsvm.data.context.dates import possible_dates
from seqsvm.data.context.read import read_context
from seqsvm.data.guess.clues import Remarks
from seqsvm.data.records import Record
from seqsvm.data.settings import Column
from seqsvm.data.tables.numbers import is_number


def read_times(records: Sequence[Record], column: Column) -> Array:
    """Dates as datetime64[s], or numbers as float64. A time that is missing is NaT or NaN."""
    name, cells = str(column), [record.time for record in records]
    present = [row for row, cell in enumerate(cells) if not is_missing(cell)]
    if not present:
        raise Error(f"{records[0].source.name}: data.columns.time names {name}, but no item has a time there")

    reading = guess_column(cells, lambda row: f"{records[row].where}, column {name}")
    if reading.holds == "categories":
        _require_numbers(records, present, name)
        reading = ContextColumn(holds="numbers")  # such as the months 01 to 12
    table = read_context({name: reading}, [cells], lambda row: records[row].where, Remarks())
    assert table is not None
    times = np.asarray(table.columns[name])

    if len(undated := np.flatnonzero(np.isnan(times))):
        warn(
            f"{count(len(undated), 'item has', 'items have')} no time in column {name} (the first is at "
            f"{records[undated[0]].where}); a split by time neither trains nor tests on such items, but the "
            "saved model learns from them"
        )
    return times


def _require_numbers(records: Sequence[Record], present: Sequence[int], name: str) -> None:
    others = [records[row] for row in present if not is_number(records[row].time)]
    if others:
        odd = next((record for record in others if not possible_dates(record.time)), others[0])
        raise Error(
            f"{odd.where}: the time column, {name}, holds {odd.time!r:.40}; write every time as a date, like "
            "2024-05-31, or every one as a number, like a year"
        )


def period_in_words(times: Array) -> str:
    """From the first of some times to the last. The hour is shown only where days would not tell them apart.

    >>> period_in_words(np.array(["2024-05-01T10:30", "NaT", "2024-03-09"], "datetime64[s]"))
    '2024-03-09 to 2024-05-01'
    >>> period_in_words(np.array([2023.0, 2023.0]))
    '2023'
    """
    ends = np.array([np.nanmin(times), np.nanmax(times)])
    if ends.dtype.kind == "f":
        words = [f"{end:.15g}" for end in ends]
    else:
        days = ends.astype("datetime64[D]")
        within_a_day = days[0] == days[1] and (ends != days).any()
        words = [str(end).replace("T", " ") for end in (ends if within_a_day else days)]
    return " to ".join(dict.fromkeys(words))


def describe_periods(times: Array, split: Split) -> str:
    """Which period a split trains on, and which it tests."""
    train, test = (_side_in_words(times[rows]) for rows in (split.train, split.test))
    if not split.by_time:
        return f"Trained on {train} and tested on {test}."
    return (
        f"Trained on the earlier {train} and tested on the later {test}. The saved models then learn from "
        f"all {len(times):,}."
    )


def _side_in_words(times: Array) -> str:
    period = "undated" if np.isnan(times).all() else period_in_words(times)
    return f"{len(times):,} ({period})"
