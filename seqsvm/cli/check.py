"""The front of `seqsvm check`."""

from seqsvm.cli.options import (
    Assignments,
    Memory,
    PipelineName,
    Threads,
    overrides,
)
from seqsvm.core.wording import printable


def check(
    pipeline: PipelineName, assignments: Assignments = None, threads: Threads = None, memory: Memory = None
) -> None:
    """Validate a pipeline and its data, and give the run's memory and time, without training."""
    from seqsvm.commands.check import check_pipeline
    from seqsvm.core.resources import resources
    from seqsvm.pipeline.load import load_pipeline

    loaded = load_pipeline(pipeline, overrides(assignments), "--set")
    with resources(threads, memory):
        findings = check_pipeline(loaded)
    for heading, lines in findings.items():
        print(heading, *(f"  {printable(line)}" for line in lines), sep="\n")
    print(printable(f"{loaded.name} is ready to run."))
