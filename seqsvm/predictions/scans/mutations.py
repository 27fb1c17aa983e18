"""`--mutations`: a prediction for every single substitution in a sequence, with the change in its score."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.progress import option
from seqsvm.data.stream import Batch
from seqsvm.letters.alphabets import LETTERS
from seqsvm.letters.residues import GAPS
from seqsvm.model.predictor import Predictor
from seqsvm.predictions.batch import Added, Predicted
from seqsvm.predictions.scans.base import Rows, Scan, in_batches, scanned_field


def substitutions(sequence: str, kind: str) -> Iterator[tuple[str, str]]:
    """Each mutant with its name. Residues are numbered from 1 without gaps, as `data.reference` has them.

    >>> list(substitutions("A-u", "dna"))[2:4]
    [('U-u', 'A1U'), ('A-a', 'U2A')]
    """
    letters, capitals = LETTERS[kind], sequence.upper()
    if kind == "dna" and "U" in capitals and "T" not in capitals:
        letters = letters.replace("T", "U")
    places = (place for place, character in enumerate(sequence) if character not in GAPS)
    for number, place in enumerate(places, 1):
        old = sequence[place]
        for new in letters.replace(old.upper(), "") if old.isalpha() else "":
            mutant = sequence[:place] + (new.lower() if old.islower() else new) + sequence[place + 1 :]
            yield mutant, f"{old.upper()}{number}{new}"


class _Mutation(NamedTuple):
    name: str
    category: int
    """The column of scores whose change is given."""
    score_before: float


class MutationScan(Scan):
    """A row for each of an item's mutants.

    The change is in the score for `label` if the model has one of that name. Otherwise it is in the score
    for the label that the unchanged item scores highest, or in a regression's value.
    """

    noun = "mutant"

    def __init__(self, predictor: Predictor, label: str | None) -> None:
        if predictor.reading.kind not in LETTERS:
            raise Error(f"{option('mutations')} is for proteins and DNA, not for {predictor.reading.kind}")
        self._predictor, self._field = predictor, scanned_field(predictor, option("mutations"))
        categories = predictor.learned.classes
        self._category = categories.index(label) if label in categories else None

    def rows(self, batch: Batch) -> Iterator[Rows]:
        for mutants, mutations in in_batches(
            batch, self._field, self._mutants(batch), self._predictor.rows_at_once
        ):
            yield Rows(mutants, partial(_describe, mutations))

    def _mutants(self, batch: Batch) -> Iterator[tuple[int, str, _Mutation]]:
        """An item that has nothing to change keeps one row, with no name."""
        classes = len(self._predictor.learned.classes)
        scores = self._predictor.predict(batch.items).of_first(classes).scores
        for row, sequence in enumerate(batch.items.strings(self._field)):
            category = int(scores[row].argmax()) if self._category is None else self._category
            if not any(map(str.isalpha, sequence)):
                yield row, sequence, _Mutation("", category, np.nan)
            for mutant, name in substitutions(sequence, self._predictor.reading.kind):
                yield row, mutant, _Mutation(name, category, float(scores[row, category]))


def _describe(mutations: list[_Mutation], predicted: Predicted) -> Predicted:
    categories = np.array([mutation.category for mutation in mutations], np.intp)
    before = np.array([mutation.score_before for mutation in mutations])
    after = predicted.prediction.scores[np.arange(len(mutations)), categories]
    predicted = predicted.adding(
        Added("mutation", [mutation.name for mutation in mutations]), Added("change", after - before)
    )
    if predicted.task.numeric:
        return predicted
    labels = [predicted.categories[mutation.category] if mutation.name else "" for mutation in mutations]
    return predicted.adding(Added("change_for", labels))
