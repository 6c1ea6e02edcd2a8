"""Finds the relaxed values that stay at 32 bits, since 16 would spoil the picture.

Many ES sources make everything `mediump`, and have only ever run on drivers that ignore that. Relaxed
precision allows 16 bits but never requires them, so keeping a value wide is always right.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from shadercc.ir.nodes import Call, Construct, Exit, Function, ImageOp, Loop, Node, Role, is_place, root, walk
from shadercc.ir.ops import DERIVATIVES, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Kind, Value
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, Storage, Variable

Carrier = Value | Function  # a function stands for its result
_Edges = Mapping[Carrier, list[Carrier]]

MOVES = frozenset({Op.CONSTRUCT, Op.EXTRACT, Op.SWIZZLE, Op.SELECT, Op.COPY, Op.TRANSPOSE})
_ROUNDINGS = frozenset({Op.FLOOR, Op.CEIL, Op.TRUNC, Op.ROUND, Op.ROUND_EVEN})
# Their results depend on the low digits of an operand, however large it is.
PERIODIC = _ROUNDINGS | {Op.SIN, Op.COS, Op.TAN, Op.FRACT, Op.MOD, Op.REM}
_CARRIES = MOVES | {Op.LOAD, Op.CALL, Op.NEG, Op.ADD, Op.SUB}
_CARRIES_POSITIONS = _CARRIES | {Op.MATMUL}
_CARRIES_EXTREMES = _CARRIES | {Op.MIN, Op.MAX, Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.CLAMP}
_LEAST_HALF, _GREATEST_HALF = 2**-14, 65504


def needing_full_precision(shader: Shader, has_narrow_masks: bool) -> set[Carrier]:
    """An HLSL source asks for each `min16float` by name, so only values that exceed a half overrule it."""
    flow = _Flow(shader)
    counts = (e for e in flow.users if isinstance(e, Node) and e.op in _ROUNDINGS and not shader.hlsl)
    starts = (*filter(_exceeds_half, flow.users), *counts)
    extremes = _reached(starts, flow.users, _carrying(_CARRIES_EXTREMES))
    found = extremes | {user for each in extremes for user in flow.users.get(each, ())}
    if not has_narrow_masks:
        masks = [each for each in flow.sources if _is_mask(each, flow.sources[each])]
        found |= _reached(masks, flow.users, _carrying(_CARRIES_EXTREMES | {Op.MUL, Op.DOT, Op.ABS}))
    if shader.hlsl:
        return found
    given = [each for each in shader.globals if each.storage in READ_ONLY_STORAGES | {Storage.STORAGE_BUFFER}]
    positions = _reached(given, flow.users, _carrying(_CARRIES_POSITIONS))
    measures = (each for each in flow.measures if not positions.isdisjoint(each.args))
    found |= _reached(measures, flow.sources, positions.__contains__)
    return found | _reached(flow.exact, flow.sources, lambda _: True)


class _Flow:
    """Which values each value is computed from. A variable stands for all that is ever stored in it."""

    def __init__(self, shader: Shader) -> None:
        self.sources: dict[Carrier, list[Carrier]] = defaultdict(list)
        self.users: dict[Carrier, list[Carrier]] = defaultdict(list)
        self.measures: list[Node] = []  # lengths and directions, whose squares overflow early
        # Any output before the fragment stage may be a position or a texture coordinate.
        is_fragment, outputs = shader.stage is Stage.FRAGMENT, shader.variables(Storage.OUTPUT)
        self.exact: list[Carrier] = [each for each in outputs if each.varying.builtin or not is_fragment]
        for variable in shader.globals:
            self._link(variable, filter(None, [variable.initializer]))
        for function in shader.functions:
            for node in walk(function.body):
                self._note(node, function)

    def _link(self, user: Carrier, sources: Iterable[Carrier]) -> None:
        for source in sources:
            self.sources[user].append(source)
            self.users[source].append(user)

    def _note(self, node: Node, function: Function) -> None:
        operands = [root(each) if is_place(each) else each for each in node.args]
        if isinstance(node, ImageOp):
            self.exact += (each for role, each in node.operands().items() if role is not Role.VALUE)
        elif isinstance(node, Call):
            self._link(node, [node.function])
            for parameter, operand in zip(node.function.parameters, operands, strict=True):
                self._link(parameter, [operand])
                self._link(operand, [parameter] * isinstance(parameter, Variable))
        elif isinstance(node, Construct):
            self.exact += operands * _leaves_loop(node)  # a counter that stops growing would never end it
        elif node.op is Op.STORE:
            self._link(operands[0], operands[1:])
        elif node.op is Op.RETURN:
            self._link(function, operands)
        elif node.op is not Op.ACCESS:
            self._link(node, operands[node.op is Op.SELECT :])
            self.exact += [node] * _needs_low_digits(node)
            self.measures += [node] * _is_measure(node)


def _leaves_loop(node: Construct) -> bool:
    exits = (block[-1] for block in node.blocks if block)
    return any(isinstance(e, Exit) and e.op is Op.BREAK and isinstance(e.target, Loop) for e in exits)


def _needs_low_digits(node: Node) -> bool:
    is_rounded = node.op is Op.CONVERT and node.type.is_integer
    return is_rounded or node.op in PERIODIC or node.op in DERIVATIVES or node.op is Op.MODF


def _is_mask(value: Carrier, sources: list[Carrier]) -> bool:
    """Whether a condition may choose it among constants, as in `step`."""
    if isinstance(value, Node):
        return value.op in (Op.STEP, Op.SIGN, Op.SELECT) or (
            value.op is Op.CONVERT and value.type.kind is Kind.FLOAT
        )
    return len({each for each in sources if isinstance(each, Constant)}) > 1


def _is_measure(node: Node) -> bool:
    if node.op is not Op.DOT:
        return node.op in (Op.LENGTH, Op.DISTANCE, Op.NORMALIZE)
    first, second = (e.args[0] if isinstance(e, Node) and e.op is Op.LOAD else e for e in node.args)
    return first is second


def _exceeds_half(value: Carrier) -> bool:
    """A half can count pixels only up to 2,048."""
    if isinstance(value, Variable):
        return value.varying.builtin == "FragCoord"
    if not isinstance(value, Constant) or value.is_zero:
        return False
    if value.parts:
        return any(map(_exceeds_half, value.parts))
    size = abs(value.number)
    return value.type.kind is Kind.FLOAT and size != 0 and not _LEAST_HALF <= size <= _GREATEST_HALF


def _carrying(ops: frozenset[Op]) -> Callable[[Carrier], bool]:
    return lambda each: not isinstance(each, Node) or each.op in ops


def _reached(starts: Iterable[Carrier], edges: _Edges, is_entered: Callable[[Carrier], bool]) -> set[Carrier]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for each in edges.get(waiting.pop(), ()):
            if each not in found and is_entered(each):
                found.add(each)
                waiting.append(each)
    return found
