"""Declares each combined sampler as an image and a sampler.

uniform sampler2D albedo;        Texture2D albedo; SamplerState albedo_sampler;
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import SAMPLER, Value, image
from shadercc.passes.resources.handles import Redeclared


def split_samplers() -> Rules:
    redeclared = Redeclared()

    def split(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or not node.form.combined:
            return None
        operands, combined = node.operands(), node.args[0]
        operands[Role.IMAGE] = redeclared.place(builder, combined, image(node.form._replace(combined=False)))
        if node.op in (Op.SAMPLE, Op.GATHER, Op.QUERY_LOD) and Role.SAMPLER not in operands:
            sampler = operands[Role.SAMPLER] = redeclared.place(builder, combined, SAMPLER)
            root(sampler).name = root(combined).name and f"{root(combined).name}_sampler"
        return builder.image(node.op, node.type, operands)

    return dict.fromkeys(IMAGE_OPS, split)
