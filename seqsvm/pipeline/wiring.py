"""Joining a pipeline's stages into a graph."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.stage import FLOW_FROM, Flow, Stage
from seqsvm.kernels.linear import Linear
from seqsvm.learners.base import Learner
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Errors
from seqsvm.pipeline.stages import ModelWiring, StageEntry, Wiring
from seqsvm.pipeline.tune import read_grid
from seqsvm.training.spec import Labelling, ModelSpec


@dataclass(frozen=True)
class Graph:
    """A pipeline's stages, validated and joined."""

    nodes: dict[str, Node]
    """Every stage by name, whether or not a model reads it."""
    specs: list[ModelSpec]
    """The models to train."""
    notes: tuple[str, ...] = ()
    """Sentences for the report on what was chosen for the user, such as the default kernel."""
    stronger_preset: str | None = None
    """If the kernel is a preset's: the next one up, if that has more to offer."""


def build_graph(entries: Mapping[str, StageEntry], errors: Errors, pending: Collection[str] = ()) -> Graph:
    """Join the entries. A stage with a mistake is left out, and so is every stage that depends on it.

    `pending` names stages that the defaults may yet supply, so that it is no mistake to read one.
    """
    builder = _NodeBuilder(entries, errors, pending)
    nodes = {name: node for name in entries if (node := builder.node(name))}
    return Graph(nodes, _model_specs(entries, nodes, errors))


def _model_specs(
    entries: Mapping[str, StageEntry], nodes: Mapping[str, Node], errors: Errors
) -> list[ModelSpec]:
    """A model is titled as the pipeline says; else by its type if it is the only such; else by its name."""
    type_counts = Counter(entry.stage_type for entry in entries.values())
    specs = []
    for name, node in nodes.items():
        entry = entries[name]
        if isinstance(node.stage, Learner) and isinstance(entry.wiring, ModelWiring):
            default_title = node.stage.label if type_counts[entry.stage_type] == 1 else name
            grid = read_grid(errors, node, entry.wiring.tune or {})
            labelling = entry.labelling or Labelling()
            spec = ModelSpec(node, entry.wiring.title or default_title, labelling, grid)
            specs.append(
                replace(spec, keep_items=entry.wiring.keep_items, most_items=entry.wiring.most_items)
            )
    return specs


class _NodeBuilder:
    """Makes each stage's node once, after the nodes that it reads."""

    def __init__(self, entries: Mapping[str, StageEntry], errors: Errors, pending: Collection[str]) -> None:
        self._entries = entries
        self._errors = errors
        self._pending = pending
        self._built: dict[str, Node | None] = {}

    def node(self, name: str, readers: tuple[str, ...] = ()) -> Node | None:
        """None if the stage cannot be built. `readers` are the stages that are waiting for this one."""
        entry = self._entries[name]
        if name in readers:
            circle = " → ".join([*readers[readers.index(name) :], name])
            self._errors.add((*entry.keys, "input"), f"these stages read each other in a circle: {circle}")
            return None
        if name not in self._built:
            self._built[name] = self._build(entry, (*readers, name))
        return self._built[name]

    def _build(self, entry: StageEntry, readers: tuple[str, ...]) -> Node | None:
        wiring, stage_type = entry.wiring, entry.stage_type
        if wiring is None or stage_type is None:
            return None
        # Every check runs, even after one has failed, so that all the mistakes are reported together.
        passed = [self._check_wiring(entry, wiring, stage_type)]
        passed += [self._check_input(entry, stage_type, source) for source in wiring.inputs]
        sources = [self.node(source, readers) for source in wiring.inputs if source in self._entries]
        inputs = tuple(source for source in sources if source is not None)
        if not all(passed) or len(inputs) < len(wiring.inputs) or entry.stage is None:
            return None
        try:
            entry.stage.check_inputs(len(inputs))
        except Error as error:
            self._errors.add(entry.keys, str(error))
            return None
        if _is_kernel_machine(stage_type) and (not inputs or inputs[0].flow is Flow.MATRIX):
            linear = Node(self._unused_name(f"{entry.name}-linear"), Linear(), inputs, wiring.field)
            return Node(entry.name, entry.stage, (linear,))
        return Node(entry.name, entry.stage, inputs, wiring.field)

    def _unused_name(self, name: str) -> str:
        while name in self._entries:
            name += "_"
        return name

    def _check_wiring(self, entry: StageEntry, wiring: Wiring, stage_type: type[Stage]) -> bool:
        """Whether this type of stage can take so many inputs, or a field."""
        keys, type_name = entry.keys, stage_type.type
        if wiring.inputs and wiring.field:
            self._errors.add(
                (*keys, "field"), "a stage reads either an input or a field of the items, not both"
            )
        elif len(wiring.inputs) > 1 and not stage_type.many_inputs:
            self._errors.add((*keys, "input"), f"{type_name} reads one stage; join kernels with a sum")
        elif not wiring.inputs and stage_type.reads == (Flow.KERNEL,) and entry.section != "models":
            self._errors.add(keys, f"{type_name} needs an input that names a kernel")
        elif wiring.field and Flow.IDS in stage_type.reads:
            self._errors.add((*keys, "field"), f"{type_name} reads the items' ids, not a field")
        else:
            return True
        return False

    def _check_input(self, entry: StageEntry, stage_type: type[Stage], source: str) -> bool:
        """Whether there is a stage named `source`, and it gives what this type of stage reads."""
        keys = (*entry.keys, "input")
        if source not in self._entries:
            if source not in self._pending:
                self._errors.add(keys, f"no stage is named {source}{did_you_mean(source, self._entries)}")
            return False
        flow = FLOW_FROM.get(self._entries[source].section)
        if flow in stage_type.reads or (flow is Flow.MATRIX and _is_kernel_machine(stage_type)):
            return True
        wanted = " or ".join(option.value for option in stage_type.reads)
        given = flow.value if flow else "a model"
        self._errors.add(keys, f"{stage_type.type} reads {wanted}, but {source} gives {given}")
        return False


def _is_kernel_machine(stage_type: type[Stage]) -> bool:
    """A kernel machine that is given features reads them through the linear kernel."""
    return stage_type.section == "models" and stage_type.reads == (Flow.KERNEL,)
