"""Looking at new data, and proposing the `data` section that reads it.

`run` guesses only how to read files. The guesses here go further, since they change what is learned or
how it is tested, and so are written down for the user to see.
"""

from dataclasses import dataclass, field
from pathlib import Path

from seqsvm.commands.init.context import offer_context
from seqsvm.commands.init.findings import describe, describe_offer
from seqsvm.commands.init.headers import label_candidates
from seqsvm.commands.init.identity import GroupingAdvice, advise_on_grouping
from seqsvm.commands.init.positives import are_places, gives_a_place, look_like_positives
from seqsvm.commands.init.sides import guess_sides
from seqsvm.commands.init.times import describe_time_offer, offer_time
from seqsvm.core.errors import Error
from seqsvm.core.progress import Listener, listening, warn
from seqsvm.core.settings import as_tuple
from seqsvm.data.dataset import Dataset
from seqsvm.data.files.find import Source, find_sources
from seqsvm.data.formats.detect import format_by_suffix
from seqsvm.data.gather import Gathered, gather
from seqsvm.data.guess.clues import USUAL_NAMES, Clues
from seqsvm.data.guess.folders import is_about_the_data, side_named
from seqsvm.data.guess.labels import NoLabelsError, look_measured
from seqsvm.data.guess.rows import verdict_column
from seqsvm.data.guess.separators import likely_separator, lineage_separator
from seqsvm.data.load import make_dataset
from seqsvm.data.negatives import POSITIVE
from seqsvm.data.settings import Column, DataSettings
from seqsvm.data.tables.table import name_key
from seqsvm.tasks import REGRESSION

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_MOST_FOLDS = 20


@dataclass(frozen=True)
class Proposal:
    settings: DataSettings
    """What is worth writing: the keys that were given, and those that were guessed and are not plain."""
    cross_validated: bool
    findings: tuple[str, ...]
    context: tuple[Column, ...]
    """Columns that are not read, but could be as context."""
    time: Column | None
    """The one of them that could put the items in order of time."""
    grouping: GroupingAdvice


@dataclass(frozen=True)
class _Amendment:
    """Settings to try next, and a sentence that says why."""

    settings: DataSettings
    reason: str


@dataclass
class _HeldWarnings(Listener):
    """Holds back the warnings of one attempt, as the next may mend their cause."""

    heard: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.heard.append(message)


def propose(given: DataSettings) -> Proposal:
    """Settings under which the data loads. Each guess is tried by reading the data again with it."""
    if "-" in (*as_tuple(given.train), *as_tuple(given.test)):
        raise Error("a pipeline has to name its data; save standard input to a file first")
    settings, reasons = _with_label_table(given), []
    while True:
        try:
            with listening(warnings := _HeldWarnings()):
                data = gather(Clues(settings))
                outcome = _attempt(data)
        except Error:
            for warning in dict.fromkeys(warnings.heard):  # one may name the cause
                warn(warning)
            raise
        if isinstance(outcome, Dataset):
            break
        settings = outcome.settings
        reasons.append(outcome.reason)
    offer = offer_context(outcome, data)
    time = offer_time(outcome, offer)
    findings = [*describe(outcome, data), *reasons, *outcome.notes, *describe_offer(offer)]
    grouping = advise_on_grouping(outcome)
    findings += [*describe_time_offer(time), *grouping.findings]
    if outcome.target.categories and (outcome.target.sizes == 1).any():
        findings.append("To leave out small classes, set min_count under labels in the pipeline.")
    findings += [f"{warning.rstrip('.')}." for warning in dict.fromkeys(warnings.heard)]
    worth_writing = _worth_writing(settings, outcome.settings)
    return Proposal(worth_writing, not outcome.splits, tuple(findings), tuple(offer.columns), time, grouping)


