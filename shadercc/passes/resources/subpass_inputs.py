"""Reads subpass inputs as textures, at the fragment's own pixel.

subpassLoad(albedo)        texelFetch(albedo, ivec2(gl_FragCoord.xy), 0)
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import FLOAT, INT, Dimension, Value, image, vector
from shadercc.passes.resources.handles import Redeclared


def subpass_inputs_as_textures() -> Rules:
    redeclared = Redeclared()

    def read(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.dimension is not Dimension.SUBPASS:
            return None
        operands, texture = node.operands(), image(node.form._replace(dimension=Dimension.D2))
        position = builder.load(builder.shader.builtin_input("FragCoord", vector(FLOAT, 4)))
        operands[Role.COORDINATE] = builder.convert(builder.leading(position, 2), INT)
        operands[Role.IMAGE] = redeclared.place(builder, operands[Role.IMAGE], texture)
        return builder.image(Op.FETCH, node.type, operands)

    return {Op.READ: read}
