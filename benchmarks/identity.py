"""Do the folds that `max_identity` makes keep relatives apart? DIAMOND is the judge.

It needs `diamond` on the path, and the suite's enzymes under `$SEQSVM_DATA/suite`.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.diamond import all_against_all
from benchmarks.harness import verdict
from benchmarks.inputs import enzymes
from seqsvm.core.arrays import Indices
from seqsvm.core.items import Split
from seqsvm.data.dataset import Dataset
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.training.spec import Evaluation
from seqsvm.training.splits import lay_out_splits

_MAX_IDENTITY, _JUDGED_COVERAGE, _MOST_LEAKING = 0.3, 0.8, 0.02
_RUN = re.compile("N{8,}|Q{8,}")


def describe() -> Iterator[str]:
    rows = enzymes("all")
    sequences = [row["sequence"] for row in rows]
    dataset, relatives = _dataset(sequences, [row["label"] for row in rows]), _diamond_pairs(sequences)
    grouped, folds = lay_out_splits(dataset, Evaluation(max_identity=_MAX_IDENTITY), seed=0)
    assert grouped.groups is not None
    sizes, leaking = np.bincount(grouped.groups), _share_leaking(relatives, folds)
    at_random = _share_leaking(relatives, lay_out_splits(dataset, Evaluation(), seed=0)[1])
    yield (
        f"With max_identity {_MAX_IDENTITY}, the {len(sequences):,} enzymes form {len(sizes):,} groups, the "
        f"largest of {sizes.max()}. Test proteins with a DIAMOND hit in their training side at over "
        f"{_MAX_IDENTITY:.0%} identity and {_JUDGED_COVERAGE:.0%} coverage of both: {leaking:.2%}, against "
        f"{at_random:.1%} in random folds. Under {_MOST_LEAKING:.0%}: {verdict(leaking < _MOST_LEAKING)}."
    )

    random = np.random.default_rng(0)
    strangers = [
        _only_runs(row["sequence"], random) for row in enzymes("yeast") if _RUN.search(row["sequence"])
    ]
    dataset = _dataset(strangers, [str(row % 2) for row in range(len(strangers))])
    for evaluation in (Evaluation(max_identity=_MAX_IDENTITY), Evaluation(group_similar=True)):
        groups = lay_out_splits(dataset, evaluation, seed=0)[0].groups
        assert groups is not None
        joins = len(groups) - len(np.unique(groups))
        yield (
            f"Of {len(strangers)} yeast proteins, each shuffled but for its runs of N and Q, "
            f"{evaluation!r} joins {joins}. None: {verdict(not joins)}."
        )


def _dataset(sequences: list[str], labels: list[str]) -> Dataset:
    return load_dataset(DataSettings(train={"content": sequences, "label": labels}, task="multiclass"))


def _diamond_pairs(sequences: Sequence[str]) -> Indices:
    """(pairs, 2): the rows of each query and subject that are too close to be on opposite sides."""
    hits = all_against_all(sequences, "pident", "qcovhsp", "scovhsp")
    close = (hits[:, 2] > 100 * _MAX_IDENTITY) & (hits[:, 3:].min(axis=1) >= 100 * _JUDGED_COVERAGE)
    return hits[close, :2].astype(int)


def _share_leaking(pairs: Indices, folds: Sequence[Split]) -> float:
    queries, subjects = pairs.T
    across = [queries[np.isin(queries, fold.test) & np.isin(subjects, fold.train)] for fold in folds]
    return len(np.unique(np.concatenate(across))) / sum(len(fold.test) for fold in folds)


def _only_runs(sequence: str, random: np.random.Generator) -> str:
    """The sequence with its runs in place and the rest shuffled, so that it is related to nothing."""
    letters, moved = np.array(list(sequence)), np.ones(len(sequence), bool)
    for run in _RUN.finditer(sequence):
        moved[run.start() : run.end()] = False
    letters[moved] = random.permutation(letters[moved])
    return "".join(letters)
