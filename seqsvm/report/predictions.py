"""The former home of `write_predictions`, from which `cli/models.py` still imports it."""

from seqsvm.predictions.write import write_predictions

__all__ = ["write_predictions"]
