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


def mirror_builtins(shader: Shader, heights: dict[str, Callable[[Builder], Value | float]]) -> None:
    """Measures the y of each named built-in from the other edge."""

    def load(builder: Builder, node: Node) -> Value | None:
        variable = root(node.args[0])
        if variable.varying.builtin not in heights:
            return None
        parts = builder.components(builder.keep(Node(variable.type, Op.LOAD, [variable], node.origin)))
        parts[1] = builder.op(Op.SUB, heights[variable.varying.builtin](builder), parts[1])
        whole, path = builder.vector(parts), indices(node.args[0])
        return builder.extract(whole, path[0]) if path else whole

    if any(shader.find_builtin(name, Storage.INPUT) for name in heights):
        rewrite(shader, {Op.LOAD: load})


def mirror_fragments(shader: Shader) -> None:
    """For a picture that is stored upside down: everything that tells up from down sees it as in Vulkan."""

    def offset(builder: Builder, node: Node) -> None:
        x, y = builder.components(node.args[1])
        node.args[1] = builder.vector([x, builder.op(Op.NEG, y)])

    def height(builder: Builder) -> Value:
        return builder.load(shader.host_value("framebuffer_height", FLOAT))

    mirror_builtins(shader, {"FragCoord": height, "SamplePosition": lambda _: 1})
    negate = dict.fromkeys((Op.DDY, Op.DDY_FINE, Op.DDY_COARSE), lambda b, node: b.op(Op.NEG, b.keep(node)))
    rewrite(shader, {**negate, Op.INTERPOLATE_AT_OFFSET: offset})
