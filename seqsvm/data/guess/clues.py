"""What guessing starts from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from seqsvm.core.progress import warn
from seqsvm.core.stage import Kind
from seqsvm.data.reading import Precedent
from seqsvm.data.settings import Column, DataSettings
from seqsvm.data.tables.table import name_key
from seqsvm.tasks import TASKS
from seqsvm.tasks.base import Task

USUAL_NAMES = {
    "id": (
        "id", "identifier", "accession", "entry", "acc", "uid", "uuid", "seq id", "sequence id", "protein id",
        "doc id", "document id", "item id", "ticket id", "sample id", "name", "index", "unnamed: 0",
    ),
    "content": (
        "content", "text", "body", "message", "document", "sequence", "seq", "protein", "peptide", "sentence",
        "review", "comment", "abstract", "article", "tweet", "title", "subject", "headline", "summary",
        "description", "question", "vector", "embedding", "features",
    ),
    "label": (
        "label", "labels", "class", "classes", "category", "categories", "target", "y", "topic", "topics",
        "tag", "tags", "sentiment", "intent",
    ),
    "variant": ("mutant", "mutants", "mutation", "mutations", "variant", "variants", "hgvs", "hgvs pro"),
    "group": ("group", "groups", "cluster"),
    "fold": ("fold", "partition"),
    "split": ("split", "set", "subset"),
}  # fmt: skip
"""What people call the column for each role, as `name_key` gives it."""
ALL_USUAL_NAMES = frozenset(chain.from_iterable(USUAL_NAMES.values()))


class Remarks:
    """Says each thing for the first file that it is true of, and not for a thousand more."""

    def __init__(self) -> None:
        self._topics: set[str] = set()

    def once(self, topic: str, message: str, tell: Callable[[str], None] = warn) -> None:
        if topic not in self._topics:
            self._topics.add(topic)
            tell(message)


@dataclass(frozen=True)
class Clues:
    """What is known of some inputs before they are opened."""

    settings: DataSettings = field(default_factory=DataSettings)
    """What the user gave. It is always obeyed."""
    earlier: Precedent = field(default_factory=Precedent)
    labelled: bool = True
    """Whether labels are wanted, as they are for training and for evaluation."""
    training: bool = True
    """Whether this is the data of a run, which alone has groups, folds and sides."""
    keep: Sequence[str] = ()
    """Columns to carry through to the predictions."""
    keep_spare: bool = False
    """Whether to carry every column that is not read, in place of `keep`."""
    documents: bool = False
    """Whether a plain text file is one item. If not, it holds a table or an item on each line."""
    in_parts: bool = False
    """Whether a long item may be read as several records, so that it is never held whole."""
    matrix: bool = False
    """Whether a table is known to have the ids of its columns in its first row."""
    seed: int = 0
    """For the shuffles of `data.negatives`."""
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def kind(self) -> Kind | None:
        return self.settings.kind or self.earlier.kind

    @property
    def given_task(self) -> Task | None:
        return TASKS[self.settings.task] if self.settings.task else None

    @property
    def task(self) -> Task | None:
        """The task that the user gave, or else the model's."""
        name = self.settings.task or self.earlier.task
        return TASKS[name] if name else None

    @property
    def labels_optional(self) -> bool:
        """Whether the user gave a task that needs none."""
        return self.given_task is not None and not self.given_task.supervised

    @property
    def wants_label_column(self) -> bool:
        return self.labelled and not self.settings.labels.origin

    @cached_property
    def wanted_names(self) -> frozenset[str]:
        """The keys of the columns that the settings or the earlier files know by name."""
        earlier = self.earlier.columns.given() if self.earlier.columns else {}
        columns = each_column([self.settings.columns.given(), earlier, list(self.keep)])
        return frozenset(name_key(name) for name in columns if isinstance(name, str) and not name.isdecimal())

    @cached_property
    def reading_keys(self) -> list[str]:
        """Of the `data` keys that say how to read a file, those that the user set."""
        settings = self.settings
        roles = set(settings.columns.given())
        if settings.labels.path:  # the label column is then in the table of labels
            roles.discard("label")
        values = {
            "columns": roles or None,
            "delimiter": settings.delimiter,
            "quote": settings.quote,
            "header": settings.header,
            "skip": settings.skip or None,
            "sheet": settings.sheet,
            "where": settings.where or None,
            "encoding": settings.encoding,
        }
        return [key for key, value in values.items() if value is not None]

    def names_a_column(self, cells: Sequence[str]) -> bool:
        """Whether any of the cells is a name that a header would have."""
        return not (ALL_USUAL_NAMES | self.wanted_names).isdisjoint(map(name_key, cells))

    def advice(self, key: str, flag: str) -> str:
        """How to give a key of `data`, in the command that is running."""
        if self.training:
            return f"Set data.{key} ({flag} in seqsvm init)"
        return f"Choose with --set data.{key}=NAME"


def side_table_clues() -> Clues:
    """For a table of ids and values. It has a dialect of its own, and tools often write it with spaces."""
    return Clues(earlier=Precedent(delimiter=" "))


def each_column(columns: object) -> Iterator[Column]:
    """Every column in a nest of lists and mappings, such as `data.columns.content`."""
    if isinstance(columns, str | int):
        yield columns
    elif isinstance(columns, Mapping):
        yield from each_column(list(columns.values()))
    elif isinstance(columns, list | tuple):
        for each in columns:
            yield from each_column(each)
