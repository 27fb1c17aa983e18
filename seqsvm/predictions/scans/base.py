"""What scans have in common: each row is an item with something else in its main field."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow
from seqsvm.data.stream import BATCH_CHARACTERS, BATCH_ITEMS, Batch
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.batch import Addition


class Rows(NamedTuple):
    """Some items to predict, and what gives their predictions the columns that say what each one is."""

    batch: Batch
    describe: Addition


class Scan:
    """What is predicted for the items of the input. This one gives a row for each item, as it is."""

    noun = "item"
    """What a row stands for."""

    def rows(self, batch: Batch) -> Iterator[Rows]:
        """It yields at least once, though perhaps no row."""
        yield Rows(batch, lambda predicted: predicted)


def scanned_field(predictor: Predictor, option: str) -> str:
    """The field that `option` changes. It is an error if the model could not see the change."""
    reading = predictor.reading
    if reading.supplied or any(Flow.IDS in node.stage.reads for node in predictor.node.walk()):
        raise Error(
            f"{option} makes new items, but this model looks up vectors or kernel values by each item's id"
        )
    if (field := reading.main_field) is None:
        raise Error(f"{option} is not for a model of vectors")
    if others := [name for name in reading.fields if name != field]:
        warn(f"{option} applies to {field}; every row has the item's whole {' and '.join(others)}")
    return field


Detail = TypeVar("Detail")


def in_batches(
    batch: Batch, field: str, rows: Iterable[tuple[int, str, Detail]], most: int
) -> Iterator[tuple[Batch, list[Detail]]]:
    """New batches of at `most` so many rows, each with its rows' details.

    Each of `rows` is the number of an item in `batch`, new content for its `field`, and any detail.
    """
    origins: list[int] = []
    contents: list[str] = []
    details: list[Detail] = []
    size = 0
    for origin, content, detail in rows:
        if len(origins) == min(most, BATCH_ITEMS) or size >= BATCH_CHARACTERS:
            yield _changed(batch, origins, field, contents), details
            origins, contents, details, size = [], [], [], 0
        origins.append(origin)
        contents.append(content)
        details.append(detail)
        size += len(content)
    yield _changed(batch, origins, field, contents), details


def _changed(batch: Batch, origins: list[int], field: str, contents: list[str]) -> Batch:
    rows = np.array(origins, np.intp)
    items = batch.items.take(rows)
    kept = {name: take(cells, rows) for name, cells in batch.kept.items()}
    return Batch(replace(items, fields={**items.fields, field: contents}), kept, batch.notes[rows])
