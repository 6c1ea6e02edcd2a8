"""Built-ins in a shader that runs for each sample. In Vulkan they are the sample's; elsewhere the pixel's.

gl_SampleMaskIn[0]        sample_mask & (1 << sample_id)
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Swizzle, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import UINT, VOID, Value
from shadercc.ir.values import Constant, Storage, Variable, constant


def runs_per_sample(shader: Shader) -> bool:
    varyings = (each.varying for each in shader.variables(Storage.INPUT))
    asks = (each.sampling == "sample" or each.builtin in ("SampleId", "SamplePosition") for each in varyings)
    return shader.stage is Stage.FRAGMENT and any(asks)


def own_sample(builder: Builder) -> Value:
    return builder.unsigned(builder.load(builder.shader.builtin_input("SampleId", UINT)))


def mask_own_sample(shader: Shader) -> None:
    """Limits the sample mask to the current sample. Expects the mask as one unsigned integer."""
    mask = shader.find_builtin("SampleMask", Storage.INPUT)

    def load(builder: Builder, node: Node) -> Value | None:
        if root(node.args[0]) is not mask:
            return None
        return builder.op(
            Op.BIT_AND, builder.keep(node), builder.op(Op.SHL, constant(UINT, 1), own_sample(builder))
        )

    if mask and runs_per_sample(shader):
        rewrite(shader, {Op.LOAD: load})


def keep_sample_rate(shader: Shader, can_qualify_position: bool = False) -> None:
    """Declares SampleId where an input asks for per-sample shading, but cannot say so on the target.

    In GLSL, for one, `flat sample` means only `flat`.
    """
    asking = (each.varying for each in shader.variables(Storage.INPUT) if each.varying.sampling == "sample")
    is_lost = (each.interpolation == "flat" or (each.builtin and not can_qualify_position) for each in asking)
    if shader.stage is Stage.FRAGMENT and any(is_lost):
        shader.builtin_input("SampleId", UINT)


def use_sample_id(shader: Shader, skips_hlsl_sources: bool = False) -> None:
    """Makes the shader depend on a SampleId that is there only to ask for per-sample shading.

    FXC and Mesa drop one that is unused, and then run the shader once for each pixel.
    """
    number = shader.find_builtin("SampleId", Storage.INPUT)
    if not number or (skips_hlsl_sources and shader.hlsl) or _is_used(shader, number):
        return
    with at_start(shader) as builder:
        # No square is 2, even if it wraps.
        never = builder.helper(
            "never_true", lambda x: builder.test(Op.EQ, builder.op(Op.MUL, x, x), 2), own_sample(builder)
        )
        with builder.when(never):
            builder.emit(Op.DEMOTE, VOID)


def _is_used(shader: Shader, number: Variable) -> bool:
    """Whether a value goes anywhere but into variables that nothing uses."""
    holders: set[Value] = {number}
    known = 0
    while len(holders) > known:
        known = len(holders)
        for node in shader.nodes():
            if node.op is Op.STORE:
                if node.args[1] in holders:
                    if root(node.args[0]).storage not in (Storage.LOCAL, Storage.PRIVATE):
                        return True
                    holders.add(root(node.args[0]))
            elif not holders.isdisjoint(node.args):
                if node.op not in (Op.LOAD, Op.ACCESS, Op.BITCAST, Op.CONVERT):
                    return True
                holders.add(node)
    return False


def use_of_sample_position(shader: Shader) -> Node | None:
    """Finds a use of the fragment's position that can tell a sample from the centre of its pixel."""
    position = shader.find_builtin("FragCoord", Storage.INPUT)
    parts: dict[Value, tuple[int, ...]] = {}  # the components of the position that each value holds

    def picked(components: tuple[int, ...], path: list[Value]) -> tuple[int, ...]:
        return (components[path[0].bits],) if path and isinstance(path[0], Constant) else components

    for node in shader.nodes() if position else ():
        if node.op is Op.LOAD and root(node.args[0]) is position:
            parts[node] = picked((0, 1, 2, 3), indices(node.args[0]))
        elif not parts.keys().isdisjoint(node.args):
            held = parts.get(node.args[0], ())
            is_rounded = node.op in (Op.FLOOR, Op.TRUNC) or (node.op is Op.CONVERT and node.type.is_integer)
            if isinstance(node, Swizzle):
                parts[node] = tuple(held[each] for each in node.components)
            elif node.op is Op.EXTRACT:
                parts[node] = picked(held, node.args[1:])
            elif not is_rounded or max(held) > 1:
                return node
    return None
