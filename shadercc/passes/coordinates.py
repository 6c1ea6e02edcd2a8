"""Fix-ups between Vulkan's coordinate conventions and a target's."""

from collections.abc import Callable

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_end, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT
from shadercc.ir.values import Storage, Value


def fix_clip_space(shader: Shader, flip_y: bool, depth_from_minus_one: bool) -> None:
    position = shader.find_builtin("Position", Storage.OUTPUT)
    if position is None or not (flip_y or depth_from_minus_one):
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

    at_end(shader, fix)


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
    """For a picture that is stored upside down: everything that tells up from down sees it as in Vulkan."""

    def offset(builder: Builder, node: Node) -> None:
        x, y = builder.components(node.args[1])
        node.args[1] = builder.vector([x, builder.op(Op.NEG, y)])

    def from_other_edge(builder: Builder, y: Value) -> Value:
        return builder.op(Op.SUB, builder.load(shader.host_value("framebuffer_height", FLOAT)), y)

    adjust_builtin(shader, "FragCoord", 1, from_other_edge)
    mirror_unit_square(shader, "SamplePosition")
    negate = dict.fromkeys((Op.DDY, Op.DDY_FINE, Op.DDY_COARSE), lambda b, node: b.op(Op.NEG, b.keep(node)))
    rewrite(shader, {**negate, Op.INTERPOLATE_AT_OFFSET: offset})
