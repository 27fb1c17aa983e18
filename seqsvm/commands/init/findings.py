"""Telling the user what was found in their data."""

from seqsvm.commands.init.context import ContextOffer
from seqsvm.core.wording import count, first_few
from seqsvm.data.dataset import Dataset
from seqsvm.data.gather import Gathered
from seqsvm.data.guess.clues import each_column
from seqsvm.data.guess.profiles import ColumnProfile
from seqsvm.data.settings import ColumnSettings

_NOUNS = {"text": "document", "protein": "protein sequence", "dna": "DNA sequence", "vectors": "vector"}
_FORMATS = {"text": "one per file", "lines": "one per line"}
_ORIGINS = {"header": "each record's header", "filename": "the files' names", "folder": "the folders' names"}


def describe(dataset: Dataset, data: Gathered) -> list[str]:
    """Sentences on the items, their columns and their labels."""
    settings, target = dataset.settings, dataset.target
    given = [record for record in data.records if not record.made]
    total, training = len(given), sum(record.split == "train" for record in given)
    formats = dict.fromkeys(_FORMATS.get(file.format.name, file.format.name) for file in data.files)
    sentences = [f"Found {count(total, _NOUNS[dataset.kind])}, read as {' and '.join(formats)}."]
    if training < total:
        sentences.append(f"{training:,} are for training and {total - training:,} for testing.")
    if settings.sheet:
        sentences.append(
            f"The table is {'in' if settings.format == 'jsonl' else 'on the sheet'} {settings.sheet}."
        )
    if settings.header is False:
        sentences.append("The table has no header, so its columns go by position.")
    if dataset.reading.columns:
        sentences += _on_columns(dataset.reading.columns)
        sentences += _on_spare_columns(dataset, data)
    if reference := dataset.reading.reference:
        sentences.append(f"Variants are read against a reference of {count(len(reference), 'residue')}.")
    if origin := settings.labels.origin:
        sentences.append(f"The labels come from {settings.labels.path or _ORIGINS[origin]}.")
    task = f"The task is {target.task.name}"
    if target.categories:
        classes = count(len(target.categories), "category", "categories")
        task += f", with {classes}: {first_few(target.categories, 10)}"
    return [*sentences, f"{task}."]


def describe_offer(offer: ContextOffer) -> list[str]:
    """Sentences on the unread columns that could be context, and on those that had better not be."""
    sentences = []
    if offer.columns:
        listing = first_few([f"{column} ({holds})" for column, holds in offer.columns.items()], 10)
        sentences.append(
            f"Could be read as context: {listing}. To use what is known before the label is, remove the # "
            "before `context` in the pipeline."
        )
    if offer.leaking:
        listing = _columns([str(column) for column in offer.leaking], 10)
        sentences.append(f"Not offered as context, since the label may leak through: {listing}.")
    return sentences + [f"Not offered as context: {problem}." for problem in offer.problems]


def _on_columns(columns: ColumnSettings) -> list[str]:
    sentences = []
    for role, given in (("content", columns.content), ("label", columns.label), ("id", columns.id)):
        if names := [str(name) for name in each_column(given)]:
            sentences.append(f"The {role} is in {_columns(names, 5)}.")
    return sentences


def _on_spare_columns(dataset: Dataset, data: Gathered) -> list[str]:
    spare = {str(name): profile for name, profile in data.tables[-1].spare.items()}
    if not spare:
        return []
    sentences = [f"Not read: {_columns(list(spare), 10)}."]
    rivals = [name for name, profile in spare.items() if _could_label(profile)]
    label_was_guessed = not (data.settings.columns.label or dataset.settings.labels.origin)
    if rivals and dataset.target.categories and label_was_guessed:
        choice = f"one of {first_few(rivals)}" if len(rivals) > 1 else rivals[0]
        sentences.append(f"To predict {choice} instead, give --label.")
    return sentences


def _columns(names: list[str], shown: int) -> str:
    return f"{'columns' if len(names) > 1 else 'column'} {first_few(names, shown)}"


def _could_label(column: ColumnProfile) -> bool:
    return column.categorical and column.distinct > 1 and not column.numeric and not column.codes
