"""Training every model on every split, and then on all the training data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core.arrays import Indices
from seqsvm.core.executor import spread
from seqsvm.core.items import Split
from seqsvm.core.progress import note, step, warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.gram.sources import GramSource
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.training.gram_store import GramStore
from seqsvm.training.held_out import HeldOutCollector, SplitPrediction
from seqsvm.training.inputs import ComputedInputs, Inputs
from seqsvm.training.plan import Route, RouteKind, plan_routes
from seqsvm.training.spec import Evaluation, ModelSpec
from seqsvm.training.splits import has_test_set, training_size
from seqsvm.training.stage_results import StageResults
from seqsvm.training.trainer import Training, as_predictor, train_model
from seqsvm.training.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class ModelRun:
    """One model's part of a run."""

    spec: ModelSpec
    """With its solver decided."""
    held_out: HeldOut
    training: Training
    """Of the model that is saved."""
    predictor: Predictor


@dataclass(frozen=True, eq=False)
class _SplitJob:
    spec: ModelSpec
    training_set: TrainingSet
    columns: Indices
    """Which of the dataset's categories the training set has."""
    test: Indices


@dataclass(frozen=True, eq=False)
class _PlannedModel:
    spec: ModelSpec
    route: Route
    held_out: HeldOutCollector


class Experiment:
    """The models of one run. Making it plans their routes, and `run` trains them."""

    def __init__(
        self,
        specs: Sequence[ModelSpec],
        dataset: Dataset,
        splits: Sequence[Split],
        evaluation: Evaluation,
        seed: int,
    ) -> None:
        self._dataset, self._splits, self._evaluation, self._seed = dataset, splits, evaluation, seed
        self.results = StageResults(dataset.items, training_size(dataset, splits))
        self._store = GramStore()
        routes = plan_routes(specs, self.results)
        self.routes = {spec.node.name: route for spec, route in zip(specs, routes, strict=True)}
        self.specs = [spec.with_learner(route.learner) for spec, route in zip(specs, routes, strict=True)]

    def run(self) -> Iterator[ModelRun]:
        """Each model in turn. Its matrices are held until the next is asked for."""
        for name, route in self.routes.items():
            if route.description:
                note(f"{name} {route.description}")
        target, cross_validates = self._dataset.target, not has_test_set(self._splits)
        waiting = [
            _PlannedModel(spec, self.routes[spec.node.name], HeldOutCollector(target, self._splits))
            for spec in self.specs
        ]
        if cross_validates:
            self._refit_for_each_split([model for model in waiting if model.spec.learns_from_items])
        while waiting:
            model = waiting.pop(0)
            if cross_validates and not model.spec.learns_from_items:
                self._share_between_splits(model)
            yield self._train_final_model(model)
            wanted = {node.key for later in waiting for node in later.spec.node.walk()}
            self.results.keep_only(wanted)
            self._store.keep_only(self.results, wanted)

    def gram_source(self, model: Node) -> GramSource | None:
        """The kernel values that a model was trained on, if it reads a kernel."""
        source = self._inputs(self.routes[model.name], self.results).of(model)
        return source if isinstance(source, GramSource) else None

    def _refit_for_each_split(self, models: Sequence[_PlannedModel]) -> None:
        """Cross-validate the models whose features learn from items. They share each split's features."""
        if not models:
            return
        title = f"{', '.join(model.spec.node.name for model in models)}: {self._splits_in_words()}"
        with step(title, len(self._splits) * len(models)) as advance:
            for number, split in enumerate(self._splits):
                results = self.results.subset(split.train, split.test)
                rows, test = np.split(np.arange(len(results.items)), [results.training])
                for model in models:
                    inputs = self._inputs(replace(model.route, expendable=frozenset()), results)
                    model.held_out.add(number, _run_split(inputs, self._job(model.spec, split, rows, test)))
                    advance(1)
                self._store.keep_only(results, ())

    def _share_between_splits(self, model: _PlannedModel) -> None:
        """Cross-validate a model whose stages are computed once, for all the items."""
        spec, computed = model.spec, self._inputs(model.route, self.results)
        inputs = computed.fixed(spec.node) if spec.has_fixed_inputs else computed
        jobs = [self._job(spec, split, split.train, split.test) for split in self._splits]
        with step(f"{spec.node.name}: {self._splits_in_words()}", len(jobs)) as advance:
            if spec.has_fixed_inputs and model.route.runs_folds_at_once(len(jobs[0].columns)):
                for number, prediction in enumerate(spread(_run_split, inputs, jobs)):
                    model.held_out.add(number, prediction)
                return
            for number, job in enumerate(jobs):
                model.held_out.add(number, _run_split(inputs, job))
                advance(1)

    def _train_final_model(self, model: _PlannedModel) -> ModelRun:
        """Train the model to save: on the training set, or after cross-validation on everything."""
        spec, route, name = model.spec, model.route, model.spec.node.name
        inputs = self._inputs(route, self.results)
        rows, test = np.split(np.arange(len(self.results.items)), [self.results.training])
        job = self._job(spec, Split("all", rows, test), rows, test)
        if spec.has_fixed_inputs:
            inputs.of(spec.node)  # now, so that its stages are announced and timed by themselves
        work = "tuning and training" if spec.tune else "training"
        with step(f"{name}: {work} on {count(len(rows), 'item')}"):
            training = train_model(spec, job.training_set, inputs)
            if has_test_set(self._splits):
                model.held_out.add(0, _test(training, inputs, job))
        model.held_out.warn(name, training.remarks.warnings)
        if route.kind in (RouteKind.KERNEL_ROWS, RouteKind.LINEAR_SOLVER):
            training.remarks.notes.append(f"It {route.description}.")
        self._warn_of_blank_items(training.node)
        predictor = as_predictor(training, inputs, self._dataset.reading)
        return ModelRun(spec, model.held_out.predictions(), training, predictor)

    def _inputs(self, route: Route, results: StageResults) -> ComputedInputs:
        return ComputedInputs(route, results, self._store)

    def _job(self, spec: ModelSpec, split: Split, rows: Indices, test: Indices) -> _SplitJob:
        """`rows` and `test` are the split's items as the learner's inputs number them."""
        dataset = self._dataset
        target = dataset.target.take(split.train)
        if split.category is None:
            columns, target = target.present(), target.task.training_target(target)
        else:
            columns = np.array([split.category])
            target = target.only(columns)
        groups = None if dataset.groups is None else dataset.groups[split.train]
        positive, inner_folds = dataset.settings.positive, self._evaluation.inner_folds
        return _SplitJob(
            spec, TrainingSet(rows, target, groups, positive, inner_folds, self._seed), columns, test
        )

    def _warn_of_blank_items(self, model: Node) -> None:
        if names := [self._dataset.items.ids[row] for row in np.flatnonzero(self.results.blank(model))]:
            warn(
                f"No features were found in {count(len(names), 'item')} (empty, too short, or with no known "
                f"word); such items get no label: {first_few(names)}"
            )

    def _splits_in_words(self) -> str:
        return count(len(self._splits), "fold" if self._splits[0].category is None else "task")


def _run_split(inputs: Inputs, job: _SplitJob) -> SplitPrediction:
    return _test(train_model(job.spec, job.training_set, inputs), inputs, job)


def _test(training: Training, inputs: Inputs, job: _SplitJob) -> SplitPrediction:
    prediction = None
    if len(job.test):
        blank = inputs.blank(training.node)[job.test]
        prediction = training.learned.predict_rows(inputs.of(training.node), job.test, blank)
    return SplitPrediction(job.columns, prediction, training.remarks.warnings)
