"""The words or k-mers that are typical of each category, found by counting.

A model's weights would not serve a report: many kernels have none, and for others they take as long to
work out as training did. Counting a sample costs the same for any model and any amount of data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from seqsvm.core.arrays import Floats, Indices, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.progress import without_warnings
from seqsvm.core.stage import Kind
from seqsvm.features.base import Features
from seqsvm.features.kmers import Kmers
from seqsvm.features.words.stage import Words
from seqsvm.tasks.base import Target

_MOST_LETTERS, _MOST_ITEMS, _LETTERS_PER_ITEM = 1_000_000, 12_000, 1_000
_LISTED, _CONSIDERED = 5, 60
_LEAST_RATIO = 1.5
_KMER_LENGTHS = {"protein": (3, 4), "dna": (6, 8)}
"""For two categories, and for more, which only longer k-mers can tell apart."""


@dataclass(frozen=True)
class TypicalTerms:
    unit: str
    """What the terms are, in the plural."""
    by_category: dict[int, list[str]]
    """The most typical first. A category has none if nothing stands out from chance."""


def typical_terms(
    strings: Sequence[str], kind: Kind, target: Target, rows: Indices, categories: Sequence[int]
) -> TypicalTerms:
    """The terms that are far commoner in each of some categories than outside it, among the items `rows`.

    They are ranked by the G statistic of the table of items by membership and by the term's presence.

    >>> from seqsvm.tasks import MULTICLASS
    >>> target = Target(MULTICLASS, ("farm", "money"), np.eye(2, dtype=bool)[[0, 1] * 5])
    >>> typical_terms(["the wheat", "the loan"] * 5, "text", target, np.arange(10), [0, 1]).by_category
    {0: ['wheat'], 1: ['loan']}
    """
    sample = _sample(strings, target, rows, categories)
    stage = _counter(kind, len(target.categories))
    try:
        with without_warnings():
            names, present = _terms_present(stage, [strings[row][:_LETTERS_PER_ITEM] for row in sample])
    except Error:  # no term occurs twice
        return TypicalTerms(stage.unit, {category: [] for category in categories})
    members = target.members[sample][:, list(categories)].T.tocsr().astype(np.int32)
    within, overall, sizes = (members @ present).tocsr(), present.sum(axis=0), members.sum(axis=1)
    found = {}
    for place, category in enumerate(categories):
        own = slice(*within.indptr[place : place + 2])
        terms, inside = within.indices[own], within.data[own]
        ranked = terms[_standing_out(inside, sizes[place], overall[terms], len(sample))]
        words = [names[term] for term in ranked[:_CONSIDERED]]
        found[category] = words[:_LISTED] if kind == "text" else _without_overlaps(words)
    return TypicalTerms(stage.unit, found)


def _terms_present(stage: Features[Any, list[str]], strings: list[str]) -> tuple[list[str], Sparse]:
    """The terms, and an (items, terms) matrix with 1 where an item has a term."""
    state, counts = stage.fit_apply(strings)
    return stage.column_names(state, None) or [], csr_array(counts).astype(bool).astype(np.int32)


def _counter(kind: Kind, categories: int) -> Words | Kmers:
    if kind == "protein" or kind == "dna":
        return Kmers(alphabet=kind, k=_KMER_LENGTHS[kind][categories > 2], min_df=2)
    return Words(min_df=2)


def _sample(strings: Sequence[str], target: Target, rows: Indices, categories: Sequence[int]) -> Indices:
    """The categories take turns to give an item, so that small ones are seen whole.

    Items of none of them make up about a quarter, if there are enough.
    """
    shuffled = np.random.default_rng(0).permutation(rows)
    members = target.members[shuffled][:, list(categories)].tocsc()
    turn = np.full(len(shuffled), np.inf)
    for own in np.split(members.indices, members.indptr[1:-1]):
        turn[own] = np.minimum(turn[own], np.arange(len(own)))
    others = np.isinf(turn)
    turn[others] = np.arange(others.sum()) * 3 / len(categories)
    first = shuffled[np.argsort(turn, kind="stable")[:_MOST_ITEMS]]
    letters = np.cumsum([min(len(strings[row]), _LETTERS_PER_ITEM) for row in first])
    return np.sort(first[letters <= _MOST_LETTERS])


def _standing_out(inside: Indices, members: int, overall: Indices, items: int) -> Indices:
    """Which of a category's terms are typical, the most typical first.

    `inside` counts each term's items among the category's `members`, and `overall` among all the `items`.
    """
    others, outside = items - members, overall - inside
    if not len(inside) or not others:
        return np.arange(0)
    share = overall / items

    def surprise(found: Indices, size: int) -> Floats:
        return rel_entr(found, size * share) + rel_entr(size - found, size * (1 - share))

    half_g = surprise(inside, members) + surprise(outside, others)
    # Of n terms that say nothing, the luckiest reaches about log n.
    beats_chance = (inside > 1) & (half_g > np.log(len(inside)) + 1)
    typical = np.flatnonzero(beats_chance & (inside * others >= _LEAST_RATIO * outside * members))
    return typical[np.argsort(-half_g[typical], kind="stable")]


def _without_overlaps(kmers: list[str]) -> list[str]:
    """One motif gives many k-mers, each the last moved along by a letter or two. Only its best is kept."""
    kept: list[str] = []
    for kmer in kmers:
        shifts = range(1, len(kmer) // 3 + 1)
        overlaps = (kmer[n:] == other[:-n] or kmer[:-n] == other[n:] for other in kept for n in shifts)
        if len(kept) < _LISTED and not any(overlaps):
            kept.append(kmer)
    return kept
