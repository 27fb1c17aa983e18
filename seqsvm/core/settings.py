"""The base of every group of settings, and plain words for what is wrong with one."""

from collections.abc import Collection, Iterator
from typing import Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from seqsvm.core.errors import SettingsError, did_you_mean

KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead to a value, such as `("models", "svm", "C")`."""

_EXPECTED = {
    "model_type": "a mapping",
    "dict_type": "a mapping",
    "tuple_type": "a list",
    "list_type": "a list",
    "string_type": "text",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


class Settings(BaseModel):
    """Frozen, typed settings: at once the YAML schema, the reference page and the Python API.

    The docstring under each field is its entry in the reference. YAML scalars arrive as the text that
    was typed, and the field's type converts them: `no` stays text unless a bool is expected.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    def __init__(self, /, **settings: object) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            found = [
                f"{'.'.join(map(str, keys))}: {why}" if keys else why
                for keys, why in problems(error, type(self))
            ]
            raise SettingsError(f"{type(self).__name__}: {'; '.join(found)}") from None

    # Without this mark pydantic calls `__init__` for nested settings too, and their key paths are lost.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    def replace(self, **changes: object) -> Self:
        """A validated copy with some settings changed."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return type(self)(**(given | changes))

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self if name in self.model_fields_set)
        return f"{type(self).__name__}({', '.join(given)})"

    __str__ = __repr__


def as_tuple(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The texts in a value that may be written as one, as several or not at all.

    >>> as_tuple("a.csv"), as_tuple(("a.csv", "b.csv")), as_tuple(None)
    (('a.csv',), ('a.csv', 'b.csv'), ())
    """
    return (value,) if isinstance(value, str) else value or ()


def unknown_key(key: str, known: Collection[str]) -> str:
    """What to say of a key that is not among the known ones.

    >>> unknown_key("sigam", ["sigma", "input"])
    'unknown key; did you mean sigma?'
    """
    if not known:
        return "unknown key"
    return "unknown key" + (did_you_mean(key, known) or f"; the keys here are {', '.join(known)}")


def problems(error: ValidationError, owner: type[BaseModel]) -> Iterator[tuple[KeyPath, str]]:
    """One sentence for each key that failed. The alternatives of a union are joined by "or"."""
    reasons: dict[KeyPath, list[str]] = {}
    refused_values: dict[KeyPath, object] = {}
    for detail in error.errors():
        keys, parent = _written_keys(detail["loc"], owner)
        if detail["type"] == "extra_forbidden":
            keys = (*keys, detail["loc"][-1])
            known = [name for name, field in parent.model_fields.items() if not field.exclude]
            reason = unknown_key(str(keys[-1]), known)
        elif detail["type"] == "missing":
            reason = "this key is required"
        elif detail["type"] == "value_error":
            reason = detail["msg"].removeprefix("Value error, ")
        else:
            reason = _expectation(detail["type"], detail["msg"])
            refused_values.setdefault(keys, detail["input"])
        if reason not in reasons.setdefault(keys, []):
            reasons[keys].append(reason)
    for keys, found in reasons.items():
        # When one alternative of a union got further in, its complaint is the one that matters.
        goes_deeper = (len(other) > len(keys) and other[: len(keys)] == keys for other in reasons)
        if keys and any(goes_deeper):
            continue
        first, *others = found
        sentence = " or ".join([first, *(reason.removeprefix("should be ") for reason in others)])
        if keys in refused_values:
            sentence += f", not {refused_values[keys]!r:.60}"
        yield keys, sentence


def _expectation(kind: str, message: str) -> str:
    """pydantic's message for one kind of error, in plainer words."""
    if kind in _EXPECTED:
        return f"should be {_EXPECTED[kind]}"
    message = message.removeprefix("Input ").partition(", unable to")[0]
    return message.replace("a valid integer", "a whole number").replace("a valid ", "a ")


def _written_keys(location: KeyPath, owner: type[BaseModel]) -> tuple[KeyPath, type[BaseModel]]:
    """Drop pydantic's labels for union branches; also give the settings class where the path ends."""
    keys: list[str | int] = []
    for step in location:
        if isinstance(step, int):
            keys.append(step)
            continue
        fields = {field.alias or name: field for name, field in owner.model_fields.items()}
        if step in fields:
            keys.append(step)
            owner = _settings_within(fields[step].annotation) or owner
    return tuple(keys), owner


def _settings_within(annotation: object) -> type[BaseModel] | None:
    """The first settings class that a field's type mentions, as `Columns | None` does."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    for argument in get_args(annotation):
        if found := _settings_within(argument):
            return found
    return None
