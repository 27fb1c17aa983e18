"""Joining a pipeline's stages into a graph."""

from seqsvm.core.errors import Error, did_you_mean
from seqsvm.core.settings import KeyPath
from seqsvm.core.stage import FLOW_FROM, Flow, Stage
from seqsvm.kernels.linear import Linear
from seqsvm.model.graph import Node
from seqsvm.pipeline.errors import Problems
from seqsvm.pipeline.stages import Entry, Wiring


class Wirer:
    """Joins entries into nodes. A node is None where it, or anything that it reads, has a problem."""

    def __init__(
        self, found: Problems, entries: dict[str, Entry], pending: frozenset[str] = frozenset()
    ) -> None:
        self._found, self._entries, self._pending = found, entries, pending
        self.nodes: dict[str, Node | None] = {}
        self.missing: set[str] = set()
        """The inputs that name no stage."""
        for name in entries:
            self._node(name, ())

    def _node(self, name: str, chain: tuple[str, ...]) -> Node | None:
        entry = self._entries[name]
        if name in chain:
            circle = " → ".join([*chain[chain.index(name) :], name])
            self._found.add((*entry.keys, "input"), f"these stages read each other in a circle: {circle}")
            return None
        if name not in self.nodes:
            self.nodes[name] = self._wired(entry, (*chain, name))
        return self.nodes[name]

    def _wired(self, entry: Entry, chain: tuple[str, ...]) -> Node | None:
        wiring, stage_type = entry.wiring, entry.stage_type
        if not wiring or not stage_type:
            return None
        sound = [self._check_shape(entry.keys, wiring, stage_type)]
        sound += [self._check_input(entry.keys, stage_type, source) for source in wiring.inputs]
        sources = [self._node(source, chain) for source in wiring.inputs if source in self._entries]
        inputs = tuple(filter(None, sources))
        if not all(sound) or len(inputs) < len(wiring.inputs) or not entry.stage:
            return None
        try:
            entry.stage.check_inputs(len(inputs))
        except Error as error:
            self._found.add(entry.keys, str(error))
            return None
        name, field = chain[-1], wiring.field
        if _wants_linear(stage_type) and (not inputs or inputs[0].flow is Flow.MATRIX):
            hidden = f"{name}-linear"
            while hidden in self._entries:
                hidden += "_"
            inputs, field = (Node(hidden, Linear(), inputs, field),), None
        return Node(name, entry.stage, inputs, field)

    def _check_shape(self, keys: KeyPath, wiring: Wiring, stage_type: type[Stage]) -> bool:
        if wiring.inputs and wiring.field:
            self._found.add(
                (*keys, "field"), "a stage reads either an input or a field of the items, not both"
            )
        elif len(wiring.inputs) > 1 and not stage_type.many_inputs:
            self._found.add((*keys, "input"), f"{stage_type.type} reads one stage; join kernels with a sum")
        elif not wiring.inputs and stage_type.reads == (Flow.KERNEL,) and stage_type.section != "models":
            self._found.add(keys, f"{stage_type.type} needs an input that names a kernel")
        elif wiring.field and Flow.IDS in stage_type.reads:
            self._found.add((*keys, "field"), f"{stage_type.type} reads the items' ids, not a field")
        else:
            return True
        return False

    def _check_input(self, keys: KeyPath, stage_type: type[Stage], source: str) -> bool:
        where = (*keys, "input")
        if source not in self._entries:
            if source not in self._pending:
                self.missing.add(source)
                self._found.add(where, f"no stage is named {source}{did_you_mean(source, self._entries)}")
            return False
        flow = FLOW_FROM.get(self._entries[source].keys[0])
        if flow in stage_type.reads or (flow is Flow.MATRIX and _wants_linear(stage_type)):
            return True
        wanted = " or ".join(option.value for option in stage_type.reads)
        self._found.add(
            where, f"{stage_type.type} reads {wanted}, but {source} gives {flow.value if flow else 'a model'}"
        )
        return False


def _wants_linear(stage_type: type[Stage]) -> bool:
    """A kernel machine that is given features reads them through the linear kernel."""
    return stage_type.section == "models" and Flow.MATRIX not in stage_type.reads
