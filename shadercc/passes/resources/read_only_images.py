"""Reads read-only storage images as textures, for APIs that bind them so.

imageLoad(readonly image2D, at)        texelFetch(texture2D, at, 0)
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Dimension, Value, image
from shadercc.passes.resources.handles import Redeclared


def read_only_images_as_textures() -> Rules:
    redeclared = Redeclared()

    def fetch(builder: Builder, node: Node) -> Value | None:
        assert isinstance(node, ImageOp)
        resource = root(node.args[0]).resource
        if (
            not (node.form.storage and resource and resource.is_readonly)
            or node.form.dimension is Dimension.CUBE
        ):
            return None
        operands, texture = node.operands(), image(node.form._replace(storage=False, format=""))
        operands[Role.IMAGE] = redeclared.place(builder, node.args[0], texture)
        return builder.image(Op.FETCH if node.op is Op.READ else node.op, node.type, operands)

    return dict.fromkeys(IMAGE_OPS, fetch)
