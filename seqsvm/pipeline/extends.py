"""One document from many: a pipeline, the files that it extends, and its overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import bundled
from seqsvm.core.settings import KeyPath
from seqsvm.core.wording import shell_quote
from seqsvm.data.formats.detect import named_like_data
from seqsvm.data.settings import rebased
from seqsvm.pipeline.document import (
    SECTIONS,
    Document,
    Location,
    YamlMapping,
    YamlValue,
    parse_value,
    read_yaml,
)
from seqsvm.pipeline.merge import DATA_INPUTS, overlay

MOST_FILES = 100

PipelineSource = str | os.PathLike[str] | Mapping[str, Any]
"""A YAML file, the name of a bundled pipeline, or a mapping of the same keys."""


def bundled_files(*folders: str) -> dict[str, Path]:
    """The YAML files that ship in these folders, by name."""
    return {path.stem: path for folder in folders for path in sorted(bundled(folder).glob("*.yaml"))}


def read_pipeline(source: PipelineSource) -> tuple[str, Document]:
    """A pipeline's name, and its document laid over all that it extends."""
    if isinstance(source, Mapping):
        document = Document(_mapping_from_python(source, ()), {(): Location("pipeline")})
        return "pipeline", _extend(document, ancestors=(), opened=[])
    if not isinstance(source, str | os.PathLike):
        raise Error(
            f"a pipeline is a YAML file, a bundled name or a mapping, not a {type(source).__name__}; "
            'for data in memory, give {"data": {"train": ...}}'
        )
    name, known = os.fspath(source), bundled_files("pipelines")
    if name not in known and _is_data(name):
        raise Error(
            f"{name} is not a pipeline file; if it is your data, `seqsvm init {shell_quote(name)}` writes "
            "one for it"
        )
    path, shown = _find(name, Path(), known)
    return path.stem, _extend(read_yaml(path, shown), ancestors=(path.resolve(),), opened=[])


def read_configs(names: Sequence[str]) -> Document:
    """Bundled configs, each laid over those before it."""
    document = Document({"extends": list(names)}, {(): Location("defaults", None, bundled("configs"))})
    return _extend(document, ancestors=(), opened=[])


def existing_path(name: str, folder: Path) -> Path | None:
    """What a user's `name` means from `folder`, if there is such a file or folder."""
    # os.path, because pathlib raises on an unknown `~user` and on a name that is too long.
    path = folder / os.path.expanduser(name)  # noqa: PTH111
    return path if os.path.exists(path) else None  # noqa: PTH110


def _is_data(name: str) -> bool:
    path = existing_path(name, Path())
    return path is not None and (path.is_dir() or named_like_data(name))


def _find(name: str, folder: Path, known: Mapping[str, Path]) -> tuple[Path, str]:
    """The file, and what messages call it. A file of that very name comes before a bundled one."""
    path = existing_path(name, folder)
    if path and not path.is_dir():
        return path, name
    if name in known:
        return known[name], f"{known[name].parent.name}/{known[name].name}"
    nearby = [found.name for found in folder.glob("*.y*ml")]
    hint = did_you_mean(name, [*known, *nearby]) or "; `seqsvm list` shows the bundled ones"
    raise Error(f"there is no pipeline file or bundled pipeline named {name}{hint}")


def _extend(document: Document, ancestors: tuple[Path, ...], opened: list[Path]) -> Document:
    """Lay a document over the files that it extends, and those over theirs.

    `ancestors` are the files that led to this one, which it must not extend. `opened` collects every file.
    """

    def error(message: str) -> Error:
        return Error(document.describe(("extends",), message))

    folder = document.location(()).folder
    values = _with_absolute_data_paths(document.values, folder)
    names = values.pop("extends", None) or []
    base = Document({}, {})
    for name in names if isinstance(names, list) else [names]:
        if not isinstance(name, str):
            raise error("should be a name, a path or a list of them")
        try:
            path, shown = _find(name, folder, bundled_files("configs", "pipelines"))
        except Error as not_found:
            raise error(str(not_found)) from None
        if path.resolve() in ancestors:
            raise error(f"{name} leads back to this file")
        opened.append(path)
        if len(opened) > MOST_FILES:
            raise error(f"a pipeline may extend at most {MOST_FILES} files")
        base = overlay(base, _extend(read_yaml(path, shown), (*ancestors, path.resolve()), opened))
    return overlay(base, Document(values, document.locations))


