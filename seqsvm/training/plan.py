"""The memory policy of training. Every choice that turns on the memory budget is made in this file.

`plan_routes` gives each model a route, once, before any Gram matrix is allocated. The functions after it
answer the smaller questions that come up as the routes are followed.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from seqsvm.core import memory
from seqsvm.core.errors import Error
from seqsvm.core.memory import format_size
from seqsvm.core.stage import Flow
from seqsvm.core.state import size_in_bytes
from seqsvm.core.threads import thread_count
from seqsvm.gram.points import DerivedPoints, Points
from seqsvm.gram.repeats import Repeats
from seqsvm.gram.sources import LazyGram
from seqsvm.learners.base import Learner
from seqsvm.training.kernel_weights import evenly_weighted
from seqsvm.training.route import Route, RouteKind
from seqsvm.training.sizes import (
    KernelSizes,
    bytes_directly,
    bytes_from_parts,
    bytes_on_features,
    own_bytes,
    undivided_scratch_bytes,
    working_bytes,
)
from seqsvm.training.spec import ModelSpec
from seqsvm.training.stage_results import StageResults

MOST_FOR_MATRIX = 30_000
"""Above this many training items, a learner that can do without the matrix is quicker without it."""
MOST_FOR_KERNEL_ROWS = 10_000
"""Up to this many, exact kernel rows are quick enough that no kernel is approximated unasked."""
_ROW_CACHE_SHARE = 0.6  # of the spare memory, for kernel rows that are computed on demand
_LEAST_ROW_CACHE = 10**7
_IDLE_SHARE = 1 / 3  # of the budget, for Gram matrices that no model is using just now
_MOST_FOLDS_AT_ONCE = 5
# A matrix without its repeats cannot be shared, so this pays only if it is large and they are many.
_FEWEST_TO_SKIP_REPEATS, _MOST_DISTINCT_SHARE = 5000, 0.85


def refuse_what_cannot_fit(specs: Sequence[ModelSpec], training: int) -> None:
    """The part of the plan that needs no features, and so comes before any work."""
    for spec in specs:
        _refuse_if_too_large(spec.node.name, spec.node.learner, training)


def plan_routes(
    models: Sequence[Sequence[ModelSpec]],
    results: StageResults,
    float64: bool = False,
    beside: Sequence[int] = (),
) -> list[Route]:
    """A route for each model, in the order of training. It computes the features that they read.

    A model is given as it is in each of its training sets, since a searched mix differs between them.
    `beside` is, for each, the memory that the rest of the run will take while it trains.
    """
    sizes = [_kernel_sizes(versions, results, float64) for versions in models]
    feature_routes = {
        position: _feature_route(versions[-1], results)
        for position, versions in enumerate(models)
        if not sizes[position]
    }
    room = room_for_training()  # now that all the features are held
    routes = []
    for position, (versions, size) in enumerate(zip(models, sizes, strict=True)):
        if size is None:
            routes.append(feature_routes[position])
            continue
        final, later = versions[-1], [others[-1] for others in models[position + 1 :]]
        own_room = room - (beside[position] if beside else 0)
        # Folds cut their matrices from the plain one, so they keep it for as long as it fits.
        if len(versions) == 1 or size.on_whole_matrix(final.node.learner) > own_room:
            size = replace(size, repeats=_many_repeats(final, results))
        route = replace(
            _kernel_route(final, size, own_room),
            float64=float64 or final.node.learner.needs().float64,
            expendable=_read_once(final, later),
            checks_eigenvalues=not final.mixes,
        )
        if route.kind is RouteKind.WHOLE_MATRIX:
            others = 0 if route.skips_repeats else _matrices_held(models, position, route.expendable) - 1
            counts = undivided_scratch_bytes(size.points) - size.points.scratch_bytes()
            route = replace(route, optional_bytes=others * size.matrix + counts)
        routes.append(route)
        room -= size.stored
    return routes


def _feature_route(spec: ModelSpec, results: StageResults) -> Route:
    size = size_in_bytes(results.features_for(spec.node))
    at_once = min(thread_count(), _MOST_FOLDS_AT_ONCE) if spec.needs_inner_folds else 1
    return Route(RouteKind.FEATURES, spec.node.learner, least_bytes=bytes_on_features(size, at_once))


def _kernel_sizes(versions: Sequence[ModelSpec], results: StageResults, float64: bool) -> KernelSizes | None:
    """Those of the most demanding kernel that the model will read, if it reads any."""
    learner = versions[-1].node.learner
    if Flow.KERNEL not in learner.reads:
        return None
    variants = [each for spec in reversed(versions) for each in (spec.node, *spec.kernel_variants())]
    every = [results.points(evenly_weighted(variant.inputs[0])) for variant in variants]
    precise = float64 or learner.needs().float64 or any(points.precise for points in every)
    points = max(every, key=lambda points: (not points.explicit, points.total_scratch_bytes()))
    return KernelSizes(points, results.training, np.float64 if precise else np.float32)


def _many_repeats(spec: ModelSpec, results: StageResults) -> Repeats | None:
    """The items that are the same under the model's kernel, if they are worth leaving out of its matrix."""
    if not (spec.has_fixed_inputs and _FEWEST_TO_SKIP_REPEATS <= results.training <= MOST_FOR_MATRIX):
        return None
    repeats = results.repeats(spec.node.inputs[0])
    return repeats if repeats and repeats.training <= _MOST_DISTINCT_SHARE * results.training else None


