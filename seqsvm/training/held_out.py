"""Gathering one model's predictions from every split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from seqsvm.core.arrays import Indices, Sparse
from seqsvm.core.items import Split
from seqsvm.core.progress import warn
from seqsvm.evaluation.results import HeldOut
from seqsvm.learners.prediction import Prediction
from seqsvm.metrics.marks import as_marks, moved, no_marks, one_label_each
from seqsvm.metrics.tables import AllScores, Keeping, ScoreTable
from seqsvm.tasks.base import Target


@dataclass(frozen=True, eq=False)
class Kept:
    """What is kept of some items' predictions."""

    places: Indices
    """Where the items lie in the table that they will join."""
    scores: ScoreTable
    chosen: Sparse | None
    probabilities: ScoreTable | None


@dataclass(frozen=True, eq=False)
class SplitPrediction:
    """One split's predictions for its own test items, in batches."""

    batches: list[Kept]
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Keeper:
    """Cuts one split's predictions down as they are made, so that only a batch is ever held whole."""

    places: Indices
    """Of its test items, among those of all the splits."""
    columns: Indices
    """The dataset's categories that it scores."""
    truth: Sparse
    """Its test items' labels. They decide only which scores are kept."""
    keeping: Keeping | None
    """None where a split's scores are kept just as they come."""
    categories: Sequence[str]
    """All the dataset's."""

    def keep(self, batches: Iterable[tuple[slice, Prediction]], warnings: list[str]) -> SplitPrediction:
        return SplitPrediction([self._keep_batch(*batch) for batch in batches], warnings)

    def _keep_batch(self, batch: slice, prediction: Prediction) -> Kept:
        places, columns, keeping = self.places[batch], self.columns, self.keeping
        wanted = self.truth[batch]
        if keeping is None:
            width = prediction.scores.shape[1]
            keeping, columns, wanted = (
                Keeping.everything(width),
                np.arange(width),
                no_marks(len(places), width),
            )
        prediction = prediction.of_first(len(columns))  # less any class for "none", which no dataset has
        chosen = probabilities = None
        if prediction.chosen is not None:
            if prediction.lineages:  # one that stops early is a category that no model scores
                given = prediction.lineages.columns_among(self.categories)
                chosen = one_label_each(given, keeping.width + 1)[:, :-1]
            else:
                chosen = moved(as_marks(prediction.chosen), columns, keeping.width)
            wanted = wanted + chosen
        scores = keeping.keep(prediction.scores, columns, wanted, places)
        if prediction.probabilities is not None:
            probabilities = scores.filled_from(prediction.probabilities, columns, unseen=0.0)
        return Kept(places, scores, chosen, probabilities)


class HeldOutCollector:
    """Lays the splits' predictions out in one table, with a row for each item that any split tests."""

    def __init__(self, target: Target, splits: Sequence[Split]) -> None:
        self._target, self._splits = target, splits
        self._rows = np.unique(np.concatenate([split.test for split in splits]))
        self._keeping = keeping_of_tests(target, self._rows)
        self._batches: list[tuple[int, Kept]] = []
        self._warnings: list[tuple[str, str]] = []

    def keeper(self, test: Indices, columns: Indices) -> Keeper:
        """For a split with these test rows, whose model scores these of the dataset's categories."""
        places, target = np.searchsorted(self._rows, test), self._target
        return Keeper(places, columns, target.members[test], self._keeping, target.categories)

    def add(self, number: int, result: SplitPrediction) -> None:
        """Take in the predictions of `splits[number]`."""
        self._warnings += [(self._splits[number].name, warning) for warning in result.warnings]
        self._batches += [(number, batch) for batch in result.batches]

    def predictions(self) -> HeldOut:
        """It can be asked once, since the batches are let go."""
        batches, self._batches = self._batches, []
        if not batches:  # the model was only trained
            return HeldOut(self._rows, self._rows, AllScores(np.zeros((0, 1))), None)
        if self._target.task.per_category:
            return self._side_by_side(batches)
        return self._one_below_another(batches)

    def _one_below_another(self, batches: list[tuple[int, Kept]]) -> HeldOut:
        order = np.argsort(np.concatenate([batch.places for _, batch in batches]))
        tested_by = np.concatenate([np.full(len(batch.places), number) for number, batch in batches])[order]
        chosen = [batch.chosen for _, batch in batches if batch.chosen is not None]
        scores = [(batch.places, batch.scores) for _, batch in batches]
        keeping = self._keeping or Keeping.everything(scores[0][1].shape[1])
        probabilities = []
        if any(batch.probabilities for _, batch in batches):
            # A split whose training items could not be divided again gives no probabilities.
            probabilities = [
                (batch.places, batch.probabilities or _unknown(batch.scores)) for _, batch in batches
            ]
        batches.clear()
        return HeldOut(
            self._rows,
            tested_by,
            keeping.join(scores),
            sparse.vstack(chosen, format="csr")[order] if chosen else None,
            keeping.join(probabilities) if probabilities else None,
        )

    def _side_by_side(self, batches: list[tuple[int, Kept]]) -> HeldOut:
        """Each per-category split fills a part of its own column."""
        shape = (len(self._rows), len(self._target.categories))
        scores, chosen = np.full(shape, np.nan), np.zeros(shape, bool)
        probabilities = scores.copy() if any(batch.probabilities for _, batch in batches) else None
        for number, batch in batches:
            cells = (batch.places, self._splits[number].category)
            assert batch.chosen is not None
            scores[cells], chosen[cells] = batch.scores.dense()[:, 0], batch.chosen.toarray()[:, 0]
            if probabilities is not None and batch.probabilities:
                probabilities[cells] = batch.probabilities.dense()[:, 0]
        return HeldOut(
            self._rows,
            np.full(len(self._rows), -1),
            AllScores(scores),
            as_marks(chosen),
            None if probabilities is None else AllScores(probabilities),
        )

    def warn(self, model: str, final: list[str]) -> None:
        """Pass on the saved model's warnings. If it has none, pass on the first that a split gave."""
        for warning in final:
            warn(f"{model}: {warning}")
        if self._warnings and not final:
            name, warning = self._warnings[0]
            others = len({split for split, _ in self._warnings}) - 1
            where = f"{name} and {others} more" if others else name
            warn(f"{model}, in split {where}: {warning}")


def keeping_of_tests(target: Target, rows: Indices) -> Keeping | None:
    """How the scores of these test rows are kept, if each has one for every category of the dataset."""
    if target.task.classifies and not target.task.per_category:
        return Keeping.for_testing(target.members[rows])
    return None


def _unknown(scores: ScoreTable) -> ScoreTable:
    return scores.filled_from(np.zeros((scores.shape[0], 0)), np.arange(0), unseen=np.nan)
