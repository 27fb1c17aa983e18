"""Whether a graph suits the data: what its stages read, and what its models are asked to learn."""

from collections.abc import Iterator, Mapping

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.settings import KeyPath
from seqsvm.core.stage import Flow, Transform
from seqsvm.data.dataset import Dataset
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.stages import StageEntry
from seqsvm.pipeline.wiring import Graph
from seqsvm.training.spec import Labelling, ModelSpec


def check_against_data(
    graph: Graph, entries: Mapping[str, StageEntry], dataset: Dataset, errors: Errors
) -> None:
    """Add an error for each model, or stage that a model reads, that does not suit the data."""
    for spec in graph.specs:
        _check_model(errors, spec, dataset)
    for spec in graph.specs:
        for node in spec.node.walk():
            # A linear kernel that was put in for a model has no entry, so its mistakes are the model's.
            entry = entries.get(node.name, entries[spec.node.name])
            _check_reading(errors, entry.keys, node, dataset)
    if not any(entry.section == "models" for entry in entries.values()):
        errors.add(("models",), "no model is left to train")


def _check_reading(errors: Errors, keys: KeyPath, node: Node, dataset: Dataset) -> None:
    """A stage with no input reads the items, which must have its field, in a form that it takes."""
    if node.inputs or Flow.IDS in node.stage.reads:
        return
    if Flow.CONTEXT in node.stage.reads:
        if node.field:
            errors.add((*keys, "field"), f"{node.stage.type} reads the context columns, not a field")
        elif dataset.items.context is None:
            errors.add(keys, "the items have no context; list its columns in data.columns.context")
        return
    try:
        content = dataset.items.take(np.arange(1)).content(node.field)
    except Error as error:
        errors.add((*keys, "field") if node.field else keys, str(error))
        return
    is_text = isinstance(content, list)
    if is_text and Flow.STRINGS not in node.stage.reads:
        errors.add(keys, "this stage cannot read text or sequences itself; give it an input")
    elif not is_text and Flow.MATRIX not in node.stage.reads:
        errors.add(keys, f"{node.stage.type} reads text or sequences, but the items are vectors")


def _check_model(errors: Errors, spec: ModelSpec, dataset: Dataset) -> None:
    keys, learner, task = ("models", spec.node.name), spec.node.stage, dataset.target.task
    assert isinstance(learner, Learner)
    if task.name not in learner.tasks:
        errors.add(
            keys,
            f"{learner.type} is for {' or '.join(learner.tasks)}, but the task is {task.name}; "
            "change it, or set data.task",
        )
        return
    own_grid = {key: values for key, values in spec.tune.items() if "." not in key}
    try:
        learner.check_target(dataset.target)
        for key, values in own_grid.items():
            for value in values:
                learner.replace(**{key: value}).check_target(dataset.target)
    except Error as error:
        errors.add(keys, str(error))
    if not task.supervised and (spec.tune or _has_stage_that_learns_from_labels(spec.node)):
        errors.add(keys, f"`tune` and `weights: auto` learn from labels, which {task.name} does not use")
    for key, message in _labelling_mistakes(spec.labelling, dataset):
        errors.add((*keys, key), message)


def _has_stage_that_learns_from_labels(model: Node) -> bool:
    return any(isinstance(node.stage, Transform) and node.stage.learns_from_labels for node in model.walk())


def _labelling_mistakes(labelling: Labelling, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Each key that could have no effect on this data, and why."""
    task, classes = dataset.target.task, len(dataset.target.categories)
    if not task.classifies:
        for key in labelling.model_dump(exclude_defaults=True):
            yield key, f"this is for classifiers, not {task.name}"
        return
    if labelling.threshold is not None and task.exclusive and classes > 2:
        reason = f"with {classes} exclusive classes the best one is chosen"
        yield "threshold", f"{reason}, so there is no threshold; see abstain_below"
    if labelling.at_least_one and task.exclusive:
        yield "at_least_one", "this is for multilabel data; here each item gets one label already"
    if labelling.at_least_one and any(split.category is not None for split in dataset.splits):
        yield "at_least_one", "each split tests one category, so every item would be given it"
    if labelling.abstain_below is not None and not labelling.probabilities:
        yield "abstain_below", "this needs `probabilities: true`"
