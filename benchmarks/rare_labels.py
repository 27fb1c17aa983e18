"""Thousands of rare labels: the default run on every EC number, beside the best hit, in 2 GB.

It needs the suite's enzymes under `$SEQSVM_DATA/suite`.
"""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import verdict
from benchmarks.inputs import enzymes
from benchmarks.processes import seqsvm
from seqsvm.core.memory import format_size

_BUDGET = 2 * 10**9


def describe(items: int | None = None) -> Iterator[str]:
    """With `items`, on only the first so many."""
    rows = enzymes("every-ec")[:items]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "enzymes.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        data = {"train": "enzymes.csv", "labels": {"separator": ";"}}
        (folder / "pipeline.yaml").write_text(json.dumps({"data": data}))
        cost = seqsvm("run", folder / "pipeline.yaml", "--memory", _BUDGET, "--out", folder / "run")
        metrics = json.loads((folder / "run" / "metrics.json").read_text())
    svm, hit = (metrics["models"][model]["micro"]["f1"] for model in ("svm", "hit"))
    yield (
        f"{len(rows):,} enzymes with {metrics['data']['categories']:,} EC numbers took {cost.seconds:.0f} s. "
        f"The peak was {format_size(cost.peak)} of {format_size(_BUDGET)}: {verdict(cost.peak <= _BUDGET)}. "
        f"Micro F1 was {svm:.3f} for the SVM and {hit:.3f} for the best hit: {verdict(svm >= hit)}."
    )
