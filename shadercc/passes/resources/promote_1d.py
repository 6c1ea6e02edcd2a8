"""Turns 1D images into 2D images one texel high, for targets that have none.

texture(sampler1D, x)        texture(sampler2D, vec2(x, 0.5))
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import FLOAT, INT, Dimension, Value, image, vector
from shadercc.ir.values import constant, zero
from shadercc.passes.resources.handles import Redeclared


def promote_1d() -> Rules:
    redeclared = Redeclared()

    def promote(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, ImageOp) or node.form.dimension is not Dimension.D1:
            return None
        operands, form = node.operands(), node.form._replace(dimension=Dimension.D2)
        for role in (Role.COORDINATE, Role.DDX, Role.DDY, Role.OFFSET):
            if x := operands.get(role):
                # The middle of the one row, so that no filter reaches a border.
                y: Value = (
                    constant(FLOAT, 0.5) if role is Role.COORDINATE and x.type is FLOAT else zero(x.type)
                )
                if role is Role.COORDINATE and Role.DIVISOR in operands:
                    y = builder.op(Op.MUL, operands[Role.DIVISOR], y)
                operands[role] = builder.vector([x, y])
        operands[Role.IMAGE] = redeclared.place(builder, operands[Role.IMAGE], image(form))
        if node.op is not Op.QUERY_SIZE:
            return builder.image(node.op, node.type, operands)
        size = builder.image(node.op, vector(INT, 2 + form.arrayed), operands)
        return builder.swizzle(size, (0, 2) if form.arrayed else (0,))

    return dict.fromkeys(IMAGE_OPS, promote)
