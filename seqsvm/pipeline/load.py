"""A whole pipeline: validated before any work, then fitted to the data that it names."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from pydantic import Field

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import warn
from seqsvm.core.settings import Settings
from seqsvm.core.stage import Flow
from seqsvm.data.dataset import Dataset
from seqsvm.data.settings import DataSettings
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.pipeline.document import Document, read_yaml
from seqsvm.pipeline.errors import Problems
from seqsvm.pipeline.extends import (
    SECTIONS,
    bundled_files,
    load_defaults,
    load_layers,
    merged,
    overridden,
    stages_in,
)
from seqsvm.pipeline.stages import Entry, ModelWiring, read_entries
from seqsvm.pipeline.tune import spec_for
from seqsvm.pipeline.wiring import Wirer
from seqsvm.training.kernel_weights import open_sums
from seqsvm.training.spec import Evaluation, Labelling, ModelSpec

PipelineSource = str | os.PathLike[str] | Mapping[str, Any]


class RunSettings(Settings):
    """A pipeline's keys beside `extends`, `data` and the three sections of stages."""

    evaluation: Evaluation = Field(default_factory=Evaluation)
    """How items are split for testing and tuning."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Decides the folds, the error bars and every other random choice."""


_TOP_KEYS = ("extends", "data", *SECTIONS, *RunSettings.model_fields)
_MOST_LETTERS = {"protein": 20_000_000, "dna": 1_000_000}  # beyond these, mismatch counts take gigabytes


@dataclass(frozen=True)
class Pipeline:
    """All that can be known without the data."""

    name: str
    document: Document
    data: DataSettings
    general: RunSettings


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, Node]
    specs: list[ModelSpec]


def load_pipeline(
    source: PipelineSource, overrides: Mapping[str, Any], origin: str = "overrides"
) -> Pipeline:
    name, document = load_layers(source)
    document = overridden(document, overrides, origin)
    found, values = Problems(document), document.values
    for key in values.keys() - _TOP_KEYS:
        found.add(
            (key,),
            "unknown key" + (did_you_mean(key, _TOP_KEYS) or f"; the keys here are {', '.join(_TOP_KEYS)}"),
        )
    general = found.validate(
        RunSettings, {k: values[k] for k in RunSettings.model_fields if values.get(k) is not None}, ()
    )
    if values.get("data") is None:
        found.add(("data",), "a pipeline needs data, such as `data: {train: my.csv}`")
    data = None if values.get("data") is None else found.validate(DataSettings, values["data"], ("data",))
    # Which defaults apply depends on the data, so stages that lean on them are checked once it is read.
    pending = _default_names() if _uses_defaults(document) else frozenset()
    partial = frozenset(name for name, stage in stages_in(values, *SECTIONS).items() if "type" not in stage)
    entries = read_entries(found, skip=pending & partial)
    wirer = Wirer(found, entries, pending)
    _specs(found, entries, wirer.nodes)
    if wirer.missing and not wirer.missing.isdisjoint(_default_names()):
        found.add(
            ("models",),
            "once a model has a type there are no default stages, unless you add `extends: text`, or "
            "protein, dna or vectors",
        )
    found.raise_any()
    assert data and general
    return Pipeline(name, document, data, general)


def _uses_defaults(document: Document) -> bool:
    """Models with no `type` only adjust the default ones, as `--set models.svm.C=10` does."""
    return not any("type" in model for model in stages_in(document.values, "models").values())


def _default_names() -> frozenset[str]:
    every = (read_yaml(path, name).values for name, path in bundled_files("configs").items())
    return frozenset(name for values in every for name in stages_in(values, *SECTIONS))


def _defaults_for(dataset: Dataset) -> Document:
    kind, task, base = dataset.kind, dataset.target.task, str(dataset.kind)
    if kind in _MOST_LETTERS:
        fields = (column for column in dataset.items.fields.values() if isinstance(column, list))
        if sum(sum(map(len, column)) for column in fields) > _MOST_LETTERS[kind]:
            base = f"{kind}-large"
    known = bundled_files("configs")
    defaults = load_defaults(*(name for name in (base, task, f"{kind}-{task}") if name in known))
    if dataset.items.fields:
        return defaults
    # Items with only ids have no features for these two, but a supplied kernel serves the rest.
    return overridden(defaults, {"models.nb": None, "models.tree": None}, "defaults")


