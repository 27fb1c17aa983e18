"""What Python can do with a pipeline short of running it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from seqsvm.api.frames import require_pandas
from seqsvm.api.progress import showing_progress
from seqsvm.api.run import may_cache
from seqsvm.commands.check import check_pipeline
from seqsvm.commands.gram import compute_gram
from seqsvm.core.resources import resources
from seqsvm.pipeline.load import PipelineSource, load_pipeline

if TYPE_CHECKING:
    from pandas import DataFrame


def check(
    pipeline: PipelineSource,
    overrides: Mapping[str, object] | None = None,
    *,
    threads: int | None = None,
    memory: str | int | None = None,
) -> dict[str, list[str]]:
    """Look over a pipeline and its data without training. It gives `seqsvm check`'s sentences, by heading.

    The arguments are those of `seqsvm.run`.

    >>> check("xor")["Data"][0]
    '200 items: vectors, multiclass.'
    """
    loaded = load_pipeline(pipeline, overrides or {})
    with resources(threads, memory, may_cache(loaded)), showing_progress():
        return check_pipeline(loaded)


def gram_matrix(
    pipeline: PipelineSource,
    kernel: str = "kernel",
    overrides: Mapping[str, object] | None = None,
    *,
    threads: int | None = None,
    memory: str | int | None = None,
) -> "DataFrame":
    """What `seqsvm gram` writes: every item against the training items, with their ids on both axes.

    Args:
        kernel: The name of one of the pipeline's kernels. The default models read the one named `kernel`.
        pipeline, overrides, threads, memory: As for `seqsvm.run`.

    >>> train = {"id": ["p", "q"], "content": ["MKVLA", "MKVDE"], "label": ["a", "b"]}
    >>> kernels = {"pairs": {"type": "spectrum", "k": 2}}
    >>> gram_matrix({"data": {"train": train, "kind": "protein"}, "kernels": kernels}, "pairs").round(2)
         p    q
    p  1.0  0.5
    q  0.5  1.0
    """
    require_pandas()
    import pandas

    loaded = load_pipeline(pipeline, overrides or {})
    with resources(threads, memory, may_cache(loaded)), showing_progress():
        found = compute_gram(loaded, kernel)
    matrix = found.source.matrix
    # A matrix from the cache is a view of its file, which cannot be written to.
    return pandas.DataFrame(matrix, found.ids, found.ids[: matrix.shape[1]], copy=not matrix.flags.writeable)
