"""Each public task under the presets `quick` and `standard`, beside the usual few lines of scikit-learn."""

from collections.abc import Iterator

from benchmarks.harness import verdict
from benchmarks.processes import python
from benchmarks.suite.forecasts import describe_forecasts
from benchmarks.suite.tasks import BUDGET, EARLIER, SUITE, Foreseen, Outcome, SuiteTask, run_task
from seqsvm.core.memory import format_size, parse_size

_MOST_TIMES_QUICK = 3
_MOST_BELOW_QUICK = 0.003


def describe() -> Iterator[str]:
    yield "| Task | Measure | scikit-learn | `quick` | `standard` | Target |\n" + "|---" * 6 + "|"
    timed = []
    foreseen: dict[str, tuple[Foreseen, ...]] = {}
    for task in [*SUITE, *EARLIER]:
        quick, standard = run_task(task, "quick"), run_task(task, "standard")
        foreseen |= {f"{task.name}, `quick`": quick.runs, f"{task.name}, `standard`": standard.runs}
        target = task.standard or quick.score - _MOST_BELOW_QUICK
        peer = cell(_peer(task)) if task in SUITE else ""
        cells = [task.name, task.measure, peer, cell(quick), cell(standard)]
        yield f"| {' | '.join(cells)} | {target:.3f}, {verdict(standard.score >= target)} |"
        if task.hit and standard.hit is not None:
            target_met = f"{task.hit:.3f}, {verdict(standard.hit >= task.hit)}"
            yield f"| {task.name}, `hit` | {task.measure} | | | {standard.hit:.4f} | {target_met} |"
        if task in SUITE:
            timed.append((quick, standard))
    quick_seconds, standard_seconds = (sum(run.seconds for run in runs) for runs in zip(*timed, strict=True))
    ratio, peak = standard_seconds / quick_seconds, max(run.peak for runs in timed for run in runs)
    yield (
        f"\nOver the suite `standard` takes {standard_seconds:.0f} s, {ratio:.1f} times `quick`. At most "
        f"{_MOST_TIMES_QUICK}: {verdict(ratio <= _MOST_TIMES_QUICK)}. The highest peak is "
        f"{format_size(peak)}. The budget is {BUDGET}: {verdict(peak <= parse_size(BUDGET))}."
    )
    yield from describe_forecasts(foreseen)


def cell(outcome: Outcome) -> str:
    return f"{outcome.score:.4f} ({outcome.seconds:.0f} s, {format_size(outcome.peak)})"


def _peer(task: SuiteTask) -> Outcome:
    cost = python("-m", "benchmarks.suite.peer", task.name)
    return Outcome(float(cost.output), cost.seconds, cost.peak)