def _kernel_route(spec: ModelSpec, sizes: KernelSizes, room: int) -> Route:
    model = spec.node
    route = _choose_route(model.learner, sizes, room)
    if route.kind is RouteKind.LINEAR_SOLVER and not sizes.points.explicit:
        raise Error(
            f"{model.name}: its solver needs a kernel with explicit features, such as linear, and "
            f"{model.inputs[0].name} has none; use `solver: auto`"
        )
    _refuse_if_too_large(model.name, route.learner, sizes.training)
    return route


def _choose_route(learner: Learner, sizes: KernelSizes, room: int) -> Route:
    """The quickest route that fits in `room`. If none does, a light one, for the forecast to refuse."""
    large = sizes.training > MOST_FOR_MATRIX
    # Solvers give slightly different models, so the test items' rows have no say in the choice of one.
    no_room = sizes.on_whole_matrix(learner) - (sizes.matrix - sizes.training_matrix) > room
    why = _why_no_matrix(learner, sizes, room)

    approximations = [_low_rank_route(each, sizes, why) for each in learner.at_low_rank()]
    if learner.needs().landmarks:
        preferred, others = approximations, []
    else:
        source = LazyGram(sizes.points, sizes.training, sizes.dtype, 0)
        avoid_matrix = large or no_room
        preferred = _exact_routes(learner.with_solver(source, avoid_matrix), sizes, room, why)
        others = _exact_routes(learner.with_solver(source, not avoid_matrix), sizes, room, why)
        if no_room and sizes.training > MOST_FOR_KERNEL_ROWS and not sizes.points.explicit:
            preferred = approximations + preferred
    lightest = min(preferred, key=lambda route: route.least_bytes)
    return next((route for route in preferred + others if route.least_bytes <= room), lightest)


def _why_no_matrix(learner: Learner, sizes: KernelSizes, room: int) -> str:
    shortfall = sizes.on_whole_matrix(learner) - room
    if shortfall > 0:
        left = format_size(max(sizes.matrix - shortfall, 0))
        return f"its Gram matrix would take {format_size(sizes.matrix)}, and the budget leaves {left}"
    if sizes.training > MOST_FOR_MATRIX and not learner.needs().landmarks:
        return f"that is quicker than a Gram matrix for {sizes.training:,} items"
    return "the pipeline says so"


def _exact_routes(learner: Learner, sizes: KernelSizes, room: int, why: str) -> list[Route]:
    """The routes that are open to a learner whose solver is decided, the quickest first."""
    if learner.takes_rows:
        description = f"uses the linear solver on feature rows, because {why}"
        return [Route(RouteKind.LINEAR_SOLVER, learner, description, sizes.on_feature_rows())]
    description = f"uses the whole Gram matrix ({format_size(sizes.matrix)})"
    whole = Route(RouteKind.WHOLE_MATRIX, learner, description, sizes.on_whole_matrix(learner))
    if sizes.repeats:
        description += f", of the {sizes.repeats.training:,} distinct training items"
        whole = replace(whole, description=description, skips_repeats=True)

    least, single_pass = sizes.on_kernel_rows(learner), learner.needs().single_pass
    cache = 0 if single_pass else min(int(max(room - least, 0) * _ROW_CACHE_SHARE), sizes.training_matrix)
    description = "computes kernel rows as it needs them, because "
    if single_pass and sizes.training > MOST_FOR_MATRIX:
        return [Route(RouteKind.KERNEL_ROWS, learner, description + "it reads each only once", least)]
    return [whole, Route(RouteKind.KERNEL_ROWS, learner, description + why, least, cache)]


