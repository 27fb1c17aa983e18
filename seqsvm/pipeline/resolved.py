"""A run's config.yaml: every default and every guess written out."""

from collections.abc import Sequence
from typing import Any

import yaml

from seqsvm.data.dataset import Dataset
from seqsvm.data.settings import DataSettings
from seqsvm.model.codec import plain
from seqsvm.model.graph import Node
from seqsvm.pipeline.config import General
from seqsvm.pipeline.layers import SECTIONS
from seqsvm.training.recipe import Recipe


def resolved_config(dataset: Dataset, recipes: Sequence[Recipe], general: General) -> str:
    sections: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    tuned = {key.rpartition(".")[0] for recipe in recipes for key in recipe.tune if key.endswith(".model")}
    for recipe in recipes:
        for node in recipe.node.walk():
            sections[node.stage.section][node.name] = _written(node, pin=node.name not in tuned)
        model = sections["models"][recipe.node.name]
        for key in recipe.tune:
            model.pop(key, None)
        model |= {"title": recipe.title} | recipe.labelling.model_dump(exclude_defaults=True)
        if recipe.tune:
            model["tune"] = dict(recipe.tune)
    rest = general.model_dump()
    if dataset.splits or (
        dataset.target.task == "clustering" and "folds" not in general.evaluation.model_fields_set
    ):
        del rest["evaluation"]["folds"]
    values = {
        "data": DataSettings(**dataset.resolved).written(),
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
