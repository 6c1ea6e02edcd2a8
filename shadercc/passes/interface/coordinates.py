"""Fix-ups between Vulkan's coordinate conventions and a target's."""

from collections.abc import Callable
from functools import reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_end, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import FLOAT, INT, Value
from shadercc.ir.values import Storage, Variable, composite, constant


def fix_clip_space(shader: Shader, flip_y: bool, depth_from_minus_one: bool) -> None:
    """Adjusts the position in the last stage before the rasteriser.

    A stage that is built alone counts as that.
    """
    position = shader.find_builtin("Position", Storage.OUTPUT)
    is_last = shader.is_last and shader.stage is not Stage.TESSELLATION_CONTROL
    if position is None or not is_last or not (flip_y or depth_from_minus_one):
        return
    if shader.stage is Stage.MESH:
        _flip_at_each_access(shader, position, depth_from_minus_one)
        return

    def fix(builder: Builder) -> None:
        def component(index: int) -> Value:
            return builder.load(builder.access(position, index))

        if flip_y:
            y = builder.op(Op.NEG, component(1))
            builder.store(builder.access(position, 1), y)
        if depth_from_minus_one:
            z = builder.op(Op.SUB, builder.op(Op.MUL, component(2), 2), component(3))
            builder.store(builder.access(position, 2), z)

    def before_emitting(builder: Builder, node: Node) -> None:
        if node.args[0] is constant(INT, position.varying.stream or 0):
            fix(builder)

    if shader.stage is Stage.GEOMETRY:
        rewrite(shader, {Op.EMIT_VERTEX: before_emitting})
    else:
        at_end(shader, fix)


def _flip_at_each_access(shader: Shader, positions: Variable, depth_from_minus_one: bool) -> None:
    """Flips at each store and load, since any invocation may write any part of any vertex."""
    if depth_from_minus_one:
        raise unsupported(positions.origin, "'remap_depth' cannot be applied to a mesh shader")

    def flipped(builder: Builder, place: Value, value: Value) -> Value:
        signs: Value = composite(positions.type.element, [constant(FLOAT, each) for each in (1, -1, 1, 1)])
        return builder.op(Op.MUL, value, reduce(builder.extract, indices(place)[1:], signs))

    def store(builder: Builder, node: Node) -> None:
        if root(node.args[0]) is positions:
            node.args[1] = flipped(builder, *node.args)

    def load(builder: Builder, node: Node) -> Value | None:
        return flipped(builder, node.args[0], builder.keep(node)) if root(node.args[0]) is positions else None

    rewrite(shader, {Op.STORE: store, Op.LOAD: load})


def adjust_builtin(
    shader: Shader, name: str, component: int, adjust: Callable[[Builder, Value], Value]
) -> None:
    """Changes one component of a built-in input, wherever that is read."""

    def load(builder: Builder, node: Node) -> Value | None:
        variable = root(node.args[0])
        if variable.varying.builtin != name:
            return None
        parts = builder.components(builder.keep(Node(variable.type, Op.LOAD, [variable], node.origin)))
        parts[component] = adjust(builder, parts[component])
        whole, path = builder.vector(parts), indices(node.args[0])
        return builder.extract(whole, path[0]) if path else whole

    if shader.find_builtin(name, Storage.INPUT):
        rewrite(shader, {Op.LOAD: load})


def mirror_unit_square(shader: Shader, name: str) -> None:
    """Measures the y of a built-in that runs from 0 to 1 from the other edge."""
    adjust_builtin(shader, name, 1, lambda builder, y: builder.op(Op.SUB, 1, y))


def mirror_fragments(shader: Shader) -> None:
    """Mirrors all that tells up from down, so that a picture stored upside down is seen as in Vulkan."""

    def offset(builder: Builder, node: Node) -> None:
        x, y = builder.components(node.args[1])
        node.args[1] = builder.vector([x, builder.op(Op.NEG, y)])

    def from_other_edge(builder: Builder, y: Value) -> Value:
        return builder.op(Op.SUB, builder.load(shader.host_value("framebuffer_height", FLOAT)), y)

    adjust_builtin(shader, "FragCoord", 1, from_other_edge)
    mirror_unit_square(shader, "SamplePosition")
    negate = dict.fromkeys((Op.DDY, Op.DDY_FINE, Op.DDY_COARSE), lambda b, node: b.op(Op.NEG, b.keep(node)))
    rewrite(shader, {**negate, Op.INTERPOLATE_AT_OFFSET: offset})
