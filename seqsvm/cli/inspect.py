"""The front of `seqsvm inspect`."""

from seqsvm.cli.console import results_console
from seqsvm.cli.options import ModelFile


def inspect(model: ModelFile) -> None:
    """Show what a model file holds."""
    from seqsvm.commands.inspect import inspect_model
    from seqsvm.report.inspection import print_contents

    print_contents(inspect_model(model), results_console())
