"""Gives every loop the constant header that ES 1.00 demands. The loop's own test stays, as a `break`.

    for (int i = 0; i < min(n, 8); i++) { ... }
    for (int i = 0; i < 8; i++) { if (i >= min(n, 8)) break; ... }

A loop whose end cannot be seen is refused, unless the option `loop_bound` says how long it may run.
"""

import math
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.effects import EffectsOf
from shadercc.ir.nodes import Block, Construct, Exit, Function, Loop, Node, is_place, root, terminates, walk
from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, INT, UINT, VOID, Value
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy.for_loops import LARGEST_INTEGER, Header, add_header, has_header, new_index
from shadercc.targets.glsl.legacy.loop_counts import most_iterations
from shadercc.targets.glsl.legacy.ranges import Range, Ranges, signed_number

_OPPOSITES = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE, Op.LE: Op.GT}
_MIRRORED = {Op.EQ: Op.EQ, Op.NE: Op.NE, Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE}


class _Counter(NamedTuple):
    """A variable that starts at a constant, and that each iteration changes by a constant."""

    variable: Variable
    first: float
    step: float
    loads: list[Node]  # that come before the step


class _Test(NamedTuple):
    """A test at the very top of a loop, which goes on while the counter compares so with the limit."""

    branch: Node
    counter: _Counter
    comparison: Op
    limit: Value


def bound_loops(shader: Shader, dialect: Dialect, loop_bound: int | None) -> None:
    if Op.LOOP in shader.ops:
        prune(shader)
        bounder = _Bounder(shader, dialect, loop_bound)
        for function in shader.functions:
            bounder.function(function)
        shader.ops.add(Op.BITCAST)
        prune(shader)
        _restore_continues(shader)


class _Bounder:
    def __init__(self, shader: Shader, dialect: Dialect, loop_bound: int | None) -> None:
        self._builder = Builder(shader, [])
        self._dialect = dialect
        self._loop_bound = loop_bound
        self._ranges = Ranges(shader)
        self._effects = EffectsOf()
        self._replaced: set[Value] = set()  # counters that an index now stands for

    def function(self, function: Function) -> None:
        self._replaced.clear()
        self._block(function.body, {})
        readers = (each for each in walk(function.body) if each.op is not Op.STORE)
        unread = self._replaced - {root(arg) for each in readers for arg in each.args if is_place(arg)}
        rules = {Op.STORE: lambda _, node: NOTHING if node.args[0] in unread else None}
        rewrite_block(self._builder.shader, function.body, rules)

    def _block(self, block: Block, firsts: dict[Value, Value]) -> None:
        """`firsts` has the last value that was stored in each variable, as far as that is certain."""
        nodes = block[:]
        block.clear()
        for node in nodes:
            written = {state for each in walk([node]) for state in self._effects.of(each).writes}
            unchanged = (
                {key: value for key, value in firsts.items() if key not in written} if written else firsts
            )
            if isinstance(node, Loop) and not has_header(node):
                self._builder.block, self._builder.origin = block, node.origin
                self._loop(node, firsts)
            else:
                block.append(node)
            for inner in node.blocks if isinstance(node, Construct) else ():
                self._block(inner, dict(unchanged if isinstance(node, Loop) else firsts))
            firsts = unchanged
            if node.op is Op.STORE and isinstance(node.args[0], Variable):
                firsts[node.args[0]] = node.args[1]

    def _loop(self, loop: Loop, firsts: dict[Value, Value]) -> None:
        counters = self._counters(loop, firsts)
        test = self._top_test(loop, counters)
        if test and (header := self._own_header(test)):
            loop.body.remove(test.branch)
            self._rebuild(loop, test.counter, header)
            return
        count = self._count_of(test) if test else None
        count = most_iterations(loop, firsts, self._ranges, self._effects) if count is None else count
        if count is None:
            if self._loop_bound is None:
                what, remedy = "a loop with no constant bound", "the option 'loop_bound' to give one"
                raise self._dialect.refuse(loop.origin, what, remedy)
            # The last test may follow work of its own.
            count = self._loop_bound + (not test)
        for counter in [test.counter] if test else counters:
            end = counter.first + count * counter.step
            if counter.variable.type is not FLOAT and max(abs(counter.first), abs(end)) <= LARGEST_INTEGER:
                self._rebuild(
                    loop,
                    counter,
                    Header(counter.first, Op.LT if counter.step > 0 else Op.GT, end, counter.step),
                )
                return
        self._rebuild(loop, None, Header(0, Op.LT, count, 1))

    def _counters(self, loop: Loop, firsts: dict[Value, Value]) -> list[_Counter]:
        nodes, found = list(walk([loop])), []
        order: dict[Value, int] = {each: at for at, each in enumerate(nodes)}
        for store in [*([] if _continues(loop) else loop.body), *loop.continuing]:
            variable = store.args[0] if store.op is Op.STORE else None
            if not isinstance(variable, Variable) or variable.storage is not Storage.LOCAL:
                continue
            first = (
                self._number(firsts[variable])
                if variable in firsts and variable.type in (INT, UINT, FLOAT)
                else None
            )
            if first is None or sum(variable in self._effects.of(each).writes for each in nodes) != 1:
                continue
            loads = [
                each for each in nodes[: order[store]] if each.op is Op.LOAD and each.args[0] is variable
            ]
            if step := self._step(store.args[1], loads):
                found.append(_Counter(variable, first, step, loads))
        return found

    def _number(self, value: Value) -> float | None:
        if isinstance(value, Constant):
            return signed_number(value)
        low, high = self._ranges.of(value)
        return low if low == high and value.type.is_integer else None

    def _step(self, value: Value, loads: list[Node]) -> float | None:
        value = _uncast(value)
        if not isinstance(value, Node) or value.op not in (Op.ADD, Op.SUB):
            return None
        left, right = map(_uncast, value.args)
        if value.op is Op.ADD and right in loads:
            left, right = right, left
        step = self._number(right) if left in loads else None
        return -step if step and value.op is Op.SUB else step

    def _top_test(self, loop: Loop, counters: list[_Counter]) -> _Test | None:
        branch = next(
            (each for each in loop.body if each.type is VOID or self._effects.of(each).writes), None
        )
        if (
            not isinstance(branch, Construct)
            or branch.op is not Op.IF
            or branch.blocks[1]
            or not branch.blocks[0]
        ):
            return None
        exit, condition = branch.blocks[0][0], branch.args[0]
        if not (isinstance(exit, Exit) and exit.op is Op.BREAK and exit.target is loop):
            return None
        is_negated = isinstance(condition, Node) and condition.op is Op.NOT
        condition = condition.args[0] if isinstance(condition, Node) and is_negated else condition
        if not isinstance(condition, Node) or condition.op not in COMPARISONS:
            return None
        comparison = condition.op if is_negated else _OPPOSITES[condition.op]
        left, right = condition.args
        for counter in counters:
            if _uncast(left) in counter.loads:
                return _Test(branch, counter, comparison, right)
            if _uncast(right) in counter.loads:
                return _Test(branch, counter, _MIRRORED[comparison], left)
        return None

    def _own_header(self, test: _Test) -> Header | None:
        limit, counter = self._number(test.limit), test.counter
        if limit is None or not (counter.variable.type is FLOAT or self._count_of(test) is not None):
            return None
        return Header(counter.first, test.comparison, limit, counter.step)

    def _count_of(self, test: _Test) -> int | None:
        """Counts the most iterations that the test allows, if no integer leaves the device's range."""
        (_, first, step, _), limits = test.counter, self._ranges.of(test.limit)
        limit = limits.high if step > 0 else limits.low
        strict, weak = (Op.LT, Op.LE) if step > 0 else (Op.GT, Op.GE)
        if not math.isfinite(limit) or not test.limit.type.is_integer:
            return None
        steps = (limit - first) / step
        if test.comparison is Op.NE and limits.low == limits.high and steps >= 0 and steps == int(steps):
            count = int(steps)
        elif test.comparison in (strict, weak):
            count = max(0, math.ceil(steps) if test.comparison is strict else math.floor(steps) + 1)
        else:
            return None
        last = first + count * step
        has_wrapped = test.limit.type is UINT and min(first, last, limits.low) < 0
        return None if has_wrapped or max(abs(first), abs(last)) > LARGEST_INTEGER else count

    def _rebuild(self, loop: Loop, counter: _Counter | None, header: Header) -> None:
        builder, index = self._builder, new_index(self._builder, int(header.limit))
        _merge_continuing(builder, loop)
        if counter:
            variable = counter.variable
            index = builder.local(FLOAT if variable.type is FLOAT else INT, variable.name or "i")
            index.relaxed = variable.relaxed
            self._replaced.add(variable)
            for block in loop.blocks:
                _read_instead(block, set(counter.loads), index)
            if index.type is INT:
                last = header.limit - math.copysign(header.comparison not in (Op.LE, Op.GE), header.step)
                self._ranges.fix(index, Range(min(header.first, last), max(header.first, last)))
        add_header(builder, loop, index, header)


