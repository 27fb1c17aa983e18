"""Classify documents and protein sequences with kernel methods.

The public names are the ones here and in `seqsvm.kernels`, `seqsvm.learners`, `seqsvm.sklearn` and
`seqsvm.extend`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqsvm.core.errors import Error
from seqsvm.core.version import __version__ as __version__

if TYPE_CHECKING:
    from seqsvm.commands.run import Run, run
    from seqsvm.model.model import Model, load

__all__ = ["Error", "Model", "Run", "load", "run"]

# Imported on first use, so that `seqsvm --help` needs no numerical library.
_HOMES = {"Model": "model.model", "load": "model.model", "Run": "commands.run", "run": "commands.run"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"seqsvm.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'seqsvm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
