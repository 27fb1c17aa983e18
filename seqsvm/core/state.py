"""Learned state: plain data that a model file can hold."""

from abc import ABC
from collections.abc import Callable, Iterator
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Generic, TypeVar, dataclass_transform

import numpy as np
from scipy.sparse import csr_array

from seqsvm.core.errors import Error
from seqsvm.core.plugins import register

Value = TypeVar("Value")

UNSAVED = {"saved": False}
"""The `metadata` of a dataclass field that model files leave out. Such a field needs a default."""


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class State(ABC):
    """What a stage has learned: a frozen dataclass that is saved field by field. It needs no decorator.

    A field holds None, a bool, number or string, a numeric array, a CSR array, a list of strings, a
    stage's settings, another State, or a tuple of these. Whatever can be derived is a cached property.

    The class keyword `tag` names the class in model files, and no two classes may share one. The tag and
    the field names never change, and a new field has a default. Only abstract classes go without a tag.

    >>> class MeanLength(State, tag="example_mean_length"):
    ...     letters: float
    >>> dict(MeanLength(120.5).values())
    {'letters': 120.5}
    """

    __dataclass_fields__: ClassVar[dict[str, Field[object]]]
    tag: ClassVar[str]
    registry: ClassVar[dict[str, type["State"]]] = {}

    def __init_subclass__(cls, tag: str | None = None) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False)(cls)
        if tag:
            cls.tag = tag
            register(State.registry, tag, cls, "tag")

    def check(self) -> None:  # noqa: B027  (optional)
        """Use `require` on all that compiled code will trust: shapes, dtypes and index ranges.

        The loader calls this, having checked each field's type and the structure of each CSR array.
        """

    @classmethod
    def saved_fields(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.metadata.get("saved", True)]

    def values(self) -> Iterator[tuple[str, object]]:
        """The saved fields, by name."""
        return ((name, getattr(self, name)) for name in self.saved_fields())

    def items_held(self) -> int:
        """The most training items that this state, or one nested in it, holds verbatim or as a row each.

        People decide from this whether a model file is safe to share. Override it in a state that keeps
        such data in fields of its own.
        """
        return _items_held_by(tuple(value for _, value in self.values()))

    def __getstate__(self) -> dict[str, object]:
        # A cluster's workers rebuild cached properties, which is quicker than sending them.
        return {each.name: getattr(self, each.name) for each in fields(self)}


class remembered(Generic[Value]):
    """`cached_property` without Python 3.11's lock, which every instance of a class would wait on.

    Threads that ask at the same moment may each compute the value, but all get the first one stored.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self.compute.__name__, self.compute(instance))
        return value


def _items_held_by(value: object) -> int:
    if isinstance(value, tuple):
        return max(map(_items_held_by, value), default=0)
    return value.items_held() if isinstance(value, State) else 0


def require(condition: object, problem: str) -> None:
    """Refuse loaded state that does not hold together: raise `Error(problem)` unless `condition` is true.

    >>> require(3 == 4, "the weights do not fit the columns")
    Traceback (most recent call last):
    seqsvm.core.errors.Error: the weights do not fit the columns
    """
    if not condition:
        raise Error(problem)


def size_in_bytes(value: object) -> int:
    """Roughly what a State, or one of its fields, takes to store."""
    if isinstance(value, State):
        return sum(size_in_bytes(part) for _, part in value.values())
    if isinstance(value, tuple | list):
        return sum(map(size_in_bytes, value))
    if isinstance(value, str):
        return len(value)
    if isinstance(value, csr_array):
        return value.data.nbytes + value.indices.nbytes + value.indptr.nbytes
    return value.nbytes if isinstance(value, np.ndarray) else 8
