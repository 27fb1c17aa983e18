"""Classify documents and protein sequences with kernel methods.

The public names are the ones here and in `seqsvm.kernels`, `seqsvm.learners` and `seqsvm.sklearn`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqsvm.core.errors import Error

if TYPE_CHECKING:
    from seqsvm.model.model import Model, load
    from seqsvm.pipeline.run import Run, run

__version__ = "0.1.0"
__all__ = ["Error", "Model", "Run", "load", "run"]

# Imported on first use, so that `seqsvm --help` needs no numerical library.
_HOMES = {"Model": "model.model", "load": "model.model", "Run": "pipeline.run", "run": "pipeline.run"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"seqsvm.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'seqsvm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
