"""Timing each model's own stages and learner on samples of its training set."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.gram.fill import gram_matrix
from seqsvm.learners.miniature import each_category_standing_for
from seqsvm.training.forecast.growth import Growth, Parabola, PowerLaw
from seqsvm.training.forecast.samples import class_growth
from seqsvm.training.gram_store import GramStore
from seqsvm.training.inputs import ComputedInputs
from seqsvm.training.jobs import PlannedModel
from seqsvm.training.route import RouteKind
from seqsvm.training.stage_results import StageResults
from seqsvm.training.trainer import train_model, train_to_save
from seqsvm.training.training_set import TrainingSet

# Of the run's time, for one piece of work on one sample. Only a large sample shows a matrix's square law.
_SHARE_FOR_TRAINING, _SHARE_FOR_A_MATRIX = 0.04, 0.06
_LITTLE_TIME = 0.25  # seconds
_MOST_FOR_A_MATRIX = 4000
_ITEMS_PER_LANDMARK = 8  # at least; with all of a sample as landmarks, any kernel would seem of low rank
_POWER_ON_ROWS = 1.2  # a little over linear, as more items leave the processor's caches


def reads_kernel_values(model: PlannedModel) -> bool:
    """Whether it is rehearsed on a Gram matrix, whose own time is taken apart."""
    return model.route.kind in (RouteKind.WHOLE_MATRIX, RouteKind.KERNEL_ROWS)


def _training_growth(model: PlannedModel) -> Growth:
    needs, by_classes = model.route.learner.needs(), class_growth(model.final.training_set.target)
    if needs.landmarks and by_classes:
        # Each class is finished on most of a sample but on few of all the items, so time follows the classes.
        return PowerLaw(_POWER_ON_ROWS, usual_power=by_classes)
    if model.route.kind is RouteKind.LINEAR_SOLVER and by_classes:
        # A small class is solved on its hard negatives, so more items cost it little.
        return PowerLaw(_POWER_ON_ROWS + by_classes / 2, usual_power=2 - by_classes)
    if not reads_kernel_values(model):
        return PowerLaw(_POWER_ON_ROWS + by_classes / 2)
    if needs.own_matrices:  # which it factorises
        return PowerLaw(3, usual_power=2.5)
    return PowerLaw(2) if needs.single_pass else PowerLaw(2.3, usual_power=2)


def _in_miniature(whole: TrainingSet, positions: Indices) -> TrainingSet:
    """A sample at the first rows of its own inputs. It is tuned on as many inner folds as the whole."""
    enough = whole.enough_scored and whole.enough_scored * len(positions) // len(whole.rows)
    rows = np.arange(len(positions))
    return replace(whole.take(positions), rows=rows, enough_scored=enough, stands_for=whole.target)


@dataclass(frozen=True, eq=False)
class _Sample:
    positions: Indices
    results: StageResults
    store: GramStore
    run_seconds: float
    """How long the whole run is thought to be."""

    def is_worth_timing(self, growth: Growth, share: float = _SHARE_FOR_TRAINING) -> bool:
        allowed = max(share * self.run_seconds, _LITTLE_TIME)
        return len(growth.timed) < 2 or growth.seconds(len(self.positions)) <= allowed


@contextmanager
def _only_a_trial() -> Iterator[None]:
    """A stage may fail on so few items. That must not end the run, which will meet any real fault itself."""
    with suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


class Rehearsal:
    """The times that have been taken so far. It reads no test item, and changes nothing that the run uses."""

    def __init__(self, models: Sequence[PlannedModel], results: StageResults) -> None:
        self._models, self._results = models, results
        self.matrices = {model.kernel.key: Parabola() for model in models if reads_kernel_values(model)}
        """Of filling a Gram matrix, by the kernel's key."""
        self.refitting = PowerLaw(_POWER_ON_ROWS)
        """Of fitting again, as each fold does, all the stages that learn from items."""
        self.training = {model.name: _training_growth(model) for model in models}
        """Of tuning and training each model on its input, by its name."""

    def time_on(self, positions: Indices, run_seconds: float) -> None:
        """Time on one more sample whatever would take little there beside a run of this length."""
        sample = _Sample(positions, self._results.excerpt(positions), GramStore(), run_seconds)
        if any(model.refits for model in self._models) and sample.is_worth_timing(self.refitting):
            with _only_a_trial():
                self.refitting.time(len(positions), lambda: self._refit(positions))
        for model in self._models:
            with _only_a_trial():
                has_input = not reads_kernel_values(model) or self._has_matrix(model, sample)
                if has_input and sample.is_worth_timing(self.training[model.name]):
                    self._time_training(model, sample)

    def _has_matrix(self, model: PlannedModel, sample: _Sample) -> bool:
        """It is computed and timed now, unless another model has done that or it would cost too much."""
        growth, size = self.matrices[model.kernel.key], len(sample.positions)
        if size in dict(growth.timed):
            return True
        if size > _MOST_FOR_A_MATRIX or not sample.is_worth_timing(growth, _SHARE_FOR_A_MATRIX):
            return False
        self._time_matrix(model, sample)
        return True

    def _refit(self, positions: Indices) -> None:
        fold = self._results.subset(positions, positions[:0])
        for model in self._models:
            fold.blank(model.final.spec.node)
            if model.route.kind is RouteKind.FEATURES:
                fold.features_for(model.final.spec.node)
            else:
                fold.points(model.kernel)

    def _time_matrix(self, model: PlannedModel, sample: _Sample) -> None:
        kernel, size = model.kernel, len(sample.positions)
        points = sample.results.points(kernel)
        dtype = model.route.float_type(points)

        def fill() -> None:
            points.drop_scratch()
            sample.store.keep(sample.results, kernel, gram_matrix(points, size, dtype))

        self.matrices[kernel.key].time(size, fill)

    def _time_training(self, model: PlannedModel, sample: _Sample) -> None:
        route, rows = model.route, np.arange(len(sample.positions))
        if reads_kernel_values(model):
            route = replace(
                route, kind=RouteKind.WHOLE_MATRIX, expendable=frozenset(), checks_eigenvalues=False
            )
        spec = model.final.spec.with_learner(route.learner.with_landmarks(len(rows) // _ITEMS_PER_LANDMARK))
        inputs = ComputedInputs(route, sample.results, sample.store)
        training_set = _in_miniature(model.population, sample.positions)
        typical = model.jobs[0]
        tested = rows[: max(len(rows) * len(typical.test) // len(typical.training_set.rows), 1)]
        train = train_model if model.folds else train_to_save  # whichever most of the time will go on

        def train_and_test() -> None:
            training = train(spec, training_set, inputs)
            for _ in training.learned.batches(inputs.of(training.node), tested):
                pass

        categories = len(training_set.target.categories)
        if training_set.target.task.classifies and not categories:
            return
        with each_category_standing_for(len(model.final.columns) / max(categories, 1)):
            self.training[model.name].time(len(rows), train_and_test)
