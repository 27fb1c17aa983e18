"""What seqsvm knows by name."""

import inspect

from seqsvm.core.stage import Stage
from seqsvm.data.corpora.manifests import list_corpora
from seqsvm.pipeline.document import SECTIONS
from seqsvm.pipeline.extends import bundled_files
from seqsvm.pipeline.stages import stage_types


def catalogue() -> dict[str, dict[str, str]]:
    """Headings, each with names and one-line descriptions."""
    listed = {
        "Pipelines, for `seqsvm run NAME`": _opening_comments("pipelines"),
        "Configs, for `extends: NAME`": _opening_comments("configs"),
        "Corpora, for `data: {corpus: NAME}`": dict(list_corpora()),
    }
    for section in SECTIONS:
        types = stage_types(section)
        listed[f"Types of {section}"] = {name: _first_paragraph(stage) for name, stage in types.items()}
    return listed


def _opening_comments(folder: str) -> dict[str, str]:
    """Each bundled file describes itself in a comment on its first line."""
    files = bundled_files(folder)
    return {name: path.read_text("utf-8").splitlines()[0].removeprefix("# ") for name, path in files.items()}


def _first_paragraph(stage: type[Stage]) -> str:
    paragraph, _, _ = inspect.cleandoc(stage.__doc__ or "").partition("\n\n")
    return " ".join(paragraph.split())