def _attempt(data: Gathered) -> Dataset | _Amendment:
    """The dataset; or else the first change of settings that the data calls for."""
    if sides := guess_sides(data):
        return _Amendment(*sides)
    if amendment := _guess_accepted_rows(data) or _guess_layout_column(data) or _guess_regression(data):
        return amendment
    try:
        dataset = make_dataset(data)
    except NoLabelsError:
        if not data.only_sequences:
            raise
        return _guess_header_labels(data)
    except Error:  # such as a class for every item
        if amendment := _guess_levels(data) or _guess_regression(data):
            return amendment
        raise
    if amendment := _guess_table_of_positives(data, dataset):
        return amendment
    # Labels in headers and in tables of their own have been read only now.
    return _guess_separator(data) or _guess_levels(data) or _guess_regression(data) or dataset


def _worth_writing(settings: DataSettings, settled: DataSettings) -> DataSettings:
    """The settings with what was found in reading, less what goes without saying, such as UTF-8."""
    usual: dict[str, tuple[object, ...]] = {
        "kind": (),
        "task": (),
        "positive": (POSITIVE,) if settled.negatives else (),
        "sheet": (),
        "encoding": ("utf-8", "utf-16"),
        "delimiter": ("\t",) if settled.format == "tsv" else (",",),
        "quote": ('"',),
        "header": (True,),
    }
    found = {key: value for key, value in settled if key in usual and value not in (None, *usual[key])}
    if settled.columns.given():
        found["columns"] = settled.columns
    if settled.labels.model_fields_set:
        found["labels"] = settled.labels
    return settings.replace(**found)


def _with_label_table(given: DataSettings) -> DataSettings:
    """If the inputs are sequences or documents and a single table, take that table as their labels."""
    train, columns = as_tuple(given.train), given.columns.given()
    if columns.keys() - {"label"} or given.labels.model_fields_set - {"separator"}:
        return given
    if len(train) == 1 and not Path(train[0]).is_dir():
        return given
    sources = find_sources(train)
    tables = [source for source in sources if source.suffix in _TABLE_SUFFIXES]
    others = [source for source in sources if source not in tables and not is_about_the_data(source)]
    if len(tables) != 1 or len(tables[0].inside) > 1 or not others or not Path(tables[0].name).is_file():
        return given
    if columns and not all(map(_named_like_sequences, others)):
        return given  # they may be tables that have the label column themselves
    rest = [name for name in train if name != tables[0].name]
    labels = given.labels.replace(from_="table", path=tables[0].name)
    return given.replace(train=rest[0] if len(rest) == 1 else rest, labels=labels)


def _named_like_sequences(source: Source) -> bool:
    format = format_by_suffix(source.suffix)
    return format is not None and format.sequences


def _guess_accepted_rows(data: Gathered) -> _Amendment | None:
    """Annotation tools record in `answer` whether the label that they proposed was right."""
    verdict = verdict_column(data.tables[0].spare, data.clues) if data.tables else None
    if verdict is None or name_key(verdict[0]) != "answer" or len({each.label for each in data.records}) < 2:
        return None
    column, accepted = verdict
    return _Amendment(
        data.settings.replace(where={**data.settings.where, column: accepted}),
        f"The column {column} rejects some labels, so data.where keeps only the rows with {accepted}.",
    )


def _guess_layout_column(data: Gathered) -> _Amendment | None:
    """A column that is named for a split, folds or groups, and whose values fit its name."""
    settings = data.settings
    columns = settings.columns
    roles = [] if settings.test or columns.split or columns.fold or settings.folds else ["split", "fold"]
    if not (columns.group or settings.groups):
        roles.append("group")
    spare = data.tables[-1].spare if data.tables else {}
    for role in roles:
        for column in spare:
            if name_key(column) in USUAL_NAMES[role] and (amendment := _try_column(settings, role, column)):
                return amendment
    return None


