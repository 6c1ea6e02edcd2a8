"""Vulkan's InstanceIndex counts from the base instance; OpenGL's and Direct3D's count from zero.

gl_InstanceIndex        gl_InstanceID + base_instance
"""

from collections.abc import Collection

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import INT, Value
from shadercc.ir.values import Storage

_SUMS = {"InstanceIndex": ("InstanceId", "BaseInstance"), "VertexIndex": ("VertexId", "BaseVertex")}
_HOST_NAMES = {"BaseInstance": "base_instance", "BaseVertex": "base_vertex", "DrawIndex": "draw_index"}


def supply_draw_parameters(
    shader: Shader, native: Collection[str], from_zero: Collection[str], bases_are_zero: bool = False
) -> None:
    """Supplies the draw parameters that are not `native`.

    The target counts `from_zero` without their base.
    """

    def parameter(builder: Builder, name: str) -> Value:
        if name not in from_zero:
            return given(builder, name)
        count, base = _SUMS[name]
        value = given(builder, count)
        return value if bases_are_zero else builder.op(Op.ADD, value, given(builder, base))

    def given(builder: Builder, name: str) -> Value:
        is_supplied = name in _HOST_NAMES and name not in native
        variable = (
            shader.host_value(_HOST_NAMES[name], INT) if is_supplied else shader.builtin_input(name, INT)
        )
        return builder.convert(builder.load(variable), INT)

    def load(builder: Builder, node: Node) -> Value | None:
        variable = root(node.args[0])
        return (
            builder.bitcast(parameter(builder, variable.varying.builtin), node.type)
            if variable in gone
            else None
        )

    names = {*from_zero, *_HOST_NAMES}.difference(native)
    gone = [each for each in shader.variables(Storage.INPUT) if each.varying.builtin in names]
    if gone:
        rewrite(shader, {Op.LOAD: load})
        shader.globals = [each for each in shader.globals if each not in gone]
