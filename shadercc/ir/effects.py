"""What a node reads and writes, which decides what may move past it and what may go."""

from dataclasses import dataclass
from enum import IntEnum, auto

from shadercc.ir.intrinsics import Effect
from shadercc.ir.nodes import Call, Function, IntrinsicCall, Node, find, is_place, root
from shadercc.ir.ops import ATOMICS, DERIVATIVES, INTERPOLATIONS, RAY_QUERY_OPS, STAGE_OPS, SUBGROUP_OPS, Op
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import PAYLOAD_STORAGES, READ_ONLY_STORAGES, Storage, Variable


class Shared(IntEnum):
    """State that is not one invocation's own variable."""

    DEVICE = auto()  # storage buffers and images, any of which may alias any other
    WORKGROUP = auto()
    STAGE = auto()  # what other invocations or stages see: payloads, and the outputs of several vertices
    INVOCATIONS = auto()  # which invocations are running here, and which are helpers


State = Variable | Shared
_NONE: frozenset[State] = frozenset()


@dataclass(slots=True, eq=False, repr=False)
class Effects:
    reads: frozenset[State] = _NONE
    writes: frozenset[State] = _NONE

    @property
    def touches(self) -> frozenset[State]:
        return self.reads | self.writes


PURE = Effects()
_INVOCATIONS: frozenset[State] = frozenset({Shared.INVOCATIONS})
_SHARED: frozenset[State] = frozenset(Shared)
_OF_OPS = {
    **dict.fromkeys((Op.STORE, Op.WRITE, *ATOMICS, *RAY_QUERY_OPS), Effect.WRITE),
    **dict.fromkeys((Op.LOAD, Op.READ, Op.RAY_QUERY_GET), Effect.READ),
    **dict.fromkeys(DERIVATIVES | INTERPOLATIONS | SUBGROUP_OPS, Effect.CONVERGENT),
    **dict.fromkeys((Op.SAMPLE, Op.QUERY_LOD, Op.IS_HELPER), Effect.CONVERGENT),
    **dict.fromkeys((Op.BARRIER, *STAGE_OPS), Effect.BARRIER),
}
# Their only effect is to write results to local variables among their operands.
_OUTPUTS = frozenset({Op.MUL_EXTENDED, Op.MODF, Op.FREXP, Op.GATHER, Op.FETCH})
_SHARED_STORAGE = {
    Storage.STORAGE_BUFFER: Shared.DEVICE,
    Storage.HANDLE: Shared.DEVICE,
    Storage.DEVICE_MEMORY: Shared.DEVICE,
    Storage.WORKGROUP: Shared.WORKGROUP,
    Storage.STAGE_BUFFER: Shared.STAGE,
    **dict.fromkeys(PAYLOAD_STORAGES, Shared.STAGE),
}
HAS_EFFECTS = frozenset({*_OF_OPS, *_OUTPUTS, Op.KILL, Op.DEMOTE, Op.CALL, Op.INTRINSIC})


def state_of(place: Value) -> frozenset[State]:
    variable = root(place)
    varying = variable.varying
    if variable.storage in READ_ONLY_STORAGES:
        # Tracing may move an invocation to another subgroup, and reporting a hit shortens the ray.
        is_volatile = bool(varying.builtin) and "volatile" in variable.qualifiers
        return _INVOCATIONS if is_volatile or varying.builtin in ("HelperInvocation", "RayTmaxKHR") else _NONE
    if varying.arrayed or varying.patch or varying.stream is not None:
        return frozenset({Shared.STAGE})
    return frozenset({_SHARED_STORAGE.get(variable.storage, variable)})


class EffectsOf:
    """Computes the effects of nodes.

    It remembers each function's effects, so make a new one after changing them.
    """

    def __init__(self) -> None:
        self._functions: dict[Function, Effects] = {}
        self._accesses: dict[Op, dict[Variable, Effects]] = {Op.LOAD: {}, Op.STORE: {}}

    def of(self, node: Node) -> Effects:
        op = node.op
        if op in self._accesses:  # half of all nodes, and alike for each variable
            known, place = self._accesses[op], node.args[0]
            variable = place if isinstance(place, Variable) else root(place)
            if variable not in known:
                known[variable] = self._of_access(node, variable)
            return known[variable]
        return self._of_node(node) if op in HAS_EFFECTS else PURE

    def _of_access(self, node: Node, variable: Variable) -> Effects:
        if variable.is_global:
            return self._of_node(node)
        own: frozenset[State] = frozenset((variable,))
        return Effects(_NONE, own) if node.type is VOID else Effects(own, _NONE)

    def _of_node(self, node: Node) -> Effects:
        if isinstance(node, Call):
            return self._of_call(node)
        if node.op is Op.KILL or node.op is Op.DEMOTE:
            return Effects(writes=_INVOCATIONS)
        match node.intrinsic.effect if isinstance(node, IntrinsicCall) else _OF_OPS.get(node.op):
            case Effect.READ:
                reads, variable = state_of(node.args[0]), root(node.args[0])
                is_volatile = "volatile" in variable.qualifiers and variable.storage not in READ_ONLY_STORAGES
                return Effects(reads, (reads if is_volatile else _NONE) | _outputs(node))
            case Effect.WRITE | Effect.STORE:
                return Effects(writes=state_of(node.args[0]) | _outputs(node))
            case Effect.CONVERGENT:
                return Effects(_INVOCATIONS, _outputs(node))
            case Effect.BARRIER:
                return Effects(writes=_SHARED | _outputs(node))
        return Effects(writes=_outputs(node))

    def of_function(self, function: Function) -> Effects:
        if function not in self._functions:
            self._functions[function] = self.summarise(function)
        return self._functions[function]

    def summarise(self, function: Function) -> Effects:
        """Computes a function's effects on globals and reference parameters, without the cache."""
        return _together({self.of(node) for node in find([function.body], HAS_EFFECTS)})

    def learn(self, function: Function, of_its_nodes: set[Effects]) -> None:
        """Caches a function's effects, for a caller that already has the effects of all its nodes."""
        self._functions[function] = _together(of_its_nodes)

    def _of_call(self, call: Call) -> Effects:
        own = self.of_function(call.function)
        passed: list[tuple[Variable, frozenset[State]]] = []
        for parameter, place in zip(call.function.parameters, call.args, strict=True):
            if isinstance(parameter, Variable) and (parameter in own.reads or parameter in own.writes):
                passed.append((parameter, state_of(place)))
        return Effects(_in_caller(own.reads, passed), _in_caller(own.writes, passed)) if passed else own


def _in_caller(states: frozenset[State], passed: list[tuple[Variable, frozenset[State]]]) -> frozenset[State]:
    """Replaces each reference parameter among the states by what was passed for it."""
    result = set(states)
    for parameter, state in passed:
        if parameter in states:
            result.remove(parameter)
            result |= state
    return frozenset(result)


def _outputs(node: Node) -> frozenset[State]:
    outputs = _NONE
    for arg in node.args[1:]:
        if is_place(arg) and root(arg).storage is Storage.LOCAL:
            outputs |= {root(arg)}
    return outputs


def _together(effects: set[Effects]) -> Effects:
    reads, writes = [each.reads for each in effects], [each.writes for each in effects]
    return Effects(_outliving(_NONE.union(*reads)), _outliving(_NONE.union(*writes)))


def _outliving(states: frozenset[State]) -> frozenset[State]:
    local = Storage.LOCAL
    return frozenset([each for each in states if not isinstance(each, Variable) or each.storage is not local])
