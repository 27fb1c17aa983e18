"""Classifying many new items with a trained model, from strings in memory to labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

import seqsvm
from benchmarks.generated import documents, proteins
from benchmarks.harness import Ratio, in_turn
from benchmarks.inputs import corpus
from seqsvm.core.threads import spans, thread_count


def measure() -> Iterator[Ratio]:
    yield from _compare(
        "Bulk prediction, spectrum(3)", "CountVectorizer and LinearSVC", 10, "viral", list(proteins(50_000)),
        {"kernels": {"kernel": {"type": "spectrum", "k": 3}}},
        [CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False), Normalizer()],
    )  # fmt: skip
    yield from _compare(
        "Bulk prediction, text", "TfidfVectorizer and LinearSVC", 1.5, "reuters-r52",
        [text for text, label in documents(100_000, "test") if label],
        {}, [TfidfVectorizer(sublinear_tf=True)],
    )  # fmt: skip


def _compare(
    work: str,
    peer_name: str,
    target: float,
    name: str,
    new: list[str],
    stages: dict[str, Any],
    steps: list[Any],
) -> Iterator[Ratio]:
    dataset = corpus(name)
    rows = dataset.splits[0].train
    labels = np.array(dataset.target.categories)[dataset.target.values[rows].argmax(axis=1)]
    peer = make_pipeline(*steps, LinearSVC()).fit(dataset.items.take(rows).content(), labels)
    models = dict.fromkeys(["nb", "knn", "tree"]) | {"svm": {"tune": None}}
    ours = seqsvm.run(
        {"data": {"corpus": name}, "preset": "quick", "models": models, **stages}, cache=False
    ).models["svm"]
    agreement = np.mean(peer.predict(new[:2000]) == ours.predict(new[:2000]))
    assert agreement > 0.85, agreement  # LinearSVC squares the hinge loss, so they differ near the boundary
    times = in_turn(lambda: ours.predict(new), lambda: peer.predict(new), 3)
    yield Ratio(work, peer_name, target, *times, f"{len(new):,} items, with a model trained on {name}")

    def in_processes() -> object:
        shares = spans(len(new), len(new) // thread_count() + 1)
        return Parallel(thread_count())(delayed(peer.predict)(new[share]) for share in shares)

    yield Ratio(work, "that, on every core", None, *in_turn(lambda: ours.predict(new), in_processes, 3))
