"""What a model remembers of how its training data was read, so that it reads new items the same way."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from seqsvm.core.errors import Error
from seqsvm.core.settings import Settings
from seqsvm.core.stage import Kind
from seqsvm.data.context.columns import ContextColumn
from seqsvm.data.settings import ColumnSettings, DataSettings, Format, LabelOrigin, Labels
from seqsvm.tasks.base import TaskName


class LabelReading(Settings):
    """Where the training labels were, as in `data.labels` but with no path."""

    model_config = ConfigDict(populate_by_name=True)

    origin: LabelOrigin | None = Field(None, alias="from")
    pattern: str | None = None
    separator: str | None = None
    levels: str | None = Field(None, min_length=1)
    """What joined the ranks of lineages, with its spaces."""
    level: PositiveInt | None = None
    classes: tuple[str, ...] | None = None
    """How LIBSVM files spelled their classes, since `+1` and `1` are the same."""
    none: tuple[str, ...] | None = None
    """The labels that meant no class. None if no item could be of no class."""
    positives_only: bool = False
    """Whether there were no labels, and every item was a positive beside its shuffle."""


class Lengths(Settings):
    """How long the training items' main field was."""

    longest: PositiveInt
    """In characters."""
    usual: PositiveInt
    """The median, in the unit of a window: letters of a sequence, or words of a text."""


class Precedent(Settings):
    """How earlier files were read. It guides later guesses but, unlike a setting, may not apply."""

    model_config = ConfigDict(extra="ignore")

    kind: Kind | None = None
    widths: dict[str, PositiveInt] = Field(default_factory=dict)
    """How many numbers each field of vectors has."""
    task: TaskName | None = None
    format: Format | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None
    columns: ColumnSettings | None = None
    width: NonNegativeInt | None = None
    """The number of columns in the table."""
    labels: LabelReading = Field(default_factory=LabelReading)
    reference: str | None = Field(None, pattern="^[A-Z]+$")
    """The sequence that the names of variants refer to."""


class Reading(Precedent):
    """The fields that a model's items have, and how its training files were read."""

    kind: Kind
    fields: tuple[str, ...]
    supplied: tuple[str, ...] = ()
    """The fields that came from `data.vectors`."""
    main: str | None = None
    """Of several text fields, the one that takes plain text."""
    first_index: NonNegativeInt | None = Field(None, le=1)
    """What LIBSVM files counted from."""
    indices: tuple[NonNegativeInt, ...] | None = None
    """The columns in use, from 0, if LIBSVM files left most unused. Items then have only these."""
    context: dict[str, ContextColumn] = Field(default_factory=dict)
    """In the order of `columns.context`."""
    lengths: Lengths | None = None

    @property
    def main_field(self) -> str | None:
        """The field that holds most of the text or sequence, if any does."""
        return self.main or next((name for name in self.fields if not self.is_vector(name)), None)

    @property
    def own_fields(self) -> list[str]:
        """The fields that the input files themselves must hold."""
        return [name for name in self.fields if name not in self.supplied]

    def is_vector(self, field: str) -> bool:
        return field in self.widths or self.kind == "vectors"

    def without_context(self) -> Self:
        """For a model that reads no context, and so should neither ask for it nor store its categories."""
        if not self.context:
            return self
        return self.replace(context={}, columns=self.columns and self.columns.replace(context=None))

    def written(self) -> dict[str, Any]:
        """As a model file holds it."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)

    def vector_columns(self, width: int) -> list[str] | None:
        """The headings of the table columns that the items' vectors were read from, if they had any."""
        if self.indices and len(self.indices) == width:
            return [f"column {index + 1}" for index in self.indices]
        content = self.columns.content if self.columns else None
        names = content if isinstance(content, tuple) else (content,)
        headings = [name for name in names if isinstance(name, str)]
        return headings if len(headings) == len(names) == width else None


def check_reading(reading: Mapping[str, object]) -> Reading:
    """The reading from a model file, once it is known to be one."""
    try:
        checked = Reading.model_validate(reading)
        labels = Labels(pattern=checked.labels.pattern, separator=checked.labels.separator)
        DataSettings(encoding=checked.encoding, delimiter=checked.delimiter, labels=labels)
        if set(checked.supplied) - set(checked.widths) or checked.main not in (None, *checked.fields):
            raise Error("it names fields that it does not have")
        indices = list(checked.indices or ())
        if indices and (indices != sorted(set(indices)) or len(indices) not in checked.widths.values()):
            raise Error("its feature indices do not fit its width")
        listed = checked.columns.context if checked.columns else None
        if len(checked.context) != len(listed if isinstance(listed, tuple) else ()):
            raise Error("its context columns do not match")
    except (ValidationError, Error) as error:
        raise Error(f"the model's record of how its data was read is damaged: {error!s:.200}") from None
    return checked
