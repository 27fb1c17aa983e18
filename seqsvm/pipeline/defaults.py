"""Choosing stages for a pipeline that defines no model. The stages themselves are in `configs/`.

Only training items are looked at, so a test set never changes the model.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from seqsvm.core.items import Items
from seqsvm.data.dataset import Dataset
from seqsvm.features.words.stop_words import looks_english
from seqsvm.letters.alphabets import short_length
from seqsvm.letters.variants import is_variant_library
from seqsvm.model.graph import Node
from seqsvm.pipeline.document import SECTIONS, Document, YamlMapping, read_yaml
from seqsvm.pipeline.extends import apply_overrides, bundled_files, read_configs
from seqsvm.pipeline.merge import overlay
from seqsvm.training.kept_items import MOST_LETTERS_KEPT
from seqsvm.training.time_split import before_the_tested_period

Preset = Literal["quick", "standard", "best"]

KERNEL = "kernel"
"""The name of the stage that the default kernel machines read."""

MOST_LETTERS = {"protein": 20_000_000, "dna": 1_000_000}
"""With more training residues than this, mismatch counts take gigabytes, and `quick` avoids them."""

_QUICK_CONFIGS = ("text", "protein", "dna", "vectors")
_SEQUENCES_IN_WORDS = {"protein": "proteins", "dna": "DNA"}
_FEW_PER_CLASS = 30
_MOST_NEIGHBOURS = 30_000  # kNN compares every pair of items, so on a million it would take hours


@dataclass(frozen=True)
class Defaults:
    """The default stages for some data."""

    document: Document
    config: str
    """The bundled config that was chosen for this kind of data."""
    reason: str
    """Why it was chosen, to follow the word "because"."""
    remarks: tuple[str, ...] = ()
    stronger_preset: Preset | None = None
    """The next preset up, if it has more to offer for this data."""

    def under(self, pipeline: Document) -> Document:
        """These stages, with the pipeline's own keys laid over them. An empty section changes nothing."""
        values: YamlMapping = {key: value for key, value in pipeline.values.items() if value is not None}
        return overlay(self.document, replace(pipeline, values=values))

    def announce(self, kernel: Node) -> tuple[str, ...]:
        """Sentences that say which kernel was taken, and why."""
        taken = "a searched mix of the candidates" if kernel.is_searched else _formula(kernel) + ","
        chosen = f"The default kernel is {taken} from the config {self.config}, because {self.reason}."
        return chosen, *self.remarks


def uses_defaults(pipeline: Document) -> bool:
    """Models with no `type` only adjust the default ones, as `--set models.svm.C=10` does."""
    return not any("type" in model for model in pipeline.stages("models").values())


def defines_kernel(pipeline: Document) -> bool:
    """Whether a pipeline swaps the default kernel for one of its own."""
    return "type" in pipeline.stages("kernels").get(KERNEL, {})


@cache
def default_stage_names() -> frozenset[str]:
    """Every name that a default stage has, for any kind of data."""
    configs = (read_yaml(path, name) for name, path in bundled_files("configs").items())
    return frozenset(name for config in configs for name in config.stages(*SECTIONS))


@cache
def quick_stage_names() -> frozenset[str]:
    """The names of the `quick` preset's features and kernels."""
    return frozenset(read_configs(_QUICK_CONFIGS).stages("features", "kernels"))


def implied_preset(pipeline: Document) -> Preset:
    """The preset of a pipeline that names none: `quick` if it speaks of one of that preset's stages."""
    named = set(pipeline.stages("features", "kernels"))
    for stage in pipeline.stages(*SECTIONS).values():
        inputs, tune = stage.get("input"), stage.get("tune")
        named.update(map(str, inputs if isinstance(inputs, list) else [inputs]))
        named.update(key.rpartition(".")[0] for key in (tune if isinstance(tune, dict) else ()))
    return "quick" if named & quick_stage_names() else "standard"


def choose_defaults(dataset: Dataset, preset: Preset, folds: int) -> Defaults:
    """The preset's config for this kind of data, adjusted by those for its task. `folds` is the run's."""
    task, items = dataset.target.task, _training_items(dataset, folds)
    strings = content if items.fields and isinstance(content := items.content(), list) else []
    remarks = []
    searches = preset != "quick" and task.supervised and bool(items.fields)
    if not searches:
        config, reason = _quick_config(dataset, strings)
        names = [config, task.name, f"{dataset.kind}-{task.name}"]
    else:
        config, reason = _searched_config(dataset, strings, preset)
        names = [config, task.name]
        remarks += _remarks_on_best(dataset, preset, config, len(items))
    if preset != "quick" and not task.supervised:
        reason += f", and {task.name} has no labels to choose among kernels by"
    if dataset.kind in MOST_LETTERS and strings and task.classifies:
        names.append("hit")
    document = read_configs([name for name in names if name in bundled_files("configs")])
    if items.context is not None and searches:
        document = _with_context(document)
    if not items.fields:
        # Items with only ids have no features for these two models. A supplied kernel serves the rest.
        document = apply_overrides(document, {"models.nb": None, "models.tree": None}, "defaults")
    if strings and task.supervised and sum(map(len, strings)) <= MOST_LETTERS_KEPT:
        document = apply_overrides(document, {"models.svm.keep_items": True}, "defaults")
    if preset != "quick" and len(items) > _MOST_NEIGHBOURS and "knn" in document.stages("models"):
        sampled = {"models.knn.most_items": _MOST_NEIGHBOURS, "models.knn.keep_items": False}
        document = apply_overrides(document, sampled, "defaults")
    if shortened := _shorter_kmers(document, strings):
        document = apply_overrides(document, shortened, "defaults")
        remarks.append(
            "The default k-mers were shortened, because many of the sequences are too short for them."
        )
    stronger = _stronger_preset(preset, config) if task.supervised and items.fields else None
    return Defaults(document, config, reason, tuple(remarks), stronger)


