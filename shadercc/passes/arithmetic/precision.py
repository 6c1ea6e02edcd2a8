"""Gives each operation operands of its own precision.

SPIR-V marks each operation; GLSL takes an operation's precision from its operands.

    mediump float a, b;  /* unmarked */ a * b        highp float wide = a;  wide * b
    highp float a;  /* relaxed */ a * a              mediump float narrow = a;  narrow * narrow
"""

from collections.abc import Collection
from enum import IntEnum

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Node, is_place
from shadercc.ir.ops import ATOMICS, COMPARISONS, IMAGE_OPS, INTERPOLATIONS, PLACES, SUBGROUP_OPS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, HALF, VOID, Matrix, Struct, Type, Value, innermost
from shadercc.ir.values import Constant, constant

_MOVES = COMPARISONS | {Op.CONSTRUCT, Op.EXTRACT, Op.SWIZZLE, Op.SELECT}
# How many leading operands decide the precision, where not all do.
_DECIDING = {
    **dict.fromkeys(
        {Op.SHL, Op.SHR, Op.BIT_EXTRACT, Op.EXTRACT, Op.LDEXP, Op.FREXP, Op.MODF, *SUBGROUP_OPS}, 1
    ),
    **dict.fromkeys((Op.BIT_INSERT, Op.MUL_EXTENDED), 2),
}
_FROM_FIRST = IMAGE_OPS | ATOMICS | INTERPOLATIONS | {Op.LOAD}
_DECLARED = PLACES | {Op.CALL, Op.COPY, Op.ARRAY_LENGTH, Op.RAY_QUERY_GET, Op.RAY_QUERY_PROCEED}


class _Precision(IntEnum):
    NONE = 0  # a literal or a boolean, which takes that of its neighbours
    MEDIUM = 1
    HIGH = 2


def keep_precision(shader: Shader, narrow_results: Collection[Op]) -> None:
    """Widens and narrows operands where needed.

    `narrow_results` are the operations that the target declares at less than full precision.
    """
    has_narrow_values = shader.has_relaxed_precision or any(each.relaxed for each in shader.globals)
    for function in (
        shader.functions if has_narrow_values or not shader.ops.isdisjoint(narrow_results) else ()
    ):
        _Fitter(shader, narrow_results).block(function.body)


def has_precision(type: Type) -> bool:
    return innermost(type).width == 32


def _is_float_arithmetic(node: Node) -> bool:
    is_on_floats = all(each.type.scalar is FLOAT and not is_place(each) for each in (node, *node.args))
    return is_on_floats and node.op not in _MOVES and not any(isinstance(e.type, Matrix) for e in node.args)


class _Fitter:
    def __init__(self, shader: Shader, narrow_results: Collection[Op]) -> None:
        self._builder = Builder(shader, [])
        self._narrow_results = narrow_results
        self._least: dict[Value, _Precision] = {}  # whether the node is inlined or gets a temporary
        self._widened: dict[Value, Value] = {}
        self._narrowed: dict[tuple[int, Value], Value] = {}  # by block

    def block(self, block: Block) -> None:
        builder, nodes = self._builder, block[:]
        block.clear()
        with builder.inside(block):
            for node in nodes:
                if self._widened:
                    node.args = [self._widened.get(arg, arg) for arg in node.args]
                if isinstance(node, Construct):
                    for inner in node.blocks:
                        self.block(inner)
                elif node.type is not VOID or node.op is Op.MUL_EXTENDED:
                    least = self._compute(node)
                    self._least[node] = min(least, _Precision.MEDIUM) if node.relaxed else least
                block.append(node)
                if node.op in self._narrow_results:
                    self._widened[node] = builder.op(Op.COPY, node)

    def _of(self, value: Value) -> _Precision:
        if isinstance(value, Constant) or not (has_precision(value.type) or value.relaxed):
            return _Precision.NONE
        return self._least.get(value, _Precision.MEDIUM if value.relaxed else _Precision.HIGH)

    def _compute(self, node: Node) -> _Precision:
        is_on_place = node.op is Op.INTRINSIC and bool(node.args) and is_place(node.args[0])
        if node.op in _FROM_FIRST or is_on_place:
            return _Precision.MEDIUM if node.args[0].relaxed else _Precision.HIGH
        if node.op in _DECLARED or isinstance(node.type, Struct) or not node.args:
            return _Precision.HIGH
        first = node.args[0].type
        if isinstance(first, Struct) and isinstance(node.args[-1], Constant):
            return _Precision.MEDIUM if first.members[node.args[-1].bits].relaxed else _Precision.HIGH
        deciding = node.args[: _DECIDING.get(node.op)]
        best = max(map(self._of, deciding))
        if best is _Precision.HIGH and node.relaxed and _is_float_arithmetic(node):
            self._builder.origin = node.origin
            node.args = [self._narrow(arg) if self._of(arg) is best else arg for arg in node.args]
            return _Precision.MEDIUM
        if best is _Precision.HIGH or node.relaxed:
            return best
        if node.op in _MOVES and all(self._fits_medium(arg) for arg in deciding):
            return best
        self._builder.origin = node.origin
        narrow = {arg: None for arg in node.args if self._of(arg) is _Precision.MEDIUM}
        wide: dict[Value, Value] = {arg: self._builder.op(Op.COPY, arg) for arg in narrow}
        node.args = [wide.get(arg, arg) for arg in node.args]
        return _Precision.HIGH if best else _Precision.NONE

    def _narrow(self, value: Value) -> Value:
        key = id(self._builder.block), value
        if key not in self._narrowed:
            copy = self._narrowed[key] = self._builder.op(Op.COPY, value)
            copy.relaxed = True
        return self._narrowed[key]

    def _fits_medium(self, value: Value) -> bool:
        if not isinstance(value, Constant):
            return self._of(value) is _Precision.MEDIUM or not has_precision(value.type)
        if value.parts:
            return all(map(self._fits_medium, value.parts))
        if value.is_zero:
            return True
        return abs(value.number) < 2**14 and (
            value.type.is_integer or constant(HALF, value.number).number == value.number
        )
