"""Looking at new data, and proposing the `data` section that reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seqsvm.commands.init.headers import label_candidates
from seqsvm.core.errors import Error
from seqsvm.core.progress import Listener, listening
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.files.find import find_sources
from seqsvm.data.formats.detect import SEQUENCE_FORMATS, SUFFIXES
from seqsvm.data.formats.folders import SIDES, is_about_the_data
from seqsvm.data.labels.origins import NoLabelsError
from seqsvm.data.labels.sources import header_of
from seqsvm.data.labels.targets import likely_separator, look_measured
from seqsvm.data.load import Loader
from seqsvm.data.records import Request
from seqsvm.data.settings import data_settings, merged
from seqsvm.data.tables.profiles import Profile
from seqsvm.data.tables.table import USUAL_NAMES, name_key

_NOUNS = {"text": "document", "protein": "protein sequence", "dna": "DNA sequence", "vectors": "vector"}
_FORMATS = {"text": "one per file", "lines": "one per line"}
_ORIGINS = {
    "header": "each record's header",
    "filename": "the files' names",
    "folder": "the folders' names",
}
_COMMENTS = {
    "kind": "text, protein, dna or vectors",
    "task": "multiclass, multilabel, regression or clustering",
    "columns": "by name, or by position from 1; also id, group, fold and split",
    "labels": "also separator, min_count and min_groups",
    "positive": "the class that a threshold decides on",
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_MOST_FOLDS = 20


@dataclass(frozen=True)
class Proposal:
    data: dict[str, Any]
    comments: dict[str, str]
    """By key of `data`."""
    findings: tuple[str, ...]


@dataclass
class _Warnings(Listener):
    """Holds back what an attempt has to say, as the next may mend it."""

    heard: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.heard.append(message)


def propose(train: list[str], test: list[str], given: Mapping[str, Any]) -> Proposal:
    """Settings under which the data loads. Each guess is tried by reading the data again with it."""
    if "-" in (*train, *test):
        raise Error("a pipeline has to name its data; save standard input to a file first")
    data: dict[str, Any] = dict(given)
    if table := _label_table(train, given):
        train = [name for name in train if name != table]
        data = merged(data, {"labels": {"from": "table", "path": table}})
    paths = {
        key: names[0] if len(names) == 1 else names
        for key, names in (("train", train), ("test", test))
        if names
    }
    data = paths | data
    guesses: list[str] = []
    while True:
        with listening(warnings := _Warnings()):
            loader = Loader(Request(data_settings(data)))
            loader.read()
            guess = _guess_layout(loader) or _guess_regression(loader)
            if guess is None:
                try:
                    dataset = loader.finish()
                    guess = _guess_separator(dataset, loader)
                except NoLabelsError as error:
                    guess = _guess_header_labels(loader, error)
                except Error:  # such as a class for every item
                    if (guess := _guess_regression(loader)) is None:
                        raise
                guess = guess or _guess_regression(loader)  # headers and tables have been read by now
        if guess is None:
            break
        data = merged(data, guess[0])
        guesses.append(guess[1])
    settled = {
        key: dataset.settings.written()[key] for key in _COMMENTS if dataset.settings.written().get(key)
    }
    findings = [*_describe(dataset, loader), *guesses, *dataset.notes]
    if dataset.target.categories and (dataset.target.values.sum(axis=0) == 1).any():
        findings.append("To leave out small classes, set min_count under labels in the pipeline.")
    findings += [f"{warning.rstrip('.')}." for warning in dict.fromkeys(warnings.heard)]
    comments = _COMMENTS | (
        {} if test or dataset.splits else {"train": "with no `test`, it is cross-validated"}
    )
    return Proposal(paths | settled | merged(settled, data), comments, tuple(findings))


Guess = tuple[dict[str, Any], str] | None
"""Keys to add, and a sentence that says why."""


def _label_table(train: list[str], given: Mapping[str, Any]) -> str | None:
    """Sequences or documents may come with the one table that labels them."""
    columns = given.get("columns", {})
    if columns.keys() - {"label"} or given.get("labels", {}).keys() - {"separator"}:
        return None
    if len(train) == 1 and not Path(train[0]).is_dir():
        return None
    sources = find_sources(train)
    tables = [source for source in sources if source.suffix in _TABLE_SUFFIXES]
    others = [source for source in sources if source not in tables and not is_about_the_data(source)]
    if len(tables) != 1 or len(tables[0].inside) > 1 or not others or not Path(tables[0].name).is_file():
        return None
    if columns and any(SUFFIXES.get(source.suffix) not in SEQUENCE_FORMATS for source in others):
        return None  # they may be tables that have the column themselves
    return tables[0].name


def _guess_layout(loader: Loader) -> Guess:
    """Columns named for a split, folds or groups. The whole column is checked, not only its first rows."""
    settings = loader.settings
    divided = settings.test or settings.columns.split or settings.columns.fold or settings.folds
    for role in ("split", "fold", "group"):
        for column in loader.request.spare_columns:
            settled = (settings.columns.group or settings.groups) if role == "group" else divided
            if settled or name_key(column) not in USUAL_NAMES[role]:
                continue
            trial = Loader(
                Request(settings.replace(columns={**settings.written().get("columns", {}), "group": column}))
            )
            try:
                trial.read()
            except Error:  # not every file has it
                continue
            values = {record.group for record in trial.records}
            sides = {SIDES.get(value.lower()) for value in values}
            if role != "group" and sides == {"train", "test"}:
                role, why = "split", f"The column {column} says which items are for testing."
            elif role == "fold" and "" not in values and 2 <= len(values) <= _MOST_FOLDS:
                why = f"The column {column} gives the folds."
            elif role == "group" and len(values) > _MOST_FOLDS:
                why = f"Items of one {column} stay on one side of every fold."
            else:
                continue
            return {"columns": {role: column}}, why
    return None


def _guess_regression(loader: Loader) -> Guess:
    found = (record.label for record in loader.records if record.label)
    labels = {label if isinstance(label, str) else "|".join(label) for label in found}
    if loader.settings.task or not look_measured(labels, len(loader.records)):
        return None
    return {
        "task": "regression"
    }, "The labels are numbers that seldom repeat; if they are classes, give --task multiclass."


def _guess_separator(dataset: Dataset, loader: Loader) -> Guess:
    if loader.settings.labels.separator or loader.settings.task not in (None, "multilabel"):
        return None
    if (mark := likely_separator(set(dataset.target.categories))) is None:
        return None
    return {"labels": {"separator": mark}}, f"Some items have several labels, joined by '{mark}'."


def _guess_header_labels(loader: Loader, error: NoLabelsError) -> Guess:
    if not set(loader.request.detected["format"]) <= SEQUENCE_FORMATS:
        raise error
    candidates = label_candidates([header_of(record) for record in loader.records])
    evident = [each for each in candidates if each.named] or candidates
    if len(evident) == 1 and (evident[0].named or not evident[0].pattern.startswith(("OS=", r"\["))):
        return {"labels": {"from": "header", "pattern": evident[0].pattern}}, f"In the headers, {evident[0]}."
    listing = "".join(f"\n  {candidate}" for candidate in candidates[:8])
    raise Error(
        f"{loader.records[0].source.name}: cannot tell where the labels are. The first header is "
        f"{header_of(loader.records[0])!r:.120}.{listing}\nGive --pattern for labels in the headers, "
        "--label-from with a table of ids and labels, or --task clustering if there are none"
    )


def _could_label(column: Profile) -> bool:
    return column.categorical and column.distinct > 1 and not column.numeric and not column.codes


def _describe(dataset: Dataset, loader: Loader) -> list[str]:
    resolved, target, training = dataset.settings.written(), dataset.target, len(loader.training)
    formats = " and ".join(_FORMATS.get(name, name) for name in loader.request.detected["format"])
    sentences = [f"Found {count(len(dataset.items), _NOUNS[dataset.kind])}, read as {formats}."]
    if training < len(dataset.items):
        sentences.append(f"{training:,} are for training and {len(dataset.items) - training:,} for testing.")
    if sheet := resolved.get("sheet"):
        sentences.append(f"The table is on the sheet {sheet}.")
    if resolved.get("header") is False:
        sentences.append("The table has no header, so its columns go by position.")
    for role in ("content", "label", "id"):
        if columns := dataset.reading.written().get("columns", {}).get(role):
            names = [str(name) for name in (columns if isinstance(columns, list | dict) else [columns])]
            sentences.append(
                f"The {role} is in {'columns' if len(names) > 1 else 'column'} {first_few(names)}."
            )
    if spare := list(map(str, loader.request.spare_columns)):
        sentences.append(f"Not read: {'columns' if len(spare) > 1 else 'column'} {first_few(spare, 10)}.")
    labels = resolved.get("labels", {})
    rivals = [str(name) for name, each in loader.request.spare_columns.items() if _could_label(each)]
    if rivals and target.categories and not (loader.settings.columns.label or labels.get("from")):
        sentences.append(
            f"To predict {'one of ' * (len(rivals) > 1)}{first_few(rivals)} instead, give --label."
        )
    if origin := labels.get("from"):
        sentences.append(f"The labels come from {labels.get('path') or _ORIGINS[origin]}.")
    classes = count(len(target.categories), "category", "categories")
    among = f", with {classes}: {first_few(target.categories, 10)}" if target.categories else ""
    return [*sentences, f"The task is {target.task}{among}."]
