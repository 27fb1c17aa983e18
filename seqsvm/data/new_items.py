"""The items that a trained model is given, whether they are in files or in Python objects."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Matrix
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextTable, Items
from seqsvm.core.objects import as_list
from seqsvm.core.threads import spans
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.data.in_memory import checked_items, named_columns, table_digest
from seqsvm.data.lengths import warn_of_long_items
from seqsvm.data.reading import Reading
from seqsvm.data.settings import ColumnSettings, in_memory
from seqsvm.data.stream import BATCH_ITEMS, Batch, notes_on, read_batches, read_labelled


class NewItems(ABC):
    """Items that are not read until it is known how, which a model's `Reading` says."""

    def batches(
        self, reading: Reading, keep: Sequence[str] = (), in_parts: bool = False, most: int = BATCH_ITEMS
    ) -> Iterator[Batch]:
        """The items in order, at `most` so many at a time. With no items there is one empty batch.

        `keep` names columns to carry through. With `in_parts`, a long item may come as several rows.
        """
        batches = self._batches(reading, keep, in_parts, min(most, BATCH_ITEMS))
        no_items = Items([], {name: [] for name in reading.fields})
        yield next(batches, Batch(no_items, {name: [] for name in keep}, np.empty(0, object)))
        yield from batches

    @abstractmethod
    def _batches(self, reading: Reading, keep: Sequence[str], in_parts: bool, most: int) -> Iterator[Batch]:
        """The same, less the empty one."""

    def labelled(self, reading: Reading, labels: object = None) -> Dataset:
        """All the items, with their true labels.

        `labels` has one for each item, or names their column. With None they are where they were in training.
        """
        if labels is None or isinstance(labels, str):
            return self._with_own_labels(reading, labels)
        return self._with_labels(reading, labels)

    @abstractmethod
    def _with_own_labels(self, reading: Reading, column: str | None) -> Dataset:
        """The items with the labels that they hold."""

    def _with_labels(self, reading: Reading, labels: object) -> Dataset:
        items, labels = _joined([batch.items for batch in self.batches(reading)]), as_list(labels)
        if len(labels) != len(items):
            raise Error(f"there are {count(len(items), 'item')} but {count(len(labels), 'label')}")
        warn_of_long_items(items, reading)
        # The labels are read as a table of their own, whose ids tell which rows were not left out.
        table = {"id": range(1, len(items) + 1), "label": labels}
        labels_alone = reading.replace(
            fields=(), supplied=(), context={}, main=None, labels=reading.labels.replace(pattern=None)
        )
        dataset = read_labelled(
            table, labels_alone, {"columns": {"content": [], "id": "id", "label": "label"}}
        )
        rows = np.array(dataset.items.ids, np.intp) - 1
        hashes = {"labels": table_digest(enumerate([[str(label)] for label in labels]))}
        settings = dataset.settings.replace(columns=ColumnSettings())
        return replace(dataset, items=items.take(rows), reading=reading, settings=settings, hashes=hashes)


@dataclass(frozen=True, eq=False)
class InFiles(NewItems):
    """Items that are streamed from files, folders or globs."""

    sources: list[str]
    settings: Mapping[str, object] = field(default_factory=dict)
    """Keys of `data` that say how to read them."""

    def _batches(self, reading: Reading, keep: Sequence[str], in_parts: bool, most: int) -> Iterator[Batch]:
        return read_batches(self.sources, reading, self.settings, keep=keep, in_parts=in_parts, most=most)

    def _with_own_labels(self, reading: Reading, column: str | None) -> Dataset:
        return read_labelled(self.sources, reading, _with_label_column(self.settings, column))


@dataclass(frozen=True, eq=False)
class InMemory(NewItems):
    """Items in any of the forms that `data/in_memory.py` reads."""

    objects: object

    def _batches(self, reading: Reading, keep: Sequence[str], in_parts: bool, most: int) -> Iterator[Batch]:
        objects = list(self.objects) if isinstance(self.objects, Iterator) else self.objects
        kept = named_columns(objects, keep)
        items, refused = checked_items(objects, reading)
        notes = notes_on(items, reading, refused)
        for span in spans(len(items), most):
            some = items.take(np.arange(span.start, span.stop))
            yield Batch(some, {name: cells[span] for name, cells in kept.items()}, notes[span])

    def _with_own_labels(self, reading: Reading, column: str | None) -> Dataset:
        if not in_memory(self.objects):
            raise Error("these items hold no labels; give the labels after them, one for each")
        return read_labelled(self.objects, reading, _with_label_column({}, column))


def _with_label_column(settings: Mapping[str, object], column: str | None) -> Mapping[str, object]:
    if column is None:
        return settings
    columns = settings.get("columns")
    return {**settings, "columns": {**(columns if isinstance(columns, Mapping) else {}), "label": column}}


def _joined(batches: Sequence[Items]) -> Items:
    first = batches[0]
    if len(batches) == 1:
        return first
    fields = {name: _one_field([items.fields[name] for items in batches]) for name in first.fields}
    descriptions = [text for items in batches for text in items.descriptions or [""] * len(items)]
    tables = [items.context.columns for items in batches if items.context is not None]
    context = {name: _one_column([table[name] for table in tables]) for name in (tables[0] if tables else ())}
    return Items(
        [name for items in batches for name in items.ids],
        fields,
        descriptions if any(descriptions) else None,
        ContextTable(context) if context else None,
    )


def _one_field(parts: Sequence[list[str] | Matrix]) -> list[str] | Matrix:
    dense = [part for part in parts if isinstance(part, list | np.ndarray)]
    if len(dense) == len(parts):
        return _one_column(dense)
    return scipy.sparse.vstack([scipy.sparse.csr_array(part) for part in parts], format="csr")


def _one_column(parts: Sequence[list[str] | Array]) -> list[str] | Array:
    if isinstance(parts[0], list):
        return [cell for part in parts for cell in part]
    return np.concatenate(parts)
