"""Laying one document over another. `extends`, overrides and the defaults all follow these rules."""

from seqsvm.core.settings import KeyPath
from seqsvm.pipeline.document import SECTIONS, Document, YamlMapping, YamlValue

DATA_INPUTS: tuple[KeyPath, ...] = (("data", "train"), ("data", "test"))
"""In Python these keys may hold the data itself as a mapping of columns, which is never taken apart."""


def overlay(base: Document, later: Document, keep_data: bool = False) -> Document:
    """`base` with the changes that `later` makes.

    Mappings merge key by key, with three exceptions. A stage with another `type` replaces the whole
    stage. Another corpus or training file replaces all of `data`, unless `keep_data` is true and only the
    file changes. A setting that `later` gives a value is no longer tuned.
    """
    values = _without_overruled_tuning(base, later)
    if _is_other_data(values.get("data"), later.values.get("data"), keep_data):
        values["data"] = {}
    return Document(_merge(values, later.values, ()), base.locations | later.locations)


def _merge(old: YamlMapping, new: YamlMapping, keys: KeyPath) -> YamlMapping:
    is_stage = len(keys) == 2 and keys[0] in SECTIONS
    if keys in DATA_INPUTS or (is_stage and _changes_type(old, new)):
        return new
    result = dict(old)
    for key, value in new.items():
        earlier = old.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict):
            result[key] = _merge(earlier, value, (*keys, key))
        else:
            result[key] = value
    return result


def _changes_type(old: YamlMapping, new: YamlMapping) -> bool:
    return "type" in old and "type" in new and new["type"] != old["type"]


def _is_other_data(old: YamlValue, new: YamlValue, keep_data: bool) -> bool:
    """Whether two `data` sections name different data, so that the older settings no longer apply."""
    before, after = _data_sources(old), _data_sources(new)
    if not before or not after:
        return False
    if before.keys() != after.keys():
        return True
    if keep_data and list(after) == ["train"]:
        return False
    # Data in memory always counts as new, since a DataFrame does not answer `==` with true or false.
    are_names = all(isinstance(source, str | list) for source in [*before.values(), *after.values()])
    return not are_names or before != after


def _data_sources(data: YamlValue) -> YamlMapping:
    if not isinstance(data, dict):
        return {}
    return {key: data[key] for key in ("corpus", "train") if data.get(key) is not None}


def _without_overruled_tuning(base: Document, later: Document) -> YamlMapping:
    """The base's values, less its tuning of whatever `later` sets: `C: 10` must not be tuned away."""
    old_stages, new_stages = base.stages(*SECTIONS), later.stages(*SECTIONS)

    def is_overruled(model: str, key: str) -> bool:
        owner, _, setting = key.rpartition(".")
        old, new = old_stages.get(owner or model, {}), new_stages.get(owner or model, {})
        return setting in new or _changes_type(old, new)

    models = base.values.get("models")
    if not isinstance(models, dict):
        return dict(base.values)
    models = dict(models)
    for name, model in base.stages("models").items():
        tune = model.get("tune")
        if isinstance(tune, dict):
            remaining = {key: grid for key, grid in tune.items() if not is_overruled(name, key)}
            models[name] = {**model, "tune": remaining}
    return {**base.values, "models": models}
