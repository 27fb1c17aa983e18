"""Labelled data, read and ready for a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from seqsvm.core.arrays import Array, Indices
from seqsvm.core.items import Items, Split
from seqsvm.core.stage import Kind
from seqsvm.data.reading import Reading
from seqsvm.data.settings import DataSettings
from seqsvm.tasks.base import Target


@dataclass(frozen=True, eq=False)
class Dataset:
    items: Items
    """With a given test set, the training items come first."""
    target: Target
    kind: Kind
    settings: DataSettings
    """The `data` section with all that was detected written out, so that it reads the same again."""
    reading: Reading
    """What a model must remember to read new items the same way. It holds no paths."""
    splits: tuple[Split, ...] = ()
    """What the data itself lays down: a test set, given folds or per-category tasks. Else empty."""
    groups: Indices | None = None
    """A number per item. Items that share one stay on one side of every fold."""
    hashes: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each input, by name."""
    notes: tuple[str, ...] = ()
    """Sentences for the report, such as what `min_count` left out."""
    credit: str = ""
    grouping: str = ""
    """If the run made the groups, sentences on how."""
    times: Array | None = None
    """From `columns.time`: a date or a number per item, or NaT or NaN for one that has none."""
    published: Mapping[str, Any] | None = None
    """A corpus's published break-even table, as fractions:
    `{"source": text, "columns": {model name: title}, "rows": {category: [...]}, "micro": [...]}`."""
