"""The whole Reuters table, from the SGML files, as a process."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Ratio, verdict
from benchmarks.processes import python, quickest_of, seqsvm
from seqsvm.core.memory import format_size
from seqsvm.core.threads import thread_count
from seqsvm.data.corpora.manifests import find_manifest
from seqsvm.features.words.stop_words import STOP_WORDS


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        out, stop_words = Path(name, "run"), Path(name, "stop-words.txt")
        stop_words.write_text("\n".join(STOP_WORDS))
        script = "-m", "benchmarks.peer_table", find_manifest("reuters21578").locate(), stop_words
        ours, plain, threaded = quickest_of(
            3,
            lambda: seqsvm("run", "reuters", "--out", out),
            lambda: python(*script, 1),
            lambda: python(*script, thread_count()),
        )
        models = json.loads((out / "metrics.json").read_text())["models"]
    for model, column in json.loads(plain.output).items():
        assert abs(models[model]["micro"]["break_even"] - column["micro"]) < 0.01, (model, column["micro"])
    remark = (
        f"ours also writes the report, error bars, scores and models. It peaks at {format_size(ours.peak)} "
        f"(under 2.5 GB: {verdict(ours.peak < 2.5e9)}), and the script at {format_size(plain.peak)}"
    )
    work = "The whole Reuters table, as a process"
    yield Ratio(work, "a scikit-learn script", 4, ours.seconds, plain.seconds, remark)
    yield Ratio(work, "that script, with its categories on threads", 3, ours.seconds, threaded.seconds)
