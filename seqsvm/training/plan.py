"""The memory policy of training. Every choice that turns on the memory budget is made in this file.

`plan_routes` gives each model a route, once, before any Gram matrix is allocated. The functions after it
answer the smaller questions that come up as the routes are followed.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from seqsvm.core import memory
from seqsvm.core.errors import Error
from seqsvm.core.executor import current_cluster
from seqsvm.core.memory import format_size
from seqsvm.core.stage import Flow
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.sources import LazyGram
from seqsvm.learners.base import Learner
from seqsvm.training.kernel_weights import evenly_weighted
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults

FloatType = type[np.floating]

MOST_FOR_MATRIX = 30_000
"""Above this many training items, a learner that can do without the matrix is quicker without it."""
_WORKING_BYTES = 250 * 10**6  # strips, solver state and scores, beside the matrix
_ROW_CACHE_SHARE = 0.6  # of the spare memory, for kernel rows that are computed on demand
_LEAST_ROW_CACHE = 10**7
_IDLE_SHARE = 1 / 3  # of the budget, for Gram matrices that no model is using just now
_ROW_COPIES = 2  # counts become feature rows, which the linear solver lays out again
_FEW_CATEGORIES = 8


class RouteKind(Enum):
    """How a learner gets what it trains on."""

    FEATURES = auto()
    """It reads a matrix of features or the items themselves, and no kernel."""
    WHOLE_MATRIX = auto()
    """The Gram matrix is computed once, and held."""
    KERNEL_ROWS = auto()
    """Kernel values are computed as they are needed, and the latest rows are cached."""
    LINEAR_SOLVER = auto()
    """The solver works on the kernel's explicit features, and needs no kernel values."""
    LOW_RANK = auto()
    """The solver works on an approximation of the kernel, made from its values against some landmarks."""


@dataclass(frozen=True)
class Route:
    """The plan for one model."""

    kind: RouteKind
    learner: Learner
    """With `solver: auto` decided."""
    description: str = ""
    """What the model does and why, as the rest of a sentence that starts with its name."""
    least_bytes: int = 0
    """Roughly the least memory in which it can train, beside the features."""
    float64: bool = False
    """Whether kernel values are in float64 even if the kernel does not ask for that."""
    expendable: frozenset[str] = frozenset()
    """The keys of the kernels whose matrices nothing reads after another has been derived from them."""
    checks_eigenvalues: bool = True
    """Whether to warn of a matrix that is not positive semi-definite. A searched mix has proved itself."""

    def float_type(self, points: Points) -> FloatType:
        return np.float64 if self.float64 or points.precise else np.float32

    def runs_folds_at_once(self, categories: int) -> bool:
        """Whether folds should train side by side, which takes more memory than one after another."""
        if current_cluster():
            return True
        cores_are_idle = categories <= _FEW_CATEGORIES  # many categories fill the cores by themselves
        shares_its_input = self.kind in (RouteKind.FEATURES, RouteKind.WHOLE_MATRIX)
        return cores_are_idle and shares_its_input and not self.learner.needs().own_matrices


def refuse_what_cannot_fit(specs: Sequence[ModelSpec], training: int) -> None:
    """The part of the plan that needs no features, and so comes before any work."""
    for spec in specs:
        _refuse_if_too_large(spec.node.name, spec.node.learner, training)


def plan_routes(
    models: Sequence[Sequence[ModelSpec]], results: StageResults, float64: bool = False
) -> list[Route]:
    """A route for each model, in the order of training. It computes the features that kernels read.

    A model is given as it is in each of its training sets, since a searched mix differs between them.
    """
    routes = []
    for position, versions in enumerate(models):
        learner = versions[-1].node.learner
        if Flow.KERNEL in learner.reads:
            later = [others[-1] for others in models[position + 1 :]]
            route = _kernel_route(versions, results, float64 or learner.needs().float64)
            final = versions[-1]
            routes.append(
                replace(route, expendable=_read_once(final, later), checks_eigenvalues=not final.mixes)
            )
        else:
            routes.append(Route(RouteKind.FEATURES, learner))
    return routes


def _kernel_route(versions: Sequence[ModelSpec], results: StageResults, float64: bool) -> Route:
    """One route for every kernel that the model will read, planned for the most demanding of them."""
    model = versions[-1].node
    name, kernel = model.name, model.inputs[0]
    variants = [each for spec in reversed(versions) for each in (spec.node, *spec.kernel_variants())]
    every = [results.points(evenly_weighted(variant.inputs[0])) for variant in variants]
    dtype = np.float64 if float64 or any(points.precise for points in every) else np.float32
    points = max(every, key=lambda points: (not points.explicit, points.scratch_bytes()))
    route = replace(_choose_route(model.learner, points, results.training, dtype), float64=float64)
    if route.kind is RouteKind.LINEAR_SOLVER and not points.explicit:
        raise Error(
            f"{name}: its solver needs a kernel with explicit features, such as linear, and "
            f"{kernel.name} has none; use `solver: auto`"
        )
    _refuse_if_too_large(name, route.learner, results.training)
    if points.scratch_bytes():
        advice = "use a lighter kernel, such as a spectrum"
        memory.reserve(route.least_bytes, f"{name}: training on {kernel.name}", advice)
    return route


