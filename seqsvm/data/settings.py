"""The `data` section of a pipeline."""

import codecs
import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from seqsvm.core.errors import Error, SettingsError
from seqsvm.core.objects import is_frame
from seqsvm.core.settings import Settings, as_tuple
from seqsvm.core.stage import Kind

Format = Literal[
    "csv", "tsv", "xlsx", "xls", "ods", "parquet", "jsonl", "fasta", "fastq", "genbank", "swissprot",
    "text", "lines", "fasttext", "libsvm", "reuters",
    "ris", "nbib", "embl", "pir", "stockholm", "clustal", "phylip", "nexus", "msf",
]  # fmt: skip

ANNOTATION_KEYS = ("labels", "groups", "folds", "split")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def in_memory(source: object) -> bool:
    """Whether `train` or `test` holds the data itself, as a mapping of columns or a DataFrame."""
    return isinstance(source, Mapping) or is_frame(source)


def is_a_sequence(reference: str, folder: Path = Path()) -> bool:
    """Whether `data.reference` is the sequence itself. A short word in lower case is taken for a file."""
    letters = re.fullmatch(r"([A-Z\s]+|[acgtu\s]+|[A-Za-z\s]{20,})\*?\s*", reference)
    return bool(letters) and not os.path.lexists(folder / reference)


def _as_text(path: object) -> object:
    return os.fspath(path) if isinstance(path, os.PathLike) else path


def _check_source(source: object) -> object:
    source = _as_text(source)
    if source is None or in_memory(source) or (isinstance(source, str) and source):
        return source
    paths = tuple(map(_as_text, source)) if isinstance(source, list | tuple) else ()
    if not paths or not all(isinstance(path, str) and path for path in paths):
        raise ValueError("should be a file, a folder, a glob or a list of them")
    return paths


Column = str | int
LabelOrigin = Literal["header", "table", "filename", "folder"]
_LabelText = Annotated[str, Field(coerce_numbers_to_str=True)]
FilePath = Annotated[str, BeforeValidator(_as_text)]
Inputs = Annotated[
    Any,
    PlainValidator(_check_source),
    WithJsonSchema({"anyOf": [{"type": ["string", "null"]}, {"type": "array", "items": {"type": "string"}}]}),
]


class ColumnSettings(Settings):
    """Which columns of a table hold what. A column is a name, or a position from 1."""

    content: Column | tuple[Column, ...] | dict[str, Column | tuple[Column, ...]] | None = None
    """A column, a list, or a mapping of field names to columns. A list of numeric columns is one vector,
    and `[]` reads only ids and labels. Detected when it is evident."""
    label: Column | tuple[Column, ...] | None = None
    """A column, or a list of columns: of 0 and 1 and named after their categories, or with a label
    each. Detected when evident. With a table of labels, it is one column of that table."""
    context: Column | tuple[Column, ...] | None = None
    """Columns of numbers, categories or dates, which are read beside the content. Values may be missing."""
    id: Column | None = None
    """By default a column named like `id` or `accession`, or else the item's number."""
    group: Column | None = None
    """Items that share a value here stay on one side of every fold."""
    fold: Column | None = None
    """Each value here is the test set of one fold."""
    split: Column | None = None
    """Holds `train` or `test`. Rows of `validation` are tested on only if no labelled test rows exist."""
    time: Column | None = None
    """Dates, or numbers such as years. Models are then tuned and tested on later items than they train on."""

    def given(self) -> dict[str, object]:
        """The roles that have a column."""
        return {role: columns for role, columns in self if columns is not None}


class Annotation(Settings):
    """Where a value for each item comes from when no column holds it."""

    model_config = ConfigDict(populate_by_name=True)

    from_: LabelOrigin | Literal["column"] | None = Field(None, alias="from")
    """The record's header line, a separate table, the stem of the file's name, or the folder it is in.
    `column` is for labels only, and applies `pattern` to their column."""
    pattern: str | None = None
    """A regular expression whose first group is the value. Without one, the whole header or name is."""
    path: FilePath | None = None
    """For `from: table`: a table with ids in its first column and values in its second."""

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.origin == "table") != (self.path is not None):
            raise ValueError("`from: table` and `path` go together")
        return self

    @property
    def origin(self) -> LabelOrigin | None:
        """`from`, or what `path` or `pattern` implies. None if a column holds the values."""
        if self.from_:
            return None if self.from_ == "column" else self.from_
        if self.path:
            return "table"
        return "header" if self.pattern else None


