"""The time that is left of a planned run, from a rehearsal on samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seqsvm.core.executor import running_on
from seqsvm.core.files import use_cache
from seqsvm.core.progress import option, step, unheard
from seqsvm.core.threads import one_blas_thread, thread_count
from seqsvm.training.forecast.rehearsal import Rehearsal, reads_kernel_values
from seqsvm.training.forecast.samples import samples_of
from seqsvm.training.jobs import PlannedModel, SplitJob
from seqsvm.training.plan import MOST_FOR_MATRIX
from seqsvm.training.route import RouteKind
from seqsvm.training.stage_results import StageResults

# So many threads do the work of this power of their number. Training has more serial parts than a matrix.
_MATRIX_PARALLELISM, _TRAINING_PARALLELISM = 0.85, 0.6
_MATRICES_PER_SOLVE = 6  # the kernel values that SMO computes for rows on demand, in symmetric matrices

# The figures, the report and the files are mostly fixed or plain copying, so they are not rehearsed.
_SECONDS_TO_REPORT = 1.0
_SECONDS_PER_TESTED_ITEM, _SECONDS_PER_SCORE, _SECONDS_PER_SAVED_BYTE = 3e-5, 1e-7, 1e-8

_FEWER_FOLDS = "give a test set, or fewer `evaluation.folds`"


@dataclass(frozen=True)
class Cost:
    """One part of a run."""

    title: str
    seconds: float
    done_with: str | None
    """The model by the end of whose training it is over; None for what comes after them all."""
    remedy: str = ""
    """The quicker choice."""


def time_training(models: Sequence[PlannedModel], results: StageResults, spent: float) -> list[Cost]:
    """Rehearse on ever larger samples, for as long as that costs little beside the run itself.

    The run has `spent` so many seconds already.
    """
    rehearsal = Rehearsal(models, results)
    costs: list[Cost] = []
    with step("Timing a sample"), unheard(), use_cache(False), running_on(None), one_blas_thread():
        for positions in samples_of(models[0].population.target):
            rehearsal.time_on(positions, spent + sum(cost.seconds for cost in costs))
            costs = list(_costs(models, results, rehearsal))
    return costs


def time_reporting(tested: int, scores: int, saved_bytes: int) -> Cost:
    """For so many tested items and scores, counted once for each model, and bytes of model files."""
    seconds = tested * _SECONDS_PER_TESTED_ITEM + scores * _SECONDS_PER_SCORE
    seconds += _SECONDS_TO_REPORT + saved_bytes * _SECONDS_PER_SAVED_BYTE
    return Cost("scoring and writing", seconds, None, "keep fewer models")


def _costs(models: Sequence[PlannedModel], results: StageResults, rehearsal: Rehearsal) -> Iterator[Cost]:
    first = models[0]
    if refitted := next((model for model in models if model.refits), None):
        seconds = sum(rehearsal.refitting.seconds(_size(job) + len(job.test)) for job in refitted.folds)
        yield Cost(
            "each fold's features", _on_threads(seconds, _TRAINING_PARALLELISM), first.name, _FEWER_FOLDS
        )
    filled = set()
    for model in models:
        if reads_kernel_values(model) and model.kernel.key not in filled:
            if model.route.kind is RouteKind.WHOLE_MATRIX:
                filled.add(model.kernel.key)
            yield _kernel_cost(model, results, rehearsal)
        yield from _training_costs(model, first.name, rehearsal)


def _kernel_cost(model: PlannedModel, results: StageResults, rehearsal: Rehearsal) -> Cost:
    kernel = model.kernel
    growth = rehearsal.matrices[kernel.key]
    repeats = results.repeats(kernel) if model.route.skips_repeats else None
    distinct_share = repeats.training / results.training if repeats else 1

    def matrix(job: SplitJob, squares: float = 1) -> float:
        """The test items' rows, and so many times the half of the training items' square."""
        return growth.seconds(_size(job) * distinct_share) * (squares + 2 * len(job.test) / _size(job))

    if model.route.kind is RouteKind.KERNEL_ROWS:
        seconds = sum(matrix(job, _squares_on_demand(model, job)) for job in model.jobs)
        title, remedy = f"kernel rows for {model.name}", f"raise {option('memory')} to hold the Gram matrix"
        if model.route.learner.needs().single_pass:  # a matrix would save it little
            remedy = f"train it on a sample, with a lower `models.{model.name}.most_items`"
    else:
        has_own_matrices = model.refits and kernel.learns_from_items
        seconds = sum(map(matrix, model.jobs if has_own_matrices else [model.final]))
        title = f"the Gram matrix of {kernel.name}"
        remedy = "use `preset: quick`" if model.final.spec.mixes else "use a lighter kernel"
    return Cost(title, _on_threads(seconds, _MATRIX_PARALLELISM), model.name, remedy)


def _squares_on_demand(model: PlannedModel, job: SplitJob) -> float:
    """How many times over a model with no Gram matrix computes the values of the training items' square."""
    tunes, training_set = job.spec.needs_inner_folds, job.training_set
    if model.route.learner.needs().single_pass:
        return 2 * len(training_set.scored) / _size(job) if tunes else 0
    return _MATRICES_PER_SOLVE * (len(training_set.folds) if tunes else 1)


def _training_costs(model: PlannedModel, first: str, rehearsal: Rehearsal) -> Iterator[Cost]:
    growth, spec = rehearsal.training[model.name], model.final.spec

    def seconds(job: SplitJob) -> float:
        share_of_categories = max(len(job.columns), 1) / max(len(model.final.columns), 1)
        return _on_threads(growth.seconds(_size(job)) * share_of_categories, _TRAINING_PARALLELISM)

    if model.name != first:
        remedy = f"leave it out, with `models: {{{model.name}: null}}`"
    elif model.route.kind is RouteKind.LINEAR_SOLVER and _size(model.final) <= MOST_FOR_MATRIX:
        remedy = f"let it use a Gram matrix, which may need a larger {option('memory')}"
    elif spec.needs_inner_folds and len(model.final.training_set.folds) > 2:
        remedy = "set `evaluation.inner_folds` to 2, or try fewer values under `tune`"
    else:
        remedy = "try fewer values under `tune`" if spec.tune else "train on fewer items"
    yield Cost(f"training {model.name}", seconds(model.final), model.name, remedy)
    if model.folds:
        # Folds with stages of their own are trained for all the models together, before any saved model.
        done_with = first if model.refits else model.name
        yield Cost(f"cross-validating {model.name}", sum(map(seconds, model.folds)), done_with, _FEWER_FOLDS)


def _size(job: SplitJob) -> int:
    return len(job.training_set.rows)


def _on_threads(processor_seconds: float, parallelism: float) -> float:
    return float(processor_seconds / thread_count() ** parallelism)
