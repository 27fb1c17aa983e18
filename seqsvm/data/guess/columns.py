"""Which column of a table holds what: as the settings say, as in earlier files, or as is evident."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import first_few
from seqsvm.data.guess.clues import Clues, each_column
from seqsvm.data.guess.context import context_name, find_context
from seqsvm.data.guess.evident_columns import EvidentColumns
from seqsvm.data.guess.label_columns import (
    label_role,
    namesakes,
    nested_label_columns,
    repeated_label_columns,
    shared_name,
)
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.settings import Column, ColumnSettings
from seqsvm.data.tables.numbers import shows_decimal_comma
from seqsvm.data.tables.rows import ColumnRoles, VectorColumns
from seqsvm.data.tables.table import InputTable, name_key
from seqsvm.data.variants.expand import advice_on_reference

_Named = Column | Sequence[Column] | Mapping[str, Column | Sequence[Column]]
"""One role's columns as the settings give them."""
_Found = int | list[int] | dict[str, int | list[int]]
"""The same, by their numbers from 0."""


@dataclass(frozen=True)
class ColumnGuess:
    """What the columns of one table hold."""

    roles: ColumnRoles
    """For the reader."""
    settings: ColumnSettings
    """The same, as `data.columns` says it."""
    width: int
    spare: Mapping[Column, ColumnProfile]
    """The columns of a run's data that are not read."""
    label_candidates: str
    """For a message, if a column of labels was wanted and none is evident."""


def guess_columns(table: InputTable, clues: Clues) -> ColumnGuess | None:
    """None if the table has no rows."""
    return _ColumnChooser(table, clues).choose() if table.sample else None


def vector_columns(table: InputTable, indices: Sequence[int], finite: bool = True) -> VectorColumns:
    """The columns as one vector. The first rows say what a comma in their numbers means."""
    cells = (row[index] for row in table.sample for index in indices)
    return VectorColumns(indices, shows_decimal_comma(cells), finite)


