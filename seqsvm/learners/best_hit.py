"""The baseline that biologists use: search the training set, and take the label of the best hit."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from seqsvm.core.arrays import Floats, Indices, Mask, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.items import take
from seqsvm.core.stage import Flow, Kind
from seqsvm.core.state import require
from seqsvm.homology.database import Database
from seqsvm.homology.hits import MAX_EVALUE, NO_HIT
from seqsvm.homology.scoring import molecule_of
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.learners.terms import InputNames, Terms
from seqsvm.letters.residues import Alphabet
from seqsvm.tasks.base import Target, TaskName


class BestHit(Learner[list[str]]):
    """The labels of the most similar training sequence, as a BLAST search would give. No hit, no label.

    The best hit's categories score its bits. Any other category scores the bits of its own best hit, or 0
    if it has none, less those of the best hit. Of equal hits, the earlier training sequence is the better.

    >>> ras, albumin = "MTEYKLVVVGAGGVGKSALTIQLIQNHFVDEY", "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVA"
    >>> fitted = BestHit().fit([ras, albumin], ["GTPase", "carrier"])
    >>> fitted.predict([ras.replace("V", "I"), "GSHMNNPDCCW"]).tolist()
    ['GTPase', None]
    """

    type: ClassVar[str] = "best_hit"
    phrase: ClassVar[str] = "the label of the best local-alignment hit among the training sequences"
    quoted: ClassVar[tuple[str, ...]] = ("max_evalue",)
    label: ClassVar[str] = "Best hit"
    tasks: ClassVar[tuple[TaskName, ...]] = ("multiclass", "multilabel")
    reads: ClassVar[tuple[Flow, ...]] = (Flow.STRINGS,)
    is_yardstick: ClassVar[bool] = True
    why_blank: ClassVar[str] = NO_HIT

    alphabet: Alphabet = "protein"
    """What the letters are. In a pipeline it is `data.kind` unless set here."""
    max_evalue: float = Field(default=MAX_EVALUE, gt=0)
    """A hit counts only if chance would give at most this many as good. Set it and do not tune it,
    since tuning does not count an item with no hit as unlabelled."""

    def in_pipeline(self, kind: Kind, seed: int) -> Self:
        stage = super().in_pipeline(kind, seed)
        return stage.replace(alphabet=molecule_of(stage.alphabet))

    def train(self, inputs: list[str], rows: Indices, target: Target) -> "LabelledDatabase":
        return LabelledDatabase(
            Database.of(take(inputs, rows), self.alphabet), target.members, self.max_evalue
        )


class LabelledDatabase(Machine[list[str]], tag="labelled_database"):
    """The training sequences, with their boolean (sequences, categories) `members`."""

    database: Database
    members: Sparse
    max_evalue: float

    blank_note: ClassVar[str] = "no_hit"
    about_contributions: ClassVar[str] = (
        "The best hit's labels score its bits. Any other label scores its own best hit's, less those."
    )

    def outputs(self, inputs: list[str], rows: Indices) -> Floats:
        hits = self.database.best_hits(take(inputs, rows), self.max_evalue)
        scores = np.zeros((len(rows), self.members.shape[1]))
        hit, category = self.members[hits.subject].nonzero()
        np.maximum.at(scores, (hits.query[hit], category), hits.bits[hit])

        best = hits.best()
        scores[best.query] -= best.bits[:, None]
        hit, category = self.members[best.subject].nonzero()
        scores[best.query[hit], category] = best.bits[hit]
        return scores

    def unanswered(self, outputs: Floats) -> Mask:
        no_hit: Mask = np.count_nonzero(outputs, axis=1) == 0
        return no_hit

    def output_terms(self, output: int, names: InputNames) -> Terms:
        raise Error("a best_hit model has no weights of its own; give it sequences, to see their best hits")

    def item_terms(self, item: list[str], output: int, names: InputNames) -> Terms:
        hits = self.database.best_hits(item, self.max_evalue)
        is_member = self.members[hits.subject][:, [output]].toarray().ravel()
        # The category's own best hit counts for it. The best hit of all, if that is another, counts against.
        signs = np.zeros(len(hits))
        signs[:1] = -1
        signs[np.flatnonzero(is_member)[:1]] = 1

        def name(place: int) -> str:
            hit = hits.take(np.array([place]))
            identity, evalue = self.database.align(item, hit).identity[0], hit.evalue[0]
            return f"{names.training_item(hit.subject[0])} ({identity:.0%} identical, E = {evalue:.1g})"

        return Terms("hits", signs * hits.bits, name)

    def check(self) -> None:
        require(self.members.shape[0] == len(self.database), "the sequences do not fit their labels")
