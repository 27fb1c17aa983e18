"""The one way that we call numba."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher

from seqsvm.core.progress import note

Function = TypeVar("Function", bound=Callable[..., object])

_ATTEMPTS = 3  # the first may fail to read the cache, and the second to write it


def compiled(**options: object) -> Callable[[Function], Function]:
    """Compile a plain function over arrays, without the GIL, and keep the result on disk if we can.

    `options` are those of `numba.njit`.

    A cached caller does not notice that a callee in another file changed, so keep the two together.
    Compiled code ignores Ctrl-C: give it a bounded piece of work, and call `checkpoint` between pieces.
    Let it fill arrays and not return them: a Ctrl-C while one is handed back becomes a `SystemError`.
    """

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        settings = {"nopython": True, "nogil": True, "error_model": "numpy", **options}
        dispatcher = _CompiledFunction(function, locals={}, targetoptions=settings)
        with suppress(RuntimeError):  # no folder is writable, so each run compiles for itself
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return decorate


class _CompiledFunction(CPUDispatcher):  # type: ignore[misc]
    """What `numba.njit` makes, except that no fault of the disk cache reaches the caller.

    numba reads and writes the cache on a function's first call with each set of argument types. A file that
    was cut short, or a full disk, raises there, in the midst of whatever called the function.
    """

    _uncached: CPUDispatcher | None = None

    def compile(self, signature: object) -> object:
        """numba calls this for argument types that it has not met yet in this process."""
        with global_compiler_lock, event.install_listener("numba:compile", _Announcer(self)):
            for _ in range(_ATTEMPTS):
                try:
                    return super().compile(signature)
                except NumbaError:  # the fault is in the function
                    raise
                except Exception:  # unpickling a damaged file can raise anything
                    # If only the writing failed, the code is in memory and the next attempt finds it.
                    self._delete_cache_index()
            return self._compile_without_cache(signature)

    def _delete_cache_index(self) -> None:
        """With no index, numba compiles again and writes over the files that the index listed."""
        if folder := self.stats.cache_path:
            with suppress(OSError):
                for index in Path(folder).glob(f"*.{self.py_func.__name__}-*.nbi"):
                    index.unlink()

    def _compile_without_cache(self, signature: object) -> object:
        """For a damaged cache that we may not delete, such as another user's."""
        _announce(
            f"Compiling again, because the code kept in {self.stats.cache_path} cannot be read; to avoid "
            "the wait, delete that folder or set NUMBA_CACHE_DIR to another"
        )
        if self._uncached is None:  # kept, since its compiled code lives only as long as it does
            self._uncached = CPUDispatcher(self.py_func, locals={}, targetoptions=self.targetoptions)
        entry_point = self._uncached.compile(signature)
        for result in self._uncached.overloads.values():
            if result.entry_point is entry_point:
                self.add_overload(result)
        return entry_point


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says why a step is slow. Code that is read from the cache raises no such event."""

    def __init__(self, function: _CompiledFunction) -> None:
        self._function = function

    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"] is not self._function:
            return
        if self._function.stats.cache_path:
            _announce("Compiling for this machine; later runs will not wait for it")
        else:
            _announce(
                "Compiling for this machine, with nowhere to keep the result; so that later runs need not "
                "wait, set NUMBA_CACHE_DIR to a folder that you can write to"
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


_announced: set[str] = set()


def _announce(message: str) -> None:
    """Dozens of functions are compiled in a first run, and one line does for them all."""
    if message not in _announced:
        _announced.add(message)
        note(message)
