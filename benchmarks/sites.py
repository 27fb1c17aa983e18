"""A model of CTCF's positives alone, scanning 1 Mb of shuffled DNA in which held-out sites are planted."""

import csv
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import seqsvm
from benchmarks.harness import verdict
from seqsvm.commands.predict import PredictOptions, predict
from seqsvm.core.arrays import Floats, Indices
from seqsvm.data.load import load_dataset
from seqsvm.data.settings import DataSettings
from seqsvm.letters.shuffles import shuffled

LENGTH = 1_000_000
PLANTED = 200
WINDOW, STEP = 100, 25
LEAST_FOUND = 0.75
"""The share of the planted sites that should get a label."""


def sequences(side: str) -> tuple[list[str], list[str]]:
    """One side's positives, and all its sequences."""
    path = Path(os.environ["SEQSVM_DATA"], "ctcf", f"CTCF.{side}.fasta")
    items = load_dataset(DataSettings(train=path, task="clustering")).items
    contents = items.strings("content")
    return [each for name, each in zip(items.ids, contents, strict=True) if name == "1"], contents


def genome_with_sites() -> tuple[str, Indices]:
    """The DNA, and the middle of each planted site. The rest has the dinucleotides of the held-out side."""
    positives, held_out = sequences("test")
    joined = "".join(held_out)
    letters = list(shuffled((joined * (LENGTH // len(joined) + 1))[:LENGTH], "dna", seed=0))
    random, room = np.random.default_rng(0), LENGTH // PLANTED
    starts = room * np.arange(PLANTED) + random.integers(WINDOW, room - 2 * WINDOW, PLANTED)
    for start, number in zip(starts, random.permutation(len(positives)), strict=False):
        letters[start : start + len(positives[number])] = positives[number]
    return "".join(letters), starts + WINDOW // 2


def calls(middles: Floats, scores: Floats) -> Floats:
    """The middles of the labelled windows that no better one overlaps, best first."""
    kept: list[float] = []
    for middle in middles[np.argsort(-scores, kind="stable")]:
        if all(abs(middle - other) >= WINDOW for other in kept):
            kept.append(middle)
    return np.array(kept)


def found_and_false(called: Floats, sites: Indices) -> tuple[int, int]:
    """How many sites have their middle within a call, and how many calls overlap no site."""
    distances = np.abs(called[:, None] - sites)
    return int((distances <= WINDOW / 2).any(axis=0).sum()), int((distances >= WINDOW).all(axis=1).sum())


def describe() -> Iterator[str]:
    positives, _ = sequences("train")
    genome, sites = genome_with_sites()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = {"train": {"content": positives}, "test": {"content": sequences("test")[0]}}
        pipeline = {"data": data | {"negatives": "shuffle"}, "models": dict.fromkeys(["nb", "knn", "tree"])}
        run = seqsvm.run(pipeline, cache=False)
        run.models["svm"].save(folder / "svm.seqsvm")
        (folder / "genome.fasta").write_text(f">genome\n{genome}\n")
        start, options = time.perf_counter(), PredictOptions(window=WINDOW, step=STEP)
        windows = predict(folder / "svm.seqsvm", [f"{folder}/genome.fasta"], folder / "out.tsv", options).rows
        seconds = time.perf_counter() - start
        with (folder / "out.tsv").open() as file:
            labelled = [row for row in csv.DictReader(file, delimiter="\t") if row["label"]]

    middles = np.array([(int(row["start"]) + int(row["end"])) / 2 for row in labelled])
    called = calls(middles, np.array([float(row["score"]) for row in labelled]))
    accuracy = run.metrics["models"]["svm"]["accuracy"]
    yield f"Held-out positives against their shuffles: accuracy {accuracy:.3f}."
    yield f"Scanned {windows:,} windows in {seconds:.1f} s."
    found, false = found_and_false(called, sites)
    met = verdict(found >= LEAST_FOUND * PLANTED)
    yield f"Found {found} of {PLANTED} planted sites ({met}), with {false} false calls in 1 Mb."
    found, false = found_and_false(called[:PLANTED], sites)
    yield f"Of the best {PLANTED} calls, {found} are planted sites and {false} are false."
