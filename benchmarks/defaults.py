"""How the stacks in `configs/` were chosen: by five-fold cross-validation on training data alone.

Each figure is accuracy, or for multilabel data the pooled break-even, at the better of two values of C.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

import seqsvm

CANDIDATES = Path(__file__).with_suffix(".yaml")


def describe() -> Iterator[str]:
    root = Path(os.environ.get("SEQSVM_DATA", "."))
    for kind, study in yaml.safe_load(CANDIDATES.read_text()).items():
        columns = {name: _scores(_located(data, root), study) for name, data in study["data"].items()}
        yield f"\n| {kind} | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|"
        for kernel, title in study["candidates"].items():
            yield f"| {title} | {' | '.join(f'{100 * scores[kernel]:.1f}' for scores in columns.values())} |"


def _located(data: dict[str, Any], root: Path) -> dict[str, Any]:
    return data | ({"train": root / data["train"]} if "train" in data else {"part": "train"})


def _scores(data: dict[str, Any], study: dict[str, Any]) -> dict[str, float]:
    models = {
        f"{kernel}-{cost}": {"type": "svm", "input": kernel, "C": cost}
        for kernel in study["candidates"]
        for cost in study["C"]
    }
    metrics = seqsvm.run({"data": data, **study["stages"], "models": models}, cache=False).metrics
    figures = {
        name: found["micro"]["break_even"] if metrics["data"]["task"] == "multilabel" else found["accuracy"]
        for name, found in metrics["models"].items()
    }
    return {kernel: max(figures[f"{kernel}-{cost}"] for cost in study["C"]) for kernel in study["candidates"]}
