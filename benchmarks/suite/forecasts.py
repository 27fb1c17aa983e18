"""Each run's estimated time and planned peak, which are also `check`'s, against what it took."""

from collections.abc import Iterator, Mapping, Sequence

from benchmarks.harness import verdict
from benchmarks.suite.tasks import BUDGET, Foreseen
from seqsvm.core.memory import format_size, parse_size

_LONG_RUN = 20  # seconds
_MOST_TIMES_OFF, _MOST_OVER_PLAN = 2, 1.1


def describe_forecasts(runs_by_name: Mapping[str, Sequence[Foreseen]]) -> Iterator[str]:
    yield "\n| Run | Estimate, s | Time, s | Planned peak | Peak |\n" + "|---" * 5 + "|"
    runs = [(name, run) for name, own in runs_by_name.items() for run in own]
    for name, run in runs:
        peaks = f"{format_size(run.planned_peak)} | {format_size(run.peak)}"
        yield f"| {name} | {run.estimated_seconds:.0f} | {run.seconds:.0f} | {peaks} |"
    ratios = [run.estimated_seconds / run.seconds for _, run in runs if run.seconds > _LONG_RUN] or [1.0]
    is_close = min(ratios) >= 1 / _MOST_TIMES_OFF and max(ratios) <= _MOST_TIMES_OFF
    over = max(run.peak / min(run.planned_peak, parse_size(BUDGET)) for _, run in runs)
    yield (
        f"\nFor runs over {_LONG_RUN} s the estimate is {min(ratios):.2f} to {max(ratios):.2f} times the "
        f"time. Within a factor of {_MOST_TIMES_OFF}: {verdict(is_close)}. A peak is at most {over:.2f} "
        f"times its plan or the budget. At most {_MOST_OVER_PLAN}: {verdict(over <= _MOST_OVER_PLAN)}."
    )
