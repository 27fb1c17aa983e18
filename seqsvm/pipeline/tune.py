"""Reading a model's `tune`."""

import math
from typing import Any

from pydantic import ValidationError

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.settings import KeyPath, problems
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Problems
from seqsvm.pipeline.stages import Entry, ModelWiring, own_keys
from seqsvm.training.spec import Labelling, ModelSpec

MOST_GRID_POINTS = 10_000


def spec_for(found: Problems, entry: Entry, node: Node, title: str) -> ModelSpec:
    assert isinstance(entry.wiring, ModelWiring)
    tune = {}
    for key, values in (entry.wiring.tune or {}).items():
        if values is not None:
            own = key.removeprefix(f"{node.name}.")
            tune[own] = _grid(found, (*entry.keys, "tune", key), node, own, values)
    if (points := math.prod(map(len, tune.values()))) > MOST_GRID_POINTS:
        found.add(
            (*entry.keys, "tune"), f"this grid has {points:,} points; the limit is {MOST_GRID_POINTS:,}"
        )
    return ModelSpec(node, title, entry.labelling or Labelling(), tune)


def _grid(found: Problems, keys: KeyPath, model: Node, key: str, values: list[Any]) -> tuple[Any, ...]:
    """The values to try, each as its stage would hold it."""
    owners = {
        f"{node.name}.{name}".removeprefix(f"{model.name}."): node
        for node in model.walk()
        for name in own_keys(type(node.stage))
        if name != "solver"  # it decides the route, which is planned before any tuning
    }
    if key not in owners:
        hint = did_you_mean(key, owners) or f"; it can tune {', '.join(owners)}"
        found.add(keys, f"this is no tunable setting of {model.name} or of a stage that it reads{hint}")
        return ()
    if not values:
        found.add(keys, "should list at least one value")
    stage, setting = owners[key].stage, key.rpartition(".")[2]
    given = {name: getattr(stage, name) for name in stage.model_fields_set}
    grid: list[Any] = []
    for value in values:
        try:
            changed = type(stage).model_validate(given | {setting: value})
            changed.check_inputs(len(owners[key].inputs))
        except ValidationError as error:
            for _, problem in problems(error, type(stage)):
                found.add(keys, problem)
        except Error as error:
            found.add(keys, str(error))
        else:
            tried = changed.model_dump()[setting]
            grid += [tried] * (tried not in grid)
    return tuple(grid)
