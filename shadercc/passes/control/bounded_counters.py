"""Finds the steps of loop counters that cannot overflow, so that they need no wrapping arithmetic.

    for (int i = 0; i < n; i++)        i is below n when it is raised, so the sum is at most n

The loop must test its counter before anything else, and write it in one place, outside any inner loop.
"""

from dataclasses import dataclass, field

from shadercc.ir.builder import opposite
from shadercc.ir.effects import HAS_EFFECTS, EffectsOf
from shadercc.ir.nodes import Block, Construct, Exit, Loop, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import INT, Value
from shadercc.ir.values import Constant, Storage, Variable

_MIRRORED = {Op.LT: Op.GT, Op.LE: Op.GE, Op.GT: Op.LT, Op.GE: Op.LE}
_LEAST, _GREATEST = -(1 << 31), (1 << 31) - 1


@dataclass(slots=True, eq=False, repr=False)
class _Counter:
    """A variable that its loop's test keeps within a range."""

    loop: Loop
    least: int
    greatest: int
    untested: set[Value]  # the nodes that run before the test, or after it has failed
    loads: set[Value] = field(default_factory=set)  # in the loop
    writers: list[Node | None] = field(default_factory=list)  # None for one in an inner loop


def note_bounded_counters(shader: Shader) -> None:
    if Op.LOOP in shader.ops:
        finder = _Finder(shader.bounded_steps)
        for function in shader.functions:
            finder.search(function.body, None)


class _Finder:
    def __init__(self, found: set[Node]) -> None:
        self._found = found
        self._effects = EffectsOf()
        self._counters: dict[object, _Counter] = {}

    def search(self, block: Block, loop: Loop | None) -> None:
        counters = self._counters
        for node in block:
            if not counters and type(node) is Node:
                continue
            if isinstance(node, Loop):
                self._loop(node)
            elif isinstance(node, Construct):
                for inner in node.blocks:
                    self.search(inner, loop)
            elif node.op not in HAS_EFFECTS:
                continue
            elif node.op is Op.LOAD:
                if node.args[0] in counters:
                    counters[node.args[0]].loads.add(node)
            elif counters:
                for state in counters.keys() & self._effects.of(node).writes:
                    counters[state].writers.append(node if counters[state].loop is loop else None)

    def _loop(self, loop: Loop) -> None:
        own = {each: counter for each, counter in self._tested(loop).items() if each not in self._counters}
        self._counters.update(own.items())
        for block in loop.blocks:
            self.search(block, loop)
        for variable in own:
            counter = self._counters.pop(variable)
            store = counter.writers[0] if len(counter.writers) == 1 else None
            step = store.args[1] if store and store.op is Op.STORE else None
            if isinstance(step, Node) and _stays_in_range(step, counter):
                self._found.add(step)

    def _tested(self, loop: Loop) -> dict[Variable, _Counter]:
        """Returns the variables that the loop's first statement compares, if that is its exit test."""
        before: set[Value] = set()
        for node in loop.body:
            if isinstance(node, Construct):
                condition = node.args[0] if _is_exit_test(node, loop) else None
                untested = before.union(node.blocks[0])
                return _ranges(loop, condition, untested) if isinstance(condition, Node) else {}
            if any(isinstance(each, Variable) and each.type is INT for each in self._effects.of(node).writes):
                break
            before.add(node)
        return {}


def _is_exit_test(node: Construct, loop: Loop) -> bool:
    last = node.blocks[0][-1] if node.op is Op.IF and node.blocks[0] else None
    is_break = isinstance(last, Exit) and last.op is Op.BREAK and last.target is loop
    return is_break and not any(isinstance(each, Construct) for each in node.blocks[0])


def _ranges(loop: Loop, exit_condition: Node, untested: set[Value]) -> dict[Variable, _Counter]:
    is_negated = exit_condition.op is Op.NOT and isinstance(exit_condition.args[0], Node)
    test = exit_condition.args[0] if is_negated else exit_condition
    assert isinstance(test, Node)
    holds = test.op if is_negated else opposite(test)
    if holds not in _MIRRORED or test.args[0].type is not INT:
        return {}
    found = {}
    for op, value, limit in ((holds, *test.args), (_MIRRORED[holds], *test.args[::-1])):
        variable = value.args[0] if isinstance(value, Node) and value.op is Op.LOAD else None
        if value in untested and isinstance(variable, Variable) and variable.storage is Storage.LOCAL:
            least, greatest = [limit.integer] * 2 if isinstance(limit, Constant) else (_LEAST, _GREATEST)
            found[variable] = (
                _Counter(loop, _LEAST, greatest - (op is Op.LT), untested)
                if op in (Op.LT, Op.LE)
                else _Counter(loop, least + (op is Op.GT), _GREATEST, untested)
            )
    return found


def _stays_in_range(step: Node, counter: _Counter) -> bool:
    if step.op not in (Op.ADD, Op.SUB) or step.args[0] not in counter.loads:
        return False
    if step in counter.untested or not isinstance(amount := step.args[1], Constant):
        return False
    change = amount.integer if step.op is Op.ADD else -amount.integer
    return counter.least + change >= _LEAST and counter.greatest + change <= _GREATEST
