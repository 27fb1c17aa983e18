"""From settings to a Dataset."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.items import Items, Split
from seqsvm.core.progress import step, warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.corpora.manifests import Manifest, find_manifest
from seqsvm.data.dataset import Dataset
from seqsvm.data.formats.folders import read_inputs
from seqsvm.data.ids import require_unique_ids
from seqsvm.data.in_memory import memory_records
from seqsvm.data.items import assemble, describe, supplied_vectors
from seqsvm.data.labels import targets
from seqsvm.data.labels.origins import evident_origin, merge_copies
from seqsvm.data.labels.sources import annotate
from seqsvm.data.labels.targets import labels_of
from seqsvm.data.reading import Reading, remembered_layout, resolved_settings
from seqsvm.data.records import Record, Request, flattened
from seqsvm.data.settings import DataSettings, Labels, in_memory, merged
from seqsvm.data.splits import given_folds, number_groups, read_tasks, settle_sides, straddling_groups
from seqsvm.data.vectors import Vectors
from seqsvm.tasks import CLUSTERING
from seqsvm.tasks.base import Target, TaskName


def load_dataset(settings: DataSettings) -> Dataset:
    if settings.corpus is None:
        if settings.train is None:
            raise Error("data needs either `corpus` or `train`")
        return Loader(Request(settings)).load()
    manifest = find_manifest(settings.corpus)
    folder = manifest.locate()
    dataset = Loader(Request(manifest.settings(settings, folder)), manifest, folder).load()
    decided = {key: dataset.settings.written().get(key) for key in ("kind", "task", "positive")}
    # Its paths differ from one machine to the next, so a corpus stays known by its name.
    hashes = {Path(name).name: digest for name, digest in dataset.hashes.items()} | manifest.files
    comparable = settings.part == "all" and not settings.labels.model_fields_set
    return replace(
        dataset,
        settings=settings.replace(**{key: value for key, value in decided.items() if value}),
        hashes=hashes,
        credit=manifest.credit,
        published=manifest.published.as_fractions() if manifest.published and comparable else None,
    )


@dataclass
class Loader:
    """One dataset in the making. `records` holds the training items first."""

    request: Request
    manifest: Manifest | None = None
    folder: Path = Path()
    records: list[Record] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def settings(self) -> DataSettings:
        return self.request.settings

    @property
    def training(self) -> list[Record]:
        return [record for record in self.records if record.split == "train"]

    def load(self) -> Dataset:
        self.read()
        return self.finish()

    def finish(self) -> Dataset:
        for role in ("group", "fold"):
            if annotation := getattr(self.settings, f"{role}s"):
                values = annotate(self.records, annotation, role, self.request, self.hashes)
                for record, value in zip(self.records, values, strict=True):
                    setattr(record, role, ",".join(value) if isinstance(value, tuple) else value or "")
        if self.manifest and self.manifest.tasks:
            target, splits = read_tasks(str(self.folder / self.manifest.tasks), self.records, self.hashes)
            if self.settings.part == "train":
                raise Error(f"data.part: each task of {self.manifest.name} has its own training side")
        else:
            target = self._target()
            splits = self._splits()
        items, reading = self._items()
        groups = number_groups(self.records)
        self.notes += straddling_groups(groups, splits)
        resolved = resolved_settings(self.request, reading["kind"], target, len(self.training))
        if self.request.purpose == "train":
            reading |= remembered_layout(self.request, resolved)
        kind = reading["kind"]
        return Dataset(
            items,
            target,
            kind,
            DataSettings(**resolved),
            Reading(**reading),
            splits,
            groups,
            self.hashes,
            tuple(self.notes),
        )

    def read(self) -> None:
        settings = self.settings
        with step("Reading the data"):
            self.records = self._read_side(settings.train, "train")
            if settings.test is None and self.request.purpose == "train":
                settle_sides(self.records, settings.columns.split)
            else:
                for record in self.records:
                    record.split = "train"
            if settings.test is not None and settings.part == "all":
                self.request.remembered.setdefault("format", self.request.agreed("format"))
                for record in self._read_side(settings.test, "test"):
                    record.split = "test"
                    self.records.append(record)
        for number, record in enumerate(self.records, 1):
            record.id = record.id or str(number)
        if self.manifest and self.manifest.without:
            self.records = [record for record in self.records if record.id not in self.manifest.without]
        self.records.sort(key=lambda record: record.split == "test")
        if settings.part == "train" and not (self.manifest and self.manifest.shared_categories):
            self.records = self.training

    def _read_side(self, source: Any, side: str) -> list[Record]:
        if in_memory(source):
            names, records = f"data.{side}", memory_records(source, f"data.{side}", self.request, self.hashes)
        else:
            paths = [source] if isinstance(source, str) else source
            hashes = None if self.manifest else self.hashes  # a corpus's were just checked
            names, records = first_few(paths), list(flattened(read_inputs(paths, self.request, hashes)))
        if not records:
            raise Error(f"{names} holds no items")
        return records

    def _leave_out(self, unwanted: Callable[[Record], bool], why: str, loud: bool = True) -> None:
        if not (gone := [record for record in self.records if unwanted(record)]):
            return
        given_test = self.records[-1].split == "test"
        self.records = [record for record in self.records if not unwanted(record)]
        if not self.training or (given_test and self.records[-1].split != "test"):
            side = "test " if self.training else "training " if given_test else ""
            raise Error(f"{gone[-1].source.name}: there are only {side}items {why}")
        sentence = f"Left out {count(len(gone), 'item')} {why}"
        if loud:
            warn(f"{sentence}: {first_few([f'{record.id} ({record.where})' for record in gone], 3)}")
        else:
            self.notes.append(f"{sentence}.")

    def _find_labels(self) -> bool:
        """Put a label on each record, from wherever they are. False if there are none to be had."""
        request, labels = self.request, self.settings.labels
        if not labels.origin and all(record.label is None for record in self.records):
            if self.settings.task == "clustering":
                return False
            labels = Labels(
                **merged(evident_origin(self.training, request), labels.model_dump(exclude_unset=True))
            )
            request.settings = self.settings.replace(labels=labels)
        if labels.origin:
            values = annotate(self.records, labels, "label", request, self.hashes)
            for record, value in zip(self.records, values, strict=True):
                record.label = value
            self._leave_out(lambda record: record.label is None, f"that {labels.path} does not list")
        if labels.origin in ("folder", "filename") and self.settings.task in (None, "multilabel"):
            kept = merge_copies(self.records)
            if copies := len(self.records) - len(kept):
                self.notes.append(
                    f"Merged {count(copies, 'copy', 'copies')} of items filed under several classes."
                )
            self.records = kept
        if unlabelled := next((record for record in self.records if record.label is None), None):
            raise Error(
                f"{unlabelled.source.name} has no labels, though the other files have. To classify its "
                "items, "
                "train without it, and give it to seqsvm predict"
            )
        return True

    def _target(self) -> Target:
        if not self._find_labels():
            return Target(CLUSTERING, (), np.zeros((len(self.records), 0), bool))
        given: TaskName | None = self.settings.task or self.request.remembered.get("task")
        listed = self.request.detected.get("listed_categories", [])
        task = given or ("multilabel" if listed else targets.infer_task(self.records))
        targets.split_labels(self.records, self.settings.labels.separator)
        several = next((record for record in self.records if len(labels_of(record)) > 1), None)
        if several and task == "multiclass":
            if given:
                advice = "set data.task to multilabel" if self.settings.task else "the model picks only one"
                raise Error(f"{several.where}: this item has several labels, in multiclass data; {advice}")
            task = "multilabel"
        if task in ("multiclass", "regression"):
            self._leave_out(lambda record: not record.label, "with no label")
        if task == "regression":
            return targets.numeric_target(self.records)
        categories = self._categories(task)
        target = targets.class_target(self.records, task, categories)
        targets.warn_of_odd_labels(target.categories, self.settings.labels.separator)
        if task != "clustering" and self.request.purpose == "train":
            training, where = len(self.training), self.records[0].source.name
            self.notes += targets.review_classes(target, training, training < len(self.records), where)
            if not given and targets.look_measured(categories, len(self.records)):
                warn(
                    f"The labels are numbers that seldom repeat, yet each of the {len(categories):,} is "
                    "taken as a class; to predict a number, set data.task to regression"
                )
            if empty := sorted({name for names in listed for name in names} - categories):
                self.notes.append(f"Left out the label columns with no members: {first_few(empty)}.")
        return target

    def _categories(self, task: TaskName) -> set[str]:
        labels = self.settings.labels
        categories = {label for record in self.records for label in labels_of(record)}
        if self.manifest and self.manifest.shared_categories:
            for side in ("train", "test"):
                categories &= {label for r in self.records if r.split == side for label in labels_of(r)}
            if self.manifest.labelled_only:
                self.records = [
                    record for record in self.records if categories.intersection(labels_of(record))
                ]
            if self.settings.part == "train":
                self.records = self.training
        if labels.min_groups > 1 and not any(record.group for record in self.records):
            raise Error("data.labels.min_groups needs groups; set data.groups or data.columns.group")
        if labels.min_count == labels.min_groups == 1:
            return categories
        kept = categories & targets.large_enough(self.training, labels)
        rule = " or ".join(
            f"{key} {getattr(labels, key)}" for key in ("min_count", "min_groups") if getattr(labels, key) > 1
        )
        if not kept:
            raise Error(f"data.labels: no class reaches {rule}")
        if small := sorted(categories - kept):
            self.notes.append(
                f"Left out {count(len(small), 'class', 'classes')} below {rule}: {first_few(small)}."
            )
            if task == "multiclass":
                self._leave_out(
                    lambda record: labels_of(record)[0] not in kept, "of those classes", loud=False
                )
        return kept

    def _splits(self) -> tuple[Split, ...]:
        column, training = self.settings.columns.fold, len(self.training)
        if column is not None or self.settings.folds:
            if training < len(self.records):
                raise Error("this data has its own test set; to use folds, set data.part to train")
            return given_folds(
                self.records, "data.folds" if column is None else f"the fold column, {column},"
            )
        if training == len(self.records):
            return ()
        return (Split("test", np.arange(training), np.arange(training, len(self.records))),)

    def _items(self) -> tuple[Items, dict[str, Any]]:
        if self.request.purpose == "evaluate":
            reading = dict(self.request.remembered)
            supplied = supplied_vectors(reading, self.settings.vectors)
        else:
            reading = describe(self.training, self.request)
            supplied = {name: Vectors(path, self.hashes) for name, path in self.settings.vectors.items()}
            for name, vectors in supplied.items():
                if name in reading["fields"]:
                    raise Error(f"data.vectors.{name}: the items have a field of that name; choose another")
                reading["fields"].append(name)
                reading["widths"][name] = vectors.matrix.shape[1]
                reading.setdefault("supplied", []).append(name)
        if supplied:
            require_unique_ids(self.records, "vectors")
        return assemble(self.records, reading, self.request, supplied), reading
