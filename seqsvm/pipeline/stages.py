"""Reading each stage's settings from a document."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import field_validator

from seqsvm import features, kernels, learners  # noqa: F401  (importing them registers every stage)
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.settings import Settings
from seqsvm.core.stage import Stage, known_stages
from seqsvm.pipeline.errors import Problems
from seqsvm.pipeline.extends import SECTIONS
from seqsvm.training.spec import Labelling

MOST_STAGES = 200
STAGE_NAME = "[A-Za-z0-9_-]{1,100}"


class Wiring(Settings):
    """The keys that every stage has, beside its type's own."""

    type: str
    """Which kind of stage this is."""
    input: str | tuple[str, ...] | None = None
    """The stage that it reads, or a list for `sum` and `product`. Without it, it reads the items."""
    field: str | None = None
    """The one field of the items to read. Without it, all their text is joined by line ends."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.input,) if isinstance(self.input, str) else self.input or ()


class ModelWiring(Wiring):
    """The keys that every model has too."""

    title: str | None = None
    """What heads its column in the report."""
    tune: dict[str, list[Any] | None] | None = None
    """Values to choose among by inner cross-validation: `C` for the model's own setting, `mismatch.k` for
    one of a stage that it reads. A setting that is tuned takes its values from here alone."""

    @field_validator("tune", mode="before")
    @classmethod
    def _lists(cls, tune: Any) -> Any:
        for key, values in tune.items() if isinstance(tune, dict) else ():
            if not isinstance(values, list | None):
                raise ValueError(f"{key} should be a list of the values to try, not {values!r:.60}")
        return tune


@dataclass(frozen=True)
class Entry:
    """One stage as written. Its parts are None where they are not valid."""

    keys: tuple[str, str]
    wiring: Wiring | None
    stage_type: type[Stage] | None
    stage: Stage | None
    labelling: Labelling | None = None


def own_keys(stage_type: type[Stage]) -> list[str]:
    return [name for name, field in stage_type.model_fields.items() if not field.exclude]


def read_entries(found: Problems, skip: frozenset[str] = frozenset()) -> dict[str, Entry]:
    """Each stage's settings, validated by themselves. Those in `skip` wait for the defaults."""
    entries: dict[str, Entry] = {}
    for section in SECTIONS:
        stages = found.document.values.get(section) or {}
        if not isinstance(stages, dict):
            found.add((section,), "should be a mapping from names to stages")
            continue
        if len(stages) > MOST_STAGES:
            raise Error(found.document.describe((section,), f"the limit is {MOST_STAGES} stages"))
        for name, values in stages.items():
            keys = (section, name)
            if values is None or name in skip:
                continue
            if not re.fullmatch(STAGE_NAME, name):
                found.add(keys, "a stage's name may hold only letters, digits, _ and -, up to 100 of them")
            if clash := next((other for other in entries if other.lower() == name.lower()), None):
                found.add(keys, f"this name is taken by {'.'.join(entries[clash].keys)}")
            else:
                entries[name] = _entry(found, keys, values)
    return entries


def _entry(found: Problems, keys: tuple[str, str], values: Any) -> Entry:
    section = keys[0]
    types = sorted(name for name, stage in known_stages().items() if stage.section == section)
    name = values.get("type") if isinstance(values, dict) else None
    if not isinstance(name, str):
        found.add(keys, f"a stage needs a type, as in {{type: {types[0]}}}; the types are {', '.join(types)}")
        return Entry(keys, None, None, None)
    if name not in types:
        elsewhere = name in known_stages() and f"{name} belongs under {known_stages()[name].section}"
        hint = did_you_mean(name, types) or f"; the types are {', '.join(types)}"
        found.add((*keys, "type"), elsewhere or f"unknown type {name}{hint}")
        return Entry(keys, None, None, None)
    stage_type = known_stages()[name]
    wiring_type = ModelWiring if section == "models" else Wiring
    groups = [
        own_keys(stage_type),
        list(wiring_type.model_fields),
        list(Labelling.model_fields) * (section == "models"),
    ]
    known = [key for group in groups for key in group]
    for key in values.keys() - known:
        found.add(
            (*keys, key),
            "unknown key" + (did_you_mean(key, known) or f"; the keys here are {', '.join(known)}"),
        )
    own, wiring, labelling = ({key: values[key] for key in group if key in values} for group in groups)
    for key in stage_type.paths:
        own |= _located(own, key, found.document.origin((*keys, key)).folder)
    return Entry(
        keys,
        found.validate(wiring_type, wiring, keys),
        stage_type,
        found.validate(stage_type, own, keys),
        found.validate(Labelling, labelling, keys),
    )


def _located(settings: dict[str, Any], key: str, folder: Path) -> dict[str, str]:
    """A path from the file that wrote it. What is not there may be a name, such as a hub's model."""
    value = settings.get(key)
    if isinstance(value, str) and os.path.exists(path := folder / os.path.expanduser(value)):  # noqa: PTH110, PTH111
        return {key: str(path)}
    return {}
