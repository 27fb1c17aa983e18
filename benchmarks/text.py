"""How reading and tokenizing grow with the amount of text."""

import csv
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import seconds, verdict
from benchmarks.inputs import REUTERS_WORDS, reuters_texts
from seqsvm.core.memory import format_size, resident
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.features.words_stemmers import stemmer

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


def _in_own_process(warm_up: Path, path: Path) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.text", warm_up, path]
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def _read_and_count(path: str) -> None:
    stemmer.cache_clear()  # so that a repeat stems as much as the first run did
    settings = DataSettings(train=path, kind="text", columns={"content": "text", "label": "label"})
    REUTERS_WORDS.fit_apply(load_dataset(settings).items.content())


def _peak() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux getrusage would count the peak of the process that started this one
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    _read_and_count(sys.argv[1])  # imports and compiled code, which would flatter both ratios
    before = resident()
    best = seconds(lambda: _read_and_count(sys.argv[2]), repeats=2)
    print(json.dumps([best, _peak() - before]))
