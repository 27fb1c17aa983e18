"""Running every model on every split, and then on all the data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from seqsvm.core.arrays import Indices, Mask
from seqsvm.core.executor import spread
from seqsvm.core.items import Split
from seqsvm.core.progress import note, step, warn
from seqsvm.core.threads import spans
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.evaluation.results import HeldOut, Projection
from seqsvm.gram.sources import GramSource, LazyGram
from seqsvm.model.graph import Node
from seqsvm.model.predictor import Learned, Predictor, joined
from seqsvm.runs.plot_data import project
from seqsvm.tasks.base import Target
from seqsvm.training.held_out import HeldOutCollector, SplitPrediction
from seqsvm.training.out_of_fold import present, trainable
from seqsvm.training.routes import Route, inputs_for, plan_routes, precision
from seqsvm.training.spec import Evaluation, ModelSpec
from seqsvm.training.trainer import Trained, Trainer, TrainingSet, side_by_side
from seqsvm.training.workspace import Workspace


@dataclass(frozen=True, eq=False)
class ModelRun:
    spec: ModelSpec
    """With its solver decided."""
    predictions: HeldOut
    trained: Trained
    predictor: Predictor


@dataclass(frozen=True, eq=False)
class _SplitJob:
    spec: ModelSpec
    lesson: TrainingSet
    columns: Indices
    """Which of the dataset's categories the lesson has."""
    test: Indices
    blank: Mask | None = None
    """Which test items have no features, if that is known before training."""


class Experiment:
    def __init__(self, dataset: Dataset, splits: Sequence[Split], evaluation: Evaluation, seed: int) -> None:
        self.dataset, self.splits, self.evaluation, self.seed = dataset, splits, evaluation, seed
        self.has_test_set = has_test_set(splits)
        self.whole = whole_workspace(dataset, splits)
        self.projection: Projection | None = None
        """Of the first kernel machine's kernel, once `run` has ended."""
        self._routes: dict[str, Route] = {}

    def run(self, specs: Sequence[ModelSpec]) -> list[ModelRun]:
        self._routes = routes = plan_routes([spec.node for spec in specs], self.whole)
        for name, route in routes.items():
            note(f"{name} {route.reason}")
        specs = [replace(r, node=routes[r.node.name].node) if r.node.name in routes else r for r in specs]
        held_out = {spec: HeldOutCollector(self.dataset.target, self.splits) for spec in specs}
        if not self.has_test_set:
            self._refit_for_each_split({r: held_out[r] for r in specs if r.node.learns_from_items})
        outcomes = []
        for position, spec in enumerate(specs):
            later = [other.node for other in specs[position + 1 :]]
            self.whole.last_use = _read_once(spec, later)
            if not self.has_test_set and not spec.node.learns_from_items:
                self._share_between_splits(spec, held_out[spec])
            outcomes.append(self._finish(spec, held_out.pop(spec)))
            self.whole.keep_only(later)
        return outcomes

    def _refit_for_each_split(self, held_out: dict[ModelSpec, HeldOutCollector]) -> None:
        """Models whose features learn from items. They share each split's features and matrices."""
        if not held_out:
            return
        title = f"{', '.join(spec.node.name for spec in held_out)}: {self._splits_in_words()}"
        with step(title, len(self.splits) * len(held_out)) as advance:
            for number, split in enumerate(self.splits):
                part = self.whole.part(split.train, split.test)
                rows, test = np.split(np.arange(len(part.items)), [part.training])
                for spec, collected in held_out.items():
                    job = self._job(spec, split, rows, test)
                    collected.add(number, self._run_in(part, job)[1])
                    advance(1)
                self.whole.matrices.forget(part)

    def _share_between_splits(self, spec: ModelSpec, held_out: HeldOutCollector) -> None:
        """A model whose inputs are computed once, for all the items."""
        node = spec.node
        inputs = self._inputs(self.whole, node) if spec.has_fixed_inputs else None
        jobs = [self._job(spec, split, split.train, split.test) for split in self.splits]
        with step(f"{node.name}: {self._splits_in_words()}", len(jobs)) as advance:
            if spec.has_fixed_inputs and side_by_side(node, inputs, len(jobs[0].columns)):
                blank = self.whole.blank(node)
                verdicts = spread(_run_shared, inputs, [replace(job, blank=blank[job.test]) for job in jobs])
                for number, verdict in enumerate(verdicts):
                    held_out.add(number, verdict)
                return
            del inputs
            for number, job in enumerate(jobs):
                held_out.add(number, self._run_in(self.whole, job)[1])
                advance(1)

    def _finish(self, spec: ModelSpec, held_out: HeldOutCollector) -> ModelRun:
        """Train the model to save: on the training set, or after cross-validation on everything."""
        whole = self.whole
        rows, test = np.split(np.arange(len(whole.items)), [whole.training])
        job = self._job(spec, Split("all", rows, test), rows, test)
        if spec.has_fixed_inputs:
            self._inputs(whole, spec.node)  # so that its stages are announced and timed by themselves
        with step(
            f"{spec.node.name}: {'tuning and ' * bool(spec.tune)}training on {count(len(rows), 'item')}"
        ):
            trained, verdict = self._run_in(whole, job)
        if self.has_test_set:
            held_out.add(0, verdict)
        held_out.warn(spec.node.name, trained.remarks.warnings)
        if (route := self._routes.get(spec.node.name)) and not route.whole_matrix:
            trained.remarks.notes.append(f"It {route.reason}.")
        if route and not self.projection:
            self.projection = project(spec.node.inputs[0].name, self._inputs(whole, trained.node), self.seed)
        self._warn_of_blank_items(trained.node)
        return ModelRun(spec, held_out.predictions(), trained, self._predictor(trained, job.lesson.target))

    def _job(self, spec: ModelSpec, split: Split, rows: Indices, test: Indices) -> _SplitJob:
        """`rows` and `test` are the split's items as the learner's inputs number them."""
        dataset = self.dataset
        target = dataset.target.take(split.train)
        columns = present(target) if split.category is None else np.array([split.category])
        lesson = TrainingSet(
            rows,
            trainable(target) if split.category is None else target.only(columns),
            None if dataset.groups is None else dataset.groups[split.train],
            dataset.settings.positive,
            self.evaluation.inner_folds,
            self.seed,
        )
        return _SplitJob(spec, lesson, columns, test)

    def _inputs(self, workspace: Workspace, model: Node) -> Any:
        route = self._routes.get(model.name)
        return inputs_for(model, workspace, whole_matrix=bool(route and route.whole_matrix))

    def _run_in(self, workspace: Workspace, job: _SplitJob) -> tuple[Trained, SplitPrediction]:
        def source_of(kernel: Node) -> GramSource:
            points = workspace.output(kernel)
            dtype = precision(job.spec.node, points)
            if self._routes[job.spec.node.name].whole_matrix:
                return workspace.gram(kernel, dtype)
            return LazyGram(points, workspace.training, dtype, 0)

        inputs_of = partial(self._inputs, workspace)
        trained = Trainer(job.spec, job.lesson, inputs_of, source_of).train()
        blank = workspace.blank(trained.node)[job.test]
        return trained, _test(trained, inputs_of(trained.node), job, blank)

    def _predictor(self, trained: Trained, target: Target) -> Predictor:
        node, whole = trained.node, self.whole
        learned = _learned(trained, target)
        if (columns := trained.machine.columns()) is not None:
            points = whole.input_of(node)
            learned = replace(
                learned,
                machine=trained.machine.compacted(),
                reference=points.take(columns),
                reference_ids=[whole.items.ids[column] for column in columns],
                precise=precision(node, points) is np.float64,
            )
        states = {source.name: whole.state(source) for source in node.walk()[:-1]}
        return Predictor(node, states, learned, self.dataset.reading)

    def _warn_of_blank_items(self, model: Node) -> None:
        if names := [self.dataset.items.ids[row] for row in np.flatnonzero(self.whole.blank(model))]:
            warn(
                f"No features were found in {count(len(names), 'item')} (empty, too short, or with no known "
                f"word); such items get no label: {first_few(names)}"
            )

    def _splits_in_words(self) -> str:
        return count(len(self.splits), "fold" if self.splits[0].category is None else "task")


