"""The `max_identity` that suits some proteins."""

from dataclasses import dataclass

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.progress import step
from seqsvm.core.wording import percent
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.grouping import outgrows_a_fold
from seqsvm.evaluation.identity import IdentityClusters, Sequences
from seqsvm.tasks.base import Target
from seqsvm.training.spec import Evaluation

_IDENTITIES = {"protein": (0.3, 0.5, 0.7, 0.9), "dna": (0.8,)}  # the usual one first
_MOST_TRIED = 1000
_MOST_STRANDED = 0.2
"""The share of items that may be in a class which is a single cluster, and so lies all in one fold."""


@dataclass(frozen=True)
class GroupingAdvice:
    setting: str | None = "group_similar: true"
    """How to keep similar items on one side of every fold. None where they should not be."""
    is_chosen: bool = False
    """Whether the pipeline sets it, and does not just show it as an example."""
    findings: tuple[str, ...] = ()


def advise_on_grouping(dataset: Dataset) -> GroupingAdvice:
    """For proteins with no splits or groups, choose the strictest identity that leaves fair folds."""
    sequences = Sequences.of(dataset)
    if sequences and sequences.are_variants:
        return GroupingAdvice(None)
    if not sequences or sequences.are_short:
        return GroupingAdvice()
    has_own_layout = dataset.splits or dataset.groups is not None
    if sequences.molecule != "protein" or has_own_layout or not dataset.target.task.supervised:
        return GroupingAdvice(f"max_identity: {_IDENTITIES[sequences.molecule][0]}")

    rows = np.sort(np.random.default_rng(0).permutation(len(dataset.items))[:_MOST_TRIED])
    obstacles: list[str] = []
    with step("Trying clusters of relatives"):
        clusters, groups = IdentityClusters(sequences.take(rows)), np.arange(len(rows))
        for identity in _IDENTITIES["protein"]:
            obstacle = _obstacle(clusters.at(identity, groups), dataset.target.take(rows))
            if obstacle is None:
                return GroupingAdvice(
                    f"max_identity: {identity}", True, (_on_choice(identity), *obstacles[-1:])
                )
            obstacles.append(f"At {percent(identity)} identity {obstacle}.")
    finding = (
        "So max_identity is not set, and the scores will hold only for close relatives of these proteins."
    )
    return GroupingAdvice(None, findings=(f"{obstacles[-1]} {finding}",))


def _on_choice(identity: float) -> str:
    return (
        f"Proteins of {percent(identity)} identity or more will stay on one side of every fold, so the "
        "scores are for new proteins with no relative that close; to change that, see max_identity in the "
        "pipeline."
    )


def _obstacle(groups: Indices, target: Target) -> str | None:
    """Why these clusters would make poor folds, if they would."""
    if outgrows_a_fold(groups, Evaluation().folds):
        return "one cluster would hold more than a fold's share of the proteins"
    classes = [target.members_of(column) for column in range(len(target.categories))]
    several = [members for members in classes if len(members) > 1]
    stranded = [members for members in several if len(np.unique(groups[members])) == 1]
    if sum(map(len, stranded)) > _MOST_STRANDED * sum(map(len, several)):
        return "many classes would each be a single cluster, which cannot be both learned from and tested"
    return None
