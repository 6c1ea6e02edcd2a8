"""Finds the most iterations that a loop can make, by running it on ranges in place of numbers.

for (int step = 16; step > 0; step >>= 1)            five
for (int i = 0; i < n; i++) { sum += lights[i]; }    as many as there are lights, since more is undefined
"""

from collections.abc import Mapping
from dataclasses import dataclass

from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Block, Construct, Exit, Loop, Node, walk
from shadercc.ir.ops import TERMINATORS, Op
from shadercc.ir.types import VOID, Array, Value
from shadercc.ir.values import Constant, Variable
from shadercc.targets.glsl.legacy.ranges import FALSE, TRUE, Range, Ranges, union

_MOST_STEPS = 100_000  # nodes that are run for one loop


@dataclass(slots=True)
class _State:
    variables: dict[Value, Range]  # the others hold whatever they may hold anywhere
    has_acted: bool = False  # in this iteration


def _joined(states: list[_State]) -> _State | None:
    if len(states) < 2:
        return states[0] if states else None
    shared = [each for each in states[0].variables if all(each in state.variables for state in states)]
    variables = {each: union(state.variables[each] for state in states) for each in shared}
    return _State(variables, any(each.has_acted for each in states))


def most_iterations(
    loop: Loop, firsts: Mapping[Value, Value], ranges: Ranges, effects: EffectsOf
) -> int | None:
    """`firsts` has what some variables hold before the loop.

    A last iteration that only finds that the loop is over does not count.
    """
    for trusts_indices in (False, True):
        start = _State({variable: ranges.of(value) for variable, value in firsts.items()})
        count = _Run(loop, ranges, effects, trusts_indices).count(start)
        if count is not None:
            return count
    return None


class _Run:
    def __init__(self, loop: Loop, ranges: Ranges, effects: EffectsOf, trusts_indices: bool) -> None:
        self._loop = loop
        self._ranges = ranges
        self._effects = effects
        self._trusts_indices = trusts_indices
        self._values: dict[Value, Range] = {}
        self._variables: dict[Value, Range] = {}
        self._continued: list[_State] = []
        self._leaves_after_acting = False
        self._steps = 0

    def count(self, start: _State) -> int | None:
        count = 0
        while self._steps < _MOST_STEPS:
            self._continued, self._leaves_after_acting = [], False
            end = self._block(self._loop.body, _State(dict(start.variables)))
            end = _joined(self._continued + ([end] if end else []))
            end = end and self._block(self._loop.continuing, end)
            if end is None:
                return count + self._leaves_after_acting
            if end.variables == start.variables:
                break
            start, count = end, count + 1
        return None

    def _of(self, value: Value) -> Range:
        return self._values.get(value) or self._variables.get(value) or self._ranges.of(value)

    def _block(self, block: Block, state: _State) -> _State | None:
        """Returns the state at the end of a block, unless nothing gets there."""
        self._steps += len(block) + 1
        for node in block:
            self._variables = state.variables
            if node.op in TERMINATORS:
                self._leave(node, state)
                return None
            if isinstance(node, Construct):
                after = self._branch(node, state) if node.op is Op.IF else self._skip(node, state)
                if after is None:
                    return None
                state = after
            elif node.op in (Op.ACCESS, Op.EXTRACT) and self._trusts_indices and self._is_outside(node):
                return None
            elif node.op is not Op.ACCESS:
                self._step(node, state)
        return state

    def _step(self, node: Node, state: _State) -> None:
        if node.type is not VOID:
            self._values[node] = self._ranges.computed(node, self._of)
        self._forget_written(node, state)
        if node.op is Op.STORE and isinstance(node.args[0], Variable):
            state.variables[node.args[0]] = self._of(node.args[1])

    def _forget_written(self, node: Node, state: _State) -> None:
        for written in self._effects.of(node).writes:
            state.has_acted = True
            if isinstance(written, Variable):
                state.variables.pop(written, None)

    def _leave(self, node: Node, state: _State) -> None:
        is_own = isinstance(node, Exit) and node.target is self._loop
        if is_own and node.op is Op.CONTINUE:
            self._continued.append(state)
        else:
            self._leaves_after_acting |= state.has_acted or not is_own

    def _branch(self, branch: Construct, state: _State) -> _State | None:
        condition = self._of(branch.args[0])
        arms = (
            branch.blocks[:1]
            if condition == TRUE
            else branch.blocks[1:]
            if condition == FALSE
            else branch.blocks
        )
        ends = [self._block(each, _State(dict(state.variables), state.has_acted)) for each in arms]
        return _joined([each for each in ends if each])

    def _skip(self, construct: Construct, state: _State) -> _State:
        """Takes an inner loop or scope to write anything that it can, and then to leave in every way."""
        nodes = list(walk([construct]))
        self._steps += len(nodes)
        for node in nodes:
            self._forget_written(node, state)
        self._leaves_after_acting = state.has_acted = True
        if any(isinstance(e, Exit) and e.op is Op.CONTINUE and e.target is self._loop for e in nodes):
            self._continued.append(_State(dict(state.variables), True))
        return state

    def _is_outside(self, access: Node) -> bool:
        type = access.args[0].type
        for index in access.args[1:]:
            if (
                isinstance(type, Array)
                and not isinstance(index, Constant)
                and self._of(index).low >= type.count
            ):
                return True
            type = type.part(index.bits) if isinstance(index, Constant) else type.element
        return False
