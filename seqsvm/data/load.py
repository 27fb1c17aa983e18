"""From settings to a Dataset: gather the records, find their labels and splits, and assemble the items."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.items import Items, Split
from seqsvm.core.settings import as_tuple
from seqsvm.data.corpora.manifests import Manifest, find_manifest
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered, gather
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.context import guess_context
from seqsvm.data.guess.fields import guess_fields
from seqsvm.data.ids import require_unique_ids
from seqsvm.data.items import assemble
from seqsvm.data.labels.find import find_labels
from seqsvm.data.labels.sources import Role, annotate
from seqsvm.data.labels.targets import make_target
from seqsvm.data.lengths import training_lengths
from seqsvm.data.reading import Reading
from seqsvm.data.residues import ResidueFilter, warn_of_odd_characters
from seqsvm.data.settings import Annotation, DataSettings
from seqsvm.data.settled import settled_settings, with_precedent
from seqsvm.data.splits import (
    choose_test_side,
    given_splits,
    number_groups,
    read_tasks,
    set_sides,
    straddling_groups,
)
from seqsvm.data.times import read_times
from seqsvm.data.vectors import SuppliedVectors, vectors_for_model
from seqsvm.tasks import CLUSTERING
from seqsvm.tasks.base import Target


def load_dataset(settings: DataSettings, distinct_ids: bool = True, seed: int = 0) -> Dataset:
    """Read the data that a pipeline's `data` section describes. Whatever it leaves open is guessed.

    A test item with no id gets its own row number. With `distinct_ids`, as a matrix that is keyed by id
    needs, the numbers run on from the training items'. `seed` is for `data.negatives`.

    >>> columns = {"content": ["wheat harvest", "bank loan"], "label": ["farm", "money"]}
    >>> dataset = load_dataset(DataSettings(train=columns))
    >>> dataset.kind, dataset.target.categories
    ('text', ('farm', 'money'))
    """
    return load_with_records(Clues(settings, seed=seed), distinct_ids)[0]


def load_with_records(clues: Clues, distinct_ids: bool = True) -> tuple[Dataset, Gathered]:
    """As `load_dataset`, with the records that were read. Those in `records` are the dataset's items."""
    settings = clues.settings
    if settings.corpus is not None:
        return _load_corpus(find_manifest(settings.corpus), clues)
    if settings.train is None:
        raise Error("data needs either `corpus` or `train`")
    data = gather(clues, distinct_ids=distinct_ids)
    return make_dataset(data), data


def make_dataset(data: Gathered, trained: Reading | None = None) -> Dataset:
    """The dataset of the gathered records. With `trained`, its items get the fields of that model."""
    _annotate_sides(data)
    _set_aside_test(data)
    _annotate_groups_and_folds(data)
    if find_labels(data):
        target = make_target(data)
    else:
        target = Target(CLUSTERING, (), np.zeros((len(data.records), 0), bool))
    return _dataset(data, target, given_splits(data.records, data.settings), trained)


def _annotate_sides(data: Gathered) -> None:
    if split := data.settings.split:
        set_sides(data.records, _annotations(data, split, "split"), "data.split")
        data.records = choose_test_side(data.records, data.notes)


def _set_aside_test(data: Gathered) -> None:
    if data.settings.part == "train":
        data.records = data.training


def _annotate_groups_and_folds(data: Gathered) -> None:
    if groups := data.settings.groups:
        for record, group in zip(data.records, _annotations(data, groups, "group"), strict=True):
            record.group = group
    if folds := data.settings.folds:
        for record, fold in zip(data.records, _annotations(data, folds, "fold"), strict=True):
            record.fold = fold


def _annotations(data: Gathered, annotation: Annotation, role: Role) -> list[str]:
    """Each record's group, fold or side. It is empty for one that a table does not list."""
    return [",".join(as_tuple(value)) for value in annotate(data, annotation, role)]


