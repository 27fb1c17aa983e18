"""The real data that several benchmarks share, read once."""

import csv
import gzip
import os
from functools import cache
from pathlib import Path

from seqsvm.core.arrays import Mask, Sparse
from seqsvm.core.items import take
from seqsvm.data.dataset import Dataset
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.features.tfidf import Tfidf
from seqsvm.features.words.stage import Words

REUTERS_WORDS = Words(stem="porter", stop_words="english", min_df=3)


@cache
def corpus(name: str) -> Dataset:
    return load_dataset(DataSettings(corpus=name))


def reuters_texts() -> list[str]:
    """All 12,902 ModApte stories, title and body joined; the 9,603 training stories come first."""
    return corpus("reuters21578").items.content()


@cache
def reuters_tfidf() -> tuple[Sparse, Mask]:
    """The training stories' TF-IDF rows, as the `reuters` pipeline makes them, and their 90 labels."""
    dataset = corpus("reuters21578")
    rows = dataset.splits[0].train
    _, counts = REUTERS_WORDS.fit_apply(take(reuters_texts(), rows))
    return Tfidf().fit_apply(counts)[1], dataset.target.values[rows]


def scop153_sequences() -> list[str]:
    """The 4,352 domains, in upper case, as peers expect them."""
    return [sequence.upper() for sequence in corpus("scop153").items.content()]


@cache
def enzymes(name: str) -> list[dict[str, str]]:
    """The rows of one of the suite's files of enzymes."""
    path = Path(os.environ.get("SEQSVM_DATA", "."), "suite", "enzymes", f"{name}.csv.gz")
    with gzip.open(path, "rt", newline="") as file:
        return list(csv.DictReader(file))
