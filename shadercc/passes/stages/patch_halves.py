"""Splits a tessellation control shader into a function for one control point, and one for the patch.

    out[id] = f(id); barrier(); level[id] = g(out[id + 1]);
    control point: out[id] = f(id);        patch: for (id = 0; id < n; id++) { level[id] = g(out[id + 1]); }

Each half keeps the code that its own outputs depend on. Where that is the work of several invocations, it
runs them in turn from one barrier to the next, which is one of the orders that Vulkan allows.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf, Shared
from shadercc.ir.nodes import (
    Barrier,
    Block,
    Construct,
    Exit,
    Function,
    Node,
    Switch,
    indices,
    root,
    unsupported,
    walk,
)
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import RAY_QUERY, UINT, VOID, Value, array, innermost
from shadercc.ir.values import Constant, Storage, Variable, constant, zero
from shadercc.passes.control.inline_calls import inline_calls, splice
from shadercc.passes.control.slices import keep_slice


class Halves(NamedTuple):
    control_point: Function  # expects the invocation's number in its built-in
    patch: Function
    finished: Collection[Variable]  # the control points' outputs that the patch function expects to be given


def split_patch_shader(shader: Shader) -> Halves:
    """Splits the shader.

    Expects each invocation to write only its own control point. The caller lists the two functions.
    """
    outputs = shader.variables(Storage.OUTPUT)
    of_points = [each for each in outputs if each.varying.arrayed]
    of_patch = [each for each in outputs if not each.varying.arrayed]
    with _as_private(outputs):
        splitter = _Splitter(shader, of_points, of_patch)
        return Halves(splitter.control_point(), *splitter.patch())


@contextmanager
def _as_private(outputs: Sequence[Variable]) -> Iterator[None]:
    """Makes the outputs private for a while: effects tell private variables apart, but not shared outputs."""
    varyings = [each.varying for each in outputs]
    for each in outputs:
        each.make_private()
    yield
    for each, varying in zip(outputs, varyings, strict=True):
        each.storage, each.varying = Storage.OUTPUT, varying


class _Splitter:
    def __init__(self, shader: Shader, of_points: Sequence[Variable], of_patch: Sequence[Variable]) -> None:
        self._shader = shader
        self._of_points, self._of_patch = of_points, of_patch
        self._outputs = {*of_points, *of_patch}
        self._id = shader.builtin_input("InvocationId", UINT)
        self._effects = EffectsOf()
        self._has_side_effects = any(map(self._writes_memory, shader.nodes()))
        self._refuse_messages_in_memory()
        inline_calls(shader, self._matters)
        written = self._effects.summarise(shader.entry).writes
        with at_start(shader) as builder:  # each invocation that is run in turn starts afresh
            for variable in shader.variables(Storage.PRIVATE):
                if variable.initializer and variable in written:
                    builder.store(variable, variable.initializer)
        # Pruning has dropped the outputs that nothing mentions.
        shader.globals += [each for each in (*of_points, *of_patch) if each not in shader.globals]

    def control_point(self) -> Function:
        phases = self._phases()
        keep_slice(phases, [*self._of_points, *[Shared.DEVICE] * self._has_side_effects])
        loads = (each.args[0] for each in _nodes(phases) if each.op is Op.LOAD)
        is_alone = self._shader.primitives.vertices == 1 or all(
            root(each) in self._of_points and self._is_id(indices(each)[0])
            for each in loads
            if root(each) in self._outputs
        )
        if not is_alone:
            self._refuse_side_effects(phases, "a control point depends on what other invocations write")
        return self._function("control_point", phases, in_turn=not is_alone)

    def patch(self) -> tuple[Function, list[Variable]]:
        phases = self._phases()
        finished = [each for each in self._of_points if _is_finished_when_read(each, phases)]
        keep_slice(phases, self._of_patch, finished)
        self._refuse_side_effects(phases, "the patch's outputs depend on memory that the shader writes")
        read = {root(each.args[0]) for each in _nodes(phases) if each.op is Op.LOAD}
        is_first = self._shader.primitives.vertices == 1 or self._id not in read
        is_first = is_first or all(self._only_first_writes(each) for phase in phases for each in phase)
        if is_first:
            phases[0].insert(
                0, Builder(self._shader, []).keep(Node(VOID, Op.STORE, [self._id, zero(self._id.type)]))
            )
        return self._function("patch", phases, in_turn=not is_first), [
            each for each in finished if each in read
        ]

    def _matters(self, node: Node) -> bool:
        if node.op in (Op.LOAD, Op.STORE) and (
            root(node.args[0]) in self._outputs or node.args[0] is self._id
        ):
            return True
        touches_memory = Shared.DEVICE in self._effects.of(node).touches
        return node.op is Op.BARRIER or (self._has_side_effects and touches_memory)

    def _writes_memory(self, node: Node) -> bool:
        return node.op not in (Op.BARRIER, Op.CALL) and Shared.DEVICE in self._effects.of(node).writes

    def _refuse_side_effects(self, phases: Sequence[Block], reason: str) -> None:
        for node in filter(self._writes_memory, _nodes(phases)):
            cause = f"this write would run more than once in a hull shader, since {reason}"
            raise unsupported(node.origin, f"{cause}; use vkglsl or spirv")

    def _refuse_messages_in_memory(self) -> None:
        barriers = [each for each in self._shader.nodes() if isinstance(each, Barrier)]
        if self._has_side_effects and any(each.memories - {"workgroup"} for each in barriers):
            for barrier in filter(_waits, barriers):
                cause = "a hull shader's invocations cannot wait for each other's writes to buffers or images"
                raise unsupported(barrier.origin, f"{cause}; use vkglsl or spirv")

    def _is_id(self, value: Value) -> bool:
        while isinstance(value, Node) and value.op in (Op.LOAD, Op.BITCAST, Op.COPY):
            value = value.args[0]
        return value is self._id

    def _only_first_writes(self, statement: Node) -> bool:
        rest = [statement]
        if isinstance(statement, Construct) and statement.op is Op.IF:
            test = statement.args[0]
            if isinstance(test, Node) and test.op is Op.EQ and self._is_id(test.args[0]):
                is_first = isinstance(test.args[1], Constant) and test.args[1].is_zero
                rest = statement.blocks[1] if is_first else rest
        return not any(each.op is Op.STORE and root(each.args[0]) in self._outputs for each in walk(rest))

    def _phases(self) -> list[Block]:
        """Makes a fresh copy of the shader, cut at its barriers."""
        builder = Builder(self._shader, [], self._shader.entry.origin)
        splice(builder, self._shader.entry, [])
        phases: list[Block] = [[]]
        for statement in _peeled(builder.block):
            if _waits(statement):
                phases.append([])
                continue
            for barrier in filter(_waits, walk([statement])):
                cause = "a hull shader cannot have a barrier in a branch or a loop, or after a return"
                raise unsupported(barrier.origin, f"{cause}; use vkglsl or spirv")
            phases[-1].append(statement)
        return phases

    def _function(self, name: str, phases: list[Block], in_turn: bool) -> Function:
        function = Function(f"{name}_main", origin=self._shader.entry.origin)
        builder = Builder(self._shader, function.body, function.origin)
        if in_turn:
            self._run_in_turn(builder, [each for each in phases if each])
        else:
            function.body += (statement for phase in phases for statement in phase)
        builder.emit(Op.RETURN, VOID)
        return function

    def _run_in_turn(self, builder: Builder, phases: list[Block]) -> None:
        count = self._shader.primitives.vertices
        _spill_values(builder, phases)
        used = [self._own_variables(phase) for phase in phases]
        kept: dict[Variable, Variable] = {}
        for at, phase in enumerate(phases):
            with builder.count_up(constant(self._id.type, count)) as number:
                builder.store(self._id, number)
                for variable in filter(kept.__contains__, used[at]):
                    builder.store(variable, builder.load(builder.access(kept[variable], number)))
                builder.block += phase
                for variable in used[at]:
                    if not any(variable in later for later in used[at + 1 :]):
                        continue
                    if innermost(variable.type) is RAY_QUERY:
                        raise unsupported(
                            variable.origin, "a hull shader cannot keep a ray query past a barrier"
                        )
                    copies = builder.local(array(variable.type, count), f"{variable.name or 'value'}_of")
                    place = builder.access(kept.setdefault(variable, copies), number)
                    builder.store(place, builder.load(variable))

    def _own_variables(self, phase: Block) -> list[Variable]:
        """Lists the variables that each invocation has for itself, and may change."""
        nodes, written = list(walk(phase)), self._effects.summarise(self._shader.entry).writes
        states = {state for node in nodes for state in self._effects.of(node).touches} & written
        private = (each for each in self._shader.globals if each in states and each not in self._outputs)
        named = (arg for node in nodes for arg in node.args if isinstance(arg, Variable))
        return [*private, *dict.fromkeys(each for each in named if each.storage is Storage.LOCAL)]


def _nodes(phases: Sequence[Block]) -> Iterator[Node]:
    return (node for phase in phases for node in walk(phase))


def _waits(node: Node) -> bool:
    return isinstance(node, Barrier) and bool(node.waits_for)


def _peeled(block: Block) -> Iterator[Node]:
    """Takes out of each scope what comes before its first exit. Optimisers put all of a function in one."""
    for node in block:
        is_scope = node.op is Op.SCOPE or (isinstance(node, Switch) and node.labels == [(None,)])
        if not (is_scope and isinstance(node, Construct) and any(map(_waits, walk([node])))):
            yield node
            continue
        inner = list(_peeled(node.blocks[0]))
        while inner and not any(isinstance(each, Exit) and each.target is node for each in walk(inner[:1])):
            yield inner.pop(0)
        node.blocks[0] = inner
        yield node


def _is_finished_when_read(output: Variable, phases: Sequence[Block]) -> bool:
    def phases_with(op: Op) -> list[int]:
        found = ((at, node) for at, phase in enumerate(phases) for node in walk(phase))
        return [at for at, node in found if node.op is op and root(node.args[0]) is output]

    return max(phases_with(Op.STORE), default=-1) < min(phases_with(Op.LOAD), default=len(phases))


def _spill_values(builder: Builder, phases: Sequence[Block]) -> None:
    """Passes through a variable each value that is used after a barrier."""
    home: dict[Value, Block] = {node: phase for phase in phases for node in phase}
    variables: dict[Value, Variable] = {}
    for phase in phases:
        loads: dict[Value, Value] = {}
        first: Block = []
        for node in walk(phase):
            for arg in node.args:
                if home.get(arg, phase) is phase or arg in loads:
                    continue
                if arg not in variables:
                    with builder.inside(home[arg]):
                        builder.store(variables.setdefault(arg, builder.local(arg.type, arg.name)), arg)
                with builder.inside(first):
                    loads[arg] = builder.load(variables[arg])
            node.args = [loads.get(arg, arg) for arg in node.args]
        phase[:0] = first