def _stronger_preset(preset: Preset, config: str) -> Preset | None:
    if preset == "quick":
        return "standard"
    has_best = f"{config.removesuffix('-standard')}-best" in bundled_files("configs")
    return "best" if preset == "standard" and has_best else None


def _quick_config(dataset: Dataset, strings: list[str]) -> tuple[str, str]:
    """A bundled config's name, and the reason for it."""
    kind = dataset.kind
    if kind not in MOST_LETTERS:
        return kind, f"the training items are {kind}"
    letters, limit = sum(map(len, strings)), MOST_LETTERS[kind]
    found = f"the training items are {_SEQUENCES_IN_WORDS[kind]}, with {letters:,} residues"
    if letters > limit:
        return f"{kind}-large", f"{found}, and a mismatch kernel is too heavy for over {limit:,}"
    return kind, f"{found} (a lighter kernel is taken for over {limit:,})"


def _searched_config(dataset: Dataset, strings: list[str], preset: Preset) -> tuple[str, str]:
    family, what = str(dataset.kind), _SEQUENCES_IN_WORDS.get(dataset.kind, dataset.kind)
    if dataset.kind == "protein" and is_variant_library(strings):
        family, what = "variants", "variants of one protein"
    elif dataset.kind == "text" and preset == "best" and not looks_english(strings):
        family, what = "multilingual", "text that does not look English"
    config = f"{family}-{preset}"
    if config not in bundled_files("configs"):
        config = f"{family}-standard"
    return config, f"the training items are {what}"


def _with_context(document: Document) -> Document:
    """The config `context` adds its kernels to the candidates."""
    context, candidates = read_configs(["context"]), document.stages("kernels")[KERNEL]["input"]
    assert isinstance(candidates, list)
    extended = {f"kernels.{KERNEL}.input": [*candidates, *context.stages("kernels")]}
    return apply_overrides(overlay(document, context), extended, "defaults")


def _remarks_on_best(dataset: Dataset, preset: Preset, config: str, items: int) -> list[str]:
    """What `best` would add, or that it has nothing to add."""
    if preset == "best" and not config.endswith("-best"):
        return ["The preset best has no pretrained model for such data, so it is the same as standard."]
    classes = len(dataset.target.categories)
    if config == "text-standard" and classes and items < _FEW_PER_CLASS * classes:
        return [
            f"With under {_FEW_PER_CLASS} labelled items a class, `preset: best` is likely to add "
            "7 to 13 points of accuracy, as it did with ten a class on our benchmarks. It downloads a "
            "pretrained model."
        ]
    return []


def _shorter_kmers(document: Document, strings: list[str]) -> dict[str, int]:
    """Overrides for the `quick` preset's stages whose k-mers are longer than many of the sequences."""
    least = short_length(strings)
    overrides = {}
    for section in ("features", "kernels"):
        for name, stage in document.stages(section).items():
            k = stage.get("k")
            if isinstance(k, str) and least < int(k) and name in quick_stage_names():
                overrides[f"{section}.{name}.k"] = shorter = (least + 1) // 2
                if "m" in stage and shorter < 3:
                    overrides[f"{section}.{name}.m"] = 0
    return overrides


def _training_items(dataset: Dataset, folds: int) -> Items:
    """The items that some split trains on. In cross-validation that is all of them."""
    if not dataset.splits:
        return dataset.items.take(before_the_tested_period(dataset, folds))
    is_trained_on = np.zeros(len(dataset.items), bool)
    for split in dataset.splits:
        is_trained_on[split.train] = True
    return dataset.items.take(np.flatnonzero(is_trained_on))


def _formula(node: Node) -> str:
    """A stage and all that it reads on one line, such as `rbf(standardize, sigma=2.0)`."""
    written = node.stage.model_dump(mode="json", exclude_unset=True, exclude={"alphabet", "seed"})
    arguments = [_formula(source) for source in node.inputs]
    arguments += [f"{name}={value}" for name, value in written.items()]
    return f"{node.stage.type}({', '.join(arguments)})" if arguments else node.stage.type
