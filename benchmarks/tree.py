"""Our decision trees against scikit-learn's, which they would give way to if they were no quicker."""

from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Ratio, in_turn
from benchmarks.inputs import reuters_tfidf
from seqsvm.learners import Tree

_WORDS, _CATEGORIES = 1000, 20


def measure() -> Iterator[Ratio]:
    rows, labels = reuters_tfidf()
    commonest = np.argsort(-np.bincount(rows.indices))[:_WORDS]
    present = (rows[:, commonest] > 0).astype(np.float32)
    labels = labels[:, np.argsort(-labels.sum(axis=0))[:_CATEGORIES]]
    tree, by_column = Tree(), present.tocsc()

    def peer() -> None:
        for members in labels.T:
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=tree.min_leaf).fit(
                by_column, members
            )

    ours, theirs = in_turn(lambda: tree.fit(present, labels), peer, rounds=2)
    yield Ratio(f"{_CATEGORIES} trees on {_WORDS:,} Reuters words", "DecisionTreeClassifier", 2, ours, theirs)
