"""Planning, before anything is allocated, how a model gets its kernel values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from seqsvm.core import memory
from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size
from seqsvm.core.progress import warn
from seqsvm.core.stage import Flow
from seqsvm.gram.mercer import check_mercer
from seqsvm.gram.points import Derived, Points
from seqsvm.gram.sources import LazyGram
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.training.kernel_weights import evenly_weighted
from seqsvm.training.workspace import Precision, Workspace, part_by_part

MOST_FOR_MATRIX = 30_000
"""Above this many training items, a learner that can do without the matrix is quicker without it."""
_WORKING_BYTES = 250 * 10**6  # strips, solver state and scores, beside the matrix
_CACHE_SHARE = 0.6
_ROW_COPIES = 2  # counts become feature rows, which the linear solver lays out again


@dataclass(frozen=True)
class Route:
    node: Node
    """The model, with its solver decided."""
    whole_matrix: bool
    peak_bytes: int
    """Roughly the least that training takes, beside the features."""
    reason: str


def learner_of(model: Node) -> Learner:
    return cast(Learner, model.stage)


def reads_kernel(model: Node) -> bool:
    return Flow.KERNEL in model.stage.reads


def precision(model: Node, points: Points) -> Precision:
    return np.float64 if learner_of(model).needs().float64 or points.precise else np.float32


def own_bytes(model: Node, training: int) -> int:
    return learner_of(model).needs().own_matrices * training**2 * 8


def plan_routes(models: Sequence[Node], workspace: Workspace) -> dict[str, Route]:
    """The route of each kernel machine, by name, for the largest matrix that the run will need."""
    for model in models:  # at once, before any features are computed
        _refuse_if_too_large(model, workspace.training)
    routes = {}
    for model in filter(reads_kernel, models):
        points = workspace.input_of(evenly_weighted(model))
        route = routes[model.name] = choose_route(model, points, workspace.training, room_in(workspace))
        if learner_of(route.node).takes_rows and not points.explicit:
            raise Error(
                f"{model.name}: its solver needs a kernel with explicit features, such as linear, and "
                f"{model.inputs[0].name} has none; use `solver: auto`"
            )
        _refuse_if_too_large(route.node, workspace.training)
        if points.scratch_bytes():
            memory.reserve(
                route.peak_bytes,
                f"{model.name}: training on {model.inputs[0].name}",
                "use a lighter kernel, such as a spectrum",
            )
    return routes


def _refuse_if_too_large(model: Node, training: int) -> None:
    """Some machines factorise whole matrices, and no route helps them."""
    options = "train on fewer items, or use an svm or svr, which need no whole matrix"
    memory.reserve(
        own_bytes(model, training), f"{model.name}: {model.stage.type} on {training:,} items", options
    )


def choose_route(model: Node, points: Points, columns: int, room: int) -> Route:
    """The route for a kernel machine over `points`, with `room` bytes to spend."""
    dtype = precision(model, points)
    size = len(points) * columns * np.dtype(dtype).itemsize
    working = min(size, _WORKING_BYTES)
    room = max(room - working, 0)
    large = columns > MOST_FOR_MATRIX
    learner = learner_of(model).with_solver(LazyGram(points, columns, dtype, 0), large or size > room)
    node = replace(model, stage=learner)
    own = own_bytes(node, columns)
    fits = size + own <= room
    if not fits:
        why = f"its Gram matrix would take {format_size(size)}, and the budget leaves {format_size(room)}"
    else:
        why = f"that is quicker than a Gram matrix for {columns:,} items" if large else "the pipeline says so"
    scratch = points.scratch_bytes() * columns // len(points)  # test items are scored in strips
    if learner.takes_rows:
        return Route(
            node,
            False,
            working + _ROW_COPIES * scratch,
            f"uses the linear solver on feature rows, because {why}",
        )
    if fits and not (large and learner.needs().single_pass):
        filling = size + points.scratch_bytes()
        if isinstance(points, Derived):
            filling = min(filling, part_by_part(points, size))
        peak = max(filling, size + own + working)
        return Route(node, True, peak, f"uses the whole Gram matrix ({format_size(size)})")
    return Route(
        node, False, own + working + scratch, f"computes kernel rows as it needs them, because {why}"
    )


def room_in(workspace: Workspace) -> int:
    return memory.headroom() + workspace.matrices.size()


def inputs_for(model: Node, workspace: Workspace, whole_matrix: bool) -> Any:
    """What a learner trains on: a Gram source, or a matrix of features."""
    value = workspace.input_of(model)
    if not reads_kernel(model):
        return value
    kernel, dtype = model.inputs[0], precision(model, value)
    # Tuning can lead to a kernel that needs float64, which the plan did not allow for.
    if whole_matrix and choose_route(model, value, workspace.training, room_in(workspace)).whole_matrix:
        source = workspace.gram(kernel, dtype)
        if not value.definite and kernel.key not in workspace.checked:
            workspace.checked.add(kernel.key)
            _warn_if_indefinite(kernel, source.matrix[: workspace.training])
        return source
    workspace.matrices.make_room(min(len(value) * workspace.training * 4, memory.budget()))
    spare = memory.headroom() - own_bytes(model, workspace.training) - _WORKING_BYTES
    return LazyGram(value, workspace.training, dtype, int(max(spare * _CACHE_SHARE, 10**7)))


def _warn_if_indefinite(kernel: Node, matrix: Any) -> None:
    found = check_mercer(matrix)
    if not found.definite:
        warn(
            f"{kernel.name} is not positive semi-definite: its eigenvalues run from {found.smallest:.3g} to "
            f"{found.largest:.3g}. Training still ends, though perhaps not at the best solution. To mend it, "
            f"train on a kernel {{type: repair, input: {kernel.name}}}"
        )
