"""How reading and tokenizing grow with the amount of text."""

import csv
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import seconds, verdict
from benchmarks.inputs import REUTERS_WORDS, reuters_texts
from benchmarks.processes import python
from seqsvm.core.memory import format_size, resident
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.features.words.stemmers import stemmer

_TIMES, _MOST_GROWTH = 10, 12


def describe() -> list[str]:
    texts = reuters_texts()
    with tempfile.TemporaryDirectory() as folder:
        warm_up = _written(Path(folder, "few.csv"), texts[:200])
        (short, small), (long, large) = (
            _in_own_process(warm_up, _written(Path(folder, f"{times}.csv"), texts * times))
            for times in (1, _TIMES)
        )
    met = max(long / short, large / small) <= _MOST_GROWTH
    return [
        f"Reading {len(texts):,} Reuters stories from a CSV file and counting their stems takes "
        f"{short:.2f} s and {format_size(small)} beyond start-up.",
        f"{_TIMES} copies of them take {long:.2f} s ({long / short:.1f}×) and {format_size(large)} "
        f"({large / small:.1f}×). The limit is {_MOST_GROWTH}× for each: {verdict(met)}.",
    ]


def _written(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        writer.writerows((text, "ab"[number % 2]) for number, text in enumerate(texts))
    return path


def _in_own_process(warm_up: Path, path: Path) -> tuple[float, int]:
    cost = python("-m", "benchmarks.text", warm_up, path)
    best, before = json.loads(cost.output)
    return best, cost.peak - before


def _read_and_count(path: str) -> None:
    stemmer.cache_clear()  # so that a repeat stems as much as the first run did
    settings = DataSettings(train=path, kind="text", columns={"content": "text", "label": "label"})
    REUTERS_WORDS.fit_apply(load_dataset(settings).items.content())


if __name__ == "__main__":
    _read_and_count(sys.argv[1])  # imports and compiled code, which would flatter both ratios
    before = resident()
    best = seconds(lambda: _read_and_count(sys.argv[2]), repeats=2)
    print(json.dumps([best, before]))
