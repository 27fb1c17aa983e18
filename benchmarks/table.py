"""The whole Reuters table, from the SGML files, as a process."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Ratio, verdict
from benchmarks.processes import python, seqsvm
from seqsvm.core.memory import format_size
from seqsvm.data.corpora import find_manifest
from seqsvm.features.words_english import STOP_WORDS


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        out, stop_words = Path(name, "run"), Path(name, "stop-words.txt")
        stop_words.write_text("\n".join(STOP_WORDS))
        ours = min((seqsvm("run", "reuters", "--out", out) for _ in range(3)), key=lambda cost: cost.seconds)
        script = "-m", "benchmarks.peer_table", find_manifest("reuters21578").locate(), stop_words
        peer = min((python(*script) for _ in range(2)), key=lambda cost: cost.seconds)
        models = json.loads((out / "metrics.json").read_text())["models"]
    for model, column in json.loads(peer.output).items():
        assert abs(models[model]["micro"]["break_even"] - column["micro"]) < 0.01, (model, column["micro"])
    remark = (
        f"ours also writes the report, error bars, scores and models. It peaks at {format_size(ours.peak)} "
        f"(under 2.5 GB: {verdict(ours.peak < 2.5e9)}), and the script at {format_size(peer.peak)}"
    )
    yield Ratio(
        "The whole Reuters table, as a process",
        "a scikit-learn script",
        4,
        ours.seconds,
        peer.seconds,
        remark,
    )
