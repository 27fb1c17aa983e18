"""Reading each stage's settings from a document."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

from pydantic import Field, field_validator

from seqsvm import features, kernels, learners  # noqa: F401  (importing them registers every stage)
from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.settings import KeyPath, Settings, as_tuple
from seqsvm.core.stage import Section, Stage, known_stages
from seqsvm.pipeline.document import SECTIONS, Document, Location, YamlMapping, YamlValue
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.extends import existing_path
from seqsvm.training.spec import Labelling

MOST_STAGES = 200
STAGE_NAME = "[A-Za-z0-9_-]{1,100}"

Written = TypeVar("Written")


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
        return as_tuple(self.input)


class ModelWiring(Wiring):
    """The keys that every model has too."""

    title: str | None = None
    """What heads its column in the report."""
    tune: dict[str, list[object] | None] | None = None
    """Values to choose among by inner cross-validation: `C` for the model's own setting, `mismatch.k` for
    one of a stage that it reads. A setting that is tuned takes its values from here alone."""
    keep_items: bool | None = None
    """Whether its file keeps every training item's id, label and sequence or words, as `predict --nearest`
    needs. Unless set, it does if it holds some training items anyway and they have at most 30 million
    letters in all. Up to that size the default `svm` sets it."""
    most_items: int | None = Field(None, ge=2)
    """With more training items than this, tune and train on a random sample of so many, in which every
    category has a member. Except under `preset: quick`, the default `knn` sets it on large data."""

    @field_validator("tune", mode="before")
    @classmethod
    def _holds_lists(cls, tune: object) -> object:
        if isinstance(tune, dict):
            for key, values in tune.items():
                if not isinstance(values, list | None):
                    raise ValueError(f"{key} should be a list of the values to try, not {values!r:.60}")
        return tune


@dataclass(frozen=True)
class StageEntry:
    """One stage as it was written, not yet joined to the others. A part that is not valid is None."""

    section: Section
    name: str
    stage_type: type[Stage] | None = None
    stage: Stage | None = None
    wiring: Wiring | None = None
    labelling: Labelling | None = None

    @property
    def keys(self) -> tuple[str, str]:
        """Its place in the document."""
        return self.section, self.name


def stage_types(section: str) -> dict[str, type[Stage]]:
    """The types that a section may hold, by name, in alphabetical order."""
    return {name: stage for name, stage in sorted(known_stages().items()) if stage.section == section}


def own_keys(stage_type: type[Stage]) -> list[str]:
    """The settings of a stage type that YAML may give."""
    return [name for name, field in stage_type.model_fields.items() if not field.exclude]


def read_entries(document: Document, errors: Errors, skip: Collection[str] = ()) -> dict[str, StageEntry]:
    """Every stage but those in `skip`, by name, each validated by itself."""
    entries: dict[str, StageEntry] = {}
    for section in SECTIONS:
        for name, values in _section(document, errors, section).items():
            if values is None or name in skip:
                continue
            keys = (section, name)
            if not re.fullmatch(STAGE_NAME, name):
                errors.add(keys, "a stage's name may hold only letters, digits, _ and -, up to 100 of them")
            # Names become file names, and some file systems ignore case.
            namesakes = [entry for entry in entries.values() if entry.name.lower() == name.lower()]
            if namesakes:
                errors.add(keys, f"this name is taken by {'.'.join(namesakes[0].keys)}")
            else:
                entries[name] = _read_entry(document, errors, section, name, values)
    return entries


def _section(document: Document, errors: Errors, section: Section) -> YamlMapping:
    stages = document.values.get(section) or {}
    if not isinstance(stages, dict):
        errors.add((section,), "should be a mapping from names to stages")
        return {}
    if len(stages) > MOST_STAGES:
        raise Error(document.describe((section,), f"the limit is {MOST_STAGES} stages"))
    return stages


def _read_entry(
    document: Document, errors: Errors, section: Section, name: str, written: YamlValue
) -> StageEntry:
    """Share a stage's keys out among its type's settings, its wiring and, for a model, its labelling."""
    keys = (section, name)
    values = written if isinstance(written, dict) else {}
    stage_type = _stage_type(errors, section, keys, values.get("type"))
    if stage_type is None:
        return StageEntry(section, name)
    wiring_type = ModelWiring if section == "models" else Wiring
    labelling_keys = list(Labelling.model_fields) if section == "models" else []
    errors.add_unknown_keys(keys, values, [*own_keys(stage_type), *wiring_type.model_fields, *labelling_keys])

    settings = _only(values, own_keys(stage_type))
    for key in settings.keys() & stage_type.paths:
        settings[key] = as_path(settings[key], document.location((*keys, key)))
    return StageEntry(
        section,
        name,
        stage_type,
        wiring=errors.validate(wiring_type, _only(values, wiring_type.model_fields), keys),
        stage=errors.validate(stage_type, settings, keys),
        labelling=errors.validate(Labelling, _only(values, labelling_keys), keys),
    )


def as_path(value: Written, written_at: Location) -> Written | str:
    """A path starts from the file that wrote it. One that leads nowhere may be a name, as on a model hub."""
    if isinstance(value, str) and (path := existing_path(value, written_at.folder)):
        return str(path)
    return value


def _stage_type(errors: Errors, section: Section, keys: KeyPath, name: YamlValue) -> type[Stage] | None:
    known = known_stages().get(name) if isinstance(name, str) else None
    if known and known.section == section:
        return known
    types = stage_types(section)  # only now, because listing them loads every plugin
    choices = f"; the types are {', '.join(types)}"
    if not isinstance(name, str):
        errors.add(keys, f"a stage needs a type, as in {{type: {next(iter(types))}}}{choices}")
    elif known:
        errors.add((*keys, "type"), f"{name} belongs under {known.section}")
    else:
        errors.add((*keys, "type"), f"unknown type {name}{did_you_mean(name, types) or choices}")
    return None


def _only(values: YamlMapping, keys: Collection[str]) -> YamlMapping:
    return {key: values[key] for key in keys if key in values}
