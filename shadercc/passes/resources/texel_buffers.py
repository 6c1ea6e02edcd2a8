"""Turns texel buffers into 2D images of a fixed width, filled row by row.

texelFetch(samplerBuffer, i)        texelFetch(sampler2D, ivec2(i % 4096, i / 4096), 0)
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, Dimension, Value, image
from shadercc.passes.memory.host_values import about_resource
from shadercc.passes.resources.handles import Redeclared


def texel_buffers_as_textures(width: int) -> Rules:
    redeclared = Redeclared()

    def fold(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.dimension is not Dimension.BUFFER:
            return None
        if node.op is Op.QUERY_SIZE:  # the last row may be only partly used
            return about_resource(builder, "texel_count", INT, node.args[0])
        operands, texture = node.operands(), image(node.form._replace(dimension=Dimension.D2))
        index = builder.unsigned(operands[Role.COORDINATE])
        position = builder.vector([builder.op(op, index, width) for op in (Op.REM, Op.DIV)])
        operands[Role.COORDINATE] = builder.convert(position, INT)
        operands[Role.IMAGE] = redeclared.place(builder, operands[Role.IMAGE], texture)
        return builder.image(node.op, node.type, operands)

    return dict.fromkeys(IMAGE_OPS, fold)