def graph_for(pipeline: Pipeline, dataset: Dataset, report_unused: bool = True) -> Graph:
    """The stages, with defaults for this kind of data, checked against the data."""
    document = pipeline.document
    if _uses_defaults(document):
        document = merged(_defaults_for(dataset), _without_empty_sections(document))
    found = Problems(document)
    entries = {
        name: _for_data(found, entry, dataset, pipeline.general.seed)
        for name, entry in read_entries(found).items()
    }
    nodes = Wirer(found, entries).nodes
    specs = _specs(found, entries, nodes)
    for spec in specs:
        _check_model(found, spec, dataset)
    used = {node.name: node for spec in specs for node in spec.node.walk()}
    for spec in specs:
        for node in spec.node.walk():
            _check_reading(found, entries.get(node.name, entries[spec.node.name]), node, dataset)
    if not any(entry.keys[0] == "models" for entry in entries.values()):
        found.add(("models",), "no model is left to train")
    found.raise_any()
    for name in entries.keys() - used.keys() if report_unused else ():
        if not document.origin(entries[name].keys).source.startswith(("configs/", "pipelines/")):
            warn(document.describe(entries[name].keys, "no model uses this stage"))
    return Graph({name: node for name, node in nodes.items() if node}, specs)


def _without_empty_sections(document: Document) -> Document:
    return replace(
        document, values={key: value for key, value in document.values.items() if value is not None}
    )


def _for_data(found: Problems, entry: Entry, dataset: Dataset, seed: int) -> Entry:
    try:
        return replace(entry, stage=entry.stage and entry.stage.in_pipeline(dataset.kind, seed))
    except Error as error:
        found.add(entry.keys, str(error))
        return replace(entry, stage=None)


def _specs(found: Problems, entries: dict[str, Entry], nodes: dict[str, Node | None]) -> list[ModelSpec]:
    """A model is titled as the pipeline says; else by its type if it is the only such; else by its name."""
    models = {name: entry for name, entry in entries.items() if entry.keys[0] == "models"}
    of_type = Counter(entry.stage_type for entry in models.values())
    specs = []
    for name, entry in models.items():
        if node := nodes[name]:
            label = cast(Learner, node.stage).label if of_type[entry.stage_type] == 1 else name
            specs.append(spec_for(found, entry, node, cast(ModelWiring, entry.wiring).title or label))
    return specs


def _check_reading(found: Problems, entry: Entry, node: Node, dataset: Dataset) -> None:
    if node.inputs or Flow.IDS in node.stage.reads:
        return
    try:
        content = dataset.items.take(np.arange(1)).content(node.field)
    except Error as error:
        found.add((*entry.keys, "field") if node.field else entry.keys, str(error))
        return
    if isinstance(content, list) and Flow.STRINGS not in node.stage.reads:
        found.add(entry.keys, "this stage cannot read text or sequences itself; give it an input")
    elif not isinstance(content, list) and Flow.MATRIX not in node.stage.reads:
        found.add(entry.keys, f"{node.stage.type} reads text or sequences, but the items are vectors")


def _check_model(found: Problems, spec: ModelSpec, dataset: Dataset) -> None:
    keys, learner, target = ("models", spec.node.name), cast(Learner, spec.node.stage), dataset.target
    if target.task not in learner.tasks:
        tasks = " or ".join(learner.tasks)
        found.add(
            keys, f"{learner.type} is for {tasks}, but the task is {target.task}; change it, or set data.task"
        )
        return
    own = {key: values for key, values in spec.tune.items() if "." not in key}
    try:
        learner.check_target(target)
        for key, values in own.items():
            for value in values:
                learner.replace(**{key: value}).check_target(target)
    except Error as error:
        found.add(keys, str(error))
    if target.task == "clustering" and (spec.tune or open_sums(spec.node)):
        found.add(keys, "`tune` and `weights: auto` learn from labels, which clustering does not use")
    for key, problem in _labelling_problems(spec.labelling, dataset).items():
        found.add((*keys, key), problem)


def _labelling_problems(wanted: Labelling, dataset: Dataset) -> dict[str, str]:
    task, categories = dataset.target.task, dataset.target.categories
    if task in ("regression", "clustering"):
        return dict.fromkeys(wanted.model_dump(exclude_defaults=True), f"this is for classifiers, not {task}")
    problems = {}
    if wanted.threshold is not None and task == "multiclass":
        if len(categories) > 2:
            problems["threshold"] = (
                f"with {len(categories)} exclusive classes the best one is chosen, so there is no "
                "threshold; see abstain_below"
            )
        elif not dataset.settings.positive:
            problems["threshold"] = (
                f"say which class it is for, with data.positive: {' or '.join(categories)}"
            )
    if wanted.at_least_one and task == "multiclass":
        problems["at_least_one"] = "this is for multilabel data; here each item gets one label already"
    if wanted.at_least_one and any(split.category is not None for split in dataset.splits):
        problems["at_least_one"] = "each task has one category, so every item would be given it"
    if wanted.abstain_below is not None and not wanted.probabilities:
        problems["abstain_below"] = "this needs `probabilities: true`"
    return problems
