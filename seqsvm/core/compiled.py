"""The one way that we call numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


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
