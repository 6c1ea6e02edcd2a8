"""Does by hand what a target's texture functions have no operand or form for."""

from collections.abc import Callable, Collection

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, is_place, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, FLOAT, INT, Dimension, Value, vector
from shadercc.ir.values import constant, zero
from shadercc.passes.memory.host_values import about_resource

_GATHERED_CENTRES = ((0.5, 1.5), (1.5, 1.5), (1.5, 0.5), (0.5, 0.5))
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


def _round_layer(builder: Builder, node: Node) -> Value | None:
    assert isinstance(node, ImageOp)
    operands = node.operands()
    if operands.get(Role.LAYER, node.args[0]).type is not FLOAT:
        return None
    count = node.form.size_count
    size = builder.image(Op.QUERY_SIZE, vector(INT, count + 1), {Role.IMAGE: builder.access(node.args[0])})

    def nearest(layer: Value, layers: Value) -> Value:
        last = builder.convert(builder.op(Op.SUB, layers, 1), FLOAT)
        return builder.convert(builder.op(Op.CLAMP, builder.op(Op.ROUND_EVEN, layer), 0, last), INT)

    operands[Role.LAYER] = builder.helper(
        "nearest_layer", nearest, operands[Role.LAYER], builder.extract(size, count)
    )
    return builder.image(node.op, node.type, operands)


INTEGER_LAYERS: Rules = {Op.SAMPLE: _round_layer, Op.GATHER: _round_layer}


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


def _gather_by_samples(builder: Builder, node: Node) -> Value | None:
    """Samples the centres of the four texels, where a filter has no effect and wrapping still has."""
    assert isinstance(node, ImageOp)
    form, operands = node.form, node.operands()
    if form.dimension is not Dimension.D2 or not {Role.BIAS, Role.LOD, Role.MIN_LOD}.isdisjoint(operands):
        return None
    sizes = {Role.IMAGE: builder.access(node.args[0]), Role.LOD: zero(INT)}
    size = builder.leading(builder.image(Op.QUERY_SIZE, vector(INT, 2 + form.arrayed), sizes), 2)
    size = builder.convert(size, FLOAT)
    first = builder.op(Op.FLOOR, builder.op(Op.SUB, builder.op(Op.MUL, operands[Role.COORDINATE], size), 0.5))
    if offset := operands.pop(Role.OFFSET, None):
        first = builder.op(Op.ADD, first, builder.convert(offset, FLOAT))
    component, texels = operands.pop(Role.COMPONENT, None), []
    for corner in _GATHERED_CENTRES:
        centre = builder.op(Op.ADD, first, builder.vector([constant(FLOAT, each) for each in corner]))
        own = {role: builder.access(value) if is_place(value) else value for role, value in operands.items()}
        own |= {Role.COORDINATE: builder.op(Op.DIV, centre, size), Role.LOD: zero(FLOAT)}
        texel = builder.image(Op.SAMPLE, node.type if component else node.type.scalar, own)
        texels.append(builder.extract(texel, component or 0))
    return builder.vector(texels)


GATHER_BY_SAMPLES: Rules = {Op.GATHER: _gather_by_samples}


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
        supplies = "texture_levels" if node.op is Op.QUERY_LEVELS else "texture_samples"
        return about_resource(builder, supplies, INT, node.args[0])

    return dict.fromkeys(queries, ask)
