"""Using a saved model on files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from seqsvm.core.errors import Error
from seqsvm.core.executor import current_cluster, spread
from seqsvm.core.items import Items
from seqsvm.core.progress import note, step
from seqsvm.core.wording import count
from seqsvm.data.stream import read_batches
from seqsvm.model.file import read_model
from seqsvm.model.predictor import Prediction, Predictor
from seqsvm.pipeline.extends import nested
from seqsvm.report.predictions import Predicted

_SHARDS_IN_FLIGHT = 32


def open_model(path: Path, overrides: Mapping[str, Any]) -> tuple[Predictor, dict[str, Any]]:
    """The model, and what `--set` changes in how its input is read.

    Nothing that was learned can be changed: only `data`, and where a stage finds its files.
    """
    predictor = read_model(path)
    movable = {
        f"{node.stage.section}.{node.name}.{key}": f"{node.name}.{key}"
        for node in predictor.node.walk()
        for key in node.stage.paths
    }
    if refused := [key for key in overrides if not key.startswith("data.") and key not in movable]:
        raise Error(f"--set {refused[0]}: a trained model can only take {' or '.join(['data.…', *movable])}")
    node = predictor.node.changed({movable[key]: value for key, value in overrides.items() if key in movable})
    return replace(predictor, node=node), nested(overrides).get("data", {})


def predict_files(
    predictor: Predictor, sources: list[str], reading: Mapping[str, Any], keep: Sequence[str]
) -> Iterator[Predicted]:
    """Predictions in the order of the input, a batch at a time."""
    learned, total = predictor.learned, 0
    batches = read_batches(sources, predictor.reading, reading, keep=keep)
    with step("Predicting"):
        while shards := list(islice(batches, _SHARDS_IN_FLIGHT if current_cluster() else 1)):
            for batch, found in zip(
                shards, spread(_assess, predictor, [s.items for s in shards]), strict=True
            ):
                total += len(batch.items)
                yield Predicted(
                    items=batch.items,
                    kept=batch.kept,
                    categories=tuple(learned.categories),
                    task=learned.task,
                    scores=found.scores,
                    chosen=found.chosen,
                    probabilities=found.probabilities,
                    notes=_notes(predictor, found),
                )
    note(f"Predicted {count(total, 'item')}")


def _assess(predictor: Predictor, items: Items) -> Prediction:
    return predictor.predict(items)


def _notes(predictor: Predictor, found: Prediction) -> list[str]:
    notes = np.where(found.blank, "no_features", "")
    if predictor.learned.decision.abstain_below is not None and found.chosen is not None:
        notes = np.where(~found.blank & ~found.chosen.any(axis=1), "abstained", notes)
    return list(notes.tolist())