def _try_column(settings: DataSettings, role: str, column: Column) -> _Amendment | None:
    def read_as(role: str) -> DataSettings:
        return settings.replace(columns=settings.columns.replace(**{role: column}))

    try:  # groups may have any values, so that is the way to see the whole column
        values = {record.group for record in gather(Clues(read_as("group"))).records}
    except Error:  # not every file has it
        return None
    if role != "group" and set(map(side_named, values)) - {"validation"} == {"train", "test"}:
        return _Amendment(read_as("split"), f"The column {column} says which items are for testing.")
    if role == "fold" and "" not in values and 2 <= len(values) <= _MOST_FOLDS:
        return _Amendment(read_as("fold"), f"The column {column} gives the folds.")
    if role == "group" and len(values) > _MOST_FOLDS:
        return _Amendment(read_as("group"), f"Items of one {column} stay on one side of every fold.")
    return None


def _guess_regression(data: Gathered) -> _Amendment | None:
    labels = {"|".join(as_tuple(record.label)) for record in data.training if record.label}
    if data.settings.task or data.settings.labels.levels or not look_measured(labels, len(data.training)):
        return None
    return _Amendment(
        data.settings.replace(task=REGRESSION.name),
        "The labels are numbers that seldom repeat; if they are classes, give --task multiclass.",
    )


def _guess_separator(data: Gathered) -> _Amendment | None:
    settings, task = data.settings, data.clues.given_task
    if settings.labels.separator or settings.labels.levels or (task is not None and not task.overlapping):
        return None
    if (mark := likely_separator({name for record in data.training for name in record.categories})) is None:
        return None
    return _Amendment(
        settings.replace(labels=settings.labels.replace(separator=mark)),
        f"Some items have several labels, joined by {mark!r}.",
    )


def _guess_levels(data: Gathered) -> _Amendment | None:
    settings, task = data.settings, data.clues.given_task
    if settings.labels.levels or (task is not None and not (task.classifies and task.exclusive)):
        return None
    if any(len(record.categories) > 1 for record in data.records):
        return None
    if (mark := lineage_separator({name for record in data.training for name in record.categories})) is None:
        return None
    return _Amendment(
        settings.replace(labels=settings.labels.replace(levels=mark)),
        f"The labels are lineages, with {mark!r} between ranks. With a `precision`, an answer stops at the "
        "last rank that the model is sure of. To cut them all at one rank, set level under labels.",
    )


def _guess_table_of_positives(data: Gathered, dataset: Dataset) -> _Amendment | None:
    """In a table of peaks, the only column that looks like labels is that of the chromosomes."""
    settings = data.settings
    if settings.columns.label or settings.labels.origin or settings.negatives or settings.task:
        return None
    classes = dataset.target.categories
    return _as_positives(data, "--label") if dataset.kind == "dna" and are_places(classes) else None


def _as_positives(data: Gathered, flags_for_labels: str) -> _Amendment:
    return _Amendment(
        data.settings.replace(negatives="shuffle"),
        "No labels are evident, so all are taken as positives, and `negatives: shuffle` makes negatives from "
        "them. If you have real negatives, give them as a second file. If there are classes, give "
        f"{flags_for_labels}.",
    )


def _guess_header_labels(data: Gathered) -> _Amendment:
    """For sequences with no labels: find the one pattern that gives some, or take them all as positives."""
    headers = [record.header for record in data.records]
    candidates = [each for each in label_candidates(headers) if not gives_a_place(each, headers[0])]
    if not candidates and look_like_positives(headers):
        return _as_positives(data, "--pattern or --label-from")
    evident = [each for each in candidates if each.named] or candidates
    if len(evident) == 1 and (evident[0].named or not evident[0].may_be_organism):
        labels = data.settings.labels.replace(from_="header", pattern=evident[0].pattern)
        return _Amendment(data.settings.replace(labels=labels), f"In the headers, {evident[0]}.")
    first = data.records[0]
    listing = "".join(f"\n  {candidate}" for candidate in candidates[:8])
    raise Error(
        f"{first.source.name}: cannot tell where the labels are. The first header is "
        f"{first.header!r:.120}.{listing}\nGive --pattern for labels in the headers, "
        "--label-from with a table of ids and labels, --negatives shuffle if they are all positives, "
        "or --task clustering if there are none"
    )
