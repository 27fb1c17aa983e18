"""The command line: thin fronts on `seqsvm.commands`.

They import what they need when they run, so that `--help` is instant.
"""

from seqsvm.cli.app import main

__all__ = ["main"]
