"""Declares samplers as comparison samplers where they are used as such. One used both ways is declared twice.

uniform sampler2D t; /* with a depth reference */        uniform sampler2DShadow t;
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import COMPARISON_SAMPLER, Value, image
from shadercc.passes.resources.handles import Redeclared

# These work with either kind of sampler, so they need no declaration of their own.
_INDIFFERENT = (Op.QUERY_SIZE, Op.QUERY_LEVELS, Op.QUERY_LOD)


def _sampler_role(node: ImageOp) -> Role:
    return Role.SAMPLER if Role.SAMPLER in node.roles else Role.IMAGE


def _comparisons(shader: Shader) -> list[ImageOp]:
    nodes = shader.find(Op.SAMPLE, Op.GATHER)
    return [each for each in nodes if isinstance(each, ImageOp) and Role.REFERENCE in each.roles]


def infer_depth_textures(shader: Shader, for_every_use: bool) -> None:
    """Declares depth textures, for targets where comparison changes the image's type.

    Expects samplers to be separate.
    """
    compared = {root(each.args[0]) for each in _comparisons(shader)}
    redeclared = Redeclared()

    def redeclare(builder: Builder, node: Node) -> None:
        assert isinstance(node, ImageOp)
        if root(node.args[0]) in compared and (
            for_every_use or Role.REFERENCE in node.roles or node.op in _INDIFFERENT
        ):
            node.args[0] = redeclared.place(builder, node.args[0], image(node.form._replace(comparison=True)))

    if compared:
        rewrite(shader, dict.fromkeys(IMAGE_OPS, redeclare))


def infer_comparison(shader: Shader) -> None:
    compared = {root(each.operands()[_sampler_role(each)]) for each in _comparisons(shader)}
    redeclared = Redeclared()

    def redeclare(builder: Builder, node: Node) -> Value | None:
        assert isinstance(node, ImageOp)
        operands, role = node.operands(), _sampler_role(node)
        if root(operands[role]) not in compared or not (
            Role.REFERENCE in operands or node.op in _INDIFFERENT
        ):
            return None
        type = COMPARISON_SAMPLER if role is Role.SAMPLER else image(node.form._replace(comparison=True))
        operands[role] = redeclared.place(builder, operands[role], type)
        return builder.image(node.op, node.type, operands)

    if compared:
        rewrite(shader, dict.fromkeys(IMAGE_OPS, redeclare))
