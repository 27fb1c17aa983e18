"""What seqsvm knows by name."""

import inspect

from seqsvm import features, kernels, learners  # noqa: F401  (importing them registers every stage)
from seqsvm.core.stage import Stage, known_stages
from seqsvm.data.corpora.manifests import list_corpora
from seqsvm.pipeline.extends import SECTIONS, bundled_files


def stage_types(section: str) -> dict[str, type[Stage]]:
    return {name: stage for name, stage in sorted(known_stages().items()) if stage.section == section}


def catalogue() -> dict[str, dict[str, str]]:
    """Headings, each with names and one-line descriptions."""

    def described(folder: str) -> dict[str, str]:
        files = bundled_files(folder).items()
        return {name: path.read_text("utf-8").partition("\n")[0].removeprefix("# ") for name, path in files}

    def summary(stage: type[Stage]) -> str:
        return " ".join(inspect.cleandoc(stage.__doc__ or "").partition("\n\n")[0].split())

    return {
        "Pipelines, for `seqsvm run NAME`": described("pipelines"),
        "Configs, for `extends: NAME`": described("configs"),
        "Corpora, for `data: {corpus: NAME}`": dict(list_corpora()),
        **{
            f"Types of {section}": {name: summary(stage) for name, stage in stage_types(section).items()}
            for section in SECTIONS
        },
    }
