"""Indexes only by constants and loop indices, which is all that ES 1.00 promises.

    v[k]            k == 2 ? v.z : k == 1 ? v.y : v.x
    a[k] = x;       for (int i = 0; i < 16; i++) { if (i == k) { a[i] = x; } }

A vertex shader may give any index to a uniform array.
"""

from collections import Counter
from collections.abc import Callable

from shadercc.ir.builder import Builder, as_index, part_type
from shadercc.ir.nodes import Block, Construct, Node, is_place, root, unsupported, walk
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import VOID, Array, Scalar, Value, Vector
from shadercc.ir.values import Constant, Storage, Variable, zero
from shadercc.targets.glsl.legacy.for_loops import counting, is_loop_index

_MOST_SELECTS = 4
_DEEPEST_INDEX = 6  # `inline_values` gives no temporary to an expression of this depth
_ARITHMETIC = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.CONVERT, Op.COPY})


class _Expressions:
    """Recognises and copies arithmetic on constants and loop indices, also through a variable set once."""

    def __init__(self, shader: Shader) -> None:
        self._stored: dict[Value, Value] = {}  # what a load is sure to give
        for function in shader.functions:
            users = (each for each in walk(function.body) if each.op is not Op.LOAD)
            writes = Counter(root(arg) for each in users for arg in each.args if is_place(arg))
            self._follow(function.body, writes, {})

    def _follow(self, block: Block, writes: Counter[Variable], held: dict[Value, Value]) -> None:
        for node in block:
            if node.op is Op.LOAD and node.args[0] in held:
                self._stored[node] = held[node.args[0]]
            elif node.op is Op.STORE and isinstance(variable := node.args[0], Variable):
                if variable.storage is Storage.LOCAL and writes[variable] == 1:
                    held[variable] = node.args[1]
            elif isinstance(node, Construct):
                for inner in node.blocks:
                    self._follow(inner, writes, dict(held))

    def is_allowed(self, value: Value, depth: int = 0) -> bool:
        if not isinstance(value, Node):
            return isinstance(value, Constant)
        if value in self._stored or value.op is Op.COPY:
            return self.is_allowed(self._stored.get(value, value.args[0]), depth)
        if value.op is Op.LOAD:
            return is_loop_index(value.args[0])
        is_arithmetic = value.op in _ARITHMETIC and isinstance(value.type, Scalar) and depth < _DEEPEST_INDEX
        return is_arithmetic and all(self.is_allowed(each, depth + 1) for each in value.args)

    def varies(self, value: Value) -> bool:
        """Returns whether an allowed index has a loop index in it."""
        if value in self._stored:
            return self.varies(self._stored[value])
        return is_loop_index(value) or (isinstance(value, Node) and any(map(self.varies, value.args)))

    def copy(self, builder: Builder, value: Value) -> Value:
        if not isinstance(value, Node):
            return value
        if value in self._stored or value.op is Op.COPY:
            return self.copy(builder, self._stored.get(value, value.args[0]))
        return builder.keep(
            Node(value.type, value.op, [self.copy(builder, e) for e in value.args], value.origin)
        )


def _is_index_expression(expressions: _Expressions, index: Value) -> bool:
    """One of constants alone does not count, since a compiler rejects it if it is out of range."""
    return isinstance(index, Constant) or (expressions.is_allowed(index) and expressions.varies(index))


def lower_indices(shader: Shader) -> None:
    expressions = _Expressions(shader)

    def first_forbidden(node: Value) -> int | None:
        """Returns the position of the first such index among the operands of an access or an extraction."""
        if not isinstance(node, Node):
            return None
        whole = node.args[0]
        is_uniform = isinstance(whole, Variable) and whole.storage in (Storage.UNIFORM, Storage.HOST)
        start = 1 + (is_uniform and shader.stage is Stage.VERTEX and isinstance(whole.type, Array))
        return next(
            (
                at
                for at in range(start, len(node.args))
                if not _is_index_expression(expressions, node.args[at])
            ),
            None,
        )

    def access(builder: Builder, node: Node) -> Value | None:
        place = node.args[0]
        at = first_forbidden(place)
        if at is None or not isinstance(place, Node):
            return None
        type, path = place.args[0].type, place.args[1:]
        for index in path[: at - 1]:
            type = part_type(type, index)

        def with_index(index: Value) -> Value:
            element = builder.access(place.args[0], *path[: at - 1], index, *path[at:])
            return builder.load(element) if node.op is Op.LOAD else builder.store(element, node.args[1])

        return _chosen(builder, node, path[at - 1], type.count, with_index)

    def extract(builder: Builder, node: Node) -> Value | None:
        whole, index = node.args
        if first_forbidden(node) is None:
            return None
        return _chosen(builder, node, index, whole.type.count, lambda each: builder.extract(whole, each))

    def call(_: Builder, node: Node) -> None:
        if any(is_place(each) and first_forbidden(each) is not None for each in node.args):
            raise unsupported(node.origin, "this target cannot pass an element that is chosen at run time")

    rewrite(shader, {Op.LOAD: access, Op.STORE: access, Op.EXTRACT: extract, Op.CALL: call})


def _chosen(
    builder: Builder, node: Node, index: Value, count: int, with_index: Callable[[Value], Value]
) -> Value:
    if count <= _MOST_SELECTS and isinstance(node.type, Scalar | Vector):
        value = with_index(as_index(0))
        for number in range(1, count):
            value = builder.select(builder.test(Op.EQ, index, number), with_index(as_index(number)), value)
            value.relaxed = node.relaxed
        return value
    result = builder.local(node.type, "element")
    result.relaxed = node.relaxed
    if node.type is not VOID:
        builder.store(result, zero(node.type))
    with (
        counting(builder, count) as (_, counter),
        builder.when(builder.test(Op.EQ, builder.load(counter), index)),
    ):
        value = with_index(builder.load(counter))
        if node.type is not VOID:
            builder.store(result, value)
    return NOTHING if node.type is VOID else builder.load(result)


def write_out_indices(shader: Shader) -> None:
    """Gives each use its own copy of an index, so that none gets a temporary. It precedes `inline_values`."""
    expressions = _Expressions(shader)

    def write_out(builder: Builder, node: Node) -> None:
        for at, index in enumerate(node.args[1:], 1):
            if isinstance(index, Node) and _is_index_expression(expressions, index):
                node.args[at] = expressions.copy(builder, index)

    rewrite(shader, {Op.ACCESS: write_out, Op.EXTRACT: write_out})
