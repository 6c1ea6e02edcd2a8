"""Undoes what a front end did to an HLSL source for Vulkan's sake, so that its host needs no change."""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, root, unsupported
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, Value, image
from shadercc.ir.values import Constant, Storage, Variable, constant, zero
from shadercc.passes.resources.handles import Redeclared
from shadercc.spirv.hlsl_notes import TEXEL_TYPE, model_for_wave_size
from shadercc.targets.hlsl.model import ShaderModel

_INDICES = {"VertexIndex": ("BaseVertex", "VertexId"), "InstanceIndex": ("BaseInstance", "InstanceId")}


def restore_zero_based_ids(shader: Shader) -> None:
    """Turns `VertexIndex - BaseVertex` back into SV_VertexID, which needs nothing from the host.

    The instance's index is treated likewise.
    """
    bases: list[Variable] = []
    for name, (base_name, own_name) in _INDICES.items() if shader.hlsl or shader.opengl else ():
        index, base = (shader.find_builtin(each, Storage.INPUT) for each in (name, base_name))
        is_subtracted = shader.hlsl.layout == "direct3d" if shader.hlsl else name == "InstanceIndex"
        is_subtracted &= not (shader.opengl and shader.opengl.reads_base_instance)
        if index and is_subtracted and not (base and base.varying.source_semantic):
            index.varying = replace(index.varying, builtin=own_name)
            bases += filter(None, [base])

    def subtract(_: Builder, node: Node) -> Value | None:
        return node.args[0] if node.type.is_integer and node.args[1] is zero(node.type) else None

    if bases:
        rewrite(
            shader, {Op.LOAD: lambda _, e: zero(e.type) if e.args[0] in bases else None, Op.SUB: subtract}
        )
        shader.globals = [each for each in shader.globals if each not in bases]


def restore_position_w(shader: Shader) -> None:
    """Cancels two reciprocals of SV_Position's w: the front end's, and that of `adapt_builtins`."""

    def divisor(builder: Builder, value: Value) -> Value | None:
        """Returns x if the value is `1 / x`."""
        if isinstance(value, Node) and value.op is Op.EXTRACT and isinstance(value.args[1], Constant):
            value = builder.extract(*value.args)
        is_reciprocal = isinstance(value, Node) and value.op is Op.DIV and value.args[0] is constant(FLOAT, 1)
        return value.args[1] if isinstance(value, Node) and is_reciprocal else None

    def cancel(builder: Builder, node: Node) -> Value | None:
        w = divisor(builder, node.args[1]) if node.args[0] is constant(FLOAT, 1) else None
        whole = w.args[0] if isinstance(w, Node) and w.op is Op.EXTRACT else None
        return w if isinstance(whole, Node) and whole.op is Op.LOAD and whole.args[0] is position else None

    if shader.hlsl and (position := shader.find_builtin("FragCoord", Storage.INPUT)):
        rewrite(shader, {Op.DIV: cancel})


def restore_texel_types() -> Rules:
    """Gives writable textures their source's texel types, which must suit the formats of the host's views."""
    redeclared = Redeclared()

    def declare(builder: Builder, node: Node) -> None:
        assert isinstance(node, ImageOp)
        resource = root(node.args[0]).resource
        texel = TEXEL_TYPE.search(resource.hlsl_type) if resource else None
        if texel and node.form.storage and not node.form.hlsl_texel:
            form = node.form._replace(hlsl_texel=f"{texel[1] or ''} {texel[2] or 1}".lstrip())
            node.args[0] = redeclared.place(builder, node.args[0], image(form))

    return dict.fromkeys(IMAGE_OPS, declare)


def refuse_descriptor_heaps(shader: Shader) -> None:
    """The front end turned the heaps into arrays with registers, which the source's host would not bind."""
    for each in shader.globals if shader.hlsl else ():
        if each.name in ("ResourceDescriptorHeap", "SamplerDescriptorHeap"):
            raise unsupported(
                each.origin, f"'{each.name}' cannot be kept in HLSL output; use an unsized array"
            )


def choose_wave_size(shader: Shader, model: ShaderModel) -> None:
    """Keeps the entry point's `[WaveSize]` if the model has it. A loss that matters was refused earlier."""
    if shader.hlsl:
        size = shader.hlsl.wave_size(shader.entry.name)
        is_kept = (since := model_for_wave_size(size)) and model.version >= since
        shader.hlsl = shader.hlsl._replace(wave_sizes=(("", size),) if is_kept else ())


def check_root_signature(shader: Shader) -> None:
    """Drops the root signature if any register is not the source's, since the compilers would reject it."""
    if not shader.hlsl or not shader.hlsl.root_signature:
        return
    for variable in shader.globals:
        slot, register = variable.slot, variable.resource and variable.resource.register
        if slot and (slot.register, slot.binding, slot.set or 0) != register:
            shader.warn(
                variable.origin, "the root signature is left out, since not all registers are the source's"
            )
            shader.hlsl = shader.hlsl._replace(root_signature="")
