"""A run's config.yaml: every default and every guess written out."""

from collections.abc import Sequence
from typing import Any

import yaml

from seqsvm.data.dataset import Dataset
from seqsvm.model.graph import Node
from seqsvm.pipeline.extends import SECTIONS
from seqsvm.pipeline.load import RunSettings
from seqsvm.storage.codec import plain
from seqsvm.training.spec import ModelSpec


def resolved_config(dataset: Dataset, specs: Sequence[ModelSpec], general: RunSettings) -> str:
    sections: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    tuned = {key.rpartition(".")[0] for spec in specs for key in spec.tune if key.endswith(".model")}
    for spec in specs:
        for node in spec.node.walk():
            sections[node.stage.section][node.name] = _written(node, pin=node.name not in tuned)
        model = sections["models"][spec.node.name]
        for key in spec.tune:
            model.pop(key, None)
        model |= {"title": spec.title} | spec.labelling.model_dump(exclude_defaults=True)
        if spec.tune:
            model["tune"] = dict(spec.tune)
    rest = general.model_dump()
    if dataset.splits or (
        dataset.target.task == "clustering" and "folds" not in general.evaluation.model_fields_set
    ):
        del rest["evaluation"]["folds"]
    values = {
        "data": dataset.settings.written(),
        **{name: stages for name, stages in sections.items() if stages},
        **rest,
    }
    return dump_yaml(plain(values))


def dump_yaml(values: Any) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)


def _written(node: Node, pin: bool) -> dict[str, Any]:
    """One pretrained model's revision would not suit the others that tuning tries."""
    values: dict[str, Any] = {"type": node.stage.type}
    if names := [source.name for source in node.inputs]:
        values["input"] = names if node.stage.many_inputs else names[0]
    if node.field:
        values["field"] = node.field
    return values | (node.stage.pinned() if pin else node.stage).model_dump()
