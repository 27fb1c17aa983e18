"""Settings and learned state as JSON and a list of arrays, and back with every part checked."""

import math
import types
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NoReturn, Union, get_args, get_origin, get_type_hints

import numpy as np
import scipy.sparse

from seqsvm.core import plugins
from seqsvm.core.arrays import Array, Sparse
from seqsvm.core.errors import Error
from seqsvm.core.stage import Stage, known_stages
from seqsvm.core.state import State, require


class TooNew(Error):
    """The file holds something that a later release added."""


class Unavailable(Error):
    """The file is sound, but needs code that is not here. The message follows the file's name."""


def plain(value: object) -> Any:
    """Dumped settings in the types that JSON and YAML share. Infinity becomes the text `inf`."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if value is None or isinstance(value, int | float | str) else str(value)


def encode(value: object, arrays: list[Array]) -> Any:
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
        origin = _origin(type(value), Stage.registry.get(getattr(value, "type", "")), "type")
        return {"type": value.type, "version": value.version, "settings": plain(value.model_dump()), **origin}
    if isinstance(value, State):
        origin = _origin(type(value), State.registry.get(getattr(value, "tag", "")), "tag")
        fields = {name: encode(part, arrays) for name, part in value.values()}
        return {"state": value.tag, "fields": fields, **origin}
    return _encode_sparse(value, arrays)


def _encode_sparse(matrix: object, arrays: list[Array]) -> dict[str, object]:
    if not isinstance(matrix, scipy.sparse.csr_array | scipy.sparse.csr_matrix):
        raise Error(
            f"a {type(matrix).__name__} cannot be saved; a State holds plain data, arrays and CSR arrays"
        )
    rows = scipy.sparse.csr_array(matrix)
    rows = rows if rows.has_sorted_indices else rows.sorted_indices()
    return {
        "sparse": encode((rows.data, rows.indices, rows.indptr), arrays),
        "shape": encode(rows.shape, arrays),
    }


def _origin(cls: type, registered: type | None, name: str) -> dict[str, str | None]:
    """Where a class from outside seqsvm comes from, so that a reader who lacks it can be told.

    `registered` is the class that loading would give. For a subclass with no `name` of its own that is its
    parent, which would give other answers.
    """
    if registered is None or plugins.full_name(registered) != plugins.full_name(cls):
        raise Error(f"{plugins.full_name(cls)} needs a `{name}` of its own to be saved")
    return {} if plugins.is_built_in(cls) else {"package": plugins.package_of(cls), "module": cls.__module__}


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
            return _stage(name, version, settings, _Origin.of(form))
        case {"state": str(tag), "fields": dict(fields)}:
            return _state(
                tag, {name: decode(part, arrays) for name, part in fields.items()}, _Origin.of(form)
            )
    raise Error(f"it holds something unknown: {form!r:.60}")


def _sparse(parts: tuple[Any, ...], shape: tuple[int, int]) -> Sparse:
    require(all(isinstance(part, np.ndarray) for part in parts), "a sparse matrix lacks its arrays")
    require(parts[1].dtype.kind == parts[2].dtype.kind == "i", "a sparse matrix has unusable indices")
    require((np.diff(parts[2]) >= 0).all(), "a sparse matrix has rows that overlap")
    matrix = scipy.sparse.csr_array(parts, shape=shape)
    matrix.check_format(full_check=True)
    require(matrix.has_canonical_format, "a sparse matrix has indices out of order")
    return matrix


@dataclass(frozen=True)
class _Origin:
    """Where a file says that a stage or state comes from. Both are None for seqsvm's own."""

    package: str | None
    module: str | None

    @classmethod
    def of(cls, form: dict[str, Any]) -> "_Origin":
        package, module = form.get("package"), form.get("module")
        require(isinstance(package, str | None) and isinstance(module, str | None), "a plugin is misnamed")
        return cls(package, module)

    def check(self, known: type, what: str) -> None:
        """Refuse another package's class of the same name."""
        provider = self.package and plugins.package_of(known)
        if provider and provider != self.package:
            raise Unavailable(
                f"needs {what} from the plugin {self.package}, but here that name belongs to {provider}"
            )

    def refuse(self, what: str) -> NoReturn:
        """Say how to get a class that is missing here, or older than the file's."""
        if self.package is None and self.module is None:
            raise TooNew(what)
        if self.package is None:
            raise Unavailable(
                f"needs {what}, which was defined in the Python module {self.module}; define it in the same "
                f"way before loading the model, or install it as a plugin"
            )
        if failure := plugins.failure_of(self.package):
            remedy = f"which could not be loaded ({failure})"
        elif plugins.is_installed(self.package):
            remedy = "in a newer version than is installed"
        else:
            remedy = "which is not installed"
        raise Unavailable(f"needs the plugin {self.package}, {remedy}, for {what}")


def _stage(name: str, version: int, settings: dict[str, object], origin: _Origin) -> Stage:
    known, what = known_stages().get(name), f"its {name} stage"
    if known is None:
        origin.refuse(what)
    origin.check(known, what)
    if version < known.version:
        stage = known.from_earlier_version(version, settings)
        if stage is None:
            raise Unavailable(
                f"was trained with version {version} of {what}, and version {known.version} gives other "
                "numbers; train the model again, or use the release that saved it"
            )
        return stage
    if version > known.version or settings.keys() - known.model_fields.keys():
        origin.refuse(what)
    return known(**settings)


def _state(tag: str, fields: dict[str, object], origin: _Origin) -> State:
    known, what = State.registry.get(tag), f"its {tag} state"
    if known is None or fields.keys() - known.saved_fields():
        origin.refuse(what)
    origin.check(known, what)
    for name, value in fields.items():
        require(_fits(value, _hints(known)[name]), f"{tag}.{name} has the wrong type")
    state = known(**fields)
    state.check()
    return state


_hints = cache(get_type_hints)


def _fits(value: object, hint: object) -> bool:
    """Whether a decoded value has the type that its field declares."""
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
