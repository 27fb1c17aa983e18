"""A run's config.yaml: the pipeline with every default and every guess written out."""

from collections.abc import Sequence

import yaml

from seqsvm.data.dataset import Dataset
from seqsvm.model.graph import Node
from seqsvm.pipeline.document import SECTIONS, YamlMapping
from seqsvm.pipeline.load import RunSettings
from seqsvm.storage.codec import plain
from seqsvm.training.spec import ModelSpec


def resolved_config(dataset: Dataset, specs: Sequence[ModelSpec], settings: RunSettings) -> str:
    """A pipeline, as YAML, that repeats the run of these models on this data."""
    tuned = {key for spec in specs for key in spec.tune}
    sections: dict[str, YamlMapping] = {section: {} for section in SECTIONS}
    for spec in specs:
        *upstream, _ = spec.node.walk()
        for node in upstream:
            sections[node.stage.section][node.name] = _stage_keys(node, tuned)
        sections["models"][spec.node.name] = _model_keys(spec)
    values = {
        "data": dataset.settings.written(),
        **{section: stages for section, stages in sections.items() if stages},
        **settings.model_dump(exclude={"preset"}),
    }
    if not _makes_folds(dataset, settings):
        del values["evaluation"]["folds"]
    return dump_yaml(plain(values))


def dump_yaml(values: object) -> str:
    """YAML in the layout of the bundled files: keys in their order, and the innermost on one line."""
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)


def _makes_folds(dataset: Dataset, settings: RunSettings) -> bool:
    """Data may bring its own splits, and clustering is cross-validated only on request."""
    if dataset.splits:
        return False
    return dataset.target.task.supervised or "folds" in settings.evaluation.model_fields_set


def _stage_keys(node: Node, tuned: set[str]) -> YamlMapping:
    """A stage's type, wiring and settings. `tuned` holds keys such as `mismatch.k`."""
    stage = node.stage
    keys: YamlMapping = {"type": stage.type}
    if node.inputs:
        keys["input"] = [source.name for source in node.inputs] if stage.many_inputs else node.inputs[0].name
    if node.field:
        keys["field"] = node.field
    # Pinning writes out, say, a pretrained model's revision. If the model itself is tuned, the revision
    # of one would not suit the others.
    if not any(f"{node.name}.{setting}" in tuned for setting in stage.pinned_by):
        stage = stage.pinned()
    keys.update(stage.model_dump())
    return keys


def _model_keys(spec: ModelSpec) -> YamlMapping:
    written = _stage_keys(spec.node, {f"{spec.node.name}.{key}" for key in spec.tune})
    keys = {key: value for key, value in written.items() if key not in spec.tune}
    keys["title"] = spec.title
    keys.update(spec.labelling.model_dump(exclude_defaults=True))
    if spec.keep_items is not None:
        keys["keep_items"] = spec.keep_items
    if spec.most_items:
        keys["most_items"] = spec.most_items
    if spec.tune:
        keys["tune"] = {key: plain(values) for key, values in spec.tune.items()}
    return keys
