"""Time and memory against the number of items, drawn into docs/scaling.png."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from benchmarks.memory import BUDGET, SVM, on_documents, run
from benchmarks.processes import Cost
from seqsvm.core.memory import format_size, parse_size

PLOT = Path(__file__).parent.parent / "docs" / "scaling.png"
SERIES = {
    "Linear kernel": (SVM, [2500, 5000, 10_000, 16_000, 25_000, 50_000, 100_000, 200_000]),
    "RBF kernel": (SVM | {"input": "rbf", "C": 10}, [2500, 5000, 10_000, 16_000, 25_000, 40_000]),
}


def describe() -> Iterator[str]:
    costs: dict[str, dict[int, Cost]] = {name: {} for name in SERIES}
    with tempfile.TemporaryDirectory() as folder:
        for name, (model, sizes) in SERIES.items():
            for size in sizes:
                pipeline = on_documents(Path(folder), size, svm=model)
                cost = costs[name][size] = run(Path(folder), pipeline, "--memory", BUDGET)
                yield f"{name}, {size:,} documents: {cost.seconds:.1f} s, {format_size(cost.peak)}"
    _draw(costs)


def _draw(costs: dict[str, dict[int, Cost]]) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    time, memory = figure.subplots(1, 2, sharex=True)
    for name, by_size in costs.items():
        time.plot(list(by_size), [cost.seconds for cost in by_size.values()], "o-", label=name)
        memory.plot(list(by_size), [cost.peak / 1e9 for cost in by_size.values()], "o-")
    memory.axhline(parse_size(BUDGET) / 1e9, color="grey", linestyle="--", label=f"--memory {BUDGET}")
    time.set(yscale="log", ylabel="Seconds for the whole run", yticks=[2, 5, 10, 20, 50])
    memory.set(ylim=(0, 2.4), ylabel="Peak resident memory, GB")
    for axes in (time, memory):
        axes.set(
            xscale="log",
            xlabel="Training documents, in 90 categories",
            xticks=[3000, 10_000, 30_000, 100_000],
        )
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="upper left")
    for axis in (time.xaxis, time.yaxis):
        axis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    figure.savefig(PLOT, dpi=130, metadata={"Software": None})
