"""The settings within a kernel and its operands, under scikit-learn's names such as `kernel__k`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from seqsvm.core.errors import SettingsError, did_you_mean
from seqsvm.kernels.base import Kernel


def nested_settings(value: object, name: str) -> Iterator[tuple[str, object]]:
    """Everything within a kernel, by names such as `kernel__k` and `kernel__kernels__0__k`."""
    for key, part in _parts(value).items():
        yield f"{name}__{key}", part
        yield from nested_settings(part, f"{name}__{key}")


def _parts(value: object) -> dict[str, object]:
    if isinstance(value, tuple):
        return {str(position): part for position, part in enumerate(value) if isinstance(part, Kernel)}
    return dict(value) if isinstance(value, Kernel) else {}


def rebuilt(value: object, changes: Mapping[str, object], name: str) -> Any:
    """A frozen kernel with the changes under `name` made all at once, since its settings must agree."""
    value = changes.get(name, value)
    if isinstance(value, np.generic):
        value = value.item()
    elif type(value) is list:
        value = tuple(value)
    prefix, parts = f"{name}__", _parts(value)
    changed = {}
    for key in sorted({path[len(prefix) :].split("__")[0] for path in changes if path.startswith(prefix)}):
        if key not in parts:
            raise SettingsError(f"{name} is {value!r}, which has no setting {key}{did_you_mean(key, parts)}")
        changed[key] = rebuilt(parts[key], changes, prefix + key)
    if isinstance(value, tuple):
        return tuple(changed.get(str(position), part) for position, part in enumerate(value))
    return value.replace(**changed) if changed and isinstance(value, Kernel) else value
