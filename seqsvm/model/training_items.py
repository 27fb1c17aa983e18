"""A model's training items with their ids and labels, kept so that a new item's nearest can be shown.

Nearness is fixed for each kind of data, and is not the model's own kernel. So it is a second opinion on a
call, in units that people know.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.errors import NothingFound
from seqsvm.core.items import Items
from seqsvm.core.progress import without_warnings
from seqsvm.core.stage import Kind
from seqsvm.core.state import State, remembered, require
from seqsvm.core.threads import checkpoint, strips
from seqsvm.features.tfidf import InverseFrequencies, Tfidf
from seqsvm.features.words.stage import Vocabulary, Words
from seqsvm.homology.database import Database
from seqsvm.kernels.linear import VectorPoints
from seqsvm.metrics.marks import categories_of
from seqsvm.tasks.base import Target

_WORDS, _TFIDF = Words(min_length=1, digits="keep"), Tfidf(tf="sublinear", idf="smooth")


@dataclass(frozen=True, eq=False)
class Matches:
    """The nearest training item of each new item that has one."""

    items: Indices
    nearest: Indices
    figures: dict[str, Floats]
    """`similarity`, from 0 to 1, and whatever else helps to judge a match."""


class TrainingItems(State):
    """Every training item, in the order in which the model's stages were given them."""

    ids: list[str]
    categories: list[str]
    answers: Sparse | Floats
    """Boolean (items, categories) labels; or for regression, each item's value."""

    form: ClassVar[str]
    """For people: what is kept of each item's content."""

    @abstractmethod
    def match(self, strings: list[str]) -> Matches:
        """Of equally near training items, the earlier is taken."""

    def labels_of(self, item: int) -> list[str]:
        """An item's categories. Regression has none."""
        if isinstance(self.answers, np.ndarray):
            return []
        return [self.categories[category] for category in categories_of(self.answers, item)]

    def label_in_words(self, item: int) -> str:
        if isinstance(self.answers, np.ndarray):
            return f"{self.answers[item]:g}"
        return ", ".join(self.labels_of(item)) or "no label"

    def items_held(self) -> int:
        return len(self.ids)

    def check(self) -> None:
        is_numeric = isinstance(self.answers, np.ndarray)
        shape = (len(self.ids),) if is_numeric else (len(self.ids), len(self.categories))
        require(self.answers.shape == shape, "the training items' labels do not fit their ids")


class TrainingSequences(TrainingItems, tag="training_sequences"):
    """The nearest is the best hit of a search, and its similarity is the identity of their alignment."""

    database: Database

    form: ClassVar[str] = "sequences"

    def match(self, strings: list[str]) -> Matches:
        hits = self.database.best_hits(strings).best()
        aligned = self.database.align(strings, hits)
        figures = {"similarity": aligned.identity, "evalue": hits.evalue, "coverage": aligned.query_coverage}
        return Matches(hits.query, hits.subject, figures)

    def check(self) -> None:
        super().check()
        require(len(self.database) == len(self.ids), "the training sequences do not fit their ids")


class TrainingTexts(TrainingItems, tag="training_texts"):
    """Similarity is the cosine between TF-IDF rows of words. The texts themselves are not kept."""

    vocabulary: Vocabulary
    frequencies: InverseFrequencies
    rows: Sparse

    form: ClassVar[str] = "words"

    def match(self, strings: list[str]) -> Matches:
        rows = _TFIDF.apply(self.frequencies, _WORDS.apply(self.vocabulary, strings))
        nearest, cosines = np.zeros(len(strings), np.intp), np.zeros(len(strings))
        for strip in strips(len(strings), len(self.ids)):
            checkpoint()
            block = np.empty((strip.stop - strip.start, len(self.ids)), np.float32)
            VectorPoints(rows[strip]).cross(self._points, block)
            nearest[strip], cosines[strip] = block.argmax(axis=1), block.max(axis=1)
        found = np.flatnonzero(cosines > 0)
        return Matches(found, nearest[found], {"similarity": cosines[found].round(5)})  # float32 has no more

    def check(self) -> None:
        super().check()
        width = len(self.vocabulary.terms)
        fits = self.rows.shape == (len(self.ids), width) and len(self.frequencies.weights) == width
        require(fits, "the training texts do not fit their ids or their words")

    @remembered
    def _points(self) -> VectorPoints:
        return VectorPoints(self.rows)


def remember_items(items: Items, target: Target, kind: Kind) -> TrainingItems | None:
    """None for items that have no measure of nearness: vectors, bare ids, or texts with no words."""
    if kind == "vectors" or not items.fields or not isinstance(strings := items.content(), list):
        return None
    known = target.present()  # a category that only test items have must leave no trace
    answers = target.values if target.task.numeric else scipy.sparse.csr_array(target.members[:, known])
    labelled = items.ids, [target.categories[column] for column in known], answers
    if kind != "text":
        return TrainingSequences(*labelled, Database.of(strings, kind))
    try:
        with without_warnings():
            vocabulary, counts = _WORDS.fit_apply(strings)
    except NothingFound:
        return None
    frequencies = _TFIDF.fit(counts)
    assert frequencies is not None
    return TrainingTexts(*labelled, vocabulary, frequencies, _TFIDF.apply(frequencies, counts))
