"""The columns that are evidently a table's ids, labels and content, by their names and first rows."""

from itertools import product

from seqsvm.core.errors import Error
from seqsvm.data.guess.clues import USUAL_NAMES, Clues
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.tables.table import InputTable

_HEADINGS = frozenset(("title", "subject", "headline", "summary"))
_LAYOUT_NAMES = frozenset((*USUAL_NAMES["group"], *USUAL_NAMES["fold"], *USUAL_NAMES["split"]))


class EvidentColumns:
    """Each guess is among the columns that are not yet `taken`, and is None unless it is evident."""

    def __init__(self, table: InputTable, clues: Clues) -> None:
        self.table, self.clues = table, clues
        self.keys = table.keys
        self.profiles = [ColumnProfile(table.column(index)) for index in range(table.width)]
        self.taken: set[int] = set()

    def free(self) -> list[int]:
        """The columns that are neither taken nor named for groups, folds or a split."""
        return [i for i, key in enumerate(self.keys) if i not in self.taken and key not in _LAYOUT_NAMES]

    def named(self, role: str) -> list[int]:
        """The columns not yet taken that have a usual name for the role."""
        indices = [index for key in USUAL_NAMES[role] for index in self.table.positions.get(key, [])]
        return [index for index in indices if index not in self.taken]

    def variants(self) -> int | None:
        """The column that names variants. With no reference to read them by, other content comes first."""
        free, profiles = self.free(), self.profiles
        if self.clues.kind in ("text", "vectors"):
            return None
        if self.clues.earlier.reference:
            named = [index for index in self.named("variant") if index in free]
            columns = [index for index in free if profiles[index].mutations or profiles[index].variants]
            return max(columns, key=lambda i: (i in named, profiles[i].distinct), default=None)
        names = next((index for index in free if profiles[index].mutations), None)
        if names is None or any(profiles[i].sequence or profiles[i].prose for i in free if i != names):
            return None
        numeric = sum(profiles[index].numeric for index in free)
        may_be_vectors = self.clues.kind is None and numeric > 1
        return None if may_be_vectors or set(self.named("content")) - {names} else names

    def id(self) -> int | None:
        """A column named like one, or a first column of codes or row numbers that hardly repeat."""
        earlier = self.clues.earlier.columns
        only_ids = earlier is not None and earlier.content == ()
        if self.table.width < 2 and not only_ids:
            return None
        free = self.free()
        named = [*self.named("id"), *(index for index in free if self.keys[index].endswith(" id"))]
        candidates = [*named, 0] if 0 in free else named
        for allow_repeats, index in product((False, True), candidates):
            if self.keys[index] == "id":
                return index
            if self._tells_rows_apart(index, allow_repeats) and self._looks_like_id(index, index in named):
                return index
        return None

    def _tells_rows_apart(self, index: int, allow_repeats: bool) -> bool:
        """Whether its values are distinct. Exports often hold a row twice, so a few codes may repeat."""
        profile = self.profiles[index]
        coded = (profile.codes and self.table.width > 2) or self.keys[index].endswith(" id")
        return profile.distinct >= len(self.table.sample) * (0.9 if coded and allow_repeats else 1)

    def _looks_like_id(self, index: int, named: bool) -> bool:
        table, profile, key = self.table, self.profiles[index], self.keys[index]
        if profile.prose or profile.sequence:
            return False
        if named or (table.names and not key):  # beside only a label, a `name` is the content
            return key != "name" or len(self.free()) + len(self.taken) > 2
        if key in USUAL_NAMES["label"] or (table.width <= 2 and self.clues.wants_label_column):
            return False
        has_strings = any(each.prose or each.sequence for each in self.profiles[1:])
        measured = all(each.numeric for each in self.profiles) or (bool(table.names) and not has_strings)
        if profile.mutations:
            return True
        return profile.codes or (all(map(str.isdecimal, profile.texts)) and not measured)

    def label_by_name(self) -> int | None:
        """The one column with a usual name for labels. Of several, `label` comes first and `y` last."""
        named = self.named("label")
        if self.clues.labels_optional:  # in data to be clustered, y is a coordinate
            named = [index for index in named if self.keys[index] != "y"]
        best = [index for index in named if self.keys[index] in ("label", "labels")] or named
        if len(best) > 1:
            best = [index for index in best if self.keys[index] != "y"]
        return _only(best)

    def label_by_values(self) -> int | list[int] | None:
        """The one column whose values repeat as classes do, or all the columns if each says yes or no."""
        task, free, profiles = self.clues.task, self.free(), self.profiles
        if task is not None and task.numeric:
            return _only([index for index in free if profiles[index].numeric])
        if (task is not None and not task.supervised) or self.named("label"):
            return None
        if self.clues.settings.negatives:  # there need be no labels, and chromosomes would look like some
            return None
        likely = [index for index in free if profiles[index].categorical]
        if len(likely) > 1 and self.taken and self.table.names and all(profiles[i].flags for i in likely):
            return likely if likely == free else None
        if len(likely) > 1:
            likely = [i for i in likely if profiles[i].distinct != 1 and profiles[i].measures != "dates"]
        if len(likely) > 1 and all(profiles[index].numeric for index in free if index not in likely):
            # Among measurements, some of which repeat, the label is the column of words.
            worded = [index for index in likely if not profiles[index].numeric]
            likely = worded if len(free) - len(worded) > 1 else likely
        if not likely and len(free) == 1 and self.taken and not profiles[free[0]].prose:
            likely = free
        return _only(likely)

    def content_of_strings(self) -> int | list[int] | None:
        """Columns of text or sequences, or one whose cells are whole vectors."""
        named = sorted(self.named("content"))
        vectors = [index for index in named if self.profiles[index].vector]
        if vectors and (self.clues.kind == "vectors" or len(named) == 1):
            return vectors[0]
        if self.clues.kind == "vectors":
            return None
        named = [index for index in named if index not in vectors and not self.profiles[index].numeric]
        return self._best_strings(named)

    def _best_strings(self, named: list[int]) -> int | list[int] | None:
        """The strongest evidence that picks any column decides. `named` are those with a usual name."""
        kind, free, profiles = self.clues.kind, self.free(), self.profiles
        sequences = [index for index in free if profiles[index].sequence] if kind != "text" else []
        prose = [index for index in free if profiles[index].prose] if kind in (None, "text") else []
        if named and {self.keys[index] for index in named} <= _HEADINGS:  # the body may go by any name
            longest = max(profiles[index].length for index in named)
            named = sorted({*named, *(index for index in prose if profiles[index].length > longest)})
        if set(named) & set(prose):
            prose += [index for index in named if self.keys[index] in _HEADINGS]
        by_evidence = [
            [index for index in named if index in sequences],
            [index for index in sequences if not profiles[index].categorical or not prose],
            [index for index in named if index in prose],
            named,
            prose,
        ]
        if not any(profiles[index].numeric for index in free):
            by_evidence.append([i for i in free if len(free) == 1 or not profiles[i].categorical])
        likely = next((columns for columns in by_evidence if columns), [])
        if len(likely) <= 1:
            return _only(likely)
        if set(likely) <= set(named) - set(sequences):
            return likely  # such as a subject and a body
        raise self._undecided(likely)

    def remaining_content(self) -> int | list[int]:
        """The last resort, which is usually the numeric columns. If there are none, it is an error."""
        clues, table, free = self.clues, self.table, self.free()
        if clues.settings.vectors and not free:
            return []
        if table.width == 1 and free and clues.kind != "vectors" and not clues.wants_label_column:
            return 0
        if not clues.labelled:
            labels = self.named("label")
            free = [index for index in free if index not in labels]
        if not free:
            raise Error(
                f"{table.source.name}: no column is left to hold the content; it has "
                f"{table.listing()}. {clues.advice('columns.content', '--content')}. For a "
                "precomputed kernel, which needs only ids, set data.columns.content to []"
            )
        numeric = [index for index in free if self.profiles[index].numeric]
        worded = [index for index in free if not self.profiles[index].numeric]
        if clues.kind in (None, "vectors") and not worded:
            return numeric
        if clues.kind == "vectors" and numeric:
            left_out = f"{table.source.name}: left out {table.listing(worded)}, which hold no numbers"
            clues.remarks.once("words", left_out)
            return numeric
        if clues.kind is None and len(numeric) > len(worded):
            raise Error(
                f"{table.source.name}: most columns hold numbers, but {table.listing(worded)} does not. To "
                "read just the numeric ones, set data.kind to vectors (--kind in seqsvm init); or else set "
                "data.columns.content"
            )
        raise self._undecided(free)

    def _undecided(self, candidates: list[int]) -> Error:
        return Error(
            f"{self.table.source.name}: cannot tell which column holds the content; the candidates are "
            f"{self.table.listing(candidates)}. {self.clues.advice('columns.content', '--content')}"
        )


def _only(columns: list[int]) -> int | None:
    return columns[0] if len(columns) == 1 else None
