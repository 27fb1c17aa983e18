"""The preset `best` on the public tasks that have a target for it. It needs the embeddings extra."""

from collections.abc import Iterator

import pandas as pd

import seqsvm
from benchmarks.harness import verdict
from benchmarks.suite import cell
from benchmarks.suite.tasks import DATA, SUITE, run_task


def describe() -> Iterator[str]:
    yield "| Task | Measure | `best` | Target |\n" + "|---" * 4 + "|"
    for task in SUITE:
        if task.best:
            best = run_task(task, "best")
            target = f"{task.best}, {verdict(best.score >= task.best)}"
            yield f"| {task.name} | {task.measure} | {cell(best)} | {target} |"
    yield from few_labels()


def few_labels() -> Iterator[str]:
    """Accuracy from ten items a class, tested on 1,500 other training items."""
    for name in ("banking77", "clinc150", "trec"):
        items = pd.read_csv(DATA / "suite" / name / "train.csv.gz", keep_default_na=False).sample(
            frac=1, random_state=0
        )
        train = items.groupby("label").head(10)
        data = {"train": train, "test": items.drop(train.index).head(1500)}
        standard, best = (
            seqsvm.run(
                {"data": data, "preset": preset, "models": dict.fromkeys(["nb", "knn", "tree"])}
            ).metrics["models"]["svm"]["accuracy"]
            for preset in ("standard", "best")
        )
        yield f"With ten items a class of {name}, `standard` gets {standard:.3f} and `best` {best:.3f}."
