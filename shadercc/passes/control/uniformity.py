"""Finds what could make invocations take different paths or hold different values, as Tint and FXC do.

A cause is a node whose value may differ between invocations. A load of workgroup memory is a cause that
can be mended: it has one value if all invocations load the same address together.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from shadercc.ir.nodes import Block, Call, Construct, Exit, Function, Loop, Node, is_place, root
from shadercc.ir.ops import ATOMICS, DERIVATIVES, PLACES, SUBGROUP_OPS, TERMINATORS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.ir.values import Storage, Variable

Causes = frozenset[Node]

_NONE: Causes = frozenset()
_UNIFORM_BUILTINS = ("WorkgroupId", "NumWorkgroups", "SubgroupSize", "NumSubgroups")
_RECORDED = DERIVATIVES | {Op.STORE, Op.WRITE, Op.SAMPLE, Op.QUERY_LOD}
_CONSTANT = (Storage.UNIFORM_BUFFER, Storage.PUSH_CONSTANTS, Storage.HOST)


def is_shared_load(node: Node) -> bool:
    return node.op in (Op.LOAD, Op.ATOMIC_LOAD) and root(node.args[0]).storage is Storage.WORKGROUP


def in_source_order(causes: Iterable[Node]) -> list[Node]:
    return sorted(causes, key=lambda each: each.origin.position if each.origin else 0)


class _State(NamedTuple):
    control: Causes
    locals: dict[Variable, Causes]


def _join(states: Iterable[_State | None]) -> _State | None:
    reached = [each for each in states if each]
    joined: dict[Variable, Causes] = {}
    for state in reached:
        joined |= {local: joined.get(local, _NONE) | causes for local, causes in state.locals.items()}
    return _State(_NONE.union(*(each.control for each in reached)), joined) if reached else None


def _is_readonly(variable: Variable) -> bool:
    return "readonly" in variable.qualifiers


class Uniformity:
    """The uniformity of one shader.

    The defaults are WGSL's rules, by which a private variable always differs.
    """

    def __init__(
        self,
        shader: Shader,
        is_readonly: Callable[[Variable], bool] = _is_readonly,
        follows_private: bool = False,
    ) -> None:
        # Of reaching each store, derivative or iteration of a loop; and of each of their operands.
        self.control: dict[Node, Causes] = defaultdict(frozenset)
        self.operands: dict[tuple[Node, int], Causes] = defaultdict(frozenset)
        self._is_readonly = is_readonly
        self._private = dict.fromkeys(shader.variables(Storage.PRIVATE) if follows_private else (), _NONE)
        self._values: dict[Value, Causes] = defaultdict(frozenset)
        self._needs: dict[Node, Causes] = defaultdict(frozenset)  # of barriers and shared loads
        self._exits: list[tuple[Node, _State]] = []
        self._loop_heads: dict[Loop, _State] = {}
        self._calls: dict[Hashable, tuple[Causes, list[Causes]]] = {}
        before = None
        while before != self._private:
            before = dict(self._private)
            self._calls.clear()
            self._function(shader.entry, _NONE, [])

    def causes(self, barrier: Node) -> list[Node]:
        """Lists why a barrier may not be uniform, in source order.

        The causes of the shared loads among them are included.
        """
        found, waiting = set[Node](), [barrier]
        while waiting:
            new = self._needs[waiting.pop()] - found
            found |= new
            waiting += new
        return in_source_order(found)

    def _function(
        self, function: Function, control: Causes, given: list[Causes]
    ) -> tuple[Causes, list[Causes]]:
        """Returns the causes of a function's result, and of what each reference holds afterwards."""
        key = (function, control, *given)
        if key not in self._calls:
            outer = self._exits, self._loop_heads, self._values
            self._exits, self._loop_heads = [], {}
            self._values = defaultdict(frozenset, zip(function.parameters, given, strict=False))
            references = {
                each: self._values.pop(each) for each in function.parameters if isinstance(each, Variable)
            }
            self._block(function.body, _State(control, references))
            end = _join(state for _, state in self._exits) or _State(control, references)
            result = end.control.union(*(self._values[node] for node, _ in self._exits))
            after = [
                end.locals[each] if isinstance(each, Variable) else _NONE for each in function.parameters
            ]
            self._calls[key] = result, after
            self._exits, self._loop_heads, self._values = outer
        return self._calls[key]

    def _block(self, block: Block, start: _State) -> _State | None:
        state = _State(start.control, dict(start.locals))
        for node in block:
            causes = self._values[node] = state.control.union(*(self._values[arg] for arg in node.args))
            if node.op in TERMINATORS:
                self._exits.append((node, state))
                return None
            if not isinstance(node, Construct):
                self._operation(node, causes, state)
            elif after := self._construct(node, _State(causes, state.locals), state.control):
                state = after
            else:
                return None
        return state

    def _operation(self, node: Node, causes: Causes, state: _State) -> None:
        places = [arg for arg in node.args if is_place(arg) and not root(arg).is_global]
        if node.op is Op.BARRIER or is_shared_load(node):
            self._needs[node] |= causes
        elif node.op in _RECORDED:
            self.control[node] |= state.control
            for at, arg in enumerate(node.args):
                self.operands[node, at] |= self._values[arg]
        if node.op in (Op.LOAD, Op.STORE) and (variable := root(node.args[0])) in self._private:
            self._private[variable] |= causes if node.op is Op.STORE else _NONE
            self._values[node] |= self._private[variable]
        elif isinstance(node, Call):
            given = [
                self._values[arg] | (state.locals.get(root(arg), _NONE) if arg in places else _NONE)
                for arg in node.args
            ]
            self._values[node], after = self._function(node.function, state.control, given)
            for arg, held in zip(node.args, after, strict=True):
                if arg in places:
                    self._write(state, arg, held)
        elif node.op is Op.LOAD and places:
            self._values[node] |= state.locals.get(root(places[0]), _NONE)
        elif node.op not in PLACES:
            self._values[node] |= {node} if self._may_differ(node) else _NONE
            for place in places:
                self._write(state, place, self._values[node])

    def _write(self, state: _State, place: Value, causes: Causes) -> None:
        rest = _NONE if isinstance(place, Variable) else state.locals.get(root(place), _NONE)
        state.locals[root(place)] = causes | rest

    def _construct(self, node: Construct, inside: _State, before: Causes) -> _State | None:
        first = len(self._exits)
        if isinstance(node, Loop):
            self._loop(node, inside)
            ends = []
        elif node.op is Op.IF:
            ends = [self._block(block, inside) for block in node.blocks]
        else:
            ends = [None]
            for block in node.blocks:
                ends = [self._block(block, _join([inside, *ends]) or inside)]
        after = _join([*ends, *self._take_exits(first, node, Op.BREAK)])
        # Invocations meet again after a construct, unless some of them left it for somewhere else.
        return after if not after or len(self._exits) > first else _State(before, after.locals)

    def _loop(self, loop: Loop, entry: _State) -> None:
        first = len(self._exits)
        head = _join([entry, self._loop_heads.get(loop)]) or entry
        while True:
            del self._exits[first:]
            reached = _join([self._block(loop.body, head), *self._take_exits(first, loop, Op.CONTINUE)])
            again = _join([head, reached and self._block(loop.continuing, reached)]) or head
            if again == head:
                break
            head = again
        self._loop_heads[loop] = head
        self.control[loop] |= head.control

    def _take_exits(self, first: int, target: Construct, op: Op) -> list[_State]:
        def is_taken(node: Node) -> bool:
            return isinstance(node, Exit) and node.target is target and node.op is op

        exits = self._exits[first:]
        self._exits[first:] = [each for each in exits if not is_taken(each[0])]
        return [state for node, state in exits if is_taken(node)]

    def _may_differ(self, node: Node) -> bool:
        if node.op is not Op.LOAD and node.op is not Op.READ:
            return node.op in ATOMICS or node.op in SUBGROUP_OPS
        variable = root(node.args[0])
        is_constant = variable.storage in _CONSTANT or self._is_readonly(variable)
        return not (is_constant or variable.varying.builtin in _UNIFORM_BUILTINS)
