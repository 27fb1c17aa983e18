"""Results as pandas DataFrames. pandas is optional, so it is imported only when one is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.metrics.entries import ModelEntry
from seqsvm.metrics.figures import Figure

if TYPE_CHECKING:
    from pandas import DataFrame, Index

Cells = Array | Sequence[object]


def require_pandas() -> None:
    """Refuse a table before the work of filling it."""
    try:
        import pandas  # noqa: F401
    except ImportError:
        raise Error(
            "a table of results is a pandas DataFrame, and needs pandas: pip install pandas"
        ) from None


def data_frame(columns: Mapping[str, Cells]) -> "DataFrame":
    """Numbers come as arrays. In any other column an empty string becomes None."""
    require_pandas()
    import pandas

    def series(cells: Cells) -> object:
        if isinstance(cells, np.ndarray):
            return cells
        return pandas.Series([None if cell == "" else cell for cell in cells], dtype=object)

    return pandas.DataFrame({name: series(cells) for name, cells in columns.items()})


def pandas_index(objects: object) -> "Index | None":
    """The row labels of a pandas Series or DataFrame. Anything else has none."""
    return getattr(objects, "index", None) if hasattr(objects, "iloc") else None


def frame_of_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> "DataFrame":
    """Each column takes the type of its cells."""
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return data_frame(dict(zip(header, columns, strict=True))).infer_objects()


def figures_frame(figures: Sequence[Figure], models: Mapping[str, ModelEntry]) -> "DataFrame":
    """A row for each model, with each figure and then the ends of each one's 95% interval."""
    values: dict[str, Cells] = {}
    ends: dict[str, Cells] = {}
    for figure in figures:
        name = figure.key.replace(".", "_")
        values[name] = np.array([figure.of(entry) for entry in models.values()], float)
        intervals = [entry.get("intervals", {}).get(figure.key) for entry in models.values()]
        if any(intervals):
            low, high = np.array([interval or [np.nan, np.nan] for interval in intervals]).T
            ends |= {f"{name}_low": low, f"{name}_high": high}
    return data_frame({"model": list(models), **values, **ends}).set_index("model")


def categories_frame(entry: ModelEntry) -> "DataFrame":
    """A row for each category, with one model's figures."""
    categories = entry.get("categories", {})
    first = ["support", "precision", "recall", "f1"]
    keys = dict.fromkeys([*first, *next(iter(categories.values()), ())])
    columns = {key: np.array([figures.get(key) for figures in categories.values()], float) for key in keys}
    frame = data_frame({"category": list(categories), **columns})
    return frame.astype({"support": int}).set_index("category")
