"""One document from many: a pipeline, what it extends, and its overrides."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.files import bundled
from seqsvm.core.settings import KeyPath
from seqsvm.data.formats.detect import named_like_data
from seqsvm.data.settings import rebased
from seqsvm.pipeline.document import Document, Origin, parse_yaml, read_yaml

SECTIONS = ("features", "kernels", "models")
MOST_FILES = 100

_SOURCES = ("corpus", "train")


def bundled_files(*folders: str) -> dict[str, Path]:
    return {path.stem: path for folder in folders for path in sorted(bundled(folder).glob("*.yaml"))}


def load_layers(pipeline: str | os.PathLike[str] | Mapping[str, Any]) -> tuple[str, Document]:
    """A pipeline's name, and its document with `extends` resolved."""
    if isinstance(pipeline, Mapping):
        return "pipeline", _extended(Document(_plain(pipeline), {(): Origin("pipeline")}), (), [])
    if not isinstance(pipeline, str | os.PathLike):
        raise Error(
            f"a pipeline is a YAML file, a bundled name or a mapping, not a {type(pipeline).__name__}; "
            'for data in memory, give {"data": {"train": ...}}'
        )
    name, known = os.fspath(pipeline), bundled_files("pipelines")
    if name not in known and (os.path.isdir(name) or (os.path.isfile(name) and named_like_data(name))):  # noqa: PTH112, PTH113  (Path raises on a long name)
        raise Error(
            f"{name} is not a pipeline file; if it is your data, `seqsvm init {shlex.quote(name)}` writes "
            "one for it"
        )
    path, shown = _find(name, Path(), known, "")
    return path.stem, _extended(read_yaml(path, shown), (path.resolve(),), [])


def load_defaults(*names: str) -> Document:
    return _extended(
        Document({"extends": list(names)}, {(): Origin("defaults", None, bundled("configs"))}), (), []
    )


def _find(name: str, folder: Path, known: dict[str, Path], where: str) -> tuple[Path, str]:
    """The file, and what messages call it. A file of that very name comes before a bundled one."""
    path = folder / os.path.expanduser(name)  # noqa: PTH111  (Path.expanduser raises on an unknown user)
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110  (Path.exists raises on a long name)
        return path, name
    if name in known:
        return known[name], f"{known[name].parent.name}/{known[name].name}"
    nearby = [found.name for found in folder.glob("*.y*ml")]
    hint = did_you_mean(name, [*known, *nearby]) or "; `seqsvm list` shows the bundled ones"
    raise Error(f"{where}there is no pipeline file or bundled pipeline named {name}{hint}")


def _plain(value: Any, keys: KeyPath = ()) -> Any:
    """A Python mapping in the types that YAML gives, leaving data in memory as it is."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if keys in (("data", "train"), ("data", "test")) and not isinstance(value, list | tuple):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(part, (*keys, key)) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _extended(document: Document, chain: tuple[Path, ...], opened: list[Path]) -> Document:
    if not isinstance(document.values, dict):
        raise Error(
            document.describe(
                (),
                "a pipeline should be a mapping, such as `data: {train: my.csv}`; `seqsvm init DATA` "
                "writes one",
            )
        )
    values = _with_absolute_data(document.values, document.origin(()).folder)
    names = values.pop("extends", None) or []
    where = document.describe(("extends",), "") + ": "
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise Error(f"{where}should be a name, a path or a list of them")
    base = Document({}, {})
    for name in names:
        path, shown = _find(name, document.origin(()).folder, bundled_files("configs", "pipelines"), where)
        if path.resolve() in chain:
            raise Error(f"{where}{name} leads back to this file")
        opened.append(path)
        if len(opened) > MOST_FILES:
            raise Error(f"{where}a pipeline may extend at most {MOST_FILES} files")
        base = merged(base, _extended(read_yaml(path, shown), (*chain, path.resolve()), opened))
    return merged(base, Document(values, document.origins))


def _with_absolute_data(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    data = values.get("data")
    return values | ({"data": rebased(data, folder)} if isinstance(data, dict) else {})


def parse_assignments(assignments: list[str]) -> dict[str, Any]:
    """`--set` arguments as overrides."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise Error(f"--set {assignment}: write it as KEY=VALUE, such as models.svm.C=10")
        try:
            value = parse_yaml(text, Origin(f"--set {key}"), numbered=False).values
        except Error:
            if text.lstrip().startswith(("{", "[", '"')):
                raise
            value = text  # such as `|`, which YAML keeps for itself
        overrides[key.strip()] = text if text and value in ("", None) and text not in ("null", "~") else value
    return overrides


