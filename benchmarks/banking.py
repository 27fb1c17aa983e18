"""One SVM on banking77's words and characters, from the files, as a process."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Ratio, verdict
from benchmarks.memory import run, svm_accuracy
from benchmarks.processes import python, quickest_of
from benchmarks.suite.tasks import SUITE
from seqsvm.core.threads import thread_count

_TFIDF = {"type": "tfidf", "tf": "sublinear", "idf": "smooth"}
ONE_SVM = {
    "features": {
        "word-counts": {"type": "words", "ngrams": 2, "min_length": 1, "digits": "keep", "symbols": True},
        "word-tfidf": {**_TFIDF, "input": "word-counts"},
        "character-counts": {"type": "kmers", "min_k": 2, "k": 5, "within_words": True, "min_df": 2},
        "character-tfidf": {**_TFIDF, "input": "character-counts"},
    },
    "kernels": {
        "words": {"type": "linear", "input": "word-tfidf"},
        "characters": {"type": "linear", "input": "character-tfidf"},
        "kernel": {"type": "sum", "input": ["words", "characters"], "weights": [1, 1]},
    },
    "models": {"svm": {"type": "svm", "input": "kernel", "C": 1}},
}
"""The standard preset's word pairs and characters, summed and at C = 1 as the script has its own."""


def measure() -> Iterator[Ratio]:
    (data,) = next(task for task in SUITE if task.name == "banking77").sections()
    script = "-m", "benchmarks.suite.peer", "banking77"
    with tempfile.TemporaryDirectory() as name:
        ours, plain, parallel = quickest_of(
            3,
            lambda: run(Path(name), {"data": data, **ONE_SVM}),
            lambda: python(*script),
            lambda: python(*script, thread_count()),
        )
        accuracy = svm_accuracy(Path(name))
    for peer, theirs in {"a scikit-learn script": plain, "that script, on every core": parallel}.items():
        their_accuracy = float(theirs.output)
        remark = (
            f"accuracy {accuracy:.4f} against {their_accuracy:.4f}, {verdict(accuracy >= their_accuracy)}"
        )
        work = "One SVM on banking77's words and characters"
        yield Ratio(work, peer, 3, ours.seconds, theirs.seconds, remark)
