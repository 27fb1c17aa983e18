"""Which column of a table holds what: as the settings say, as the model remembers, or as is evident."""

from dataclasses import dataclass, field
from typing import Any

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import note
from seqsvm.core.wording import first_few
from seqsvm.data.tables.guesses import ColumnGuesser
from seqsvm.data.tables.table import name_key


@dataclass
class Roles:
    """Column numbers, from 0. A field with a list of them is a vector."""

    fields: dict[str, int | list[int]] = field(default_factory=dict)
    label: int | list[int] | None = None
    others: dict[str, int] = field(default_factory=dict)
    """Of id, description, group, fold and split, those that have a column."""


class ColumnChooser(ColumnGuesser):
    def find(self, column: str | int, key: str) -> int:
        """A column by name or, failing that, by position."""
        table = self.table
        matches = self.positions.get(name_key(column), []) if isinstance(column, str) and table.names else []
        if len(matches) > 1:
            matches = [index for index in matches if table.names and table.names[index] == column] or matches
        if len(matches) > 1:
            places = " and ".join(str(index + 1) for index in matches)
            raise Error(
                f"{table.source.name}: columns {places} are both named {column}; give {key} by position"
            )
        if matches:
            return matches[0]
        if str(column).isdecimal() and len(str(column)) < 10 and 1 <= int(column) <= table.width:
            return int(column) - 1
        hint = did_you_mean(str(column), table.names or []) if table.width > 8 else ""
        parts = str(column).split(",")
        if len(parts) > 1 and all(name_key(part) in self.positions for part in parts):
            hint = "; for several columns, repeat the option, or write a list in [brackets] in a pipeline"
        hint = hint or f"; its columns are {table.listing()}" + ("" if table.names else ", with no header")
        raise Error(f"{table.source.name} has no column {column} for {key}{hint}")

    def choose(self) -> Roles:
        request, settings = self.request, self.request.settings
        labelled = request.purpose != "predict" and not settings.labels.origin
        wanted = ["content", "id", *(["label"] if labelled else [])]
        wanted += ["group", "fold", "split"] if request.purpose == "train" else []
        chosen: dict[str, Any] = {}
        for role in wanted:
            if (given := getattr(settings.columns, role)) is not None:
                chosen[role] = self._resolve(given, f"data.columns.{role}")
        if overlap := set(_flat(chosen.get("content"))) & set(_flat(chosen.get("label"))):
            raise Error(f"{self.table.source.name}: {self.table.listing(overlap)} is both content and label")
        self.taken.update(_flat(chosen))
        for role in ("content", "id", "label"):
            if role in wanted and role not in chosen:
                self._assign(chosen, role, self._recall(role))
        guesses = [("id", self._guess_id), ("label", self._named_label), ("content", self._guess_strings)]
        guesses += [("label", self._guess_label), ("content", self._guess_numbers)]
        guessed = set(wanted) - set(chosen)
        for role, guess in guesses:
            if role in wanted and role not in chosen:
                self._assign(chosen, role, guess())
        written = {role: self._written(columns) for role, columns in chosen.items()}
        self._record(written, guessed, labelled)
        others = {role: index for role, index in chosen.items() if role not in ("content", "label")}
        if described := set(self.positions.get("description", [])) - self.taken:
            others["description"] = min(described)
        return Roles(self._fields(chosen["content"]), chosen.get("label"), others)

    def _assign(self, chosen: dict[str, Any], role: str, columns: Any) -> None:
        if columns is not None:
            chosen[role] = columns
            self.taken.update(_flat(columns))

    def _record(self, written: dict[str, Any], guessed: set[str], labelled: bool) -> None:
        request, name = self.request, self.table.source.name
        request.found(columns=written)
        if "content" in guessed and "columns" in request.remembered and self.table.width > 1:
            request.once("content", f"{name} lacks the training data's columns; reading {written['content']}")
        elif said := [
            f"{role}: {written[role]}" for role in ("content", "label") if role in guessed & {*written}
        ]:
            request.once("columns", f"{name}: chose the columns {'; '.join(said):.200}", note)
        if labelled and "label" not in written:
            likely = [index for index in self._free() if self.profiles[index].categorical]
            request.found(label_candidates=self.table.listing(likely or self._free()))
        if request.purpose == "train":
            spare = (index for index in range(self.table.width) if index not in self.taken)
            request.spare_columns = {self.table.reference(index): self.profiles[index] for index in spare}
            # Later files are to be read like this one.
            for key, value in (("columns", written), ("width", self.table.width)):
                request.remembered.setdefault(key, value)

    def _resolve(self, given: Any, key: str) -> Any:
        if isinstance(given, dict):
            return {name: self._resolve(each, key) for name, each in given.items()}
        return (
            [self.find(each, key) for each in given]
            if isinstance(given, list | tuple)
            else self.find(given, key)
        )

    def _written(self, columns: Any) -> Any:
        if isinstance(columns, dict):
            return {name: self._written(each) for name, each in columns.items()}
        return (
            list(map(self._written, columns)) if isinstance(columns, list) else self.table.reference(columns)
        )

    def _recall(self, role: str) -> Any:
        remembered = self.request.remembered
        columns = remembered.get("columns", {}).get(role)
        by_position = any(isinstance(column, int) for column in _flat(columns))
        # Positions mean the same only in a table of the same shape, and names tell more than they do.
        named = not remembered.get("header", False) and self._named(role)
        if columns is None or (by_position and (remembered.get("width") != self.table.width or named)):
            return None
        if role == "content" and len(_flat(columns)) > 1 and self.table.names and not by_position:
            columns = self._those_present(columns)
        try:
            found = self._resolve(columns, "the model")
        except Error:
            return None
        return found if self.taken.isdisjoint(_flat(found)) else None

    def _those_present(self, columns: Any) -> Any:
        """A model of several text fields can do without some. One of numbers cannot."""
        name = self.table.source.name
        missing = [column for column in _flat(columns) if name_key(column) not in self.positions]
        if not missing or (len(missing) == len(_flat(columns)) and self.request.kind != "vectors"):
            return columns
        if self.request.remembered.get("widths") or self.request.kind == "vectors":
            raise Error(
                f"{name} lacks {first_few(missing)}, of the columns that the model was trained on; it has "
                f"{self.table.listing()}. {self.request.advice('columns.content', '--content')}"
            )
        self.request.once("missing", f"{name} has no column {first_few(missing)}, which was read as empty")
        fields = columns if isinstance(columns, dict) else {column: column for column in columns}
        return {field: column for field, column in fields.items() if column not in missing}

    def _fields(self, content: Any) -> dict[str, int | list[int]]:
        kind, columns = self.request.kind, _flat(content)
        numeric = kind == "vectors" or (kind is None and all(self.profiles[c].numeric for c in columns))
        if not isinstance(content, dict):
            if isinstance(content, list) and not (numeric and content):
                references = [self.table.reference(index) for index in content]
                return {
                    f"column{name}" if isinstance(name, int) else name: index
                    for name, index in zip(references, content, strict=True)
                }
            content = {"content": content}
        return {
            name: [each] if isinstance(each, int) and (numeric or self.profiles[each].vector) else each
            for name, each in content.items()
        }


def _flat(columns: Any) -> list[Any]:
    if isinstance(columns, dict):
        columns = list(columns.values())
    if isinstance(columns, list | tuple):
        return [column for each in columns for column in _flat(each)]
    return [] if columns is None else [columns]
