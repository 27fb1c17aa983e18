"""Labels that files and folders give by their names, when no column or setting says where labels are."""

import re
from collections.abc import Sequence
from typing import Any

from seqsvm.core.errors import Error
from seqsvm.core.progress import note
from seqsvm.core.wording import first_few
from seqsvm.data.records import Record, Request

_BESIDE_SIDE = r"^(?:(?:train|test)[._-])?(.+?)(?:[._-](?:train|test))?$"


class NoLabelsError(Error):
    """The data was read, but where its labels are is not evident."""


def evident_origin(training: Sequence[Record], request: Request) -> dict[str, Any]:
    """The `labels` section that the model remembers, or that the layout of the files suggests."""
    sources = list(dict.fromkeys(record.source for record in training))
    name, remembered = sources[0].name, request.remembered.get("labels", {})
    if request.settings.columns.label is not None:
        raise Error(
            f"{name} is not a table, so it has no column {request.settings.columns.label} of labels. For "
            "labels in headers set data.labels.pattern (--pattern in seqsvm init), and for a table beside it "
            "data.labels.path (--label-from)"
        )
    if remembered.get("from") == "table":
        raise Error(
            "the model's labels came from a table; give the new one with --set data.labels.path=FILE, or "
            "else set data.labels.from to header, filename or folder"
        )
    if "from" in remembered:
        return {key: remembered[key] for key in ("from", "pattern") if key in remembered}
    if candidates := request.detected.get("label_candidates", [""])[0]:
        raise NoLabelsError(
            f"{name}: cannot tell which column holds the labels; the candidates are {candidates}. "
            + request.advice("columns.label", "--label")
            + (", or data.task to clustering if there are none" if request.purpose == "train" else "")
        )
    folders, stems = {source.folder for source in sources}, {source.stem for source in sources}
    if len(folders) > 1:
        note(f"Labels are the names of the folders: {first_few(sorted(folders))}")
        return {"from": "folder"}
    if 1 < len(stems) <= len(training) / 2 and request.agreed("format"):
        note(f"Labels are the names of the files: {first_few(sorted(stems))}")
        sided = all(re.sub(_BESIDE_SIDE, r"\1", stem) != stem for stem in stems)
        return {"from": "filename"} | ({"pattern": _BESIDE_SIDE} if sided else {})
    if request.purpose == "evaluate":
        raise NoLabelsError(
            f"{name}: found no labels to score against. Give a table of ids and labels with "
            "--set data.labels.path=FILE, or where they are in the headers with --set "
            "data.labels.pattern=REGEX"
        )
    raise NoLabelsError(
        f"{name}: found no labels. Set data.labels.from to header, table, filename or folder "
        "(--label-from and --pattern in seqsvm init), data.columns.label to a table's column (--label), "
        "or data.task to clustering"
    )


def merge_copies(records: Sequence[Record]) -> list[Record]:
    """The same name and content under several classes is one item with several labels."""
    first: dict[tuple[Any, ...], Record] = {}
    kept = []
    for record in records:
        content = record.fields.get("content")
        name = record.id if record.line else record.source.stem
        key = (record.split, name, content) if isinstance(content, str) and content else (id(record),)
        original = first.setdefault(key, record)
        labels = original.label if isinstance(original.label, tuple) else (str(original.label),)
        if record.label in labels:
            kept.append(record)
        else:
            original.label = (*labels, str(record.label))
    return kept
