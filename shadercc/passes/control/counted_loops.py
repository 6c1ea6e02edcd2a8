"""Works out what a compiler that unrolls loops and inlines calls can know: counts of iterations, and values.

In `for (int i = 0; i < 4; i++) { a[i + 1] }` the loop has four passes, and the index goes from 1 to 4.
The answers only guide hints and guards, so a wrong one never changes a result.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from shadercc.ir.effects import HAS_EFFECTS, EffectsOf
from shadercc.ir.fold import fold
from shadercc.ir.nodes import Block, Call, Construct, Exit, Loop, Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Kind, Scalar, Value
from shadercc.ir.values import Constant, SpecConstant, Variable, constant

_MOST_PASSES = 1024  # FXC unrolls no more
_MOST_SAMPLES = 8
_ON_FLOATS: dict[Op, Callable[..., float]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.NEG: operator.neg,
}


class _Count(NamedTuple):
    passes: int | None  # the most, if that is known
    counters: dict[Value, list[Constant]]  # with their first and last values


class CountedLoops:
    def __init__(self, shader: Shader) -> None:
        self._effects = EffectsOf()
        self._sources: dict[Value, list[Value]] = defaultdict(list)  # of variables and parameters
        self._writers: dict[Node, dict[Value, list[Node]]] = {}  # in each construct, by variable
        self._around: dict[Node, Loop] = {}
        self._before: dict[Loop, Block] = {}
        self._continued: set[Construct] = set()
        self._counts: dict[Loop, _Count] = {}
        self._samples: dict[Value, list[Constant]] = {}
        for variable in shader.globals:
            self._sources[variable] += filter(None, [variable.initializer])
        for block in shader.blocks():
            self._note(block, None, defaultdict(list))

    def _note(self, block: Block, loop: Loop | None, writers: dict[Value, list[Node]]) -> None:
        for at, node in enumerate(block):
            if loop:
                self._around[node] = loop
            if isinstance(node, Construct):
                inner = self._writers[node] = defaultdict(list)
                for each in node.blocks:
                    self._note(each, node if isinstance(node, Loop) else loop, inner)
                for variable, nodes in inner.items():
                    writers[variable] += nodes[:2]  # enough to tell one from several
                if isinstance(node, Loop):
                    self._before[node] = block[max(0, at - 64) : at]
            elif isinstance(node, Exit) and node.op is Op.CONTINUE:
                self._continued.add(node.target)
            elif node.op is Op.DEFINE:
                self._sources[node.args[0]].append(node.args[1])
            elif node.op in HAS_EFFECTS and node.op is not Op.LOAD:
                for state in self._effects.of(node).writes:
                    if isinstance(state, Variable):
                        writers[state].append(node)
                        self._sources[state].append(node.args[1] if _assigns(node, state) else node)
                if isinstance(node, Call):
                    for parameter, arg in zip(node.function.parameters, node.args, strict=True):
                        self._sources[parameter].append(arg)

    def iterations(self, loop: Loop) -> int | None:
        """Returns the most iterations that a loop makes, if constants decide that."""
        return self._count(loop).passes

    def samples(self, value: Value) -> list[Constant]:
        """Lists a few constants that a value takes, such as in the first and last iteration.

        None means unknown.
        """
        if isinstance(value, Constant):
            return [value]
        if value not in self._samples:
            self._samples[value] = []  # in case it depends on itself
            self._samples[value] = _few(self._sample(value)) if isinstance(value.type, Scalar) else []
        return self._samples[value]

    def _sample(self, value: Value) -> list[Constant]:
        if isinstance(value, SpecConstant) and value.id is not None:
            return [value.default]
        if not isinstance(value, Node):
            found = [self.samples(each) for each in self._sources[value]]
            is_fixed = not isinstance(value, Variable) or len(found) == 1
            return [each for some in found for each in some] if is_fixed and all(found) else []
        if value.op is not Op.LOAD:
            choices = islice(product(*map(self.samples, value.args)), 4 * _MOST_SAMPLES)
            return list(filter(None, (_computed(value, each) for each in choices)))
        loop = self._around.get(value)
        while loop and value.args[0] not in self._writers[loop]:
            loop = self._around.get(loop)
        counted = self._count(loop).counters.get(value.args[0]) if loop else None
        return counted or self.samples(value.args[0])

    def _count(self, loop: Loop) -> _Count:
        if loop not in self._counts:
            self._counts[loop] = _Count(None, {})
            self._counts[loop] = self._run(loop)
        return self._counts[loop]

    def _run(self, loop: Loop) -> _Count:
        # What a `continue` may skip is not sure to run in every iteration.
        sure = [*_until_construct(loop), *loop.continuing] if loop in self._continued else _statements(loop)
        steps = [
            nodes[0]
            for variable, nodes in self._writers[loop].items()
            if len(nodes) == 1 and _assigns(nodes[0], variable) and nodes[0] in sure
        ]
        known = {step.args[0]: firsts for step in steps if (firsts := self._firsts(loop, step.args[0]))}
        for test in (each for each in sure if _leaves(each, loop)):
            code, counters, inputs = self._slice(loop, test, steps)
            starts = [*(known.get(each, []) for each in counters), *map(self.samples, inputs)]
            runs = [
                _simulate(code, dict(zip([*counters, *inputs], start, strict=True)))
                for start in islice(product(*starts), _MOST_SAMPLES)
            ]
            if runs and None not in runs:
                passes = [each for each in runs if each is not None]
                for counter in counters:
                    known[counter] = [each[counter] for run in passes for each in (*run[:1], *run[-1:])]
                return _Count(max(map(len, passes)), known)
        return _Count(None, known)

    def _firsts(self, loop: Loop, counter: Value) -> list[Constant]:
        for node in reversed(self._before[loop]):
            if _assigns(node, counter):
                return self.samples(node.args[1])
            if counter in self._writers.get(node, ()) or counter in self._effects.of(node).writes:
                break
        return []

    def _slice(self, loop: Loop, test: Node, steps: Block) -> tuple[Block, list[Value], list[Value]]:
        """Returns the statements that an exit test depends on, the counters among them, and other values."""
        statements, step_of = _statements(loop), {each.args[0]: each for each in steps}
        inside, found, waiting = set(statements), dict[Value, None](), list[Value]([test])
        counters, inputs = list[Value](), list[Value]()
        while waiting:
            if (value := waiting.pop()) in found:
                continue
            found[value] = None
            if value in step_of:
                counters.append(value)
                waiting.append(step_of[value])
            elif isinstance(value, Node) and value in inside and not _loads_other(value, step_of):
                waiting += value.args
            else:
                inputs.append(value)
        code = [each for each in statements if each in found and each not in inputs]
        # Of anything else that the loop writes, no sample says what it is in every iteration.
        changing = [e.args[0] for e in inputs if isinstance(e, Node) and e in inside and e.op is Op.LOAD]
        return code, counters + [each for each in changing if each in self._writers[loop]], inputs


def _statements(loop: Loop) -> Block:
    return [*loop.body, *loop.continuing]


def _until_construct(loop: Loop) -> Iterator[Node]:
    for node in loop.body:
        if isinstance(node, Construct) and not _leaves(node, loop):
            return
        yield node


def _assigns(node: Node, variable: Value) -> bool:
    return node.op is Op.STORE and node.args[0] is variable


def _loads_other(node: Node, counters: dict[Value, Node]) -> bool:
    return node.op is Op.LOAD and node.args[0] not in counters


def _leaves(node: Node, loop: Loop) -> bool:
    if not isinstance(node, Construct) or node.op is not Op.IF or node.blocks[1] or not node.blocks[0]:
        return False
    exit = node.blocks[0][-1]
    return isinstance(exit, Exit) and exit.op is Op.BREAK and exit.target is loop


def _simulate(code: Block, values: dict[Value, Constant]) -> list[dict[Value, Constant]] | None:
    """Returns the values at the start of each iteration that gets past the test, if the loop ends."""
    passes: list[dict[Value, Constant]] = []
    while len(passes) <= _MOST_PASSES:
        start = dict(values)
        for node in code:
            args = [values[each] for each in node.args]
            if node.op is Op.IF:
                if args[0].bits:
                    return passes
            elif node.op is Op.STORE:
                values[node.args[0]] = args[1]
            elif result := _computed(node, args):
                values[node] = result
            else:
                return None
        passes.append(start)
    return None


def _computed(node: Node, args: Sequence[Constant]) -> Constant | None:
    if node.op is Op.LOAD or node.op is Op.COPY:
        return args[0]
    if node.op in _ON_FLOATS and node.type.kind is Kind.FLOAT and isinstance(node.type, Scalar):
        return constant(node.type, _ON_FLOATS[node.op](*(each.number for each in args)))
    if node.op is Op.CONVERT and isinstance(node.type, Scalar) and args:
        with suppress(OverflowError, ValueError):  # an infinity or a NaN is no integer
            return constant(node.type, args[0].number)
        return None
    return fold(node.op, node.type, args)


def _few(constants: list[Constant]) -> list[Constant]:
    """Shortens a list of constants, and keeps the least and the greatest."""
    ordered, half = sorted(dict.fromkeys(constants), key=lambda each: each.number), _MOST_SAMPLES // 2
    return ordered if len(ordered) <= _MOST_SAMPLES else ordered[:half] + ordered[-half:]
