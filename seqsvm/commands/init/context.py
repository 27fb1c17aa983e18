"""Which of the columns that a pipeline would leave unread are worth offering as context."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from seqsvm.core.arrays import Array, Floats
from seqsvm.core.errors import Error
from seqsvm.core.items import ContextValues, missing_values
from seqsvm.core.progress import unheard
from seqsvm.data.context.columns import Holds, guess_column
from seqsvm.data.context.read import read_context
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered, gather
from seqsvm.data.guess.clues import USUAL_NAMES, Clues, Remarks, each_column
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.settings import Column
from seqsvm.data.tables.table import name_key

_BOOKKEEPING = frozenset(("id", "uid", "uuid", "index", "row", "fold", "split", "partition"))
_LONGEST_CATEGORY = 40
_MOST_COMPARED = 5000
_LEAKS_BELOW = 0.1
"""A column gives the labels away if it leaves less than this share of their variance unexplained."""


@dataclass(frozen=True)
class ContextOffer:
    columns: dict[Column, Holds] = field(default_factory=dict)
    leaking: list[Column] = field(default_factory=list)
    """These would do, but they all but give the label away."""
    problems: list[str] = field(default_factory=list)
    """Why some others could not be read."""


def offer_context(dataset: Dataset, data: Gathered) -> ContextOffer:
    """Sort the unread columns by what their training cells show.

    Ids, prose and columns that some table lacks are not offered.
    """
    offer = ContextOffer()
    if not data.tables or len(data.tables) < len(data.files) or data.settings.columns.context:
        return offer
    candidates = [
        column
        for column, profile in data.tables[0].spare.items()
        if _may_be_context(column, profile) and all(column in table.spare for table in data.tables)
    ]
    if not candidates:
        return offer
    with unheard():  # the first reading gave the warnings
        again = gather(Clues(data.settings, keep=[str(column) for column in candidates]), hashed=False)
        kept = {record.where: record.kept for record in again.records}
        places = [record.where for record in data.training]
        for index, column in enumerate(candidates):
            _judge(column, [kept[place][index] for place in places], places, dataset, offer)
    return offer


def _may_be_context(column: Column, profile: ColumnProfile) -> bool:
    key = name_key(column)
    if key in USUAL_NAMES["id"] or not _BOOKKEEPING.isdisjoint(key.split()) or key.endswith("#"):
        return False
    return not (profile.lists or profile.arrays) and profile.length <= _LONGEST_CATEGORY


def _judge(
    column: Column, cells: list[str], places: list[str], dataset: Dataset, offer: ContextOffer
) -> None:
    """Add the column to the part of the offer where it belongs, if there is one."""
    name = str(column)
    try:
        guessed = guess_column(cells, lambda row: f"{places[row]}, column {name}")
        table = read_context({name: guessed}, [cells], places.__getitem__, Remarks())
    except Error as error:
        offer.problems.append(str(error))
        return
    assert table is not None
    values = table.columns[name]
    filled = [cell for cell in cells if cell]
    if len(set(cells)) < 2 or _looks_like_ids(filled, guessed.holds):
        return
    if _is_named_after_the_label(name, dataset) or _gives_away_labels(values, dataset):
        offer.leaking.append(column)
    else:
        offer.columns[column] = guessed.holds


def _looks_like_ids(cells: Sequence[str], holds: Holds) -> bool:
    """Ids are categories that seldom repeat, or distinct whole numbers that count up or have one length."""
    distinct = len(set(cells))
    if holds == "categories":
        return distinct > len(cells) / 2
    if holds == "dates" or distinct < len(cells) or not all(map(str.isdecimal, cells)):
        return False
    numbers = sorted(map(int, cells))
    lengths = set(map(len, cells))
    return numbers[-1] - numbers[0] < 1.2 * len(numbers) or (len(lengths) == 1 and min(lengths) >= 5)


def _is_named_after_the_label(name: str, dataset: Dataset) -> bool:
    """Whether the name holds the label column's, as `score_bin` and `predicted score` hold `score`."""
    labels = each_column(dataset.reading.columns.label if dataset.reading.columns else None)
    return any(isinstance(label, str) and f" {name_key(label)} " in f" {name_key(name)} " for label in labels)


def _gives_away_labels(values: ContextValues, dataset: Dataset) -> bool:
    """Whether items with like values nearly always have like labels, or the values are bins of a number."""
    target = dataset.target
    if not target.task.supervised:
        return False
    rows = np.random.default_rng(0).permutation(len(values))[:_MOST_COMPARED]  # training items come first
    labels = target.take(rows).values.reshape(len(rows), -1).astype(np.float64)
    keys = np.array(values)[rows]
    if not isinstance(values, list):
        keys = np.where(missing_values(keys), np.inf, keys.astype(np.float64))
    if target.task.numeric and _are_bins(keys, labels[:, 0]):
        return True
    order = np.argsort(keys, kind="stable")
    # Half the mean squared difference between neighbours estimates the variance that is left unexplained.
    differences = (np.diff(labels[order], axis=0) ** 2).sum(axis=1) / 2
    same = keys[order][1:] == keys[order][:-1]
    if isinstance(values, list) or same.mean() > 0.5:
        differences = differences[same]
    elif not target.task.numeric:  # even a perfect column changes class between one class and the next
        differences = np.sort(differences)[: len(differences) - (len(target.categories) - 1)]
    return bool(len(differences) and differences.mean() < _LEAKS_BELOW * labels.var(axis=0).sum())


def _are_bins(keys: Array, numbers: Floats) -> bool:
    """Whether each of a few values covers one unbroken range of the numbers."""
    in_order = keys[np.argsort(numbers, kind="stable")]
    distinct = len(np.unique(keys))
    return distinct <= len(keys) / 4 and int((in_order[1:] != in_order[:-1]).sum()) == distinct - 1
