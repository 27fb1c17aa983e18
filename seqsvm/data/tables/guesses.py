"""The columns that are evidently a table's ids, labels and content, by their names and first rows."""

from itertools import product

from seqsvm.core.errors import Error
from seqsvm.data.records import Request
from seqsvm.data.tables.profiles import Profile
from seqsvm.data.tables.table import USUAL_NAMES, Table, name_key

_HEADINGS = frozenset(("title", "subject", "headline", "summary"))


class ColumnGuesser:
    """Each guess is among the columns that are not yet `taken`, and is None unless it is evident."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request
        self.keys = [name_key(name) for name in table.names or [""] * table.width]
        self.positions: dict[str, list[int]] = {}
        for index, key in enumerate(self.keys):
            self.positions.setdefault(key, []).append(index)
        self.profiles = [Profile(table.column(index)) for index in range(table.width)]
        self.taken: set[int] = set()

    def _free(self) -> list[int]:
        layout = {key for role in ("group", "fold", "split") for key in USUAL_NAMES[role]}
        return [index for index, key in enumerate(self.keys) if index not in self.taken and key not in layout]

    def _named(self, role: str) -> list[int]:
        indices = [index for key in USUAL_NAMES[role] for index in self.positions.get(key, [])]
        return [index for index in indices if index not in self.taken]

    def _guess_id(self) -> int | None:
        """A column named like one, or a first column of codes or row numbers that hardly repeat."""
        table, free = self.table, self._free()
        if table.width < 2 and self.request.remembered.get("columns", {}).get("content") != []:
            return None
        named = [*self._named("id"), *(index for index in free if self.keys[index].endswith(" id"))]
        for lenient, index in product((False, True), [*named, *({0} & set(free))]):
            profile, key = self.profiles[index], self.keys[index]
            if key == "id":
                return index
            # Exports often hold a row twice, or one without its code.
            coded = (profile.codes and table.width > 2) or key.endswith(" id")
            if profile.distinct < len(table.sample) * (0.9 if coded and lenient else 1):
                continue
            if profile.prose or profile.sequence:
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
            likely = worded if len(free) - len(worded) > 1 else likely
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
        if named and {self.keys[index] for index in named} <= _HEADINGS:  # the body may go by any name
            longest = max(profiles[index].length for index in named)
            named = sorted({*named, *(index for index in prose if profiles[index].length > longest)})
        if set(named) & set(prose):
            prose += [index for index in named if self.keys[index] in _HEADINGS]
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
        if not free:
            raise Error(
                f"{self.table.source.name}: no column is left to hold the content; it has "
                f"{self.table.listing()}. {self.request.advice('columns.content', '--content')}. For a "
                "precomputed kernel, which needs only ids, set data.columns.content to []"
            )
        raise self._undecided(free)

    def _undecided(self, candidates: list[int]) -> Error:
        return Error(
            f"{self.table.source.name}: cannot tell which column holds the content; the candidates are "
            f"{self.table.listing(candidates or None)}. {self.request.advice('columns.content', '--content')}"
        )
