"""Hides constant indices into arrays whose length is computed from specialisation constants.

    const int c = N * 2; float a[c];  a[3]        a[3 + 0 * c]

glslang, which compiles this target, takes such a length to be 1 when it checks a constant index.
It takes a plain specialisation constant to have its default.
"""

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array
from shadercc.ir.values import Constant, SpecConstant


def hide_constant_indices(shader: Shader) -> None:
    if shader.spec_constants:
        rewrite(shader, dict.fromkeys((Op.ACCESS, Op.EXTRACT), _hide))


def _hide(builder: Builder, node: Node) -> None:
    type = node.args[0].type
    for at, index in enumerate(node.args[1:], 1):
        length = type.specialised if isinstance(type, Array) else None
        is_computed = isinstance(length, SpecConstant) and length.id is None
        if length and isinstance(index, Constant) and index.bits >= (1 if is_computed else type.count):
            node.args[at] = builder.op(Op.ADD, index.bits, builder.op(Op.MUL, 0, length))
        type = part_type(type, index)
