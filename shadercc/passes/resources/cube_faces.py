"""Turns storage cube images into arrays of their faces, for targets that can only sample cubes.

imageLoad(imageCube, ivec3(x, y, face))        imageLoad(image2DArray, ivec3(x, y, face))
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, Dimension, Value, image, vector
from shadercc.passes.resources.handles import Redeclared


def cubes_as_faces() -> Rules:
    redeclared = Redeclared()

    def flatten(builder: Builder, node: Node) -> Value | None:
        if (
            not isinstance(node, ImageOp)
            or not node.form.storage
            or node.form.dimension is not Dimension.CUBE
        ):
            return None
        operands, faces = node.operands(), image(node.form._replace(dimension=Dimension.D2, arrayed=True))
        if where := operands.get(Role.COORDINATE):
            operands |= {Role.COORDINATE: builder.leading(where, 2), Role.LAYER: builder.extract(where, 2)}
        operands[Role.IMAGE] = redeclared.place(builder, operands[Role.IMAGE], faces)
        if node.op is not Op.QUERY_SIZE:
            return builder.image(node.op, node.type, operands)
        *size, count = builder.components(builder.image(node.op, vector(INT, 3), operands))
        return builder.vector([*size, builder.op(Op.DIV, count, 6)] if node.form.arrayed else size)

    return dict.fromkeys(IMAGE_OPS, flatten)
