"""`seqsvm check`: looking over a pipeline and its data, short of training."""

from collections.abc import Iterator, Sequence

import numpy as np

from seqsvm.commands.run import one_search_for, read_data
from seqsvm.core import memory
from seqsvm.core.items import Split
from seqsvm.core.memory import format_size
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.examine import examine
from seqsvm.data.times import describe_periods
from seqsvm.pipeline.load import Pipeline, graph_for
from seqsvm.training.experiment import Experiment
from seqsvm.training.plan import RouteKind
from seqsvm.training.spec import ModelSpec
from seqsvm.training.splits import has_test_set, lay_out_splits

_CLASSES_SHOWN = 10
_BYTES_PER_SCORE = 17  # a score, a probability and whether the label was given


def check_pipeline(pipeline: Pipeline) -> dict[str, list[str]]:
    """Sentences for the user, by heading. It computes features and searches, but trains nothing."""
    dataset, settings = read_data(pipeline), pipeline.general
    specs = graph_for(pipeline, dataset).specs
    with one_search_for(dataset):
        dataset, splits = lay_out_splits(dataset, settings.evaluation, settings.seed)
        experiment = Experiment(specs, dataset, splits, settings.evaluation, settings.seed)
    mixes = {mix.name: mix for spec in experiment.final_specs for mix in spec.mixes}
    findings = {
        "Data": list(_about_data(dataset, experiment.final_specs)),
        "Evaluation": [line for line in (_about_splits(splits, dataset), dataset.grouping) if line],
        "Kernels": [mix.in_words() for mix in mixes.values()],
        "Memory": list(_about_memory(dataset, splits, experiment)),
    }
    return {heading: lines for heading, lines in findings.items() if lines}


def _about_data(dataset: Dataset, specs: Sequence[ModelSpec]) -> Iterator[str]:
    readers = (node for spec in specs for node in spec.node.walk()[:-1] if not node.inputs)
    found = examine(dataset, shortest=max((node.transform.shortest_input for node in readers), default=1))
    yield f"{count(len(dataset.items), 'item')}: {dataset.kind}, {dataset.target.task.name}."
    if found.lengths:
        unit = "characters" if dataset.kind == "text" else "residues"
        yield "Lengths run from {0:,} to {2:,} {3}, with a median of {1:,}.".format(*found.lengths, unit)
    if sizes := [f"{name} ({size:,})" for name, size in found.class_sizes.items()]:
        yield f"{count(len(sizes), 'category', 'categories')}: {first_few(sizes, _CLASSES_SHOWN)}."
        if len(sizes) > _CLASSES_SHOWN:
            yield f"The smallest: {', '.join(sizes[::-1][:5])}."
    if found.unlabelled:
        yield f"{count(found.unlabelled, 'item has', 'items have')} no label."
    yield from dataset.notes
    yield from found.concerns or ["No item is empty, too short or a duplicate."]


def _about_splits(splits: Sequence[Split], dataset: Dataset) -> str:
    if dataset.times is not None:
        return describe_periods(dataset.times, splits[0])
    if has_test_set(splits):
        return (
            f"A given test set: {len(splits[0].train):,} items to train and {len(splits[0].test):,} to test."
        )
    if dataset.target.task.per_category:
        return f"{count(len(splits), 'task')}, each for one category."
    return f"Cross-validation in {len(splits)} folds." if len(splits) > 1 else "All the items at once."


def _about_memory(dataset: Dataset, splits: Sequence[Split], experiment: Experiment) -> Iterator[str]:
    for spec in experiment.final_specs:
        route = experiment.routes[spec.node.name]
        if route.kind is RouteKind.FEATURES:
            experiment.results.features_for(spec.node)  # so that they count as held below
        else:
            yield f"{spec.node.name} {route.description}."
    largest = max(route.least_bytes for route in experiment.routes.values())
    tested = len(np.unique(np.concatenate([split.test for split in splits])))
    scores = len(experiment.specs) * tested * len(dataset.target.categories) * _BYTES_PER_SCORE
    memory.reserve(largest + scores, "training", "use fewer items or models")
    needed = format_size(memory.resident() + largest + scores)
    yield f"The run needs about {needed}, and may use up to {format_size(memory.budget())}."