class Labels(Annotation):
    """Where labels come from when no column holds them, and which to keep."""

    separator: str | None = Field(None, min_length=1)
    """Splits one value into several labels."""
    levels: str | None = Field(None, min_length=1)
    """The mark between the ranks of a lineage, such as `;` in a taxonomy or `.` in an EC number. A model then
    gives a confidence at each rank, and may stop part way."""
    level: int | None = Field(None, ge=1)
    """Cut each lineage to this many ranks. It needs `levels`."""
    min_count: int = Field(1, ge=1)
    """Leave out classes with fewer training items. In multiclass data their items go too, unless `none`
    is set: they are then examples of no class."""
    min_groups: int = Field(1, ge=1)
    """Leave out classes whose training items span fewer groups."""
    none: _LabelText | tuple[_LabelText, ...] | None = None
    """Labels that mean none of the classes. An empty string among them means the items with no label. Such
    items are trained and tested on, and the right answer for them is no label."""

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.levels and self.separator and self.levels.strip() == self.separator.strip():
            raise ValueError("`separator` parts labels and `levels` parts ranks, so they must differ")
        return self

    @property
    def none_labels(self) -> frozenset[str]:
        return frozenset(label.strip() for label in as_tuple(self.none))


class DataSettings(Settings):
    """What to read, and how. Whatever is left unset is detected."""

    corpus: str | None = None
    """A corpus that seqsvm knows by name. Other keys here override its manifest."""
    train: Inputs = None
    """A file, folder, archive or glob, or a list of them. In Python, also a mapping of columns or a
    DataFrame."""
    test: Inputs = None
    """The same, for the test set. Without one, the data is cross-validated."""
    part: Literal["all", "train"] = "all"
    """`train` sets the test side aside unseen, so that choices can be made by cross-validation."""
    kind: Kind | None = None
    """Inferred once, from the whole training set."""
    task: Literal["multiclass", "multilabel", "regression", "clustering"] | None = None
    """Only the first two are inferred from the labels."""
    positive: str | None = Field(None, coerce_numbers_to_str=True)
    """Of two classes, the one that a threshold decides on. By default the rarer in training."""
    negatives: Literal["shuffle"] | None = None
    """Add a shuffle of each protein or DNA sequence, as an example of no class. The data may then be of one
    class, and needs no labels."""
    format: Format | None = None
    """`text` is one item per file, and `lines` one per line."""
    encoding: str | None = None
    """Any name that Python knows, such as `utf-8` or `cp1251`."""
    delimiter: str | None = None
    """One character, or `tab` or `space`."""
    quote: str | None = None
    """The character around cells, or `none` if quotes are ordinary text."""
    header: bool | None = None
    """Whether a table has a row of column names."""
    skip: int = Field(0, ge=0, le=1_000_000)
    """Lines to pass over at the top of each table. A title above the header needs none."""
    sheet: str | None = None
    """The sheet of a workbook, by name. By default the first that holds a table. In a JSON document, the
    key of the list that holds the items."""
    where: dict[str, str | tuple[str, ...]] = Field(default_factory=dict)
    """Keep only the rows that have, in each of these columns, this value or one of these, in any case."""
    columns: ColumnSettings = Field(default_factory=ColumnSettings)
    """Which columns of a table hold what."""
    labels: Labels = Field(default_factory=Labels)
    """Where labels come from when no column holds them, and which to keep."""
    groups: Annotation | None = None
    """Where groups come from when no column holds them."""
    folds: Annotation | None = None
    """Where folds come from when no column holds them."""
    split: Annotation | None = None
    """Where `train` or `test` comes from when no column holds it."""
    vectors: dict[str, FilePath] = Field(default_factory=dict)
    """Your own vectors, keyed by id: field names, each with an `.npz`, an `.npy` or a table."""
    reference: FilePath | None = Field(None, min_length=1)
    """A sequence, or a FASTA file of one. Content such as `V39I:D40W` is then read as a variant of it."""

    @field_validator("labels")
    @classmethod
    def _pattern_for_column(cls, labels: Labels, info: ValidationInfo) -> Labels:
        """A pattern alone means the headers, unless a column is said to hold the labels."""
        has_column = "columns" in info.data and info.data["columns"].label is not None
        if has_column and labels.origin == "header" and not labels.from_:
            return labels.replace(from_="column")
        return labels

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            if encoding is not None:
                b"a".decode(encoding, "ignore")
                codecs.getincrementaldecoder(encoding)
        except (LookupError, ValueError):
            raise ValueError(f"{encoding!r} is not a text encoding; try utf-8, utf-16 or cp1252") from None
        return encoding

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        delimiter = delimiter and _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in "\r\n\"'\\"):
            raise ValueError("should be one character, other than a quote, or tab or space")
        return delimiter

    @field_validator("quote")
    @classmethod
    def _quote_character(cls, quote: str | None) -> str | None:
        if quote is not None and quote.lower() in ("", "none"):
            return "none"
        if quote is not None and (len(quote) != 1 or quote in "\r\n\t\\ ,;|"):
            raise ValueError("should be one character, such as \" or ', or none")
        return quote

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.corpus is not None and (self.train is not None or self.test is not None):
            raise ValueError("give either `corpus`, or `train` and optionally `test`")
        if self.delimiter and self.delimiter == self.quote:
            raise ValueError("`delimiter` and `quote` should differ")
        for column, key in (("label", "labels"), ("group", "groups"), ("fold", "folds"), ("split", "split")):
            annotation = getattr(self, key)
            given = getattr(self.columns, column)
            of_the_table = key == "labels" and annotation.path and not isinstance(given, tuple)
            if annotation and annotation.origin and given is not None and not of_the_table:
                raise ValueError(f"give either `columns.{column}` or `{key}.from`")
            if annotation and not annotation.origin and key != "labels":
                raise ValueError(f"`{key}` needs `from`: header, table, filename or folder")
        layouts = {
            "test": self.test,
            "columns.split": self.columns.split,
            "columns.fold": self.columns.fold,
            "folds": self.folds,
            "split": self.split,
        }
        given = [f"`{key}`" for key, value in layouts.items() if value is not None]
        if len(given) > 1 and self.part == "all":
            raise ValueError(f"{' and '.join(given)} each say what to test on; keep one")
        if self.columns.time is not None and (self.columns.fold is not None or self.folds):
            raise ValueError("given folds would train on later items than `columns.time` allows; keep one")
        return self

    @property
    def annotations(self) -> dict[str, Annotation]:
        """By key, where those labels, groups, folds and sides come from that no column holds."""
        return {key: each for key in ANNOTATION_KEYS if (each := getattr(self, key)) and each.origin}

    @property
    def side_files(self) -> list[str]:
        """The tables and vectors that are joined to the items by id."""
        return [*(each.path for each in self.annotations.values() if each.path), *self.vectors.values()]

    def written(self) -> dict[str, Any]:
        """The keys that were set, as YAML would hold them. Data in memory is left out."""
        held = {key for key in ("train", "test") if in_memory(getattr(self, key))}
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=held)