def _uncast(value: Value) -> Value:
    is_cast = isinstance(value, Node) and value.op is Op.BITCAST and value.type.is_integer
    return value.args[0] if isinstance(value, Node) and is_cast and value.args[0].type.is_integer else value


def _continues(loop: Loop) -> list[Exit]:
    return [e for e in walk(loop.body) if isinstance(e, Exit) and e.op is Op.CONTINUE and e.target is loop]


def _merge_continuing(builder: Builder, loop: Loop) -> None:
    """Moves the continuing block to the end of the body, which a `continue` then has to leave as a scope."""
    body, continuing = loop.blocks
    if exits := _continues(loop):
        scope = Construct(VOID, Op.SCOPE, [], loop.origin, blocks=[body])
        for each in exits:
            each.op, each.target = Op.BREAK, scope
        builder.shader.ops |= {Op.SCOPE, Op.BREAK}
        body = [scope]
    loop.blocks = [body if terminates(body) else body + continuing, []]


def _read_instead(block: Block, loads: set[Node], index: Variable) -> None:
    nodes = block[:]
    block.clear()
    for node in nodes:
        if node in loads and node.type is index.type:
            node.args = [index]
        elif node in loads:
            block.append(Node(index.type, Op.LOAD, [index], node.origin, relaxed=index.relaxed))
            node.op, node.args = Op.BITCAST, [block[-1]]
        for inner in node.blocks if isinstance(node, Construct) else ():
            _read_instead(inner, loads, index)
        block.append(node)


def _restore_continues(shader: Shader) -> None:
    """Undoes `_merge_continuing` where nothing is left of the continuing block."""
    for loop in [each for each in shader.nodes() if isinstance(each, Loop)]:
        scope = loop.body[-1]
        if isinstance(scope, Construct) and scope.op is Op.SCOPE:
            for node in walk([scope]):
                if isinstance(node, Exit) and node.target is scope:
                    node.op, node.target = Op.CONTINUE, loop
            loop.body[-1:] = scope.blocks[0]
            shader.ops.add(Op.CONTINUE)
