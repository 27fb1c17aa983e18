"""Training with the gapped k-mer kernel, against gkmsvm-lite on mouse binding sites.

It needs `pip install gkmsvm-lite`, and the suite's tf-mouse under `$SEQSVM_DATA/suite`.
"""

import csv
import gzip
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gkmsvm.codec import one_hot_encode
from gkmsvm.train import train_gkmsvm
from sklearn.metrics import roc_auc_score

from benchmarks.harness import Ratio, verdict
from seqsvm.core.arrays import Mask
from seqsvm.kernels import GappedKmer
from seqsvm.learners import SVM

_SAMPLED_MASKS, _MOST_ROC_DIFFERENCE = 24, 0.003
_WARM_UP = 300  # items, to compile both sides' code


def measure() -> Iterator[Ratio]:
    """Each side trains once at C = 1, from strings, since the peer takes minutes."""
    (train, labels), (test, truth) = _read("train"), _read("test")
    _peer(train[:_WARM_UP], labels[:_WARM_UP], test[:2], np.array([True, False]))
    peer_seconds, peer_roc = _peer(train, labels, test, truth)
    for masks in None, _SAMPLED_MASKS:
        kernel = GappedKmer(l=11, k=7, masks=masks, alphabet="dna", reverse_complement=True)
        SVM().fit(kernel.gram(train[:_WARM_UP], dtype="float32"), labels[:_WARM_UP])
        start = time.perf_counter()
        fitted = SVM(C=1).fit(kernel.gram(train, dtype="float32"), labels)
        our_seconds = time.perf_counter() - start
        scores = fitted.decision_function(kernel.gram(test, train, dtype="float32"))
        roc = roc_auc_score(truth, scores[:, 1])
        remark = f"test ROC {roc:.4f} against {peer_roc:.4f}"
        if masks is None:
            remark += (
                f"; within {_MOST_ROC_DIFFERENCE}: {verdict(abs(roc - peer_roc) <= _MOST_ROC_DIFFERENCE)}"
            )
        work = f"Gapped k-mer SVM on tf-mouse, {masks or 'all 330'} masks"
        yield Ratio(
            work, "gkmsvm-lite, l = 11, k = 7", None if masks else 10, our_seconds, peer_seconds, remark
        )


def _peer(train: list[str], labels: Mask, test: list[str], truth: Mask) -> tuple[float, float]:
    """Seconds to train, and the test ROC. Its `direct` kernel is the plain one that ours equals."""
    bound, unbound = ([train[row] for row in np.flatnonzero(side)] for side in (labels, ~labels))
    start = time.perf_counter()
    model = train_gkmsvm(bound, unbound, kernel_type="direct", l=11, k=7, C=1.0, device="cpu")
    taken = time.perf_counter() - start
    scores = model(np.stack([one_hot_encode(sequence) for sequence in test]))
    return taken, roc_auc_score(truth, np.ravel(scores))


def _read(side: str) -> tuple[list[str], Mask]:
    """In a seeded order, so that the first few hold both classes."""
    path = Path(os.environ.get("SEQSVM_DATA", "."), "suite", "tf-mouse", f"{side}.csv.gz")
    with gzip.open(path, "rt", newline="") as file:
        rows = list(csv.DictReader(file))
    np.random.default_rng(0).shuffle(rows)
    return [row["sequence"] for row in rows], np.array([row["label"] == "1" for row in rows])
