"""The short, commented pipeline that `seqsvm init` writes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from seqsvm.commands.init.survey import propose
from seqsvm.core.files import written_aside
from seqsvm.core.wording import printable
from seqsvm.pipeline.extends import nested

_ADVICE = """
# With no `models`, seqsvm tunes an SVM and sets naive Bayes, kNN and a tree beside it.
# `seqsvm check` looks the data over, and `seqsvm list` shows what else can go here. For example:
#
# evaluation: {group_similar: true}    # keep near-duplicates on one side of every fold
# models:
#   tree: null                         # leave a model out
"""


def write_starter(path: Path, train: list[str], test: list[str], given: Mapping[str, Any]) -> list[str]:
    """Write the pipeline, and say what was found and guessed. `given` holds dotted `data.…` keys."""
    proposal = propose(train, test, nested(given).get("data", {}))
    lines = ["data:"]
    for key, value in _relative(proposal.data, path.absolute().parent).items():
        text = yaml.safe_dump(
            [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6
        )
        comment = proposal.comments.get(key)
        lines.append(f"  {key}: {text.strip()[1:-1]}" + (f"    # {printable(comment)}" if comment else ""))
    with written_aside(path) as aside:
        aside.write_text("\n".join([*lines, _ADVICE]), encoding="utf-8")
    return list(proposal.findings)


def _relative(data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Paths as the pipeline's folder sees them, so that the two can be moved together."""

    def seen_from_folder(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [seen_from_folder(part) for part in value]
        path = Path(os.path.abspath(value))  # noqa: PTH100  (links are kept as the user named them)
        shared = [
            parent for parent in [folder, *folder.parents][:3] if path.is_relative_to(parent) and parent.name
        ]
        return Path(os.path.relpath(path, folder)).as_posix() if shared else str(path)

    changed = {key: seen_from_folder(data[key]) for key in ("train", "test") if data.get(key)}
    if (labels := data.get("labels")) and labels.get("path"):
        changed["labels"] = {**labels, "path": seen_from_folder(labels["path"])}
    return {**data, **changed}
