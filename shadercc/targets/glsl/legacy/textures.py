"""Turns image operations into calls of the old texture functions, which have no offsets, fetches or sizes.

    texelFetch(t, p, 0)        texture2DLodEXT(t, (vec2(p) + 0.5) / vec2(size), 0.0)

The host supplies each size.
"""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Stage
from shadercc.ir.types import FLOAT, INT, Dimension, Value, vector
from shadercc.ir.values import Constant, constant, zero
from shadercc.passes.memory.host_values import about_resource
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect, Requirement
from shadercc.targets.glsl.legacy import features

_DIMENSIONS = {Dimension.D1: "1D", Dimension.D2: "2D", Dimension.D3: "3D", Dimension.CUBE: "Cube"}


def sample_instead(dialect: Dialect) -> Rules:
    """Makes the rules that leave only samples with no offset."""
    return {Op.QUERY_SIZE: _size, Op.FETCH: _fetch, Op.SAMPLE: partial(_add_offset, dialect)}


def _size(builder: Builder, node: Node) -> Value:
    assert isinstance(node, ImageOp)
    size, level = (
        about_resource(builder, "texture_size", node.type, node.args[0]),
        node.operands().get(Role.LOD),
    )
    if level is None or (isinstance(level, Constant) and level.is_zero):
        return size
    count = node.form.size_count
    halved = builder.op(
        Op.SHR, builder.leading(size, count), builder.splat(builder.convert(level, INT), count)
    )
    layers = [builder.extract(size, count)] if node.form.arrayed else []
    return builder.vector([builder.op(Op.MAX, halved, 1), *layers])


def _texels(builder: Builder, node: ImageOp, level: Value) -> Value:
    """Builds the size of a level as floats, without the number of layers."""
    count, operands = node.form.size_count, {Role.IMAGE: builder.access(node.args[0]), Role.LOD: level}
    size = builder.image(Op.QUERY_SIZE, vector(INT, count + node.form.arrayed), operands)
    return builder.convert(builder.leading(size, count), FLOAT)


def _as_float(builder: Builder, value: Value) -> Value:
    if not isinstance(value, Constant):
        return builder.convert(value, FLOAT)
    return builder.vector([constant(FLOAT, each.number) for each in value.components()])


def _fetch(builder: Builder, node: Node) -> Value:
    """Samples the texel's centre, where a filter has no effect."""
    assert isinstance(node, ImageOp)
    operands = node.operands()
    level = operands.get(Role.LOD, zero(INT))
    centre = builder.op(Op.ADD, _as_float(builder, operands[Role.COORDINATE]), 0.5)
    operands[Role.COORDINATE] = builder.op(Op.DIV, centre, _texels(builder, node, level))
    operands[Role.LOD] = _as_float(builder, level)
    if Role.LAYER in operands:
        operands[Role.LAYER] = _as_float(builder, operands[Role.LAYER])
    return builder.image(Op.SAMPLE, node.type, operands)


def _add_offset(dialect: Dialect, builder: Builder, node: Node) -> Value | None:
    assert isinstance(node, ImageOp)
    operands = node.operands()
    offset = operands.pop(Role.OFFSET, None)
    if offset is None:
        return None
    if offset is not zero(offset.type):
        if operands.get(Role.LOD) is not zero(FLOAT):
            cause = f"{dialect.target} can offset a sample only by texels of the first level, which is right "
            cause += "only if no other level is sampled"
            builder.shader.depart(Departure.TEXEL_OFFSETS, node.origin, cause, "give the level 0")
        step = builder.op(Op.DIV, _as_float(builder, offset), _texels(builder, node, zero(INT)))
        operands[Role.COORDINATE] = builder.op(Op.ADD, operands[Role.COORDINATE], step)
    return builder.image(node.op, node.type, operands)


def texture_calls(dialect: Dialect) -> Rules:
    return {
        Op.SAMPLE: partial(_call, dialect),
        Op.GATHER: lambda _, node: dialect.require(needs.GATHER, node.origin),
        Op.QUERY_LOD: lambda _, node: dialect.require(needs.QUERY_LOD, node.origin),
    }


def _call(dialect: Dialect, builder: Builder, node: Node) -> Value:
    assert isinstance(node, ImageOp)
    form, operands = node.form, node.operands()
    if builder.shader.stage is Stage.VERTEX and operands.get(Role.LOD) is zero(FLOAT):
        del operands[Role.LOD]  # a vertex shader samples that level anyway
        return builder.image(node.op, node.type, operands)
    parts = [operands[role] for role in (Role.COORDINATE, Role.LAYER) if role in operands]
    if reference := operands.get(Role.REFERENCE):
        parts += [zero(FLOAT), reference] if form.dimension is Dimension.D1 else [reference]
    for requirement in _requirements(dialect, builder.shader.stage, node):
        dialect.require(requirement, node.origin)
    levels = [operands[role] for role in (Role.LOD, Role.DDX, Role.DDY, Role.BIAS) if role in operands]
    function = Intrinsic(_name(dialect, builder.shader.stage, node), Effect.CONVERGENT)
    args = [node.args[0], builder.vector(parts), *levels]
    if reference and not dialect.is_es:  # it gives the result as a colour
        return builder.extract(builder.intrinsic(function, vector(FLOAT, 4), args), 0)
    return builder.intrinsic(function, node.type, args)


def _needs_lod_extension(stage: Stage, node: ImageOp) -> bool:
    return Role.DDX in node.roles or (Role.LOD in node.roles and stage is Stage.FRAGMENT)


def _requirements(dialect: Dialect, stage: Stage, node: ImageOp) -> list[Requirement]:
    form, roles = node.form, set(node.roles)
    compares, is_3d = Role.REFERENCE in roles, form.dimension is Dimension.D3
    is_extended = _needs_lod_extension(stage, node)
    has_level = not roles.isdisjoint((Role.LOD, Role.DDX, Role.BIAS))
    lacking = ""
    if compares and (is_3d or form.dimension is Dimension.CUBE):
        lacking = "a depth comparison on this kind of texture"
    elif compares and has_level and (dialect.is_es or form.arrayed):
        lacking = "a depth comparison with a level, a bias or gradients"
    elif is_extended and (form.arrayed or (is_3d and dialect.is_es)):
        lacking = "a level or gradients on this kind of texture"
    if lacking:
        raise features.refuse_as_too_old(dialect, node.origin, lacking)
    needed = {
        needs.LOD_CLAMP: Role.MIN_LOD in roles,
        features.TEXTURE_3D: is_3d,
        features.SHADOW_SAMPLERS: compares,
        features.TEXTURE_ARRAYS: form.arrayed,
        features.TEXTURE_LOD: is_extended,
    }
    return [requirement for requirement, is_needed in needed.items() if is_needed]


def _name(dialect: Dialect, stage: Stage, node: ImageOp) -> str:
    compares = Role.REFERENCE in node.roles
    name = (
        ("shadow" if compares else "texture") + _DIMENSIONS[node.form.dimension] + "Array" * node.form.arrayed
    )
    name += "Lod" * (Role.LOD in node.roles) + "Grad" * (Role.DDX in node.roles)
    if dialect.is_es:
        return name + "EXT" * (compares or _needs_lod_extension(stage, node))
    return name + "ARB" * (Role.DDX in node.roles)
