"""Does by hand what a target's texture functions have no operand or form for."""

from collections.abc import Callable, Collection

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, is_place, root, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, INT, with_innermost
from shadercc.ir.values import Value, constant, zero

_ALL_RESIDENT = "this target has no sparse residency feedback, so every texel counts as resident"


def divide_projections(when: Callable[[ImageOp], bool]) -> Rules:
    """`textureProj(t, vec3(uv, q))` becomes `texture(t, uv / q)`. The depth reference is divided too."""

    def divide(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or Role.DIVISOR not in node.roles or not when(node):
            return None
        operands = node.operands()
        divisor = operands.pop(Role.DIVISOR)
        for role in (Role.COORDINATE, Role.REFERENCE):
            if value := operands.get(role):
                operands[role] = builder.op(Op.DIV, value, builder.splat(divisor, value.type.count))
        return builder.image(node.op, node.type, operands)

    return {Op.SAMPLE: divide}


def _add_offset(builder: Builder, node: Node) -> Value | None:
    if not isinstance(node, ImageOp) or Role.OFFSET not in node.roles:
        return None
    operands = node.operands()
    operands[Role.COORDINATE] = builder.op(Op.ADD, operands[Role.COORDINATE], operands.pop(Role.OFFSET))
    return builder.image(node.op, node.type, operands)


ADD_FETCH_OFFSETS: Rules = {Op.FETCH: _add_offset, Op.READ: _add_offset}


def _gather_each(builder: Builder, node: Node) -> Value | None:
    if not isinstance(node, ImageOp) or Role.OFFSETS not in node.roles:
        return None
    if Role.RESIDENCY in node.roles:
        raise unsupported(node.origin, "this target has no sparse gather with four offsets")
    operands, texels = node.operands(), []
    for offset in builder.components(operands.pop(Role.OFFSETS)):
        own = {role: builder.access(value) if is_place(value) else value for role, value in operands.items()}
        # The last of the four gathered texels is the one at the offset itself.
        texels.append(builder.extract(builder.image(Op.GATHER, node.type, own | {Role.OFFSET: offset}), 3))
    return builder.vector(texels)


GATHER_OFFSETS_SEPARATELY: Rules = {Op.GATHER: _gather_each}


def _without_residency(builder: Builder, node: Node) -> Value | None:
    if not isinstance(node, ImageOp) or Role.RESIDENCY not in node.roles:
        return None
    builder.shader.warn(node.origin, _ALL_RESIDENT)
    operands = node.operands()
    builder.store(operands.pop(Role.RESIDENCY), zero(INT))
    return builder.image(node.op, node.type, operands)


ASSUME_RESIDENT: Rules = {
    **dict.fromkeys((Op.SAMPLE, Op.GATHER, Op.FETCH, Op.READ), _without_residency),
    Op.RESIDENT: lambda _, __: constant(BOOL, 1),
}


def ask_host(queries: Collection[Op]) -> Rules:
    """Takes a texture's number of levels or samples from a value that the host supplies."""

    def ask(builder: Builder, node: Node) -> Value:
        texture = root(node.args[0])
        supplies = "texture_levels" if node.op is Op.QUERY_LEVELS else "texture_samples"
        counts = builder.shader.host_value(supplies, with_innermost(texture.type, INT), texture.resource)
        return builder.load(builder.access(counts, *indices(node.args[0])))

    return dict.fromkeys(queries, ask)
