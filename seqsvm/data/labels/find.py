"""Putting a label on each record, from wherever the labels are."""

from collections.abc import Sequence
from dataclasses import replace

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.settings import as_tuple
from seqsvm.core.wording import count
from seqsvm.data.gather import Gathered, agreed
from seqsvm.data.guess.labels import NoLabelsError, guess_label_origin
from seqsvm.data.labels.categories import set_categories
from seqsvm.data.labels.sources import annotate
from seqsvm.data.negatives import POSITIVE
from seqsvm.data.records import Record


def find_labels(data: Gathered) -> bool:
    """Set each record's `label` and `categories`. False if there are none, and the task needs none."""
    if not data.settings.labels.origin and all(record.label is None for record in data.records):
        if data.clues.labels_optional:
            return False
        _guess_origin(data)
    labels, task = data.settings.labels, data.clues.given_task
    if labels.origin:
        for record, value in zip(data.records, annotate(data, labels, "label"), strict=True):
            record.label = value
    if labels.origin in ("folder", "filename") and (task is None or task.overlapping):
        kept = _merge_copies(data.records)
        if copies := len(data.records) - len(kept):
            data.notes.append(
                f"Merged {count(copies, 'copy', 'copies')} of items filed under several classes."
            )
        data.records = kept
    _settle_missing_labels(data)
    set_categories(data)
    return True


def _guess_origin(data: Gathered) -> None:
    """Find where the labels are. With none, and shuffles for negatives, every item is a positive."""
    candidates = data.tables[0].label_candidates if data.tables else ""
    one_format = agreed([file.format.name for file in data.training_files]) is not None
    try:
        guessed = guess_label_origin(data.training, data.clues, candidates, one_format)
        settings = data.settings.replace(labels=guessed)
    except NoLabelsError:
        if not (data.settings.negatives or data.clues.earlier.labels.positives_only):
            raise
        note(f"There are no labels, so every item is of one class, named {POSITIVE}")
        for record in data.records:
            record.label = POSITIVE
        settings = data.settings.replace(negatives="shuffle")
    data.clues = replace(data.clues, settings=settings)


def _settle_missing_labels(data: Gathered) -> None:
    """Items that no table or file labels are of no class, if `labels.none` says so, or cannot be used."""
    labels, missing = data.settings.labels, [record for record in data.records if record.label is None]
    if "" in labels.none_labels:
        for record in missing:
            record.label = ""
    elif labels.origin:
        data.leave_out(lambda record: record.label is None, f"that {labels.path} does not list")
    elif missing:
        raise Error(
            f"{missing[0].source.name} has no labels, though the other files have. To classify its items, "
            "train without it, and give it to seqsvm predict"
        )


def _merge_copies(records: Sequence[Record]) -> list[Record]:
    """Records of one name and content, filed under several classes, become one item with all the labels."""
    originals: dict[tuple[str, str, str], Record] = {}
    kept = []
    for record in records:
        content = record.fields.get("content")
        original = record
        if isinstance(content, str) and content:
            name = record.id if record.line else record.source.stem
            original = originals.setdefault((record.split, name, content), record)
        if record.label in as_tuple(original.label):
            kept.append(record)
        else:
            original.label = (*as_tuple(original.label), *as_tuple(record.label))
    return kept
