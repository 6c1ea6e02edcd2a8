"""Gets compute shaders past FXC's checks of barriers (X3663, X4026) and of races (X3694, X3695).

FXC treats every read of writable memory as non-uniform, so it rejects correct shaders too.

    total = data.count;        if (!never_true(id.x)) { total = data.count; }
"""

from shadercc.ir.builder import Builder
from shadercc.ir.effects import Shared, state_of
from shadercc.ir.nodes import ImageOp, Node, Role
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Value, innermost
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.passes.control.uniformity import Uniformity, is_shared_load
from shadercc.passes.sync.uniform_barriers import make_barriers_unconditional, waits_for_workgroup
from shadercc.targets.hlsl.workarounds.opaque_predicate import never_true
from shadercc.targets.hlsl.workarounds.uninitialized import add_dead_shared_stores


def uniformity_for_fxc(shader: Shader) -> Uniformity:
    return Uniformity(shader, is_readonly, follows_private=True)


def is_readonly(variable: Variable) -> bool:
    """Whether it gets a `t` register: no storage image does, nor a buffer that some variant writes."""
    held, resource = innermost(variable.type), variable.resource
    if variable.storage is Storage.HANDLE:
        return not (isinstance(held, Image) and held.form.storage)
    return variable.storage is Storage.STORAGE_BUFFER and resource is not None and resource.is_readonly


def satisfy_thread_checks(shader: Shader) -> None:
    if shader.stage is not Stage.COMPUTE:
        return
    uniformity = uniformity_for_fxc(shader)
    causes = (
        each for node in shader.nodes() if waits_for_workgroup(node) for each in uniformity.causes(node)
    )
    if is_restructured := not all(map(is_shared_load, causes)):
        make_barriers_unconditional(shader)
        uniformity = uniformity_for_fxc(shader)
    if not all(isinstance(each, Constant) and each.bits == 1 for each in shader.workgroup_size):
        _guard_uniform_stores(shader, uniformity)
    add_dead_shared_stores(shader, trusts_order=not is_restructured)


def _guard_uniform_stores(shader: Shader, uniformity: Uniformity) -> None:
    """Puts stores that every thread makes to one address under a condition that is always true.

    Each thread still makes its own store, since it may read the value back.
    """

    def guard(builder: Builder, node: Node) -> Value | None:
        value = node.roles.index(Role.VALUE) if isinstance(node, ImageOp) else 1
        address = [uniformity.operands[node, at] for at in range(len(node.args)) if at != value]
        if (
            state_of(node.args[0]).isdisjoint((Shared.DEVICE, Shared.WORKGROUP))
            or isinstance(node.args[value], Constant)
            or uniformity.control[node].union(*address)
        ):
            return None
        with builder.when(builder.negate(never_true(builder))):
            builder.keep(builder.copy_of(node))
        return NOTHING

    rewrite(shader, {Op.STORE: guard, Op.WRITE: guard})
