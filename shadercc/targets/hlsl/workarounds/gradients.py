"""Refuses derivatives that depend on writable memory, which FXC's helper pixels cannot read (X3662)."""

from shadercc.ir.effects import Shared, state_of
from shadercc.ir.nodes import ImageOp, Node, Role, root
from shadercc.ir.ops import DERIVATIVES, SUBGROUP_OPS, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.values import Storage
from shadercc.passes.control.uniformity import in_source_order
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.workarounds.workgroups import is_readonly, uniformity_for_fxc


def takes_gradients(node: Node) -> bool:
    if isinstance(node, ImageOp) and node.op is Op.SAMPLE:
        return Role.LOD not in node.roles and Role.DDX not in node.roles
    return node.op in DERIVATIVES or node.op is Op.QUERY_LOD


def check_gradients(shader: Shader, model: ShaderModel) -> None:
    resources = shader.variables(Storage.STORAGE_BUFFER, Storage.HANDLE)
    writable = (each for each in resources if not is_readonly(each))
    if shader.stage is not Stage.FRAGMENT or not any(writable):
        return
    uniformity = uniformity_for_fxc(shader)
    for node in filter(takes_gradients, shader.nodes()):
        operands = (uniformity.operands[node, at] for at in range(len(node.args)))
        for cause in in_source_order(uniformity.control[node].union(*operands)):
            if cause.op not in SUBGROUP_OPS and Shared.DEVICE in state_of(cause.args[0]):
                what = (
                    f"derivatives that depend on a read of {root(cause.args[0]).resource}, which is writable"
                )
                raise model.refuse(
                    node.origin, what, "a readonly buffer, an explicit level, or hlsl60 or later"
                )
