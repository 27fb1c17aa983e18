"""`seqsvm review` on banking77: finding flipped labels, and choosing which items to label next."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

import seqsvm
from benchmarks.harness import verdict
from benchmarks.suite.tasks import DATA
from seqsvm.cli.app import invoke
from seqsvm.core.progress import without_warnings

_FLIPPED, _LOOKED_AT, _FLIP_SEEDS = 0.05, 0.10, range(2)
_FIRST_LABELS, _MORE_LABELS, _LABELLING_SEEDS = 8, 600, range(5)


def describe() -> Iterator[str]:
    train = pd.read_csv(_path("train"), keep_default_na=False).rename_axis("id")
    yield "| Figure | Mean | By seed | Target |\n" + "|---" * 4 + "|"
    with without_warnings():
        found, mended = zip(*(flipped_labels(train, seed) for seed in _FLIP_SEEDS), strict=True)
        yield _row("Flipped labels among the first 10% of rows", found, 0.8)
        yield _row("Flipped labels whose suggestion is the original", mended)
        chosen, drawn = zip(
            *(more_labels(train, _path("test"), seed) for seed in _LABELLING_SEEDS), strict=True
        )
    yield _row("Accuracy with 600 more labels chosen by review", chosen)
    yield _row("Accuracy with 600 more at random", drawn)
    yield _row("The difference", tuple(np.subtract(chosen, drawn)), 0.02)


def flipped_labels(train: pd.DataFrame, seed: int) -> tuple[float, float]:
    """Of the labels flipped to another class at random: the share found, and the share rightly mended."""
    random, (codes, classes) = np.random.default_rng(seed), pd.factorize(train.label)
    flipped = random.choice(len(train), round(_FLIPPED * len(train)), replace=False)
    codes[flipped] = (codes[flipped] + random.integers(1, len(classes), len(flipped))) % len(classes)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.assign(label=classes[codes]).to_csv(folder / "train.csv")
        # Nothing is measured on this test set. It only spares the run its cross-validation.
        train.head(100).to_csv(folder / "test.csv")
        _run(folder / "train.csv", folder / "test.csv", folder / "run")
        sheet = _review(folder)
    first = sheet.index[: round(_LOOKED_AT * len(train))]
    return np.isin(flipped, first).mean(), (sheet.suggested_label[flipped] == train.label[flipped]).mean()


def more_labels(train: pd.DataFrame, test: Path, seed: int) -> tuple[float, float]:
    """The accuracy after one batch of labels from the top of the sheet, and after as many at random."""
    shuffled = train.sample(frac=1, random_state=seed)
    first = shuffled.groupby("label").head(_FIRST_LABELS)
    pool = train.drop(first.index)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first.to_csv(folder / "train.csv")
        pool[["text"]].to_csv(folder / "pool.csv")
        _run(folder / "train.csv", test, folder / "run")
        sheet = _review(folder, str(folder / "pool.csv"))
        labelled = sheet.index[:_MORE_LABELS]
        sheet.loc[labelled, "label"] = pool.label[labelled]
        sheet.to_csv(folder / "sheet.csv")
        chosen = seqsvm.run(folder / "sheet.yaml")
        pd.concat([first, pool.sample(_MORE_LABELS, random_state=seed)]).to_csv(folder / "random.csv")
        drawn = _run(folder / "random.csv", test)
    return chosen.metrics["models"]["svm"]["accuracy"], drawn.metrics["models"]["svm"]["accuracy"]


def _path(side: str) -> Path:
    return DATA / "suite" / "banking77" / f"{side}.csv.gz"


def _run(train: Path, test: Path, out: Path | None = None) -> seqsvm.Run:
    """The default pipeline, less its baselines."""
    data = {"train": train, "test": test}
    return seqsvm.run({"data": data, "models": dict.fromkeys(["nb", "knn", "tree"])}, out)


def _review(folder: Path, *unlabelled: str) -> pd.DataFrame:
    code = invoke(["review", str(folder / "run"), *unlabelled, "-o", str(folder / "sheet.csv"), "--quiet"])
    assert code == 0
    return pd.read_csv(folder / "sheet.csv", index_col="id", keep_default_na=False)


def _row(figure: str, values: tuple[float, ...], target: float | None = None) -> str:
    mean, each = fmean(values), ", ".join(f"{value:.3f}" for value in values)
    goal = "none" if target is None else f"at least {target:g}, {verdict(mean >= target)}"
    return f"| {figure} | {mean:.3f} | {each} | {goal} |"
