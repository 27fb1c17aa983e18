"""What a model file holds, and above all how much of the training data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from seqsvm.model.predictor import Predictor


@dataclass(frozen=True, eq=False)
class ModelContents:
    """The result of `seqsvm inspect`."""

    path: Path
    size_in_bytes: int
    predictor: Predictor
    items_held: dict[str, int]
    """By stage, how many training items it holds, as they were given or as a row of numbers each. Stages
    that hold none are left out, and so are the predictor's own `training_items`."""

    @classmethod
    def of(cls, path: Path, predictor: Predictor) -> Self:
        """For the model that was read from `path`."""
        return cls(path, path.stat().st_size, predictor, predictor.items_held())
