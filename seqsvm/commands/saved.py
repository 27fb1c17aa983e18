"""Opening a saved model for `predict`, `evaluate` and `explain`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from seqsvm.core import memory
from seqsvm.core.errors import Error
from seqsvm.core.progress import on_command_line
from seqsvm.data.new_items import InFiles
from seqsvm.model.file import read_model
from seqsvm.model.predictor import Predictor
from seqsvm.pipeline.extends import nested

_LEAST_TO_PREDICT = 60 * 10**6  # bytes beside the model, for compiled code and the smallest batches


def open_model(path: Path, sources: list[str], overrides: Mapping[str, object]) -> tuple[Predictor, InFiles]:
    """The model and its input. `overrides` may say how that is read, and where a stage finds its files."""
    predictor = read_model(path)
    if (needed := memory.resident() + _LEAST_TO_PREDICT) > memory.budget():
        raise memory.beyond_budget(needed, f"predicting with {path.name}", "use a smaller model")
    reading = {key: value for key, value in overrides.items() if key.startswith("data.")}
    moves = {key: value for key, value in overrides.items() if key not in reading}
    return with_files_moved(predictor, moves), InFiles(sources, nested(reading).get("data", {}))


def with_files_moved(predictor: Predictor, paths: Mapping[str, object]) -> Predictor:
    """The model with new `paths` for its stages, by dotted key. Nothing that it learned can be changed."""
    movable = {
        f"{node.stage.section}.{node.name}.{key}": f"{node.name}.{key}"
        for node in predictor.node.walk()
        for key in node.stage.paths
    }
    if refused := [key for key in paths if key not in movable]:
        if on_command_line():
            raise Error(
                f"--set {refused[0]}: a trained model can only take {' or '.join(['data.…', *movable])}"
            )
        takes = f"only {' or '.join(movable)}" if movable else "none"
        raise Error(f"overrides: {refused[0]}: this model takes {takes}; keys of `data` go to seqsvm.read")
    return replace(
        predictor, node=predictor.node.changed({movable[key]: path for key, path in paths.items()})
    )
