"""The search for each training set of a run."""

from collections.abc import Sequence

import numpy as np

from seqsvm.core.arrays import Floats
from seqsvm.core.errors import Error
from seqsvm.core.items import Items
from seqsvm.core.memory import reserve
from seqsvm.core.progress import step, without_warnings
from seqsvm.core.wording import count
from seqsvm.evaluation.mixes import Candidate, Mix
from seqsvm.model.graph import BYTES_PER_LETTER, Node
from seqsvm.tasks.base import Target
from seqsvm.training.gram_store import GramStore
from seqsvm.training.kernel_weights import searched_sums
from seqsvm.training.plan import MOST_FOR_MATRIX
from seqsvm.training.search.candidates import LeftOut, Scaled, Trial
from seqsvm.training.search.families import Families
from seqsvm.training.search.greedy import select_mix
from seqsvm.training.search.leave_later_out import LeaveLaterOut
from seqsvm.training.search.leave_out import LeaveGroupOut
from seqsvm.training.search.sample import draw_sample
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults
from seqsvm.training.training_set import TrainingSet

_INDEFINITE = "it is too far from positive semi-definite"
_TOO_SLOW = f"on over {MOST_FOR_MATRIX:,} items it gains too little to do without the linear solver"
_GAIN_WORTH_A_SLOW_ROUTE = 0.1  # as a share of the way to a perfect score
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
    is_large = max(len(each.rows) for each in training_sets) > MOST_FOR_MATRIX  # alike for all the folds
    found = []
    # What a stage would warn of in a sample, it says again of all the items if it is chosen.
    with step(f"{', '.join(searched)}: trying {candidates}", len(samples)) as advance, without_warnings():
        for training_set, sample in zip(training_sets, samples, strict=True):
            results = pool
            if len(sample.rows) < len(pooled_rows):
                results = pool.subset(np.searchsorted(pooled_rows, sample.rows), sample.rows[:0])
            trial = Trial(items.take(training_set.rows), results, store)
            found.append(_with_mixes(specs, trial, sample, is_large))
            if results is not pool:
                store.keep_only(results, ())
            advance(1)
    return found


def _with_mixes(
    specs: Sequence[ModelSpec], trial: Trial, sample: TrainingSet, is_large: bool
) -> list[ModelSpec]:
    """Models that read the same sum share its mix."""
    mixes: dict[str, Mix] = {}
    resolved = []
    for spec in specs:
        while sums := searched_sums(spec.node):  # inner ones first
            kernel = sums[0]
            if kernel.name not in mixes:
                readers = [
                    each.node for each in specs if kernel.name in (node.name for node in each.node.walk())
                ]
                mixes[kernel.name] = _choose_mix(kernel, readers, trial, sample, is_large)
            spec = spec.with_mix(mixes[kernel.name])
        resolved.append(spec)
    return resolved


def _choose_mix(
    kernel: Node, readers: Sequence[Node], trial: Trial, sample: TrainingSet, is_large: bool
) -> Mix:
    """The best mix that suits the models which read it."""
    size = 4 * len(sample.rows) ** 2 * (len(kernel.inputs) + _WORKING_MATRICES)
    size += BYTES_PER_LETTER * trial.sample.items.letters()
    reserve(size, f"comparing the candidates of {kernel.name}", "use `preset: quick`, or give its weights")
    linear = next((model.name for model in readers if model.learner.takes_rows), None)
    tried, left_out = _try_candidates(kernel, trial, linear, is_large)
    mix = _best_mix(kernel, tried, left_out, sample)

    explicit = {name: scaled for name, scaled in tried.items() if scaled.explicit}
    loses_solver = any(part.name not in explicit for part in mix.chosen)
    if is_large and explicit and loses_solver and any(model.learner.may_take_rows for model in readers):
        too_slow = dict.fromkeys(tried.keys() - explicit.keys(), _TOO_SLOW)
        quicker = _best_mix(kernel, explicit, left_out | too_slow, sample)
        if mix.score - quicker.score < _GAIN_WORTH_A_SLOW_ROUTE * (1 - quicker.score):
            return quicker
    return mix


def _try_candidates(
    kernel: Node, trial: Trial, linear_model: str | None, is_large: bool
) -> tuple[dict[str, Scaled], dict[str, str]]:
    """The matrices of the candidates that suit the data, and the reasons why the others do not."""
    tried, left_out = {}, {}
    for part in kernel.inputs:
        try:
            scaled = trial.matrix_of(part, holds_all_counts=is_large or linear_model is not None)
        except LeftOut as reason:
            left_out[part.name] = str(reason)
            continue
        if linear_model and not scaled.explicit:
            left_out[part.name] = f"{linear_model} uses the linear solver, and that needs explicit features"
        else:
            tried[part.name] = scaled
    if not tried:
        reasons = "; ".join(f"{name}, because {reason}" for name, reason in left_out.items())
        raise Error(f"every candidate of {kernel.name} was left out: {reasons}")
    return tried, left_out


def _cross_validation(
    sample: TrainingSet, families: Families | None
) -> tuple[Target, LeaveGroupOut | LeaveLaterOut]:
    """The answers to predict, and what predicts them.

    Times or groups say what new items will be like. Without them, a new sequence may or may not have a
    relative among the training items, so each is predicted twice: with its family's help, and without.
    """
    target = sample.target
    if sample.has_folds_by_time:
        return sample.scored_target, LeaveLaterOut(target.values, sample.folds)
    if sample.groups is not None or families is None:
        return target, LeaveGroupOut(target.values, sample.groups)
    twice = target.take(np.tile(np.arange(len(target)), 2))
    return twice, LeaveGroupOut(target.values, None, families.groups())


def _best_mix(kernel: Node, tried: dict[str, Scaled], left_out: dict[str, str], sample: TrainingSet) -> Mix:
    families = next((scaled.families for scaled in tried.values() if scaled.families is not None), None)
    truth, folds = _cross_validation(sample, families)
    criterion = truth.task.smooth_criterion(truth)

    def score(matrix: Floats, penalty: float) -> float:
        predictions = folds.predict(matrix, penalty)
        return -np.inf if predictions is None else criterion.of(predictions)

    selection = select_mix([scaled.matrix for scaled in tried.values()], score)
    candidates = {name: Candidate(name, left_out=reason) for name, reason in left_out.items()}
    for (name, scaled), alone, share in zip(tried.items(), selection.alone, selection.shares, strict=True):
        if np.isfinite(alone):
            # Further digits are rounding, which can differ with the route that a matrix took.
            weight = float(f"{share / scaled.variance:.3g}")
            candidates[name] = Candidate(name, alone, float(share), weight)
        elif share:
            raise Error(f"{kernel.name} cannot use {name}, because {_INDEFINITE}; wrap it in a `repair`")
        else:
            candidates[name] = Candidate(name, left_out=_INDEFINITE)
    in_order = tuple(candidates[part.name] for part in kernel.inputs)
    return Mix(kernel.name, in_order, criterion.name, selection.score, len(sample.rows))
