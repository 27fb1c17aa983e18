"""Context columns as features."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Floats, Matrix, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable, ContextValues, missing_values
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.features.base import Features

Aspect = Literal["value", "missing", "weekday", "month", "hour"]

_CALENDAR: dict[Aspect, list[str]] = {
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": [
        "January", "February", "March", "April", "May", "June",
        "July", "August", "September", "October", "November", "December",
    ],
    "hour": [f"{hour:02}:00–{hour:02}:59" for hour in range(24)],
}  # fmt: skip
_WIDEST_DENSE = 100
_QUARTILES_APART = 1.349  # standard deviations, in a normal distribution


class Part(State):
    """Some features that come from one context column."""

    column: str
    weight: float
    """What they are multiplied by."""

    @abstractmethod
    def rows(self, values: ContextValues) -> Sparse:
        """The features of each value, before they are weighted."""

    @abstractmethod
    def names(self) -> list[str]: ...


class Magnitude(Part, tag="context_magnitude"):
    """A number, or a date's place in time, as `(asinh((x − median) / spread) − mean) / deviation`."""

    of_dates: bool
    median: float
    spread: float
    mean: float
    deviation: float

    def check(self) -> None:
        numbers = [self.weight, self.median, self.spread, self.mean, self.deviation]
        require(np.isfinite(numbers).all() and min(self.spread, self.deviation) > 0, "a scale is damaged")

    def rows(self, values: ContextValues) -> Sparse:
        scores = (np.arcsinh((_as_numbers(values) - self.median) / self.spread) - self.mean) / self.deviation
        return scipy.sparse.csr_array(np.where(missing_values(values), 0, scores)[:, None])

    def names(self) -> list[str]:
        return [f"{self.column} (trend)" if self.of_dates else self.column]


class Indicators(Part, tag="context_indicators"):
    """A feature for each level that training items had, which is 1 for the items that have it."""

    aspect: Aspect
    levels: list[str]

    def check(self) -> None:
        require(np.isfinite(self.weight), "a weight is damaged")

    def rows(self, values: ContextValues) -> Sparse:
        columns = {level: column for column, level in enumerate(self.levels)}
        found = np.array([columns.get(level, -1) for level in _levels(values, self.aspect)], np.int32)
        rows = np.flatnonzero(found >= 0).astype(np.int32)
        return scipy.sparse.csr_array((np.ones(len(rows)), (rows, found[rows])), (len(found), len(columns)))

    def names(self) -> list[str]:
        if self.aspect == "missing":
            return [f"{self.column} is missing"]
        return [f"{self.column} = {level}" for level in self.levels]


class ContextEncoding(State, tag="context_encoding"):
    parts: tuple[Part, ...]


class Context(Features[ContextEncoding, ContextTable]):
    """The columns of `data.columns.context` as features: numbers on one scale, and categories and dates.

    A number x becomes `asinh((x − median) / spread)`, standardised, which keeps a few huge amounts from
    drowning the rest. A category becomes an indicator, and one that no training item had gives zeros. A date
    gives a trend, and indicators of its weekday, month and hour where those vary. A missing value gives
    zeros, and sets a flag if training items lacked values too. Each column's features are then scaled
    together, so that every column has the same share of a total variance of 1.

    >>> table = ContextTable({"amount": np.array([10.0, 30.0]), "plan": ["free", "paid"]})
    >>> state, rows = Context().fit_apply(table)
    >>> Context().column_names(state, None), rows.round(2).tolist()
    (['amount', 'plan = free', 'plan = paid'], [[-0.71, 1.0, 0.0], [0.71, 0.0, 1.0]])
    """

    type: ClassVar[str] = "context"
    phrase: ClassVar[str] = "the standardised context columns"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.CONTEXT,)
    unit: ClassVar[str] = "context values"

    @property
    def learns_from_items(self) -> bool:
        return True

    def fit(self, *inputs: ContextTable) -> ContextEncoding:
        (table,) = inputs
        parts = {name: list(_parts(name, values)) for name, values in table.columns.items()}
        variances = {
            name: sum(_variance(part.rows(table.columns[name])) for part in own)
            for name, own in parts.items()
        }
        varying = sum(map(bool, parts.values()))
        weighted = (
            replace(part, weight=float(variances[name] * varying) ** -0.5)
            for name, own in parts.items()
            for part in own
        )
        return ContextEncoding(tuple(weighted))

    def apply(self, state: ContextEncoding, *inputs: ContextTable) -> Matrix:
        (table,) = inputs
        if lacking := [part.column for part in state.parts if part.column not in table.columns]:
            raise Error(f"the items have no context column {lacking[0]}")
        if not state.parts:
            return np.zeros((len(table), 1))
        blocks = [part.rows(table.columns[part.column]) * part.weight for part in state.parts]
        rows = scipy.sparse.hstack(blocks, format="csr")
        return rows.toarray() if rows.shape[1] <= _WIDEST_DENSE else rows

    def column_names(self, state: ContextEncoding, input_names: list[str] | None) -> list[str]:
        return [name for part in state.parts for name in part.names()] or ["no context column varies"]


def _parts(column: str, values: ContextValues) -> Iterator[Part]:
    """Those that vary among the training items. Each has weight 1."""
    missing = missing_values(values)
    if isinstance(values, list):
        levels = sorted(set(values) - {""})
        if len(levels) > 1:
            yield Indicators(column, 1.0, "value", levels)
    else:
        yield from _measured_parts(column, values[~missing])
    if missing.any() and not missing.all():
        yield Indicators(column, 1.0, "missing", ["missing"])


def _measured_parts(column: str, known: Array) -> Iterator[Part]:
    numbers, of_dates = _as_numbers(known), known.dtype.kind == "M"
    if len(np.unique(numbers)) < 2:
        return
    low, median, high = np.percentile(numbers, [25, 50, 75]).tolist()
    # Where most values are the same, as amounts that are usually 0, the others give the scale.
    spread = (high - low) / _QUARTILES_APART or float(np.median(np.abs(numbers[numbers != median] - median)))
    squashed = np.arcsinh((numbers - median) / spread)
    yield Magnitude(column, 1.0, of_dates, median, spread, float(squashed.mean()), float(squashed.std()))
    if of_dates:
        for aspect, in_order in _CALENDAR.items():
            if len(seen := set(_levels(known, aspect))) > 1:
                yield Indicators(column, 1.0, aspect, [level for level in in_order if level in seen])


def _as_numbers(values: ContextValues) -> Floats:
    """Dates count in seconds."""
    return np.asarray(values).astype(np.float64)


def _levels(values: ContextValues, aspect: Aspect) -> list[str]:
    """The level that each value has in one aspect. It is empty where there is none."""
    if aspect == "missing":
        return ["missing" if missing else "" for missing in missing_values(values)]
    if isinstance(values, list):
        return values
    # Each is counted from the start of 1970, which was a Thursday.
    unit, first = {"weekday": ("D", 3), "month": ("M", 0), "hour": ("h", 0)}[aspect]
    names = np.array(_CALENDAR[aspect])
    counted = values.astype(f"datetime64[{unit}]").astype(np.int64) + first
    levels: list[str] = np.where(missing_values(values), "", names[counted % len(names)]).tolist()
    return levels


def _variance(rows: Sparse) -> float:
    """Summed over the features."""
    return float((rows.data**2).sum() / rows.shape[0] - (rows.mean(axis=0) ** 2).sum())
