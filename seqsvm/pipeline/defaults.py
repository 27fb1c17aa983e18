"""Choosing stages for a pipeline that defines no model. The stages themselves are in `configs/`."""

from dataclasses import dataclass, replace

import numpy as np

from seqsvm.core.items import Items
from seqsvm.data.dataset import Dataset
from seqsvm.model.graph import Node
from seqsvm.pipeline.document import SECTIONS, Document, YamlMapping, read_yaml
from seqsvm.pipeline.extends import apply_overrides, bundled_files, read_configs
from seqsvm.pipeline.merge import overlay

KERNEL = "kernel"
"""The name of the stage that the default kernel machines read."""

MOST_LETTERS = {"protein": 20_000_000, "dna": 1_000_000}
"""With more training residues than this, mismatch counts take gigabytes, so a lighter kernel is taken."""


@dataclass(frozen=True)
class Defaults:
    """The default stages for some data."""

    document: Document
    config: str
    """The bundled config that was chosen for this kind of data."""
    reason: str
    """Why it was chosen, to follow the word "because"."""

    def under(self, pipeline: Document) -> Document:
        """These stages, with the pipeline's own keys laid over them. An empty section changes nothing."""
        values: YamlMapping = {key: value for key, value in pipeline.values.items() if value is not None}
        return overlay(self.document, replace(pipeline, values=values))

    def announce(self, kernel: Node) -> str:
        """A sentence that says which kernel was taken, and why."""
        return (
            f"The default kernel is {_formula(kernel)}, from the config {self.config}, because {self.reason}."
        )


def uses_defaults(pipeline: Document) -> bool:
    """Models with no `type` only adjust the default ones, as `--set models.svm.C=10` does."""
    return not any("type" in model for model in pipeline.stages("models").values())


def defines_kernel(pipeline: Document) -> bool:
    """Whether a pipeline swaps the default kernel for one of its own."""
    return "type" in pipeline.stages("kernels").get(KERNEL, {})


def default_stage_names() -> frozenset[str]:
    """Every name that a default stage has, for any kind of data."""
    configs = (read_yaml(path, name) for name, path in bundled_files("configs").items())
    return frozenset(name for config in configs for name in config.stages(*SECTIONS))


def choose_defaults(dataset: Dataset) -> Defaults:
    """The config for this kind of data, adjusted by those for its task. Test items have no say."""
    config, reason = _config_for_kind(dataset)
    task = dataset.target.task.name
    known = bundled_files("configs")
    document = read_configs([name for name in (config, task, f"{dataset.kind}-{task}") if name in known])
    if not dataset.items.fields:
        # Items with only ids have no features for these two models. A supplied kernel serves the rest.
        document = apply_overrides(document, {"models.nb": None, "models.tree": None}, "defaults")
    return Defaults(document, config, reason)


def _config_for_kind(dataset: Dataset) -> tuple[str, str]:
    """A bundled config's name, and the reason for it."""
    kind = dataset.kind
    if kind not in MOST_LETTERS:
        return kind, f"the training items are {kind}"
    letters, limit = _count_letters(_training_items(dataset)), MOST_LETTERS[kind]
    found = f"the training items are {kind}, with {letters:,} residues"
    if letters > limit:
        return f"{kind}-large", f"{found}, and a mismatch kernel is too heavy for over {limit:,}"
    return kind, f"{found} (a lighter kernel is taken for over {limit:,})"


def _training_items(dataset: Dataset) -> Items:
    """The items that some split trains on. In cross-validation that is all of them."""
    if not dataset.splits:
        return dataset.items
    return dataset.items.take(np.unique(np.concatenate([split.train for split in dataset.splits])))


def _count_letters(items: Items) -> int:
    texts = (column for column in items.fields.values() if isinstance(column, list))
    return sum(len(text) for column in texts for text in column)


def _formula(node: Node) -> str:
    """A stage and all that it reads on one line, such as `rbf(standardize, sigma=2.0)`."""
    written = node.stage.model_dump(mode="json", exclude_unset=True, exclude={"alphabet", "seed"})
    arguments = [_formula(source) for source in node.inputs]
    arguments += [f"{name}={value}" for name, value in written.items()]
    return f"{node.stage.type}({', '.join(arguments)})" if arguments else node.stage.type
