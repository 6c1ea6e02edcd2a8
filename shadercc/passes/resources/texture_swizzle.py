"""Applies a VkComponentMapping in the shader, for APIs whose texture views have none.

    texture(t, uv)        swizzled(texture(t, uv), t_swizzle)

The host supplies one word for each texture, with a VkComponentSwizzle in each byte and red in the lowest.
A gather's component has to stay a constant, so a switch chooses among four gathers.
"""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import INT, UINT, Dimension, Type, Value, vector
from shadercc.ir.values import Constant, composite, constant
from shadercc.passes.memory.host_values import about_resource

SWIZZLE = "texture_swizzle"
_IDENTITY, _ZERO, _ONE, _RED = range(4)


def swizzle_textures(shader: Shader) -> None:
    """Applies the mappings.

    Expects texel buffers and subpass inputs as the source has them, since those have no mapping.
    """
    rewrite(shader, {Op.SAMPLE: _texel, Op.FETCH: _texel, Op.GATHER: _gather})


def _texel(b: Builder, node: Node) -> Value | None:
    assert isinstance(node, ImageOp)
    if node.form.dimension is Dimension.BUFFER:
        return None
    word, is_depth = about_resource(b, SWIZZLE, UINT, node.args[0]), node.type.count == 1
    texel = b.keep(node)
    result = b.helper("swizzled", partial(_swizzled, b), b.widened(texel), word)
    return b.extract(result, 0) if is_depth else result


def _steps(type: Type, step: int) -> Constant:
    return composite(vector(type, 4), [constant(type, step * at) for at in range(4)])


def _swizzled(b: Builder, texel: Value, word: Value) -> Value:
    codes = b.op(Op.BIT_AND, b.op(Op.SHR, b.splat(word, 4), _steps(UINT, 8)), 0xFF)
    channels = _channel(b, codes, _steps(UINT, 1))
    return _or_constant(b, codes, b.vector([b.extract(texel, each) for each in b.components(channels)]))


def _channel(b: Builder, code: Value, own: Value) -> Value:
    """Returns the channel that a code selects. Any will do where the code asks for a constant."""
    return b.select(b.test(Op.EQ, code, _IDENTITY), own, b.op(Op.BIT_AND, b.op(Op.SUB, code, _RED), 3))


def _or_constant(b: Builder, code: Value, value: Value) -> Value:
    return b.select(b.test(Op.EQ, code, _ZERO), 0, b.select(b.test(Op.EQ, code, _ONE), 1, value))


def _gather(b: Builder, node: Node) -> Value:
    assert isinstance(node, ImageOp)
    word, operands = about_resource(b, SWIZZLE, UINT, node.args[0]), node.operands()
    if Role.REFERENCE in operands:
        code = b.op(Op.BIT_AND, word, 0xFF)
        is_red = b.op(Op.OR, b.test(Op.EQ, code, _IDENTITY), b.test(Op.EQ, code, _RED))
        return b.select(is_red, b.keep(node), b.select(b.test(Op.EQ, code, _ONE), constant(node.type, 1), 0))
    own = b.unsigned(operands[Role.COMPONENT])
    shift = constant(UINT, 8 * own.bits) if isinstance(own, Constant) else b.op(Op.MUL, own, 8)
    code = b.op(Op.BIT_AND, b.op(Op.SHR, word, shift), 0xFF)

    def gather(channel: int) -> Value:
        copy = b.copy_of(node)
        copy.args[node.roles.index(Role.COMPONENT)] = constant(INT, channel)
        return b.keep(copy)

    return _or_constant(b, code, b.choose(_channel(b, code, own), 4, node.type, gather))
