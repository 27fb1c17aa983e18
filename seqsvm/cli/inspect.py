"""The front of `seqsvm inspect`."""

from seqsvm.cli.console import results_console
from seqsvm.cli.options import (
    ModelFile,
)


def inspect(model: ModelFile) -> None:
    """Show what a model file holds."""
    from seqsvm.model.file import read_model
    from seqsvm.report.inspection import print_inspection

    print_inspection(model, read_model(model), results_console())
