"""Classify documents and protein sequences with kernel methods.

The public names are the ones here and in `seqsvm.kernels`, `seqsvm.learners`, `seqsvm.sklearn` and
`seqsvm.extend`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqsvm.core.errors import Error
from seqsvm.core.version import __version__ as __version__

if TYPE_CHECKING:
    from seqsvm.api.comparison import compare
    from seqsvm.api.inputs import read
    from seqsvm.api.model import Model, load
    from seqsvm.api.pipelines import check, gram_matrix
    from seqsvm.api.review import review
    from seqsvm.api.run import Run, open_run, run

__all__ = [
    "Error",
    "Model",
    "Run",
    "check",
    "compare",
    "gram_matrix",
    "load",
    "open_run",
    "read",
    "review",
    "run",
]

# Imported on first use, so that `seqsvm --help` needs no numerical library.
_HOMES = {
    "Model": "model",
    "Run": "run",
    "check": "pipelines",
    "compare": "comparison",
    "gram_matrix": "pipelines",
    "load": "model",
    "open_run": "run",
    "read": "inputs",
    "review": "review",
    "run": "run",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"seqsvm.api.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'seqsvm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
