"""Whether a graph suits the data: what its stages read, and what its models are asked to learn."""

from collections.abc import Mapping

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.settings import KeyPath
from seqsvm.core.stage import Flow
from seqsvm.data.dataset import Dataset
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.stages import StageEntry
from seqsvm.pipeline.wiring import Graph
from seqsvm.training.kernel_weights import open_sums, searched_sums
from seqsvm.training.spec import ModelSpec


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
    target = task.with_class_for_none(dataset.target)
    try:
        learner.check_target(target)
        for key, values in own_grid.items():
            for value in values:
                learner.replace(**{key: value}).check_target(target)
    except Error as error:
        errors.add(keys, str(error))
    if not task.supervised and (spec.tune or open_sums(spec.node) or searched_sums(spec.node)):
        errors.add(keys, f"`tune` and learned `weights` need labels, which {task.name} does not use")
    _check_searches(errors, spec)
    if spec.keep_items and (dataset.kind == "vectors" or not dataset.items.fields):
        errors.add((*keys, "keep_items"), "only text and sequences can be kept")
    asked = spec.labelling.model_dump(exclude_defaults=True)
    for key, message in task.labelling_problems(asked, target.categories).items():
        errors.add((*keys, key), message)


def _check_searches(errors: Errors, spec: ModelSpec) -> None:
    """A search comes before tuning and before `weights: auto`, so it can depend on neither."""
    for kernel in searched_sums(spec.node):
        if inner := open_sums(kernel):
            errors.add(
                ("kernels", inner[0].name, "weights"), f"a candidate of {kernel.name} cannot be `auto`"
            )
        if f"{kernel.name}.weights" in spec.tune:
            errors.add(
                ("models", spec.node.name, "tune"), f"the weights of {kernel.name} are searched for already"
            )
    if any(searched_sums(variant) for variant in spec.kernel_variants()) and not searched_sums(spec.node):
        errors.add(("models", spec.node.name, "tune"), "`weights: search` cannot be one of the values to try")
