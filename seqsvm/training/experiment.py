"""Training every model on every split, and then on all the training data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core import memory
from seqsvm.core.executor import spread
from seqsvm.core.items import Split
from seqsvm.core.progress import note, step, warn
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut
from seqsvm.gram.sources import GramSource
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Predictor
from seqsvm.training.forecast.early import EarlyCheck
from seqsvm.training.forecast.peak import CODE_BYTES
from seqsvm.training.gram_store import GramStore
from seqsvm.training.held_out import HeldOutCollector, SplitPrediction
from seqsvm.training.inputs import ComputedInputs, Inputs
from seqsvm.training.jobs import PlannedModel, SplitJob
from seqsvm.training.plan import plan_routes, refuse_what_cannot_fit
from seqsvm.training.route import Route, RouteKind
from seqsvm.training.search.searcher import search_mixes
from seqsvm.training.sizes import ScoreSizes
from seqsvm.training.spec import Evaluation, ModelSpec
from seqsvm.training.splits import has_test_set, training_set_of, training_size
from seqsvm.training.stage_results import StageResults
from seqsvm.training.trainer import Training, as_predictor, train_model, train_to_save


@dataclass(frozen=True, eq=False)
class ModelRun:
    """One model's part of a run."""

    spec: ModelSpec
    """With its solver decided and its mixes chosen."""
    held_out: HeldOut
    training: Training
    """Of the model that is saved."""
    predictor: Predictor
    trained_on: int
    """How many items it learned from."""
    was_sampled: bool
    """Whether those were only some of the training items, because of its `most_items`."""


