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

    @classmethod
    def of(cls, path: Path, predictor: Predictor) -> Self:
        """For the model that was read from `path`."""
        return cls(path, path.stat().st_size, predictor)
