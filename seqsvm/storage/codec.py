"""Settings and learned state as JSON and a list of arrays, and back with every part checked."""

import math
import types
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import scipy.sparse

from seqsvm.core.arrays import Array, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.stage import Stage, known_stages
from seqsvm.core.state import State, require


class TooNew(Error):
    """The file holds something that a later release added."""


def plain(value: Any) -> Any:
    """Dumped settings in the types that JSON and YAML share. Infinity becomes the text `inf`."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if value is None or isinstance(value, int | float | str) else str(value)


def encode(value: Any, arrays: list[Array]) -> Any:
    """The JSON form of a value. Its arrays are appended to `arrays` and named by position."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return {"strings": value}
    if isinstance(value, tuple):
        return [encode(part, arrays) for part in value]
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Stage):
        return {"type": value.type, "version": value.version, "settings": plain(value.model_dump())}
    if isinstance(value, State):
        return {"state": value.tag, "fields": {name: encode(part, arrays) for name, part in value.values()}}
    rows = value.tocsr()
    rows = rows if rows.has_sorted_indices else rows.sorted_indices()
    return {
        "sparse": encode((rows.data, rows.indices, rows.indptr), arrays),
        "shape": encode(rows.shape, arrays),
    }


def decode(form: Any, arrays: list[Array]) -> Any:
    """The inverse of `encode`, for input that cannot be trusted."""
    match form:
        case None | int() | float() | str():
            return form
        case list():
            return tuple(decode(part, arrays) for part in form)
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"strings": list(strings)} if all(isinstance(string, str) for string in strings):
            return strings
        case {"array": int(position)} if 0 <= position < len(arrays):
            return arrays[position]
        case {"sparse": [_, _, _] as parts, "shape": [int(rows), int(columns)]}:
            return _sparse(decode(parts, arrays), (rows, columns))
        case {"type": str(name), "version": int(version), "settings": dict(settings)}:
            return _stage(name, version, settings)
        case {"state": str(tag), "fields": dict(fields)}:
            return _state(tag, {name: decode(part, arrays) for name, part in fields.items()})
    raise Error(f"it holds something unknown: {form!r:.60}")


def _sparse(parts: tuple[Any, ...], shape: tuple[int, int]) -> Sparse:
    require(all(isinstance(part, np.ndarray) for part in parts), "a sparse matrix lacks its arrays")
    require(parts[1].dtype.kind == parts[2].dtype.kind == "i", "a sparse matrix has unusable indices")
    require((np.diff(parts[2]) >= 0).all(), "a sparse matrix has rows that overlap")
    matrix = scipy.sparse.csr_array(parts, shape=shape)
    matrix.check_format(full_check=True)
    require(matrix.has_canonical_format, "a sparse matrix has indices out of order")
    return matrix


def _stage(name: str, version: int, settings: dict[str, Any]) -> Stage:
    known = known_stages().get(name)
    if known is None or version > known.version or settings.keys() - known.model_fields.keys():
        raise TooNew(f"its {name} stage")
    return known(**settings)


def _state(tag: str, fields: dict[str, Any]) -> State:
    known = State.registry.get(tag)
    if known is None or fields.keys() - known.__dataclass_fields__.keys():
        raise TooNew(f"its {tag} state")
    for name, value in fields.items():
        require(_fits(value, _hints(tag)[name]), f"{tag}.{name} has the wrong type")
    state = known(**fields)
    state.check()
    return state


@cache
def _hints(tag: str) -> dict[str, Any]:
    return get_type_hints(State.registry[tag])


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, types.UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return isinstance(value, str | int) and value in arguments
    if origin is tuple:
        if not isinstance(value, tuple):
            return False
        expected = arguments[:1] * len(value) if arguments[-1] is Ellipsis else arguments
        return len(value) == len(expected) and all(map(_fits, value, expected))
    if origin is np.ndarray:
        scalar = get_args(arguments[1])[0]
        scalar = np.generic if scalar is Any else get_origin(scalar) or scalar
        return isinstance(value, np.ndarray) and np.issubdtype(value.dtype, scalar)
    if hint is float:
        return isinstance(value, int | float)
    wanted = origin or hint
    return not isinstance(wanted, type) or isinstance(value, wanted)