class _ColumnChooser:
    def __init__(self, table: InputTable, clues: Clues) -> None:
        self._table, self._clues = table, clues
        self._evident = EvidentColumns(table, clues)
        self._chosen: dict[str, _Found] = {}
        self._context = find_context(table, clues)
        self._wanted = ["content", "id"]
        if clues.wants_label_column:
            self._wanted.append("label")
        if clues.training:
            self._wanted += ["group", "fold", "split", "time"]

    def choose(self) -> ColumnGuess:
        evident, table = self._evident, self._table
        self._take_given()
        for role in ("content", "id", "label"):
            if self._is_open(role):
                self._assign(role, self._as_earlier(role))
        guessed = [role for role in ("content", "label") if self._is_open(role)]
        # Each guess has fewer columns to choose from than the one before, so the surest come first.
        guesses: list[tuple[str, Callable[[], _Found | None]]] = [
            ("content", evident.variants),
            ("id", evident.id),
            ("label", lambda: repeated_label_columns(table, evident.taken)),
            ("label", evident.label_by_name),
            ("label", self._nested_label),
            ("content", evident.content_of_strings),
            ("label", evident.label_by_values),
            ("content", evident.remaining_content),
        ]
        for role, guess in guesses:
            if self._is_open(role):
                self._assign(role, guess())
        named = {role: self._references(columns) for role, columns in self._chosen.items()}
        if isinstance(label := self._chosen.get("label"), list):
            named["label"] = shared_name(table, label) or named["label"]
        self._remark({role: named[role] for role in guessed if role in named})
        roles = self._roles()
        if self._clues.training:
            self._remark_on_content(roles, was_guessed="content" in guessed)
        unread = [index for index in range(table.width) if index not in evident.taken]
        if self._clues.keep_spare:
            roles = replace(roles, kept=unread)
        spare = {table.reference(index): evident.profiles[index] for index in unread}
        return ColumnGuess(roles, ColumnSettings(**named), table.width, spare, self._label_candidates())

    def _nested_label(self) -> _Found | None:
        evident = self._evident
        if evident.named("label") or self._clues.labels_optional:
            return None
        return nested_label_columns(self._table, evident.profiles, evident.free())

    def _is_open(self, role: str) -> bool:
        return role in self._wanted and role not in self._chosen

    def _assign(self, role: str, columns: _Found | None) -> None:
        if columns is not None:
            self._chosen[role] = columns
            self._evident.taken |= _numbers(columns)

    def _take_given(self) -> None:
        for role in self._wanted:
            if (given := getattr(self._clues.settings.columns, role)) is not None:
                self._assign(role, self._find(role, given, f"data.columns.{role}"))
        if context := [index for index in self._context if index is not None]:
            self._assign("context", context)
        for one, other in combinations(("content", "context", "label"), 2):
            if both := _numbers(self._chosen.get(one)) & _numbers(self._chosen.get(other)):
                name = self._table.source.name
                raise Error(f"{name}: {self._table.listing(both)} is both {one} and {other}")

    def _find(self, role: str, named: _Named, setting: str) -> _Found:
        if role == "label" and isinstance(named, str) and len(several := namesakes(self._table, named)) > 1:
            return several

        def find(columns: Column | Sequence[Column]) -> int | list[int]:
            if isinstance(columns, str | int):
                return self._table.find(columns, setting)
            return [self._table.find(column, setting) for column in columns]

        if isinstance(named, Mapping):
            return {field: find(columns) for field, columns in named.items()}
        return find(named)

    def _references(self, found: _Found) -> object:
        if isinstance(found, dict):
            return {field: self._references(columns) for field, columns in found.items()}
        if isinstance(found, list):
            return [self._table.reference(index) for index in found]
        return self._table.reference(found)

    def _as_earlier(self, role: str) -> _Found | None:
        """The columns that had the role in earlier files, if this table has them."""
        earlier = self._clues.earlier
        named: _Named | None = getattr(earlier.columns, role, None)
        if named is None:
            return None
        columns = list(each_column(named))
        if any(isinstance(column, int) for column in columns):
            # Positions mean the same only in a table of the same width, and names tell more than they do.
            if earlier.width != self._table.width or (not earlier.header and self._evident.named(role)):
                return None
        elif role == "content" and len(columns) > 1 and self._table.names:
            named = self._those_present(named)
        names = {name_key(column) for column in each_column(named) if isinstance(column, str)}
        if earlier.header and not names <= self._table.positions.keys():
            return None  # `find` would take a name such as "2" for a position
        try:
            found = self._find(role, named, "the model")
        except Error:
            return None
        return found if self._evident.taken.isdisjoint(_numbers(found)) else None

    def _those_present(self, content: _Named) -> _Named:
        """A model of several text fields can do without some of them. A model of numbers cannot."""
        table, clues = self._table, self._clues
        columns = list(each_column(content))
        missing = [str(column) for column in columns if name_key(column) not in table.positions]
        if not missing or (len(missing) == len(columns) and clues.kind != "vectors"):
            return content
        if clues.earlier.widths or clues.kind == "vectors":
            raise Error(
                f"{table.source.name} lacks {first_few(missing)}, of the columns that the model was trained "
                f"on; it has {table.listing()}. {clues.advice('columns.content', '--content')}"
            )
        clues.remarks.once(
            "missing", f"{table.source.name} has no column {first_few(missing)}, which was read as empty"
        )
        fields = content if isinstance(content, Mapping) else {str(column): column for column in columns}
        return {field: column for field, column in fields.items() if column not in missing}

    def _remark(self, guessed: Mapping[str, object]) -> None:
        name, remarks = self._table.source.name, self._clues.remarks
        if "content" in guessed and self._clues.earlier.columns is not None and self._table.width > 1:
            remarks.once("content", f"{name} lacks the training data's columns; reading {guessed['content']}")
        elif guessed:
            listing = "; ".join(f"{role}: {columns}" for role, columns in guessed.items())
            remarks.once("columns", f"{name}: chose the columns {listing:.200}", note)

    def _remark_on_content(self, roles: ColumnRoles, was_guessed: bool) -> None:
        """Name what would be read as something that it is not."""
        table, profiles, remarks = self._table, self._evident.profiles, self._clues.remarks
        texts = [column for column in roles.fields.values() if isinstance(column, int)]
        for index in texts:
            if holds := profiles[index].measures:
                remarks.once(
                    f"measures in {table.reference(index)}",
                    f"{table.source.name}: the content column {table.reference(index)} holds {holds}, which "
                    "were read as text; to use their values, move it to data.columns.context",
                )
        if was_guessed and not texts and self._clues.kind is None:
            names = [index for index, profile in enumerate(profiles) if profile.mutations]
            if names:
                remarks.once(
                    "mutations",
                    f"{table.source.name}: the items were read as numbers, though {table.listing(names)} "
                    f"names mutations; to learn from the sequences, {advice_on_reference(self._clues)}",
                )

    def _label_candidates(self) -> str:
        if not self._is_open("label"):
            return ""
        free = self._evident.free()
        return self._table.listing([i for i in free if self._evident.profiles[i].categorical] or free)

    def _roles(self) -> ColumnRoles:
        single = {role: index for role, index in self._chosen.items() if isinstance(index, int)}
        label = self._chosen.get("label")
        assert not isinstance(label, dict)  # only the content has fields
        descriptions = set(self._table.positions.get("description", [])) - self._evident.taken
        return ColumnRoles(
            self._fields(self._chosen["content"]),
            label_role(self._table, label, self._clues),
            id=single.get("id"),
            description=min(descriptions, default=None),
            group=single.get("group"),
            fold=single.get("fold"),
            split=single.get("split"),
            time=single.get("time"),
            kept=[self._table.find(column, "--keep") for column in self._clues.keep],
            context=self._context,
        )

    def _fields(self, content: _Found) -> dict[str, int | VectorColumns]:
        """A list of numeric columns is one vector. In a list of text columns, each is a field."""
        kind, profiles = self._clues.kind, self._evident.profiles
        numeric = kind == "vectors" or (kind is None and all(profiles[i].numeric for i in _numbers(content)))
        if isinstance(content, list) and not (numeric and content):
            return dict(map(self._listed_field, content))
        fields: dict[str, int | VectorColumns] = {}
        for name, columns in (content if isinstance(content, dict) else {"content": content}).items():
            if isinstance(columns, list):
                fields[name] = vector_columns(self._table, columns)
            elif numeric or profiles[columns].vector:
                fields[name] = vector_columns(self._table, [columns])
            else:
                fields[name] = columns
        return fields

    def _listed_field(self, index: int) -> tuple[str, int | VectorColumns]:
        """Text, unless its cells are vectors. A model that was trained on those as text still gets text."""
        name, clues = context_name(self._table.reference(index)), self._clues
        if self._evident.profiles[index].vector and (clues.training or name in clues.earlier.widths):
            return name, vector_columns(self._table, [index])
        return name, index


def _numbers(found: _Found | None) -> set[int]:
    return {int(column) for column in each_column(found)}