class Experiment:
    """The models of one run. Making it chooses their kernels and plans their routes; `run` trains them."""

    def __init__(
        self,
        specs: Sequence[ModelSpec],
        dataset: Dataset,
        splits: Sequence[Split],
        evaluation: Evaluation,
        seed: int,
    ) -> None:
        self._dataset, self._splits = dataset, splits
        self.results = StageResults(dataset.items, training_size(dataset, splits))
        self._store = GramStore()
        refuse_what_cannot_fit(specs, self.results.training)

        train, test = np.split(np.arange(len(dataset.items)), [self.results.training])
        everything = Split("all", train, test)
        all_splits = [everything] if has_test_set(splits) else [*splits, everything]
        columns, training_sets = zip(
            *(training_set_of(dataset, split, evaluation, seed) for split in all_splits), strict=True
        )
        self.scores = ScoreSizes.of(specs, dataset, splits)
        early = EarlyCheck(dataset.items, self.results.training, self.scores)
        with early.giving_the_whole_figure(specs):
            by_split = search_mixes(specs, dataset.items, training_sets, seed)
        early.refuse_too_many_features(by_split[-1])
        by_model = [[versions[place] for versions in by_split] for place in range(len(specs))]
        beside = [CODE_BYTES + size for size in self.scores.while_training]
        routes = plan_routes(by_model, self.results, beside=beside)

        self.models: list[PlannedModel] = []
        """Those that are yet to be trained."""
        for versions, route in zip(by_model, routes, strict=True):
            held_out = HeldOutCollector(dataset.target, splits)
            jobs = [
                SplitJob(
                    spec.with_learner(route.learner),
                    training_set.sample(spec.most_items),
                    known,
                    split.test,
                    held_out.keeper(split.test, known),
                )
                for spec, training_set, known, split in zip(
                    versions, training_sets, columns, all_splits, strict=True
                )
            ]
            self.models.append(PlannedModel(route, jobs[:-1], jobs[-1], held_out))
        self.routes = {model.name: model.route for model in self.models}
        self.specs = [spec.with_learner(route.learner) for spec, route in zip(specs, routes, strict=True)]
        """As the pipeline wrote them, but with their solvers decided."""
        self.final_specs = [model.final.spec for model in self.models]
        """Of the models that will be saved, with their mixes."""

    def run(self, with_curve: bool = False) -> Iterator[ModelRun]:
        """Each model in turn. Its matrices are held until the next is asked for.

        With `with_curve`, the first model gets a learning curve if it has a whole Gram matrix.
        """
        with_curve = with_curve and self.models[0].route.kind is RouteKind.WHOLE_MATRIX
        for name, route in self.routes.items():
            if route.description:
                note(f"{name} {route.description}")
        self._refit_for_each_split([model for model in self.models if model.refits])
        while self.models:
            self._keep_only_what_is_needed()
            if self.models[0].folds and not self.models[0].refits:
                self._share_between_splits(self.models[0])
            yield self._train_final_model(self.models.pop(0), with_curve)
            with_curve = False
        self._keep_only_what_is_needed()

    def gram_source(self, model: Node) -> GramSource | None:
        """The kernel values that a model was trained on, if it reads a kernel."""
        source = self._inputs(self.routes[model.name], self.results).of(model)
        return source if isinstance(source, GramSource) else None

    def _keep_only_what_is_needed(self) -> None:
        wanted = {key for model in self.models for key in model.stage_keys()}
        self.results.keep_only(wanted)
        self._store.keep_only(self.results, wanted)
        memory.give_back()

    def _refit_for_each_split(self, models: Sequence[PlannedModel]) -> None:
        """Cross-validate the models whose stages differ between folds. They share each fold's results."""
        if not models:
            return
        title = f"{', '.join(model.name for model in models)}: {self._splits_in_words()}"
        with step(title, len(self._splits) * len(models)) as advance:
            for number, split in enumerate(self._splits):
                results = self.results.subset(split.train, split.test)
                test = np.arange(results.training, len(results.items))
                for model in models:
                    job = model.folds[number]
                    rows = np.searchsorted(split.train, job.training_set.rows)
                    job = replace(job, training_set=job.training_set.at(rows), test=test)
                    inputs = self._inputs(replace(model.route, expendable=frozenset()), results)
                    model.held_out.add(number, _run_split(inputs, job))
                    advance(1)
                self._store.keep_only(results, ())
                self._keep_only_what_is_needed()

    def _share_between_splits(self, model: PlannedModel) -> None:
        """Cross-validate a model whose stages are computed once, for all the items."""
        spec, jobs, computed = model.final.spec, model.folds, self._inputs(model.route, self.results)
        inputs = computed.fixed(spec.node) if spec.has_fixed_inputs else computed
        with step(f"{model.name}: {self._splits_in_words()}", len(jobs)) as advance:
            if spec.has_fixed_inputs and model.route.runs_folds_at_once(len(jobs[0].columns)):
                for number, prediction in enumerate(spread(_run_split, inputs, jobs)):
                    model.held_out.add(number, prediction)
                return
            for number, job in enumerate(jobs):
                model.held_out.add(number, _run_split(inputs, job))
                advance(1)

    def _train_final_model(self, model: PlannedModel, with_curve: bool) -> ModelRun:
        """Train the model to save: on the training set, or after cross-validation on everything."""
        job, route, name = model.final, model.route, model.name
        spec, inputs = job.spec, self._inputs(route, self.results)
        if spec.has_fixed_inputs:
            inputs.of(spec.node)  # now, so that its stages are announced and timed by themselves
        trained_on = len(job.training_set.rows)
        work = "tuning and training" if spec.tune else "training"
        with step(f"{name}: {work} on {count(trained_on, 'item')}"):
            training = train_to_save(spec, job.training_set, inputs, with_curve)
            if not model.folds:
                model.held_out.add(0, _test(training, inputs, job))
        model.held_out.warn(name, training.remarks.warnings)
        if route.kind not in (RouteKind.FEATURES, RouteKind.WHOLE_MATRIX):
            training.remarks.notes.append(f"It {route.description}.")
        if was_sampled := bool(job.training_set.population):
            training.remarks.notes.append(
                f"It learned from a random {trained_on:,} of the {self.results.training:,} training items; "
                "to use more, raise its `most_items`."
            )
        self._warn_of_blank_items(training.node)
        predictor = as_predictor(training, inputs, self._dataset.reading)
        return ModelRun(spec, model.held_out.predictions(), training, predictor, trained_on, was_sampled)

    def _inputs(self, route: Route, results: StageResults) -> ComputedInputs:
        return ComputedInputs(route, results, self._store)

    def _warn_of_blank_items(self, model: Node) -> None:
        if names := [self._dataset.items.ids[row] for row in np.flatnonzero(self.results.blank(model))]:
            warn(
                f"No features were found in {count(len(names), 'item')} (empty, too short, or with no known "
                f"word); such items get no label: {first_few(names)}"
            )

    def _splits_in_words(self) -> str:
        return count(len(self._splits), self._dataset.target.task.split_noun)


def _run_split(inputs: Inputs, job: SplitJob) -> SplitPrediction:
    return _test(train_model(job.spec, job.training_set, inputs), inputs, job)


def _test(training: Training, inputs: Inputs, job: SplitJob) -> SplitPrediction:
    if not len(job.test):
        return SplitPrediction([], training.remarks.warnings)
    blank = inputs.blank(training.node)[job.test]
    batches = training.learned.batches(inputs.of(training.node), job.test, blank)
    return job.keeper.keep(batches, training.remarks.warnings)
