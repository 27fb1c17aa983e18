"""The search for each training set of a run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step, without_warnings
from seqsvm.core.wording import count
from seqsvm.evaluation.mixes import Candidate, Mix
from seqsvm.model.graph import Node
from seqsvm.training.gram_store import GramStore
from seqsvm.training.kernel_weights import searched_sums
from seqsvm.training.plan import MOST_FOR_MATRIX
from seqsvm.training.search.candidates import LeftOut, Scaled, Trial
from seqsvm.training.search.greedy import select_mix
from seqsvm.training.search.leave_out import LeaveGroupOut
from seqsvm.training.search.sample import draw_sample
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults
from seqsvm.training.training_set import TrainingSet

_INDEFINITE = "it is too far from positive semi-definite"
_WORKING_MATRICES = 6  # on two threads, each with a mix, a term of it and a factor


def search_mixes(
    specs: Sequence[ModelSpec], items: Items, training_sets: Sequence[TrainingSet], seed: int
) -> list[list[ModelSpec]]:
    """For each training set, the models with a mix in place of every `weights: search`.

    The training sets' rows are those of `items`. Stages are computed for the samples alone, so a candidate
    that gets no weight is never computed for all the items.
    """
    searched = {node.name: node for spec in specs for node in searched_sums(spec.node)}
    if not searched:
        return [list(specs) for _ in training_sets]
    priority = np.random.default_rng(seed).permutation(max(int(each.rows[-1]) for each in training_sets) + 1)
    samples = [each.take(draw_sample(each.target, priority[each.rows], seed)) for each in training_sets]
    pooled_rows = np.unique(np.concatenate([sample.rows for sample in samples]))
    pool, store = StageResults(items.take(pooled_rows), len(pooled_rows)), GramStore()
    candidates = count(sum(len(node.inputs) for node in searched.values()), "candidate")
    found = []
    # What a stage would warn of in a sample, it says again of all the items if it is chosen.
    with step(f"{', '.join(searched)}: trying {candidates}", len(samples)) as advance, without_warnings():
        for training_set, sample in zip(training_sets, samples, strict=True):
            results = pool
            if len(sample.rows) < len(pooled_rows):
                results = pool.subset(np.searchsorted(pooled_rows, sample.rows), sample.rows[:0])
            trial = Trial(items.take(training_set.rows), results, store, _why_features(specs, training_set))
            found.append(_with_mixes(specs, trial, sample))
            if results is not pool:
                store.keep_only(results, ())
            advance(1)
    return found


def _why_features(specs: Sequence[ModelSpec], training_set: TrainingSet) -> str:
    """If a searched kernel must have explicit features, why."""
    for spec in specs:
        if searched_sums(spec.node) and spec.node.learner.takes_rows:
            return f"{spec.node.name} uses the linear solver"
    if len(training_set.rows) > MOST_FOR_MATRIX:
        return f"over {MOST_FOR_MATRIX:,} items are best left to the linear solver"
    return ""


def _with_mixes(specs: Sequence[ModelSpec], trial: Trial, sample: TrainingSet) -> list[ModelSpec]:
    """Models that read the same sum share its mix."""
    mixes: dict[str, Mix] = {}
    resolved = []
    for spec in specs:
        while sums := searched_sums(spec.node):  # inner ones first
            if sums[0].name not in mixes:
                mixes[sums[0].name] = _choose_mix(sums[0], trial, sample)
            spec = spec.with_mix(mixes[sums[0].name])
        resolved.append(spec)
    return resolved


def _choose_mix(kernel: Node, trial: Trial, sample: TrainingSet) -> Mix:
    size = 4 * len(sample.rows) ** 2 * (len(kernel.inputs) + _WORKING_MATRICES)
    reserve(size, f"comparing the candidates of {kernel.name}", "use `preset: quick`, or give its weights")
    tried, left_out = _try_candidates(kernel, trial)
    criterion = sample.target.task.smooth_criterion(sample.target)
    folds = LeaveGroupOut(sample.target.values, sample.groups)

    def score(matrix: Floats, penalty: float) -> float:
        predictions = folds.predict(matrix, penalty)
        return -np.inf if predictions is None else criterion.of(predictions)

    selection = select_mix([scaled.matrix for scaled in tried.values()], score)
    candidates = {name: Candidate(name, left_out=reason) for name, reason in left_out.items()}
    for (name, scaled), alone, share in zip(tried.items(), selection.alone, selection.shares, strict=True):
        # Further digits are rounding, which can differ with the route that a matrix took.
        weight = float(f"{share / scaled.variance:.3g}")
        if np.isfinite(alone):
            candidates[name] = Candidate(name, alone, float(share), weight)
        elif share:
            raise Error(f"{kernel.name} cannot use {name}, because {_INDEFINITE}; wrap it in a `repair`")
        else:
            candidates[name] = Candidate(name, left_out=_INDEFINITE)
    in_order = tuple(candidates[part.name] for part in kernel.inputs)
    return Mix(kernel.name, in_order, criterion.name, selection.score, len(sample.rows))


def _try_candidates(kernel: Node, trial: Trial) -> tuple[dict[str, Scaled], dict[str, str]]:
    """The matrices of the candidates that suit the data, and the reasons why the others do not."""
    tried, left_out = {}, {}
    for part in kernel.inputs:
        try:
            tried[part.name] = trial.matrix_of(part)
        except LeftOut as reason:
            left_out[part.name] = str(reason)
    if tried:
        return tried, left_out
    if trial.needs_features:  # a kernel with none is slower, but better than no kernel
        return _try_candidates(kernel, replace(trial, needs_features=""))
    reasons = "; ".join(f"{name}, because {reason}" for name, reason in left_out.items())
    raise Error(f"every candidate of {kernel.name} was left out: {reasons}")