def nested(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys as nested mappings. All that follows `tune.` is one key."""
    values: dict[str, Any] = {}
    for dotted, value in overrides.items():
        *parents, last = (
            dotted.split(".", 3) if dotted.split(".")[::2][:2] == ["models", "tune"] else dotted.split(".")
        )
        place = values
        for key in parents:
            if not isinstance(place.get(key), dict):
                place[key] = {}
            place = place[key]
        place[last] = _plain(value, (*parents, last))
    return _with_absolute_data(values, Path.cwd())


def overridden(document: Document, overrides: Mapping[str, Any], source: str) -> Document:
    """Unlike `extends`, another file for `data.train` keeps the rest of `data`."""
    values = nested(overrides)
    origins = {
        keys: Origin(source) for keys in _key_paths(values, ()) if len(keys) > 1 or keys[0] not in SECTIONS
    }
    return merged(document, Document(values, origins), keep_data=True)


def _key_paths(values: Any, keys: KeyPath) -> list[KeyPath]:
    if not isinstance(values, dict):
        return []
    return [path for key, part in values.items() for path in [(*keys, key), *_key_paths(part, (*keys, key))]]


def merged(base: Document, layer: Document, keep_data: bool = False) -> Document:
    """Mappings merge, but a new `type` replaces its stage and a new data source replaces `data`."""
    values = _untuned(base.values, layer.values)
    old, new = values.get("data"), layer.values.get("data")
    if isinstance(old, dict) and isinstance(new, dict) and _is_new_source(old, new, keep_data):
        values = values | {"data": {}}
    return Document(_merge(values, layer.values, ()), base.origins | layer.origins)


def _is_new_source(old: dict[str, Any], new: dict[str, Any], keep_data: bool) -> bool:
    before, after = ([key for key in _SOURCES if data.get(key) is not None] for data in (old, new))
    if not before or not after or before != after:
        return bool(before and after)
    if keep_data and after == ["train"]:
        return False
    first, second = old[before[0]], new[after[0]]
    return not (isinstance(first, str | list) and isinstance(second, str | list) and first == second)


def _merge(old: Any, new: Any, keys: KeyPath) -> Any:
    if (
        not isinstance(old, dict)
        or not isinstance(new, dict)
        or keys in (("data", "train"), ("data", "test"))
    ):
        return new
    if len(keys) == 2 and keys[0] in SECTIONS and _is_replaced(old, new):
        return new
    return old | {key: _merge(old.get(key), value, (*keys, key)) for key, value in new.items()}


def _is_replaced(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return "type" in old and new.get("type", old["type"]) != old["type"]


def stages_in(values: dict[str, Any], *sections: str) -> dict[str, dict[str, Any]]:
    """The well-formed stages of a document that is not yet validated."""
    found = [values[section] for section in sections if isinstance(values.get(section), dict)]
    return {name: stage for stages in found for name, stage in stages.items() if isinstance(stage, dict)}


def _untuned(base: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """The base, less its tuning of whatever the layer sets: `C: 10` must not be tuned away."""
    before, after = stages_in(base, *SECTIONS), stages_in(layer, *SECTIONS)

    def is_set(model: str, key: str) -> bool:
        owner, _, setting = key.rpartition(".")
        stage = after.get(owner or model, {})
        return setting in stage or _is_replaced(before.get(owner or model, {}), stage)

    changed = {
        name: model | {"tune": {key: grid for key, grid in model["tune"].items() if not is_set(name, key)}}
        for name, model in stages_in(base, "models").items()
        if isinstance(model.get("tune"), dict)
    }
    return base | {"models": base["models"] | changed} if changed else base
