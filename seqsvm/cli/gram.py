"""The front of `seqsvm gram`."""

from pathlib import Path
from typing import Annotated

import typer

from seqsvm.cli.options import (
    Assignments,
    Memory,
    NoCache,
    PipelineName,
    Quiet,
    Scheduler,
    Threads,
    overrides,
    quietly,
    refuse_overwriting,
)
from seqsvm.core.progress import note


def gram(
    pipeline: PipelineName,
    kernel: Annotated[str, typer.Argument(metavar="KERNEL", help="The name of one of its kernels.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help=".npz, .npy, .csv, .tsv or .libsvm.")
    ],
    assignments: Assignments = None,
    threads: Threads = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    no_cache: NoCache = False,
    quiet: Quiet = False,
) -> None:
    """Write a kernel's Gram matrix, with the items' ids: every item against the training items."""
    from seqsvm.commands.gram import compute_gram
    from seqsvm.core.resources import resources
    from seqsvm.core.settings import as_tuple
    from seqsvm.data.matrices.names import format_to_write
    from seqsvm.pipeline.load import load_pipeline

    loaded = load_pipeline(pipeline, overrides(assignments), "--set")
    format_to_write(output)  # before the work, which may be long
    data = loaded.data
    tables = [*as_tuple(data.train), *as_tuple(data.test), *as_tuple(data.reference), *data.side_files]
    refuse_overwriting(output, [*tables, *loaded.stage_files])
    with quietly(quiet), resources(threads, memory, not no_cache, scheduler):
        result = compute_gram(loaded, kernel)
        result.write(output)
        note("Wrote a {:,} × {:,} matrix to {}".format(*result.source.shape, output))
