"""Turns image operations into calls of WGSL's texture functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, UINT, VOID, vector
from shadercc.ir.values import Constant, Value, zero
from shadercc.targets.wgsl.refusal import refuse

_POSITION = (Role.IMAGE, Role.SAMPLER, Role.COORDINATE, Role.LAYER)
_LEVELS = {Role.LOD: "Level", Role.BIAS: "Bias", Role.DDX: "Grad"}


def _operands(node: ImageOp, *roles: Role) -> list[Value]:
    """In this order. An operand that the function has no place for is refused."""
    operands = node.operands()
    for role in operands:
        if role not in roles:
            raise refuse(node.origin, f"an image {node.op.name.lower()} with the operand '{role}'")
    offset = operands.get(Role.OFFSET, zero(INT))
    if not isinstance(offset, Constant) or not all(-8 <= each.integer <= 7 for each in offset.components()):
        raise refuse(node.origin, "texture offsets other than constants from -8 to 7")
    return [operands[role] for role in roles if role in operands]


def _sample(b: Builder, node: ImageOp) -> Value:
    if node.form.component.is_integer:
        raise refuse(node.origin, "sampling an integer texture", "a fetch or a gather")
    level = next((name for role, name in _LEVELS.items() if role in node.roles), "")
    args = _operands(node, *_POSITION, Role.REFERENCE, Role.LOD, Role.BIAS, Role.DDX, Role.DDY, Role.OFFSET)
    if Role.REFERENCE not in node.roles:
        return b.intrinsic(node.op, f"textureSample{level}", node.type, args)
    # Gradients of zero also choose the first level, and a bias of zero does nothing.
    operands = node.operands()
    if not all(
        operands[role] is zero(operands[role].type) for role in (*_LEVELS, Role.DDY) if role in operands
    ):
        raise refuse(node.origin, "a depth comparison at a level other than 0, or with a bias or gradients")
    args = [operands[role] for role in (*_POSITION, Role.REFERENCE, Role.OFFSET) if role in operands]
    return b.intrinsic(
        node.op, "textureSampleCompare" + "Level" * (level in ("Level", "Grad")), node.type, args
    )


def _gather(b: Builder, node: ImageOp) -> Value:
    args = _operands(node, Role.COMPONENT, *_POSITION, Role.REFERENCE, Role.OFFSET)
    if Role.REFERENCE in node.roles:
        return b.intrinsic(node.op, "textureGatherCompare", node.type, args)
    if not isinstance(args[0], Constant):
        raise refuse(node.origin, "a gather whose component may change", "the option 'constants' to fix it")
    return b.intrinsic(node.op, "textureGather", node.type, args)


def _size(b: Builder, node: ImageOp) -> Value:
    count = node.form.size_count
    parts = [b.intrinsic(node.op, "textureDimensions", vector(UINT, count), node.args)]
    if node.type.count > count:
        parts.append(b.intrinsic(node.op, "textureNumLayers", UINT, [node.args[0]]))
    return b.convert(b.vector(parts), INT)


def _lower(b: Builder, node: Node) -> Value:
    assert isinstance(node, ImageOp)
    match node.op:
        case Op.SAMPLE:
            return _sample(b, node)
        case Op.GATHER:
            return _gather(b, node)
        case Op.FETCH:
            level = [] if Role.LOD in node.roles or Role.SAMPLE in node.roles else [zero(INT)]
            args = _operands(node, *_POSITION, Role.LOD, Role.SAMPLE)
            return b.intrinsic(node.op, "textureLoad", node.type, args + level)
        case Op.READ:
            return b.intrinsic(node.op, "textureLoad", node.type, _operands(node, *_POSITION))
        case Op.WRITE:
            return b.intrinsic(node.op, "textureStore", VOID, _operands(node, *_POSITION, Role.VALUE))
        case Op.QUERY_SIZE:
            return _size(b, node)
        case Op.QUERY_LOD:
            raise refuse(node.origin, "the level-of-detail query")
    name = "textureNumLevels" if node.op is Op.QUERY_LEVELS else "textureNumSamples"
    return b.convert(b.intrinsic(node.op, name, UINT, node.args), INT)


def _refuse_atomics(_: Builder, node: Node) -> None:
    raise refuse(node.origin, "atomics on images", "a storage buffer")


NO_IMAGE_ATOMICS: Rules = {Op.TEXEL: _refuse_atomics}
TEXTURE_RULES: Rules = dict.fromkeys(IMAGE_OPS, _lower)
