"""The short, commented pipeline that `seqsvm init` writes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import yaml

from seqsvm.commands.init.identity import GroupingAdvice
from seqsvm.commands.init.survey import Proposal, propose
from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.data.settings import Column, DataSettings, data_settings, is_a_sequence
from seqsvm.pipeline.defaults import Preset
from seqsvm.pipeline.extends import nested

_ADVICE = """
# With no `models`, seqsvm tunes an SVM and sets naive Bayes, kNN and a tree beside it.
# `preset: quick` takes one fixed kernel, `standard` lets the data choose, and `best` adds pretrained models.
# `seqsvm check` looks the data over, and `seqsvm list` shows what else can go here. For example:
#"""
_EXAMPLE = """\
# models:
#   tree: null                         # leave a model out
"""
_COMMENTS = {
    "kind": "text, protein, dna or vectors",
    "task": "multiclass, multilabel, regression or clustering",
    "columns": "by name, or by position from 1; also id, context, group, time, fold and split",
    "labels": "also separator, levels, level, min_count, min_groups and none",
    "negatives": "each sequence's shuffle is an example of no class",
    "reference": "the sequence that names like V39I refer to",
    "positive": "the class that a threshold decides on",
}


def write_starter(
    path: Path, train: list[str], test: list[str], given: Mapping[str, object], preset: str | None = None
) -> list[str]:
    """Write the pipeline, and say what was found and guessed. `given` holds dotted `data.…` keys."""
    if preset not in (None, *get_args(Preset)):
        raise Error(f"--preset should be quick, standard or best, not {preset!r}")
    sides = {"train": train, "test": test}
    inputs = {key: names[0] if len(names) == 1 else names for key, names in sides.items() if names}
    proposal = propose(data_settings(inputs | nested(given).get("data", {})))
    comments = dict(_COMMENTS)
    if proposal.cross_validated:
        comments["train"] = "with no `test`, it is cross-validated"
    lines = [f"preset: {preset}", "data:"] if preset else ["data:"]
    for key, value in _with_relative_paths(proposal.settings, path.absolute().parent).written().items():
        comment = f"    # {comments[key]}" if key in comments else ""
        if key == "columns" and proposal.context:
            lines += [f"  {key}:{comment}", *_columns_with_offers(value, proposal)]
        else:
            lines.append(f"  {key}: {_one_line(value)}{comment}")
    with written_aside(path) as aside:
        aside.write_text("\n".join([*lines, *_closing_lines(proposal.grouping)]), encoding="utf-8")
    return list(proposal.findings)


def _closing_lines(grouping: GroupingAdvice) -> list[str]:
    if grouping.setting is None:
        return [_ADVICE, _EXAMPLE]
    line = f"evaluation: {{{grouping.setting}}}    # keep similar items on one side of every fold"
    return [line, _ADVICE, _EXAMPLE] if grouping.is_chosen else [_ADVICE, f"# {line}", _EXAMPLE]


def _columns_with_offers(columns: Mapping[str, object], proposal: Proposal) -> list[str]:
    """A line for each role, so that an offer is taken by removing its #."""
    lines = [f"    {role}: {_one_line(value)}" for role, value in columns.items()]
    context = _one_line([_unbroken(column) for column in proposal.context])
    lines.append(f"    # context: {context}    # keep only those that are known before the label is")
    if proposal.time is not None:
        lines.append(f"    # time: {_one_line(_unbroken(proposal.time))}    # test on the latest items")
    return lines


def _unbroken(column: Column) -> Column:
    """A heading with a line end in it would run on beyond the comment that offers it."""
    return " ".join(column.split()) if isinstance(column, str) else column


def _one_line(value: object) -> str:
    """YAML in flow style. It is dumped within a list, as a lone scalar would get a document's end mark."""
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6)
    return text.strip()[1:-1]


def _with_relative_paths(settings: DataSettings, folder: Path) -> DataSettings:
    """Paths as the pipeline's folder sees them, so that the two can be moved together."""
    for side, given in (("train", settings.train), ("test", settings.test)):
        if isinstance(given, str):
            settings = settings.replace(**{side: _relative(given, folder)})
        elif given:
            settings = settings.replace(**{side: [_relative(name, folder) for name in given]})
    if path := settings.labels.path:
        settings = settings.replace(labels=settings.labels.replace(path=_relative(path, folder)))
    if settings.reference and not is_a_sequence(settings.reference):
        settings = settings.replace(reference=_relative(settings.reference, folder))
    return settings


def _relative(name: str, folder: Path) -> str:
    """A path stays absolute if it is far from the folder."""
    path = Path(os.path.abspath(name))  # noqa: PTH100  (links are kept as the user named them)
    nearby = [folder, *folder.parents][:3]
    if any(parent.name and path.is_relative_to(parent) for parent in nearby):
        return Path(os.path.relpath(path, folder)).as_posix()
    return str(path)
