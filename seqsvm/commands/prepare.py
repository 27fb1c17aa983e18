"""All that `check` and `run` do before training, so that the two have one plan."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from seqsvm.core import memory
from seqsvm.core.items import Split
from seqsvm.core.progress import note, step
from seqsvm.core.wording import count
from seqsvm.data.dataset import Dataset
from seqsvm.data.load import load_dataset
from seqsvm.evaluation.identity import Sequences
from seqsvm.evaluation.leakage import check_leakage
from seqsvm.evaluation.results import Leakage
from seqsvm.homology.sharing import sharing_searches
from seqsvm.pipeline.load import Pipeline, RunSettings, graph_for
from seqsvm.pipeline.wiring import Graph
from seqsvm.training.experiment import Experiment
from seqsvm.training.forecast.whole import Forecast, forecast_of, refuse_if_too_large
from seqsvm.training.spec import ModelSpec
from seqsvm.training.splits import lay_out_splits


@dataclass(frozen=True, eq=False)
class Prepared:
    """A run that is known to fit, and is ready to train."""

    dataset: Dataset
    splits: tuple[Split, ...]
    graph: Graph
    experiment: Experiment
    leakage: Leakage | None
    started: float
    """By `time.perf_counter`."""
    peak_before: int

    def forecast(self) -> Forecast:
        """It rehearses on samples, which takes a small part of the run's own time."""
        return forecast_of(self.experiment, self.started, self.peak_before)


@contextmanager
def preparing(
    pipeline: Pipeline, approve: Callable[[Graph, Dataset], None] | None = None
) -> Iterator[Prepared]:
    """Read, search and plan. `approve` may refuse the run before any of its work. Train within the block."""
    started, peak_before, settings = time.perf_counter(), memory.peak(), pipeline.general
    dataset = read_data(pipeline)
    with one_search_for(dataset):
        graph = graph_for(pipeline, dataset)
        dataset, splits = lay_out_splits(dataset, settings.evaluation, settings.seed)
        if approve:
            approve(graph, dataset)
        experiment = Experiment(graph.specs, dataset, splits, settings.evaluation, settings.seed)
        refuse_if_too_large(experiment)
        # This comes before training, while no Gram matrix takes up the budget.
        leakage = _leakage(dataset, splits, graph.specs, settings)
        yield Prepared(dataset, splits, graph, experiment, leakage, started, peak_before)


def one_search_for(dataset: Dataset) -> AbstractContextManager[None]:
    """Within the block, all the homology searches among these items share their work."""
    sequences = Sequences.of(dataset)
    return sharing_searches(sequences.strings, sequences.molecule) if sequences else nullcontext()


def read_data(pipeline: Pipeline, distinct_ids: bool = False) -> Dataset:
    """Load the pipeline's data, and say what it holds. `distinct_ids` is as for `load_dataset`."""
    with step("Reading the data"):
        dataset = load_dataset(pipeline.data, distinct_ids or pipeline.reads_ids, pipeline.general.seed)
    target, found = dataset.target, count(len(dataset.items), "item")
    if len(dataset.splits) == 1:
        found += f" ({len(dataset.splits[0].train):,} to train and {len(dataset.splits[0].test):,} to test)"
    if target.categories:
        found += f" in {count(len(target.categories), 'category', 'categories')}"
    note(f"{found}: {dataset.kind}, {target.task.name}")
    return dataset


def _leakage(
    dataset: Dataset, splits: Sequence[Split], specs: Sequence[ModelSpec], settings: RunSettings
) -> Leakage | None:
    if not dataset.target.task.supervised:
        return None
    has_best_hit = any(spec.node.learner.is_yardstick for spec in specs)
    return check_leakage(dataset, splits, settings.seed, settings.evaluation.max_identity, has_best_hit)
