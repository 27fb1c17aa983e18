"""A million generated short documents: whole processes, with their peak memory."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Ratio, verdict
from benchmarks.memory import run, svm_accuracy
from benchmarks.processes import python, quickest_of
from benchmarks.short_texts import write_catalogue
from seqsvm.core.memory import format_size, parse_size
from seqsvm.core.threads import thread_count

ITEMS, FEWER_ITEMS, CLASSES = 1_000_000, 100_000, 20
BUDGET, MOST_GROWTH = "4GB", 12

COST = 0.003
"""The best of 0.003, 0.01, 0.03, 0.1 and 0.3 under `tune`, which sees only the training items."""
ONE_SVM = {
    "preset": "quick",
    "models": {"svm": {"C": COST, "tune": None, "probabilities": False}}
    | dict.fromkeys(["nb", "knn", "tree"]),
}


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = _documents(folder, ITEMS)
        files = [_for_fasttext(Path(path)) for path in data.values()]
        ours, theirs = quickest_of(
            2,
            lambda: run(folder, {"data": data, **ONE_SVM}, "--memory", BUDGET),
            lambda: python("-m", "benchmarks.peer_fasttext", *files, thread_count(), folder / "model.bin"),
        )
        accuracy, their_accuracy = svm_accuracy(folder), float(theirs.output)
    yield Ratio(
        f"One SVM on {ITEMS:,} short documents in {CLASSES} classes",
        "fastText, on every core",
        1,
        ours.seconds,
        theirs.seconds,
        f"accuracy {accuracy:.4f} against {their_accuracy:.4f}, {verdict(accuracy >= their_accuracy)}; "
        f"peak {format_size(ours.peak)} against {format_size(theirs.peak)}",
    )


def describe() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The first run of the fewer leaves compiled code on disk, so that compiling is in no figure.
        _, few, many = (
            run(folder, {"data": _documents(folder, items)}, "--memory", BUDGET)
            for items in (FEWER_ITEMS, FEWER_ITEMS, ITEMS)
        )
        accuracy = svm_accuracy(folder)
    yield (
        f"A default run on {ITEMS:,} short documents in {CLASSES} classes takes {many.seconds:.0f} s, for an "
        f"accuracy of {accuracy:.4f}, and peaks at {format_size(many.peak)}. "
        f"The budget is {BUDGET}: {verdict(many.peak <= parse_size(BUDGET))}."
    )
    growth = many.seconds / few.seconds
    yield (
        f"That is {growth:.1f} times the {few.seconds:.0f} s for {FEWER_ITEMS:,}. "
        f"At most {MOST_GROWTH}: {verdict(growth <= MOST_GROWTH)}."
    )


def _documents(folder: Path, items: int) -> dict[str, str]:
    """With a tenth as many again to test."""
    train, test = write_catalogue(folder, items, CLASSES, tested=items // 10)
    return {"train": str(train), "test": str(test)}


def _for_fasttext(table: Path) -> Path:
    """The same items in fastText's own format. Converting them is no part of its time."""
    path = table.with_suffix(".txt")
    with table.open(encoding="utf-8", newline="") as source, path.open("w", encoding="utf-8") as file:
        file.writelines(f"__label__{row['label']} {row['text']}\n" for row in csv.DictReader(source))
    return path
