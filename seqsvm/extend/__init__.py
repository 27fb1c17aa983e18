"""All that a new feature stage, kernel or learner needs. docs/extending.md is the guide."""

from seqsvm.core.arrays import Floats, Indices, Matrix
from seqsvm.core.stage import Flow
from seqsvm.core.state import State, require
from seqsvm.extend.contract import check_kernel
from seqsvm.features.base import Features
from seqsvm.gram.points import Points
from seqsvm.gram.sources import GramSource
from seqsvm.kernels.base import Kernel
from seqsvm.kernels.counting.windowed import WindowKernel
from seqsvm.kernels.function import FunctionKernel
from seqsvm.learners.base import Learner
from seqsvm.learners.machine import Machine
from seqsvm.letters.windows import Shape
from seqsvm.tasks.base import Target

__all__ = [
    "Features",
    "Floats",
    "Flow",
    "FunctionKernel",
    "GramSource",
    "Indices",
    "Kernel",
    "Learner",
    "Machine",
    "Matrix",
    "Points",
    "Shape",
    "State",
    "Target",
    "WindowKernel",
    "check_kernel",
    "require",
]
