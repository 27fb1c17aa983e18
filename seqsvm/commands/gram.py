"""Writing a pipeline's Gram matrix to a file."""

from pathlib import Path

import numpy as np

from seqsvm.commands.run import read_data
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import note
from seqsvm.core.stage import Flow
from seqsvm.kernels.precomputed.files import write_matrix
from seqsvm.pipeline.load import Pipeline, graph_for
from seqsvm.training.experiment import whole_workspace
from seqsvm.training.kernel_weights import open_sums


def export_gram(pipeline: Pipeline, kernel: str, output: Path) -> None:
    """Every item against the training items, which are all of them unless there is a test set."""
    dataset = read_data(pipeline)
    kernels = {
        name: node
        for name, node in graph_for(pipeline, dataset, report_unused=False).nodes.items()
        if node.flow is Flow.KERNEL
    }
    if kernel not in kernels:
        hint = did_you_mean(kernel, kernels) or f"; it has {', '.join(kernels) or 'none'}"
        raise Error(f"{pipeline.name} has no kernel named {kernel}{hint}")
    node = kernels[kernel]
    if sums := open_sums(node):
        raise Error(
            f"{sums[0].name} learns its weights in a run; give them with --set "
            f"kernels.{sums[0].name}.weights=[…]"
        )
    workspace = whole_workspace(dataset, dataset.splits)
    source = workspace.gram(node, np.float64 if workspace.output(node).precise else np.float32)
    matrix, ids, target = source.matrix, dataset.items.ids, dataset.target
    if target.task == "regression":
        labels = [repr(value) for value in target.values.tolist()]
    else:
        labels = [
            "|".join(target.categories[column] for column in np.flatnonzero(row)) for row in target.values
        ]
    write_matrix(output, matrix, ids, ids[: workspace.training], labels, diagonal=source.diagonal)
    note(f"Wrote a {matrix.shape[0]:,} × {matrix.shape[1]:,} matrix to {output}")
