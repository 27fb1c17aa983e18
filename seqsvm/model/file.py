"""The model file: a graph of stages, each with its type, version, settings and arrays."""

from contextlib import nullcontext, suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np

from seqsvm import features, kernels, learners  # noqa: F401  (importing them registers every stage)
from seqsvm.core.arrays import Array
from seqsvm.core.errors import Error
from seqsvm.core.files import written_aside
from seqsvm.core.items import Items
from seqsvm.core.progress import unheard
from seqsvm.core.stage import Transform
from seqsvm.core.state import State, require
from seqsvm.data.context.read import missing_context
from seqsvm.data.reading import check_reading
from seqsvm.learners.base import Learner
from seqsvm.learners.learned import Learned
from seqsvm.model.familiarity.gauges import Familiarity
from seqsvm.model.graph import Node
from seqsvm.model.predictor import About, Predictor
from seqsvm.model.training_items import TrainingItems
from seqsvm.storage.archive import opened_archive, read_arrays, read_contents, write_archive
from seqsvm.storage.codec import TooNew, Unavailable, decode, encode
from seqsvm.tasks import TASKS

FORMAT = 1


def write_model(predictor: Predictor, file: Path | IO[bytes]) -> None:
    """Save a model in the smallest form that gives its answers."""
    arrays: list[Array] = []
    states = {**predictor.states, predictor.node.name: predictor.learned.smallest()}
    stages = [
        {
            "name": node.name,
            **encode(node.stage, arrays),
            "input": [source.name for source in node.inputs],
            "field": node.field,
            "learned": encode(states[node.name], arrays),
        }
        for node in predictor.node.walk()
    ]
    contents = {
        "format": FORMAT,
        "about": predictor.about,
        "reading": predictor.reading.written(),
        "stages": stages,
    }
    if predictor.training_items is not None:
        contents["training_items"] = encode(predictor.training_items, arrays)
    if predictor.familiarity is not None:
        contents["familiarity"] = encode(predictor.familiarity, arrays)
    with written_aside(file) if isinstance(file, Path) else nullcontext(file) as place:
        write_archive(place, contents, arrays)


def read_model(path: Path) -> Predictor:
    """Open and check a model file. A file names stages by type, and can import no code of its choosing."""
    if path.is_dir():
        found = sorted(
            [*path.glob("*.seqsvm"), *path.glob("models/*.seqsvm")],
            key=lambda file: (file.stem != "svm", file),
        )
        raise Error(f"{path} is a folder, not a model file" + (f"; try {found[0]}" if found else ""))
    if not path.exists():
        raise Error(f"{path}: no such model file")
    return _read(path, str(path))


def model_from_bytes(stored: bytes, name: str) -> Predictor:
    """`read_model` for a file's contents. Messages call it `name`."""
    return _read(BytesIO(stored), name)


def _read(file: Path | BytesIO, name: str) -> Predictor:
    try:
        with opened_archive(file) as archive:
            contents = read_contents(archive)
            if contents["format"] > FORMAT:
                raise TooNew(f"format {contents['format']}")
            require(contents["format"] == FORMAT, "its format number is unknown")
            return _predictor(contents, read_arrays(archive))
    except TooNew as error:
        raise Error(f"{name} was saved by a newer seqsvm; upgrade to read {error}") from None
    except Unavailable as error:
        raise Error(f"{name} {error}") from None
    except Error as error:
        raise Error(f"{name} is not a usable model file: {error}") from None


def _predictor(contents: dict[str, Any], arrays: list[Array]) -> Predictor:
    nodes: dict[str, Node] = {}
    states: dict[str, State | None] = {}
    for entry in contents["stages"]:
        name, field = entry["name"], entry["field"]
        require(isinstance(name, str) and isinstance(field, str | None), "a stage is misnamed")
        require(name not in nodes, f"two stages are named {name}")
        stage = decode(entry, arrays)
        nodes[name] = Node(name, stage, tuple(nodes[source] for source in entry["input"]), field)
        states[name] = decode(entry["learned"], arrays)
        require(isinstance(states[name], State | None), f"the state of {name} is unusable")
        require(all(source.flow in stage.reads for source in nodes[name].inputs), f"{name} is miswired")
    *transforms, root = nodes.values()
    learned = states.pop(root.name)
    if not (isinstance(root.stage, Learner) and isinstance(learned, Learned)):
        raise Error("its last stage is no model")
    require(all(isinstance(node.stage, Transform) for node in transforms), "it holds a second model")
    kept = decode(contents.get("training_items"), arrays)
    require(isinstance(kept, TrainingItems | None), "its training items are unusable")
    familiarity = decode(contents.get("familiarity"), arrays)
    require(isinstance(familiarity, Familiarity | None), "its familiarity is unusable")
    require(familiarity is None or familiarity.fits(learned), "its familiarity does not fit its categories")
    reading, about = check_reading(contents["reading"]), _about(contents["about"])
    predictor = Predictor(root, states, learned, reading, about, kept, familiarity)
    _try_out(predictor)
    return predictor


def _about(stored: About) -> About:
    """The description as it was stored, once its parts are known to have their types."""
    found = [stored["title"], stored["trained_on"], stored["notes"], stored["versions"]]
    require(all(map(isinstance, found, [str, int, list, dict])), "its description is unusable")
    return stored


def _try_out(predictor: Predictor) -> None:
    """Each stage has checked its own arrays. An empty item shows whether they fit one another."""
    reading, learned = predictor.reading, predictor.learned
    widths = reading.widths
    fields = {name: np.zeros((1, widths[name])) if name in widths else [""] for name in reading.fields}
    # An `Error`, as for a supplied matrix that has moved, is the user's to mend when the model is used.
    with suppress(Error), np.errstate(all="ignore"), unheard():
        scores = predictor.predict(Items([""], fields, context=missing_context(reading.context, 1))).scores
        has_categories = not TASKS[learned.task].numeric
        if scores.shape != (1, len(learned.categories) or 1) or bool(learned.categories) != has_categories:
            raise ValueError("its scores do not fit its categories")