def _with_absolute_data_paths(values: YamlMapping, folder: Path) -> YamlMapping:
    data = values.get("data")
    return {**values, "data": rebased(data, folder)} if isinstance(data, dict) else dict(values)


def _mapping_from_python(mapping: Mapping[Any, object], keys: KeyPath) -> YamlMapping:
    return {str(key): _from_python(value, (*keys, key)) for key, value in mapping.items()}


def _from_python(value: Any, keys: KeyPath) -> YamlValue:
    """A Python value in the types that YAML gives. Data in memory is left as it is."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif isinstance(value, list | tuple):
        value = [_from_python(part, (*keys, n)) for n, part in enumerate(value)]
    elif keys not in DATA_INPUTS:
        if isinstance(value, Mapping):
            value = _mapping_from_python(value, keys)
        elif hasattr(value, "tolist"):  # NumPy's arrays and numbers
            value = value.tolist()
    converted: YamlValue = value
    return converted


def parse_assignments(assignments: list[str]) -> YamlMapping:
    """`--set` arguments as overrides.

    >>> parse_assignments(["models.svm.C=10", "models.tree=null", "data.delimiter=|"])
    {'models.svm.C': '10', 'models.tree': None, 'data.delimiter': '|'}
    """
    overrides: YamlMapping = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise Error(f"--set {assignment}: write it as KEY=VALUE, such as models.svm.C=10")
        overrides[key.strip()] = _assigned_value(text, f"--set {key}")
    return overrides


def _assigned_value(text: str, source: str) -> YamlValue:
    """The text as YAML. A mark that YAML keeps for itself, such as `|`, `*` or `#`, is taken as typed."""
    if text in ("", "null", "~"):
        return None
    is_structured = text.lstrip().startswith(("{", "[", '"'))
    if text in ("-", "?") or (" #" in text and not is_structured and not text.startswith("'")):
        return text
    try:
        value = parse_value(text, source)
    except Error:
        if is_structured:
            raise
        return text
    return text if value in ("", None) else value


def nested(overrides: Mapping[str, object]) -> dict[str, Any]:
    """Dotted keys as nested mappings, with the paths of data made absolute.

    All that follows a model's `tune.` is one key.

    >>> nested({"models.svm.tune.counts.min_df": [1, 3]})
    {'models': {'svm': {'tune': {'counts.min_df': [1, 3]}}}}
    """
    values: YamlMapping = {}
    for dotted, value in overrides.items():
        keys = _split_key(dotted)
        mapping = values
        for key in keys[:-1]:
            inner = mapping.get(key)
            if not isinstance(inner, dict):
                inner = mapping[key] = {}
            mapping = inner
        mapping[keys[-1]] = _from_python(value, keys)
    return _with_absolute_data_paths(values, Path.cwd())


def _split_key(dotted: str) -> tuple[str, ...]:
    match dotted.split(".", 3):
        case ["models", model, "tune", setting]:
            return "models", model, "tune", setting
        case _:
            return tuple(dotted.split("."))


def apply_overrides(document: Document, overrides: Mapping[str, object], source: str) -> Document:
    """Lay dotted keys over a document. Messages call them `source`.

    Unlike `extends`, another file for `data.train` keeps the rest of `data`.
    """
    values = nested(overrides)
    locations = {keys: Location(source) for keys in _key_paths(values, ())}
    for section in SECTIONS:  # a mistake in a whole section is still the file's
        locations.pop((section,), None)
    return overlay(document, Document(values, locations), keep_data=True)


def _key_paths(values: YamlValue, keys: KeyPath) -> Iterator[KeyPath]:
    if isinstance(values, dict):
        for key, inner in values.items():
            yield (*keys, key)
            yield from _key_paths(inner, (*keys, key))
