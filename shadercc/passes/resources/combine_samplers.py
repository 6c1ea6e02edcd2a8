"""Declares one combined sampler for each pair of image and sampler that is used together.

    texture(sampler2D(albedo, linear), uv)        texture(albedo_linear, uv)

A fetch or a query needs no sampler: it borrows one of its image's pairs, or else gets a pair with none.
"""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, indices, root, unsupported
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import COMPARISON_SAMPLER, INT, Array, Image, Type, Value, array, image, innermost
from shadercc.ir.values import Constant, Storage, Variable, constant


def combine_samplers(shader: Shader) -> None:
    pairs: dict[Variable, dict[Variable | None, Variable]] = {}

    def pair_of(texture: Variable, sampler: Variable | None, node: ImageOp) -> Variable:
        known = pairs.setdefault(texture, {})
        if sampler not in known:
            compares = sampler is not None and innermost(sampler.type) is COMPARISON_SAMPLER
            type: Type = image(node.form._replace(combined=True, comparison=compares))
            arrays = [each.type for each in (texture, sampler) if each and isinstance(each.type, Array)]
            if len(arrays) > 1 and any(each.specialised for each in arrays):
                cause = "pairing these arrays needs their lengths; fix them with the option 'constants'"
                raise unsupported(node.origin, cause)
            if arrays:
                type = (
                    arrays[0].with_element(type)
                    if len(arrays) == 1
                    else array(type, arrays[0].count * arrays[1].count)
                )
            name = (
                f"{texture.name}_{sampler.name}"
                if sampler and sampler.name and texture.name
                else texture.name
            )
            known[sampler] = shader.add(
                replace(texture, type=type, name=name, sampler=sampler.resource if sampler else None)
            )
        return known[sampler]

    def with_sampler(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or Role.SAMPLER not in node.roles:
            return None
        operands = node.operands()
        texture, sampler = operands[Role.IMAGE], operands.pop(Role.SAMPLER)
        path = _pair_index(builder, indices(texture), indices(sampler), root(sampler).type.count)
        nonuniform = any(isinstance(each, Node) and each.nonuniform for each in (texture, sampler))
        operands[Role.IMAGE] = builder.access(
            pair_of(root(texture), root(sampler), node), *path, nonuniform=nonuniform
        )
        return builder.image(node.op, node.type, operands)

    def without_sampler(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.combined or node.form.storage:
            return None
        operands, texture = node.operands(), root(node.args[0])
        usable = (
            pair
            for sampler, pair in pairs.get(texture, {}).items()
            if sampler and not isinstance(sampler.type, Array)
            if node.op is not Op.FETCH or innermost(sampler.type) is not COMPARISON_SAMPLER
        )
        operands[Role.IMAGE] = builder.rebased(
            node.args[0], next(usable, None) or pair_of(texture, None, node)
        )
        return builder.image(node.op, node.type, operands)

    types = [innermost(each.type) for each in shader.variables(Storage.HANDLE)]
    if not all(isinstance(each, Image) and (each.form.combined or each.form.storage) for each in types):
        rewrite(shader, dict.fromkeys(IMAGE_OPS, with_sampler))
        rewrite(shader, dict.fromkeys(IMAGE_OPS, without_sampler))


def _pair_index(builder: Builder, texture: list[Value], sampler: list[Value], samplers: int) -> list[Value]:
    """Computes the index into the array of pairs, in which the sampler's index runs fastest."""
    if not (texture and sampler):
        return texture or sampler
    major, minor = builder.convert(texture[0], INT), builder.convert(sampler[0], INT)
    if isinstance(major, Constant) and isinstance(minor, Constant):
        return [constant(INT, major.bits * samplers + minor.bits)]
    return [builder.op(Op.ADD, builder.op(Op.MUL, major, samplers), minor)]