def _low_rank_route(learner: Learner, sizes: KernelSizes, why: str) -> Route:
    landmarks = learner.needs().landmarks
    description = f"takes the low-rank (Nyström) route with {landmarks:,} landmarks, because {why}"
    least = sizes.at_low_rank(landmarks)
    return Route(RouteKind.LOW_RANK, learner, description, least, min(least, sizes.training_matrix))


def _read_once(spec: ModelSpec, later: Sequence[ModelSpec]) -> frozenset[str]:
    """The keys of the stages that only one other stage reads, from this model to the end of the run."""
    if not spec.has_fixed_inputs:
        return frozenset()
    nodes = {node.key: node for each in [spec, *later] for node in each.node.walk()}
    readers = Counter(source.key for node in nodes.values() for source in node.inputs)
    return frozenset(key for key, times in readers.items() if times == 1)


def _matrices_held(models: Sequence[Sequence[ModelSpec]], position: int, expendable: frozenset[str]) -> int:
    """How many Gram matrices the store holds for one of the models, at most, if memory is no object."""

    def kernels(specs: Sequence[ModelSpec]) -> set[str]:
        return {node.name for spec in specs for node in spec.node.walk() if node.flow is Flow.KERNEL}

    versions, final = models[position], models[position][-1]
    earlier, later = ([each[-1] for each in side] for side in (models[:position], models[position + 1 :]))
    names = kernels(versions) | (kernels(earlier) & kernels(later))
    if len(versions) > 1 and (final.learns_from_items or final.mixes):
        # A fold has its own of each, for all the models at once, beside any that it cuts them from.
        nodes = {node.name: node for each in models for spec in each for node in spec.node.walk()}
        cut = [node for node in nodes.values() if node.flow is Flow.KERNEL and not node.learns_from_items]
        count = len(kernels([spec for each in models for spec in each])) + len(cut)
    else:
        derived = [node for node in final.node.walk() if node.flow is Flow.KERNEL and node.inputs]
        firsts = [node.inputs[0] for node in derived]
        count = len(names) - sum(first.flow is Flow.KERNEL and first.key in expendable for first in firsts)
    return count * prod(len(values) for key, values in final.tune.items() if "." in key)


def room_for_training() -> int:
    return memory.headroom()


def _refuse_if_too_large(name: str, learner: Learner, training: int) -> None:
    """Some machines factorise whole matrices, and no route helps them."""
    advice = "train on fewer items, or use an svm or svr, which need no whole matrix"
    memory.reserve(own_bytes(learner, training), f"{name}: {learner.type} on {training:,} items", advice)


def should_slice(size: int, whole_size: int, held: int) -> bool:
    """Whether a fold's matrix should be cut from the one for all the items, which other folds reuse.

    Here and below, `held` is the size of the matrices in store, which could be dropped to make room.
    """
    return 2 * whole_size < _spare(size) + held - size


def should_derive(points: DerivedPoints, size: int, held: int, parts_are_held: bool) -> bool:
    """Whether to go through the parts' matrices: if they fit, or take less than all their counts at once."""
    spare = _spare(size) + held - size
    if parts_are_held:
        return (len(points.parts) + 1) * size < spare
    return bytes_from_parts(points, size) < max(spare, bytes_directly(points, size))


def room_to_fill(points: Points, size: int, held: int) -> int:
    """The bytes to clear for a new matrix: those of its counts too, unless no clearing could give them."""
    with_counts = bytes_directly(points, size)
    return with_counts if with_counts <= _spare(size) + held else size


def should_drop_a_matrix(wanted: int, held: int) -> bool:
    """Whether the store must shrink before `wanted` more bytes are allocated."""
    return wanted > _spare(wanted) or held > _IDLE_SHARE * memory.budget()


def _spare(matrix_bytes: int) -> int:
    """What matrices of this size may take, and still leave room to work on them."""
    return memory.headroom() - working_bytes(matrix_bytes)


def row_cache_bytes(route: Route) -> int:
    """How much a model with no whole matrix may spend on keeping the kernel rows that it has computed."""
    return max(min(route.optional_bytes, memory.headroom() - route.least_bytes), _LEAST_ROW_CACHE)