def has_test_set(splits: Sequence[Split]) -> bool:
    return len(splits) == 1 and splits[0].category is None and splits[0].test[0] > splits[0].train[-1]


def whole_workspace(dataset: Dataset, splits: Sequence[Split]) -> Workspace:
    return Workspace(dataset.items, len(splits[0].train) if has_test_set(splits) else len(dataset.items))


def _read_once(spec: ModelSpec, later: Sequence[Node]) -> set[str]:
    """The keys of the stages that only one other reads, from here to the end of the run."""
    if not spec.has_fixed_inputs:
        return set()
    readings = Counter(
        source.key for model in [spec.node, *later] for node in model.walk() for source in node.inputs
    )
    return {key for key, times in readings.items() if times == 1}


def _run_shared(inputs: Any, job: _SplitJob) -> SplitPrediction:
    assert job.blank is not None
    trained = Trainer(job.spec, job.lesson, lambda model: inputs, lambda kernel: inputs).train()
    return _test(trained, inputs, job, job.blank)


def _learned(trained: Trained, target: Target) -> Learned:
    categories = list(target.categories)
    if target.task == "clustering":
        clusters = len(trained.machine.columns())  # type: ignore[arg-type]
        categories = [f"cluster {number:0{len(str(clusters))}}" for number in range(1, clusters + 1)]
    return Learned(target.task.name, categories, trained.machine, trained.decision)


def _test(trained: Trained, inputs: Any, job: _SplitJob, blank: Mask) -> SplitPrediction:
    learned = _learned(trained, job.lesson.target)
    parts = [
        learned.predict(trained.machine.outputs(inputs, job.test[batch]), blank[batch])
        for batch in spans(len(job.test), learned.batch_size())
    ]
    return SplitPrediction(job.columns, joined(parts) if parts else None, trained.remarks.warnings)