def data_settings(raw: Mapping[str, object]) -> DataSettings:
    """Settings from command-line flags. An error names the `data` key that the flag stands for."""
    try:
        return DataSettings(**raw)
    except SettingsError as error:
        raise Error(
            re.sub(r"^DataSettings: (?=[\w.]+: )", "data.", str(error)).replace("DataSettings", "data")
        ) from None


def rebased(raw: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A raw `data` mapping with its paths made absolute. Values of the wrong type pass unchanged."""

    def absolute(path: object, globs: bool = False) -> object:
        path = _as_text(path)
        if isinstance(path, list | tuple) and globs:
            return [absolute(each, globs) for each in path]
        if not isinstance(path, str) or path in ("", "-"):
            return path
        root = str(folder.absolute())
        if globs and any(mark in path for mark in "*?[") and not os.path.lexists(Path(root, path)):
            root = glob.escape(root)
        return os.path.normpath(Path(root, os.path.expanduser(path)))  # noqa: PTH111  (never raises)

    result = dict(raw)
    for key, value in raw.items():
        if key in ("train", "test"):
            result[key] = absolute(value, globs=True)
        elif key in ANNOTATION_KEYS and isinstance(value, Mapping) and "path" in value:
            result[key] = {**value, "path": absolute(value["path"])}
        elif key == "reference" and not (isinstance(value, str) and is_a_sequence(value, folder)):
            result[key] = absolute(value)
        elif key == "vectors" and isinstance(value, Mapping):
            result[key] = {name: absolute(path) for name, path in value.items()}
    return result
