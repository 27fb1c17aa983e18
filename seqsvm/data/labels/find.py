"""Putting a label on each record, from wherever the labels are."""

from collections.abc import Sequence
from dataclasses import replace

from seqsvm.core.errors import Error
from seqsvm.core.wording import count
from seqsvm.data.gather import Gathered, agreed
from seqsvm.data.guess.labels import guess_label_origin
from seqsvm.data.labels.categories import set_categories
from seqsvm.data.labels.sources import annotate, listed
from seqsvm.data.records import Record


def find_labels(data: Gathered) -> bool:
    """Set each record's `label` and `categories`. False if there are none, and the task needs none."""
    if not data.settings.labels.origin and all(record.label is None for record in data.records):
        if data.clues.labels_optional:
            return False
        candidates = data.tables[0].label_candidates if data.tables else ""
        one_format = agreed([file.format.name for file in data.training_files]) is not None
        guessed = guess_label_origin(data.training, data.clues, candidates, one_format)
        data.clues = replace(data.clues, settings=data.settings.replace(labels=guessed))
    labels, task = data.settings.labels, data.clues.given_task
    if labels.origin:
        for record, value in zip(data.records, annotate(data, labels, "label"), strict=True):
            record.label = value
        data.leave_out(lambda record: record.label is None, f"that {labels.path} does not list")
    if labels.origin in ("folder", "filename") and (task is None or task.overlapping):
        kept = _merge_copies(data.records)
        if copies := len(data.records) - len(kept):
            data.notes.append(
                f"Merged {count(copies, 'copy', 'copies')} of items filed under several classes."
            )
        data.records = kept
    if unlabelled := next((record for record in data.records if record.label is None), None):
        raise Error(
            f"{unlabelled.source.name} has no labels, though the other files have. To classify its items, "
            "train without it, and give it to seqsvm predict"
        )
    set_categories(data)
    return True


def _merge_copies(records: Sequence[Record]) -> list[Record]:
    """The same name and content under several classes is one item with several labels."""
    originals: dict[tuple[str, str, str], Record] = {}
    kept = []
    for record in records:
        content = record.fields.get("content")
        original = record
        if isinstance(content, str) and content:
            name = record.id if record.line else record.source.stem
            original = originals.setdefault((record.split, name, content), record)
        if record.label in listed(original.label):
            kept.append(record)
        else:
            original.label = (*listed(original.label), *listed(record.label))
    return kept
