"""Keeps a task shader's group counts in a variable, for targets that start the meshes in one place, last.

EmitMeshTasksEXT(x, y, z);        mesh_groups = uvec3(x, y, z); return;
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, VOID, Value, vector
from shadercc.ir.values import Storage, Variable, zero


def defer_mesh_tasks(shader: Shader, leave: Op) -> Variable:
    """Stores the counts, and leaves.

    `leave` is RETURN if only the entry point starts meshes, and otherwise KILL.
    """
    groups = shader.add(Variable(vector(UINT, 3), Storage.PRIVATE, name="mesh_groups"))
    groups.initializer = zero(groups.type)

    def remember(builder: Builder, node: Node) -> Value:
        builder.store(groups, builder.vector(node.args[:3]))
        return builder.emit(leave, VOID)

    rewrite(shader, {Op.EMIT_MESH_TASKS: remember})
    return groups