def _read_once(spec: ModelSpec, later: Sequence[ModelSpec]) -> frozenset[str]:
    """The keys of the stages that only one other stage reads, from this model to the end of the run."""
    if not spec.has_fixed_inputs:
        return frozenset()
    nodes = {node.key: node for each in [spec, *later] for node in each.node.walk()}
    readers = Counter(source.key for node in nodes.values() for source in node.inputs)
    return frozenset(key for key, times in readers.items() if times == 1)


def _choose_route(learner: Learner, points: Points, training: int, dtype: FloatType) -> Route:
    """The route for a kernel machine that trains on the first `training` of `points`."""
    row_bytes = training * np.dtype(dtype).itemsize
    size = len(points) * row_bytes
    working = min(size, _WORKING_BYTES)
    room = max(room_for_training() - working, 0)
    large = training > MOST_FOR_MATRIX
    # Solvers give slightly different models, so the test items' rows have no say in this choice.
    avoid_matrix = large or training * row_bytes > room
    learner = learner.with_solver(LazyGram(points, training, dtype, 0), avoid_matrix)

    own = _own_bytes(learner, training)
    fits = size + own <= room
    if not fits:
        why = f"its Gram matrix would take {format_size(size)}, and the budget leaves {format_size(room)}"
    elif large:
        why = f"that is quicker than a Gram matrix for {training:,} items"
    else:
        why = "the pipeline says so"
    scratch = points.total_scratch_bytes() * training // len(points)  # test items are scored in strips
    if landmarks := learner.needs().landmarks:
        description = f"takes the low-rank (Nyström) route with {landmarks:,} landmarks, because {why}"
        return Route(RouteKind.LOW_RANK, learner, description, working + _ROW_COPIES * scratch)
    if learner.takes_rows:
        description = f"uses the linear solver on feature rows, because {why}"
        return Route(RouteKind.LINEAR_SOLVER, learner, description, working + _ROW_COPIES * scratch)
    if fits and not (large and learner.needs().single_pass):
        least = max(_least_to_fill(points, size), size + own + working)
        return Route(
            RouteKind.WHOLE_MATRIX, learner, f"uses the whole Gram matrix ({format_size(size)})", least
        )
    description = f"computes kernel rows as it needs them, because {why}"
    return Route(RouteKind.KERNEL_ROWS, learner, description, own + working + scratch)


def room_for_training() -> int:
    return memory.headroom()


def _own_bytes(learner: Learner, training: int) -> int:
    return learner.needs().own_matrices * training**2 * 8


def _refuse_if_too_large(name: str, learner: Learner, training: int) -> None:
    """Some machines factorise whole matrices, and no route helps them."""
    advice = "train on fewer items, or use an svm or svr, which need no whole matrix"
    memory.reserve(_own_bytes(learner, training), f"{name}: {learner.type} on {training:,} items", advice)


def _least_to_fill(points: Points, size: int) -> int:
    directly = size + points.scratch_bytes()
    return min(directly, _bytes_from_parts(points, size)) if isinstance(points, DerivedPoints) else directly


def _bytes_from_parts(points: DerivedPoints, size: int) -> int:
    """What a matrix of `size` bytes takes to derive from its parts' matrices, which are made in turn."""
    return (len(points.parts) + 1) * size + max(part.scratch_bytes() for part in points.parts)


def should_slice(size: int, whole_size: int, held: int) -> bool:
    """Whether a fold's matrix should be cut from the one for all the items, which other folds reuse.

    Here and below, `held` is the size of the matrices in store, which could be dropped to make room.
    """
    return 2 * whole_size < memory.headroom() + held - size


def should_derive(points: DerivedPoints, size: int, held: int, parts_are_held: bool) -> bool:
    """Whether to go through the parts' matrices: if they fit, or take less than all their counts at once."""
    spare = memory.headroom() + held - size
    if parts_are_held:
        return (len(points.parts) + 1) * size < spare
    return _bytes_from_parts(points, size) < max(spare, size + points.scratch_bytes())


def should_drop_a_matrix(wanted: float, held: int) -> bool:
    """Whether the store must shrink before `wanted` more bytes are allocated."""
    return wanted > memory.headroom() or held > _IDLE_SHARE * memory.budget()


def row_cache_bytes(route: Route, training: int) -> int:
    """How much a model with no whole matrix may spend on keeping the kernel rows that it has computed."""
    spare = memory.headroom() - _own_bytes(route.learner, training) - _WORKING_BYTES
    return int(max(spare * _ROW_CACHE_SHARE, _LEAST_ROW_CACHE))
