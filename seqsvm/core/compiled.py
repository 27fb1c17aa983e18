"""The one way that we call numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from seqsvm.core.progress import note

Function = TypeVar("Function", bound=Callable[..., Any])


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Says once why a step is slow. Code that is read from the disk raises no such event."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            note("Compiling for this machine; later runs will not wait for it")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Compile a plain function over arrays, without the GIL, and keep the result on disk if we can.

    A cached caller does not notice that a callee in another file changed, so keep the two together.
    Compiled code ignores Ctrl-C: give it a bounded piece of work, and call `checkpoint` between pieces.
    Let it fill arrays and not return them: a Ctrl-C while one is handed back becomes a `SystemError`.
    """

    def decorate(function: Function) -> Function:
        jit: Any = numba.njit
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, jit(cache=True, **settings)(function))
        except RuntimeError:  # no folder is writable
            return cast(Function, jit(**settings)(function))

    return decorate
