"""Where the labels are when no column or setting says, and what their values suggest."""

import re
from collections.abc import Collection, Sequence

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import first_few
from seqsvm.data.guess.clues import Clues
from seqsvm.data.guess.folders import SIDES
from seqsvm.data.records import Record
from seqsvm.data.settings import Labels
from seqsvm.data.tables.numbers import is_number


class NoLabelsError(Error):
    """The data was read, but where its labels are is not evident."""


def guess_label_origin(training: Sequence[Record], clues: Clues, candidates: str, one_format: bool) -> Labels:
    """`data.labels` with the origin that the model remembers, or that the names of the files suggest.

    `candidates` lists the columns that might hold labels, and `one_format` says that the files are alike.
    """
    sources = list(dict.fromkeys(record.source for record in training))
    name, settings, earlier = sources[0].name, clues.settings, clues.earlier.labels
    if settings.columns.label is not None:
        raise Error(
            f"{name} is not a table, so it has no column {settings.columns.label} of labels. For "
            "labels in headers set data.labels.pattern (--pattern in seqsvm init), and for a table beside it "
            "data.labels.path (--label-from)"
        )
    if earlier.origin == "table":
        raise Error(
            "the model's labels came from a table; give the new one with --set data.labels.path=FILE, or "
            "else set data.labels.from to header, filename or folder"
        )
    if earlier.origin:
        labels = settings.labels.replace(from_=earlier.origin)
        return labels.replace(pattern=earlier.pattern) if earlier.pattern else labels
    if candidates:
        raise NoLabelsError(
            f"{name}: cannot tell which column holds the labels; the candidates are {candidates}. "
            + clues.advice("columns.label", "--label")
            + (", or data.task to clustering if there are none" if clues.training else "")
        )
    folders, stems = {source.folder for source in sources}, {source.stem for source in sources}
    if len(folders) > 1:
        note(f"Labels are the names of the folders: {first_few(sorted(folders))}")
        return settings.labels.replace(from_="folder")
    if 1 < len(stems) <= len(training) / 2 and one_format:
        note(f"Labels are the names of the files: {first_few(sorted(stems))}")
        labels = settings.labels.replace(from_="filename")
        pattern = _label_beside_a_side(stems)
        name_a_side = all(re.sub(pattern, r"\1", stem) != stem for stem in stems)
        return labels.replace(pattern=pattern) if name_a_side else labels
    if not clues.training:
        raise NoLabelsError(
            f"{name}: found no labels to score against. Give a table of ids and labels with "
            "--set data.labels.path=FILE, or where they are in the headers with --set "
            "data.labels.pattern=REGEX"
        )
    raise NoLabelsError(
        f"{name}: found no labels. Set data.labels.from to header, table, filename or folder "
        "(--label-from and --pattern in seqsvm init), data.columns.label to a table's column (--label), "
        "data.negatives to shuffle for sequences that are all positives, or data.task to clustering"
    )


def look_measured(labels: Collection[str], items: int) -> bool:
    """Whether these distinct labels are numbers that seldom repeat, but for a stray `n/a` or two."""
    return len(labels) > max(10, items / 4) and sum(map(is_number, labels)) >= 0.9 * len(labels)


def _label_beside_a_side(stems: Collection[str]) -> str:
    """A pattern for names like `pos_train`, given those of the training files.

    Only where they have `train` may any word for a side stand. Elsewhere `valid` or `dev` may be a class.
    """
    plain, any_side = "train|test", "|".join(SIDES)
    before = any_side if all(re.match("train(ing)?[._-]", stem) for stem in stems) else plain
    after = any_side if all(re.search("[._-]train(ing)?$", stem) for stem in stems) else plain
    return f"^(?:(?:{before})[._-])?(.+?)(?:[._-](?:{after}))?$"
