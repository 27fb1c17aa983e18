"""`seqsvm gram`: a pipeline's Gram matrix, for other tools."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from seqsvm.commands.prepare import read_data
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.items import Split
from seqsvm.core.progress import note
from seqsvm.core.stage import Flow
from seqsvm.data.dataset import Dataset
from seqsvm.data.matrices.write import write_matrix
from seqsvm.gram.sources import MatrixGram
from seqsvm.learners.knn import KNN
from seqsvm.metrics.marks import categories_of
from seqsvm.model.graph import Node
from seqsvm.pipeline.defaults import KERNEL, quick_stage_names
from seqsvm.pipeline.load import Pipeline, RunSettings, graph_for
from seqsvm.tasks.base import Target
from seqsvm.training.gram_store import GramStore
from seqsvm.training.kernel_weights import open_sums, searched_sums
from seqsvm.training.search.searcher import search_mixes
from seqsvm.training.spec import ModelSpec
from seqsvm.training.splits import lay_out_splits, training_set_of, training_size
from seqsvm.training.stage_results import StageResults


@dataclass(frozen=True, eq=False)
class LabelledGram:
    """Every item against the training items, which come first."""

    source: MatrixGram
    ids: list[str]
    labels: list[str]
    classes: bool
    """Whether the labels name classes, and are not numbers."""

    def write(self, path: Path) -> None:
        matrix = self.source.matrix
        column_ids = self.ids[: matrix.shape[1]]
        write_matrix(
            path,
            matrix,
            self.ids,
            column_ids,
            self.labels,
            diagonal=self.source.diagonal,
            classes=self.classes,
        )


def compute_gram(pipeline: Pipeline, kernel: str) -> LabelledGram:
    """The matrix of the kernel of this name. With no test set, all the items are training items."""
    dataset = read_data(pipeline, distinct_ids=True)
    graph = graph_for(_with_stage(pipeline, kernel), dataset, report_unused=False)
    node = _find_kernel(graph.nodes, kernel, pipeline.name)
    node = _with_mixes(node, graph.specs, dataset, pipeline.general)
    results = StageResults(dataset.items, training_size(dataset, dataset.splits))
    source = GramStore().get(results, node, np.float64 if results.points(node).precise else np.float32)
    return LabelledGram(
        source, dataset.items.ids, _labels_as_text(dataset.target), not dataset.target.task.numeric
    )


def _with_stage(pipeline: Pipeline, name: str) -> Pipeline:
    """Naming one of the `quick` preset's own kernels chooses that preset, as it does within a pipeline."""
    if pipeline.general.preset is None and name in quick_stage_names() - {KERNEL}:
        return replace(pipeline, general=pipeline.general.replace(preset="quick"))
    return pipeline


def _with_mixes(kernel: Node, specs: list[ModelSpec], dataset: Dataset, settings: RunSettings) -> Node:
    """The kernel with any `weights: search` settled, as it is for the model that a run saves."""
    if not searched_sums(kernel):
        return kernel
    dataset, splits = lay_out_splits(dataset, settings.evaluation, settings.seed)
    rows = np.arange(training_size(dataset, splits))
    _, training_set = training_set_of(
        dataset, Split("all", rows, rows[:0]), settings.evaluation, settings.seed
    )
    model = ModelSpec(Node(f"{kernel.name} model", KNN(), (kernel,)), "")  # in case none of them reads it
    searched = search_mixes([*specs, model], dataset.items, [training_set], settings.seed)[0][-1]
    for mix in searched.mixes:
        note(mix.in_words())
    return searched.node.inputs[0]


def _find_kernel(nodes: dict[str, Node], name: str, pipeline: str) -> Node:
    kernels = {node.name: node for node in nodes.values() if node.flow is Flow.KERNEL}
    if name not in kernels:
        hint = did_you_mean(name, kernels) or f"; it has {', '.join(kernels) or 'none'}"
        raise Error(f"{pipeline} has no kernel named {name}{hint}")
    if sums := open_sums(kernels[name]):
        raise Error(
            f"{sums[0].name} learns its weights in a run; give them with --set "
            f"kernels.{sums[0].name}.weights=[…]"
        )
    return kernels[name]


def _labels_as_text(target: Target) -> list[str]:
    if target.task.numeric:
        return [repr(value) for value in target.values.tolist()]
    by_item = (categories_of(target.members, row) for row in range(len(target)))
    return ["|".join(target.categories[column] for column in columns) for columns in by_item]
