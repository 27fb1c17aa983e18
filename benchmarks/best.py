"""The preset `best` on the public tasks that have a target for it. It needs the embeddings extra."""

from collections.abc import Iterator

from benchmarks.harness import verdict
from benchmarks.suite import cell
from benchmarks.suite.tasks import SUITE, run_task


def describe() -> Iterator[str]:
    yield "| Task | Measure | `best` | Target |\n" + "|---" * 4 + "|"
    for task in SUITE:
        if task.best:
            best = run_task(task, "best")
            target = f"{task.best}, {verdict(best.score >= task.best)}"
            yield f"| {task.name} | {task.measure} | {cell(best)} | {target} |"
