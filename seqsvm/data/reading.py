"""Writing down what was detected: for the run's config, and for the model to read new items by."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from seqsvm.core.errors import Error
from seqsvm.core.settings import Settings
from seqsvm.core.stage import Kind
from seqsvm.data.records import Request
from seqsvm.data.settings import Columns, DataSettings, Format, Labels, merged
from seqsvm.tasks.base import Target, TaskName


class Reading(Settings):
    """What a model remembers of its training data."""

    model_config = ConfigDict(extra="ignore")

    kind: Kind
    fields: tuple[str, ...]
    widths: dict[str, PositiveInt] = Field(default_factory=dict)
    """Of the fields that are vectors."""
    supplied: tuple[str, ...] = ()
    """The fields that came from `data.vectors`."""
    main: str | None = None
    """Of several text fields, the one that takes plain text."""
    first_index: NonNegativeInt | None = Field(None, le=1)
    """What LIBSVM files counted from."""
    task: TaskName | None = None
    format: Format | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None
    columns: Columns | None = None
    width: NonNegativeInt | None = None
    """The number of columns in the table."""
    labels: dict[str, str] = Field(default_factory=dict)

    def written(self) -> dict[str, Any]:
        """As a model file holds it."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    def vector_columns(self, width: int) -> list[str] | None:
        """The headings of the table columns that the items' vectors were read from, if they had any."""
        content = self.columns.content if self.columns else None
        names = content if isinstance(content, list | tuple) else [content]
        headings = [name for name in names if isinstance(name, str)]
        return headings if len(headings) == len(names) == width else None


def check_reading(reading: Mapping[str, Any]) -> Reading:
    """The reading from a model file, once it is known to be one."""
    try:
        checked = Reading.model_validate(reading)
        DataSettings(encoding=checked.encoding, delimiter=checked.delimiter)
        Labels.model_validate({key: value for key, value in checked.labels.items() if value != "table"})
        if set(checked.supplied) - set(checked.widths) or checked.main not in (None, *checked.fields):
            raise Error("it names fields that it does not have")
    except (ValidationError, Error) as error:
        raise Error(f"the model's record of how its data was read is damaged: {error!s:.200}") from None
    return checked


def resolved_settings(request: Request, kind: Kind, target: Target, training: int) -> dict[str, Any]:
    """The `data` section in full. What files disagree on is left out, to be detected again for each."""
    settings = request.settings
    written, found = settings.written(), {}
    if "train" in written:
        keys = ["format", "encoding", "sheet", "columns"]
        keys += ["delimiter", "quote", "header"] if request.agreed("format") in ("csv", "tsv", "xlsx") else []
        found = {key: request.agreed(key) for key in keys}
    found |= {
        "kind": kind,
        "task": target.task.name,
        "positive": _positive(settings.positive, target, training),
    }
    for key in ("labels", "groups", "folds"):
        if (annotation := getattr(settings, key)) and annotation.origin:
            written[key] = {"from": annotation.origin} | written[key]
    return merged(written, {key: value for key, value in found.items() if value is not None})


def _positive(given: str | None, target: Target, training: int) -> str | None:
    names = target.categories
    if target.task != "multiclass" or len(names) != 2:
        if given is not None:
            raise Error("data.positive is for multiclass data with two classes")
        return None
    if given is not None and given not in names:
        raise Error(f"data.positive is {given}, but the classes are {' and '.join(names)}")
    first, second = target.values[:training].sum(axis=0)
    return given or names[int(second <= first)]


def remembered_layout(request: Request, resolved: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a reading that guides the readers."""
    labels = resolved.get("labels", {})
    layout: dict[str, Any] = {
        "encoding": request.settings.encoding,
        "columns": request.remembered.get("columns"),
        "width": request.remembered.get("width"),
        "labels": {key: labels[key] for key in ("from", "pattern", "separator") if labels.get(key)},
    }
    for key in ("task", "format", "delimiter", "header", "sheet"):
        layout[key] = resolved.get(key)
    return {key: value for key, value in layout.items() if value is not None}
