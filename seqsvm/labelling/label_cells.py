"""How labels are written in a sheet, so that they read back as the same labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from seqsvm.core.errors import Error
from seqsvm.core.settings import as_tuple
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered
from seqsvm.data.records import Record
from seqsvm.data.settings import Labels
from seqsvm.data.tables.review_sheet import TO_LABEL

_SEPARATORS = ("|", ";", ",", "\n")


@dataclass(frozen=True)
class LabelCells:
    """Writes the cells of the columns `label` and `suggested_label`."""

    settings: Labels
    """What reads them back."""
    blank_is_a_label: bool
    """Whether an empty cell means that an item is of no class, and not that it has yet to be labelled."""
    only: frozenset[str] | None
    """If the data is a cut of a corpus: the labels that it has."""

    @classmethod
    def of(cls, dataset: Dataset, data: Gathered) -> Self:
        given, task = data.settings.labels, dataset.target.task
        kept = given.model_dump(exclude_defaults=True, exclude={"from_", "pattern", "path", "separator"})
        if task.overlapping:
            kept["separator"] = given.separator or _unused_separator([*data.records, *data.left_out], given)
        is_cut = bool(dataset.settings.corpus) and task.overlapping
        only = given.none_labels.union(dataset.target.categories) if is_cut else None
        return cls(Labels(**kept), task.overlapping or "" in given.none_labels, only)

    @property
    def unlabelled(self) -> str:
        """The cell of an item that has yet to be labelled."""
        return TO_LABEL if self.blank_is_a_label else ""

    def given(self, record: Record) -> str:
        return (self.settings.separator or "").join(self._names(record))

    def suggested(self, classes: Sequence[str]) -> str:
        if not classes and not self.settings.separator:
            return min(self.settings.none_labels, default="")
        return (self.settings.separator or "").join(classes)

    def as_written(self, record: Record) -> str:
        """The label in the user's file, if `given` does not hold all of it: a lineage that was cut, say."""
        separator = self.settings.separator
        texts = [text for text in as_tuple(record.label) if text != TO_LABEL]
        parts = {part.strip() for text in texts for part in (text.split(separator) if separator else [text])}
        return "" if parts - {""} <= set(self._names(record)) else (separator or "").join(texts)

    def _names(self, record: Record) -> list[str]:
        return [name for name in record.categories if self.only is None or name in self.only]


def _unused_separator(records: Sequence[Record], labels: Labels) -> str:
    names = "".join({name for record in records for name in record.categories}) + (labels.levels or "")
    for separator in _SEPARATORS:
        if separator not in names:
            return separator
    raise Error("the labels' names hold |, ; and commas and line ends, so nothing is left to separate them")
