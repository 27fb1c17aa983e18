"""How one model gets what it trains on, and the memory that this takes."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from seqsvm.core.executor import current_cluster
from seqsvm.gram.points import Points
from seqsvm.learners.base import Learner

FloatType = type[np.floating]

_FEW_CATEGORIES = 8


class RouteKind(Enum):
    """How a learner gets what it trains on."""

    FEATURES = auto()
    """It reads a matrix of features or the items themselves, and no kernel."""
    WHOLE_MATRIX = auto()
    """The Gram matrix is computed once, and held."""
    KERNEL_ROWS = auto()
    """Kernel values are computed as they are needed, and the latest rows are cached."""
    LINEAR_SOLVER = auto()
    """The solver works on the kernel's explicit features, and needs no kernel values."""
    LOW_RANK = auto()
    """The solver works on an approximation of the kernel, made from its values against some landmarks."""


@dataclass(frozen=True)
class Route:
    """The plan for one model."""

    kind: RouteKind
    learner: Learner
    """With `solver: auto` decided."""
    description: str = ""
    """What the model does and why, as the rest of a sentence that starts with its name."""
    least_bytes: int = 0
    """The memory without which it cannot train, beside the features and its scores."""
    optional_bytes: int = 0
    """What more it takes if the budget allows, to save time: cached rows, other matrices, more counts."""
    skips_repeats: bool = False
    """Whether items that are the same share one row and column of the whole matrix."""
    float64: bool = False
    """Whether kernel values are in float64 even if the kernel does not ask for that."""
    expendable: frozenset[str] = frozenset()
    """The keys of the kernels whose matrices nothing reads after another has been derived from them."""
    checks_eigenvalues: bool = True
    """Whether to warn of a matrix that is not positive semi-definite. A searched mix has proved itself."""

    def float_type(self, points: Points) -> FloatType:
        return np.float64 if self.float64 or points.precise else np.float32

    def runs_folds_at_once(self, categories: int) -> bool:
        """Whether folds should train side by side, which takes more memory than one after another."""
        if current_cluster():
            return True
        cores_are_idle = categories <= _FEW_CATEGORIES  # many categories fill the cores by themselves
        shares_its_input = self.kind in (RouteKind.FEATURES, RouteKind.WHOLE_MATRIX)
        return cores_are_idle and shares_its_input and not self.learner.needs().own_matrices
