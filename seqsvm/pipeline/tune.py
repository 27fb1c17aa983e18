"""Reading a model's `tune`: the settings to tune, and the values to try for each."""

import math
from collections.abc import Mapping

from pydantic import ValidationError

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.settings import KeyPath, problems
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.stages import as_path, own_keys

MOST_GRID_POINTS = 10_000


def read_grid(
    errors: Errors, model: Node, tune: Mapping[str, list[object] | None]
) -> dict[str, tuple[object, ...]]:
    """The validated values, by setting: `C` for the model's own, `mismatch.k` for another stage's."""
    keys = ("models", model.name, "tune")
    owners = _tunable_settings(model)
    grid = {}
    for written_key, values in tune.items():
        if values is None:  # a later file turned this tuning off
            continue
        key = written_key.removeprefix(f"{model.name}.")
        if key not in owners:
            hint = did_you_mean(key, owners) or f"; it can tune {', '.join(owners)}"
            errors.add(
                (*keys, written_key),
                f"this is no tunable setting of {model.name} or of a stage that it reads{hint}",
            )
        elif not values:
            errors.add((*keys, written_key), "should list at least one value")
        else:
            _, _, setting = key.rpartition(".")
            grid[key] = _validated(errors, (*keys, written_key), owners[key], setting, values)
    points = math.prod(len(values) for values in grid.values())
    if points > MOST_GRID_POINTS:
        errors.add(keys, f"this grid has {points:,} points; the limit is {MOST_GRID_POINTS:,}")
    return grid


def _tunable_settings(model: Node) -> dict[str, Node]:
    """Each key that `tune` may hold, with the node whose setting it is."""
    owners = {}
    for node in model.walk():
        prefix = "" if node is model else f"{node.name}."
        for setting in own_keys(type(node.stage)):
            if setting not in node.stage.route_settings:
                owners[prefix + setting] = node
    return owners


def _validated(
    errors: Errors, keys: KeyPath, node: Node, setting: str, values: list[object]
) -> tuple[object, ...]:
    """The distinct values, each as the node's stage would hold it."""
    stage_type = type(node.stage)
    others = {name: getattr(node.stage, name) for name in node.stage.model_fields_set}
    distinct: list[object] = []
    if setting in stage_type.paths:
        values = [as_path(value, errors.location(keys)) for value in values]
    for value in values:
        try:
            candidate = stage_type.model_validate({**others, setting: value})
            candidate.check_inputs(len(node.inputs))
        except ValidationError as error:
            for _, message in problems(error, stage_type):
                errors.add(keys, message)
        except Error as error:
            errors.add(keys, str(error))
        else:
            held = candidate.model_dump()[setting]
            if held not in distinct:
                distinct.append(held)
    return tuple(distinct)
