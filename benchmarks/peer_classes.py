"""A peer's whole script for many classes: python -m benchmarks.peer_classes PEER TRAIN TEST

Its last line of output is its accuracy.
"""

import csv
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from seqsvm.core.arrays import Indices, Sparse

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_CLASSES_PER_JOB = 25


def by_linear_svc(rows: Sparse, labels: Indices, tested: Sparse, classes: int) -> Indices:
    """One `LinearSVC` for each class, on every core.

    Each model scores the test items and is dropped, since all their dense weights would take gigabytes.
    """
    from joblib import Parallel, delayed

    jobs = [
        range(first, min(first + _CLASSES_PER_JOB, classes)) for first in range(0, classes, _CLASSES_PER_JOB)
    ]
    done = Parallel(_CORES)(delayed(_best_of)(rows, labels, tested, job) for job in jobs)
    best, scores = map(np.array, zip(*done, strict=True))
    predicted: Indices = best[scores.argmax(axis=0), np.arange(tested.shape[0])]
    return predicted


def _best_of(rows: Sparse, labels: Indices, tested: Sparse, classes: range) -> tuple[Indices, np.ndarray]:
    from sklearn.svm import LinearSVC

    scores = np.array([LinearSVC().fit(rows, labels == c).decision_function(tested) for c in classes])
    return classes.start + scores.argmax(axis=0), scores.max(axis=0)


def by_omikuji(rows: Sparse, labels: Indices, tested: Sparse, classes: int) -> Indices:
    """Its default settings, on every core. It trains only from a file."""
    import omikuji

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        with path.open("w") as file:
            file.write(f"{rows.shape[0]} {rows.shape[1]} {classes}\n")
            for label, pairs in zip(labels, _as_pairs(rows), strict=True):
                file.write(f"{label} {' '.join(f'{column}:{value:.5f}' for column, value in pairs)}\n")
        model = omikuji.Model.train_on_data(str(path), n_threads=_CORES)
    with ThreadPoolExecutor(_CORES) as pool:
        return np.array(list(pool.map(lambda pairs: model.predict(pairs, top_k=1)[0][0], _as_pairs(tested))))


def _as_pairs(rows: Sparse) -> list[list[tuple[int, float]]]:
    rows.sort_indices()
    pairs = list(zip(rows.indices.tolist(), rows.data.tolist(), strict=True))
    return [pairs[start:stop] for start, stop in zip(rows.indptr[:-1], rows.indptr[1:], strict=True)]


def _read(path: str) -> tuple[list[str], list[str]]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    return [record["text"] for record in records], [record["label"] for record in records]


def main(peer: str, train: str, test: str) -> None:
    (texts, labels), (tested_texts, truth) = _read(train), _read(test)
    names, numbers = np.unique(labels, return_inverse=True)
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    rows, tested = vectorizer.fit_transform(texts), vectorizer.transform(tested_texts)
    solve = {"LinearSVC": by_linear_svc, "Omikuji": by_omikuji}[peer]
    predicted = solve(rows, numbers, tested, len(names))
    print((names[predicted] == truth).mean())


if __name__ == "__main__":
    main(*sys.argv[1:])
