"""Classes that come from outside seqsvm: loading them, registering them, and saying where they are from."""

import hashlib
import sys
import threading
import uuid
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from seqsvm.core.errors import Error
from seqsvm.core.progress import warn

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

GROUP = "seqsvm.stages"
"""The entry-point group. Each entry names a module, and importing that module registers its stages."""

Class = TypeVar("Class", bound=type)

_loading = threading.RLock()
_attempted: set[str] = set()
_failures: dict[str, str] = {}


def full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def register(registry: dict[str, Class], name: str, cls: Class, noun: str) -> None:
    """Enter a class under a name that no other class has.

    A class may replace an earlier definition of itself, as it does when a notebook's cell is run again.
    """
    holder = registry.get(name, cls)
    if full_name(holder) != full_name(cls):
        raise Error(f"{full_name(cls)} cannot have the {noun} {name}, which belongs to {full_name(holder)}")
    registry[name] = cls


def load_plugins() -> None:
    """Import each installed plugin, once. One that fails is named in a warning, and the rest still load."""
    with _loading:
        for entry in _entry_points():
            if entry.value in _attempted:
                continue
            _attempted.add(entry.value)
            try:
                entry.load()
            except Exception as error:
                package = entry.dist.name if entry.dist else entry.name
                _failures[package] = f"{type(error).__name__}: {error}"
                warn(f"the plugin {package} could not be loaded ({_failures[package]}); mend or uninstall it")


def failure_of(package: str) -> str | None:
    """The error with which this plugin failed to load, if it did."""
    return _failures.get(package)


def is_installed(package: str) -> bool:
    """Whether a plugin of this name is installed."""
    return any(entry.dist and entry.dist.name == package for entry in _entry_points())


def is_built_in(cls: type) -> bool:
    return _top_module(cls.__module__) == "seqsvm"


def package_of(cls: type) -> str | None:
    """The name, as pip knows it, of the plugin that defines a class. A script or notebook has none."""
    if is_built_in(cls):
        return "seqsvm"
    for entry in _entry_points():
        if entry.dist and _top_module(entry.module) == _top_module(cls.__module__):
            return entry.dist.name
    return None


@cache
def code_digest(cls: type) -> str:
    """Text that changes when the file that defines a class is edited.

    A class from a notebook has no file, so each definition of it counts as new.
    """
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if file and Path(file).is_file():
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return uuid.uuid4().hex


def _top_module(module: str) -> str:
    return module.partition(".")[0]


@cache
def _entry_points() -> "EntryPoints":
    from importlib.metadata import entry_points  # slow to import, and most commands never need it

    return entry_points(group=GROUP)
