"""Kernels such as a user would write, for the stored models that hold a `FunctionKernel`'s items.

Those files name this module and these types, so neither may change.
"""

from typing import ClassVar

from seqsvm.extend import Flow, FunctionKernel
from tests.extend.registry import only_in_this_module


class SharedWords(FunctionKernel):
    type: ClassVar[str] = "stored_shared_words"

    def compare(self, x, y):
        return len(set(x.split()) & set(y.split()))


class Dot(FunctionKernel):
    type: ClassVar[str] = "stored_dot"
    reads: ClassVar[tuple[Flow, ...]] = (Flow.MATRIX,)

    def compare(self, x, y):
        return x @ y


OWN_KERNELS = {kernel.type: kernel for kernel in (SharedWords, Dot)}
registered = only_in_this_module(*OWN_KERNELS.values())