def _dataset(
    data: Gathered, target: Target, splits: tuple[Split, ...], trained: Reading | None = None
) -> Dataset:
    training = data.training
    if trained:
        reading, supplied = trained, vectors_for_model(trained, data.settings.vectors)
    else:
        supplied = {name: SuppliedVectors(path, data.hashes) for name, path in data.settings.vectors.items()}
        reading = _with_vectors(guess_fields(training, data.settings, data.only_sequences), supplied)
        if context := guess_context(training, data.clues.earlier.columns or data.settings.columns):
            reading = reading.replace(context=context)
    if supplied:
        require_unique_ids(data.records, "vectors")
    items = _only_residues(
        assemble(data.records, reading, supplied, remarks=data.clues.remarks), reading, data
    )
    if not trained:
        reading = reading.replace(lengths=training_lengths(items, len(training), reading))
    groups = number_groups(data.records)
    time_column = data.settings.columns.time if data.clues.training else None
    settings = settled_settings(data, reading.kind, target)
    return Dataset(
        items=items,
        target=target,
        kind=reading.kind,
        settings=settings,
        reading=trained or with_precedent(reading, data, settings),
        splits=splits,
        groups=groups,
        times=None if time_column is None else read_times(data.records, time_column),
        hashes=data.hashes,
        notes=(*data.notes, *straddling_groups(groups, splits)),
    )


def _only_residues(items: Items, reading: Reading, data: Gathered) -> Items:
    residues, training = ResidueFilter(reading), len(data.training)
    items, refused = residues.apply(items, lambda row: data.records[row].where)
    if 2 * refused[:training].sum() > training:
        which = "training items" if data.clues.training else "items"
        raise Error(
            f"most of the {which} are not sequences: {residues.first_refusal}; check data.kind and "
            "data.columns.content"
        )
    residues.report("was read as empty", "were read as empty")
    warn_of_odd_characters(items, reading, lambda row: data.records[row].where)
    return items


def _with_vectors(reading: Reading, supplied: dict[str, SuppliedVectors]) -> Reading:
    if not supplied:
        return reading
    for name in supplied:
        if name in reading.fields:
            raise Error(f"data.vectors.{name}: the items have a field of that name; choose another")
    widths = reading.widths | {name: vectors.width for name, vectors in supplied.items()}
    return reading.replace(fields=(*reading.fields, *supplied), widths=widths, supplied=tuple(supplied))


def _load_corpus(manifest: Manifest, clues: Clues) -> tuple[Dataset, Gathered]:
    settings = clues.settings
    if settings.split:
        raise Error(f"data.split does not apply to a corpus, such as {manifest.name}")
    folder = manifest.locate()
    clues = replace(clues, settings=manifest.settings(settings, folder))
    data = gather(clues, hashed=False)  # `locate` has checked them
    data.records = [record for record in data.records if record.id not in manifest.without]
    if manifest.tasks:
        if settings.part == "train":
            raise Error(f"data.part: each task of {manifest.name} has its own training side")
        if settings.negatives or settings.labels.none is not None:
            raise Error(f"each task of {manifest.name} has its own negatives, so it takes no others")
        _annotate_groups_and_folds(data)
        dataset = _dataset(data, *read_tasks(str(folder / manifest.tasks), data.records, data.hashes))
    elif manifest.shared_categories:
        dataset = _with_shared_categories(data, manifest.labelled_only)
    else:
        dataset = make_dataset(data)
    # Its paths differ from one machine to the next, so a corpus stays known by its name.
    settled = settings.replace(kind=dataset.kind, task=dataset.settings.task)
    if dataset.settings.positive:
        settled = settled.replace(positive=dataset.settings.positive)
    comparable = settings.part == "all" and not (settings.labels.model_fields_set or settings.negatives)
    dataset = replace(
        dataset,
        settings=settled,
        hashes={Path(name).name: digest for name, digest in dataset.hashes.items()} | manifest.files,
        credit=manifest.credit,
        published=manifest.published.as_fractions() if manifest.published and comparable else None,
    )
    return dataset, data


def _with_shared_categories(data: Gathered, labelled_only: bool) -> Dataset:
    """The cut of a corpus that has only the categories of both sides and, perhaps, only their items."""
    _annotate_groups_and_folds(data)
    find_labels(data)

    def categories(side: str) -> set[str]:
        return {name for record in data.records if record.split == side for name in record.categories}

    shared = categories("train") & categories("test")
    if labelled_only:
        data.records = [record for record in data.records if shared.intersection(record.categories)]
    _set_aside_test(data)
    target = make_target(data, shared)
    return _dataset(data, target, given_splits(data.records, data.settings))
