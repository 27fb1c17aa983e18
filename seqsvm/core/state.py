"""Learned state: plain data that a model file can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, dataclass_transform

from seqsvm.core.errors import Error


@dataclass_transform(frozen_default=True, eq_default=False)
class State:
    """A frozen dataclass that is saved field by field. Subclasses need no decorator.

    A field holds None, a bool, number or string, a numeric array, a CSR array, a list of strings, a
    stage's settings, another State, or a tuple of these. Whatever can be derived is a `cached_property`.

    `tag` and the field names are written into model files, so they never change; a new field has a
    default. Only abstract classes go without a tag.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    tag: ClassVar[str]
    registry: ClassVar[dict[str, type["State"]]] = {}

    def __init_subclass__(cls, tag: str | None = None) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False)(cls)
        if tag:
            cls.tag = tag
            State.registry[tag] = cls

    def check(self) -> None:
        """Use `require` on all that compiled code will trust: shapes, dtypes and index ranges.

        The loader calls this, having checked each field's type and the structure of each CSR array.
        """

    def values(self) -> Iterator[tuple[str, Any]]:
        """The stored fields, by name."""
        return ((field.name, getattr(self, field.name)) for field in fields(self))

    def items_held(self) -> int:
        """The most training items that this state, or one nested in it, holds verbatim or as a row each.

        People decide from this whether a model file is safe to share. Override it in a state that keeps
        such data in fields of its own.
        """
        return _items_held_by(tuple(value for _, value in self.values()))

    def __getstate__(self) -> dict[str, Any]:
        # A cluster's workers rebuild cached properties, which is quicker than sending them.
        return dict(self.values())


def _items_held_by(value: object) -> int:
    if isinstance(value, tuple):
        return max(map(_items_held_by, value), default=0)
    return value.items_held() if isinstance(value, State) else 0


def require(condition: object, problem: str) -> None:
    """Refuse loaded state that does not hold together."""
    if not condition:
        raise Error(problem)


def size_in_bytes(value: Any) -> int:
    """Roughly what a State, or one of its fields, takes to store."""
    if isinstance(value, State):
        return sum(size_in_bytes(part) for _, part in value.values())
    if isinstance(value, tuple | list):
        return sum(map(size_in_bytes, value))
    if isinstance(value, str):
        return len(value)
    if hasattr(value, "indptr"):
        return int(value.data.nbytes + value.indices.nbytes + value.indptr.nbytes)
    return int(getattr(value, "nbytes", 8))
