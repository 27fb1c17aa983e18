"""Which column of a table holds what: as the settings say, as the model remembers, or as is evident."""

from dataclasses import dataclass, field
from typing import Any

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.progress import note
from seqsvm.data.readers.grid import USUAL_NAMES, Table, name_key
from seqsvm.data.readers.profiles import Profile
from seqsvm.data.records import Request


@dataclass
class Roles:
    """Column numbers, from 0. A field with a list of them is a vector."""

    fields: dict[str, int | list[int]] = field(default_factory=dict)
    label: int | list[int] | None = None
    others: dict[str, int] = field(default_factory=dict)
    """Of id, description, group, fold and split, those that have a column."""


class ColumnChooser:
    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request
        self.keys = [name_key(name) for name in table.names or [""] * table.width]
        self.positions: dict[str, list[int]] = {}
        for index, key in enumerate(self.keys):
            self.positions.setdefault(key, []).append(index)
        self.profiles = [Profile(table.column(index)) for index in range(table.width)]
        self.taken: set[int] = set()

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
        hint = did_you_mean(str(column), table.names or [])
        if not hint:
            hint = f"; its columns are {table.listing()}" + ("" if table.names else ", with no header")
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
        try:
            found = self._resolve(columns, "the model; choose with --set data.columns.content=NAME")
        except Error:
            if role == "content" and self.table.names and len(_flat(columns)) > 1 and self.table.width > 1:
                raise
            return None
        return found if self.taken.isdisjoint(_flat(found)) else None

    def _free(self) -> list[int]:
        layout = {key for role in ("group", "fold", "split") for key in USUAL_NAMES[role]}
        return [index for index, key in enumerate(self.keys) if index not in self.taken and key not in layout]

    def _named(self, role: str) -> list[int]:
        indices = [index for key in USUAL_NAMES[role] for index in self.positions.get(key, [])]
        return [index for index in indices if index not in self.taken]

    def _guess_id(self) -> int | None:
        """A column named like one, or a first column of codes or row numbers that never repeat."""
        table, free = self.table, self._free()
        if table.width < 2 and self.request.remembered.get("columns", {}).get("content") != []:
            return None
        named = [*self._named("id"), *(index for index in free if self.keys[index].endswith(" id"))]
        for index in [*named, *({0} & set(free))]:
            profile, key = self.profiles[index], self.keys[index]
            if key == "id":
                return index
            if profile.distinct < len(table.sample) or profile.prose or profile.sequence:
                continue
            if index in named or (table.names and not key):
                if key != "name" or len(free) + len(self.taken) > 2:
                    return index
            elif key not in USUAL_NAMES["label"] and (table.width > 2 or self._needs_no_label()):
                has_strings = any(each.prose or each.sequence for each in self.profiles[1:])
                measured = all(each.numeric for each in self.profiles) or (table.names and not has_strings)
                if profile.codes or (all(map(str.isdecimal, profile.texts)) and not measured):
                    return index
        return None

    def _needs_no_label(self) -> bool:
        return self.request.purpose == "predict" or bool(self.request.settings.labels.origin)

    def _named_label(self) -> int | None:
        named = self._named("label")
        if self.request.settings.task == "clustering":  # where y is a coordinate
            named = [index for index in named if self.keys[index] != "y"]
        best = [index for index in named if self.keys[index] in ("label", "labels")] or named
        best = best if len(best) == 1 else [index for index in best if self.keys[index] != "y"]
        return best[0] if len(best) == 1 else None

    def _guess_label(self) -> int | list[int] | None:
        task = self.request.settings.task or self.request.remembered.get("task")
        free = self._free()
        if task == "regression":
            likely = [index for index in free if self.profiles[index].numeric]
            return likely[0] if len(likely) == 1 else None
        likely = [index for index in free if self.profiles[index].categorical]
        if task == "clustering" or self._named("label"):
            return None
        if (
            len(likely) > 1
            and self.taken
            and self.table.names
            and all(self.profiles[i].flags for i in likely)
        ):
            return likely if len(likely) == len(free) else None
        if len(likely) > 1:
            likely = [index for index in likely if self.profiles[index].distinct != 1]
        if len(likely) > 1 and all(self.profiles[index].numeric for index in free if index not in likely):
            worded = [index for index in likely if not self.profiles[index].numeric]
            likely = worded if len(free) - len(worded) > 2 else likely
        if not likely and len(free) == 1 and self.taken and not self.profiles[free[0]].prose:
            likely = free
        return likely[0] if len(likely) == 1 else None

    def _guess_strings(self) -> int | list[int] | None:
        kind, free, profiles = self.request.kind, self._free(), self.profiles
        named = sorted(self._named("content"))
        if vectors := [index for index in named if profiles[index].vector]:
            if kind == "vectors" or len(named) == 1:
                return vectors[0]
            named = [index for index in named if index not in vectors]
        if kind == "vectors":
            return None
        named = [index for index in named if not profiles[index].numeric]
        sequences = [index for index in free if profiles[index].sequence] if kind != "text" else []
        prose = [index for index in free if profiles[index].prose] if kind in (None, "text") else []
        worded = [index for index in free if not profiles[index].numeric]
        for likely in (
            [index for index in named if index in sequences],
            [index for index in sequences if not profiles[index].categorical or not prose],
            [index for index in named if index in prose],
            named,
            prose,
            worded if len(free) == 1 else [],
            [index for index in worded if not profiles[index].categorical]
            if len(worded) == len(free)
            else [],
        ):
            if len(likely) == 1:
                return likely[0]
            if likely and set(likely) <= set(named) - set(sequences):
                return likely  # such as a subject and a body
            if likely:
                raise self._undecided(likely)
        return None

    def _guess_numbers(self) -> int | list[int]:
        free = self._free()
        if self.request.settings.vectors and not free:
            return []
        if self.table.width == 1 and free and self.request.kind != "vectors" and self._needs_no_label():
            return 0
        if self.request.purpose == "predict":
            free = [index for index in free if index not in self._named("label")]
        numeric = [index for index in free if self.profiles[index].numeric]
        if self.request.kind == "vectors" and numeric:
            if others := set(free) - set(numeric):
                listing = self.table.listing(sorted(others))
                self.request.once(
                    "words", f"{self.table.source.name}: left out {listing}, which hold no numbers"
                )
            return numeric
        if self.request.kind is None and numeric == free != []:
            return numeric
        if self.request.kind is None and len(numeric) > len(free) / 2:
            raise Error(
                f"{self.table.source.name}: most columns hold numbers, but "
                f"{self.table.listing(sorted(set(free) - set(numeric)))} does not. To read just the numeric "
                "ones, set data.kind to vectors (--kind in seqsvm init); or else set data.columns.content"
            )
        raise self._undecided(free)

    def _undecided(self, candidates: list[int]) -> Error:
        return Error(
            f"{self.table.source.name}: cannot tell which column holds the content; the candidates are "
            f"{self.table.listing(candidates or None)}. Set data.columns.content (--content in seqsvm init)"
        )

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
