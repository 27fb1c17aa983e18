"""`seqsvm inspect`: what a model file holds."""

from pathlib import Path

from seqsvm.model.contents import ModelContents
from seqsvm.model.file import read_model


def inspect_model(path: Path) -> ModelContents:
    """The model in a file, with its size and the training items that each of its stages holds."""
    return ModelContents.of(path, read_model(path))
