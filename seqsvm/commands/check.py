"""`seqsvm check`: looking over a pipeline and its data, short of training."""

from collections.abc import Iterator, Sequence

from seqsvm.commands.prepare import preparing
from seqsvm.core.items import Split
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.examine import examine
from seqsvm.data.times import describe_periods
from seqsvm.pipeline.load import Pipeline
from seqsvm.training.spec import ModelSpec
from seqsvm.training.splits import has_test_set

_CLASSES_SHOWN = 10


def check_pipeline(pipeline: Pipeline) -> dict[str, list[str]]:
    """Sentences for the user, by heading. It does all that a run does before training."""
    with preparing(pipeline) as prepared:
        forecast = prepared.forecast()
    dataset, splits, experiment = prepared.dataset, prepared.splits, prepared.experiment
    routes = [
        f"{name} {route.description}." for name, route in experiment.routes.items() if route.description
    ]
    mixes = {mix.name: mix for spec in experiment.final_specs for mix in spec.mixes}
    findings = {
        "Data": list(_about_data(dataset, experiment.final_specs)),
        "Evaluation": [line for line in (_about_splits(splits, dataset), dataset.grouping) if line],
        "Kernels": [mix.in_words() for mix in mixes.values()],
        "Memory": [*routes, forecast.about_memory()],
        "Time": forecast.about_time(),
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
