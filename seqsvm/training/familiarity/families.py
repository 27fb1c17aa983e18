"""Where classes are families of homologues, a member must have a homologue in its class.

A proteome has many strangers for each member, and by their scores alone too many of them would pass.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Indices, Mask, Sparse
from seqsvm.core.items import Split
from seqsvm.core.stage import Flow
from seqsvm.metrics.marks import marks_at, per_item
from seqsvm.model.familiarity.clues import MatchInClass
from seqsvm.model.familiarity.gauges import Gauge
from seqsvm.model.graph import Node
from seqsvm.tasks.base import Target
from seqsvm.training.calls import Calls
from seqsvm.training.familiarity.cuts import MOST_MEMBERS_LOST, TriedClue
from seqsvm.training.inputs import ComputedInputs
from seqsvm.training.training_set import TrainingSet

LEAST_BITS = 62.0
"""For 400 residues against a million that is E = 1e-10, a usual cut for passing on an annotation."""
_GAUGE = Gauge(0.0, LEAST_BITS, 4 * LEAST_BITS)
_LEAST_KINSHIP = 0.02  # a class of more than about 50 families is no family, and will have new ones


def try_matches(
    model: Node, training_set: TrainingSet, inputs: ComputedInputs, calls: Calls, tried: Indices
) -> Iterator[TriedClue]:
    """For each kernel that offers matches. `tried` says which of the `calls`' items to try."""
    positions, target, rows = calls.positions[tried], training_set.target, training_set.rows
    for kernel in (node for node in model.walk() if node.flow is Flow.KERNEL):
        matches = inputs.results.points(kernel).matches()
        if matches is None:
            continue
        held_out = _across_folds(matches[rows[positions]][:, rows], positions, calls.folds)
        evidence = MatchInClass(kernel.name, target.members).of(held_out, calls.best[tried])
        kinship = _kinship(held_out, target, positions)
        is_asked = _matches_carry(evidence >= LEAST_BITS, calls.best_is_right[tried], kinship, target)
        # The kernel matches new items against all the training items, but a model may know only a sample.
        items, categories = target.members.nonzero()
        members = marks_at(rows[items], categories, (matches.shape[1], len(target.categories)))
        yield TriedClue(MatchInClass(kernel.name, members), evidence, _GAUGE if is_asked else None)


def _matches_carry(is_matched: Mask, is_right: Mask, kinship: float, target: Target) -> bool:
    """Whether to ask new items for a match: if nearly all members have one, or the classes are families.

    One of two classes may be "all the rest", and so may the items that have no category.
    """
    if is_matched.mean() >= 1 - MOST_MEMBERS_LOST:
        return True
    if len(target.categories) < 3 or not per_item(target.members).all():
        return False
    return kinship >= _LEAST_KINSHIP and 2 * np.sum(is_matched & is_right) > is_right.sum()


def _kinship(matches: Sparse, target: Target, positions: Indices) -> float:
    """The mean share of its class that an item matches. It is 1/n for a class of n equal families."""
    own = target.members[positions].astype(np.float64)
    matched = ((matches >= LEAST_BITS).astype(np.float64) @ target.members).multiply(own).sum(axis=1)
    return float(np.mean(matched / np.maximum(own @ target.sizes, 1)))


def _across_folds(matches: Sparse, positions: Indices, folds: Sequence[Split]) -> Sparse:
    """Of the matches of the items at `positions`, those with items that their own fold trained on."""
    pairs, kept = scipy.sparse.coo_array(matches), np.zeros(matches.nnz, bool)
    for fold in folds:
        kept |= np.isin(positions, fold.test)[pairs.row] & np.isin(pairs.col, fold.train)
    return scipy.sparse.csr_array((pairs.data[kept], (pairs.row[kept], pairs.col[kept])), matches.shape)
