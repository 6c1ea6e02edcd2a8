"""Derives the bind group layout entry of each declaration."""

from shadercc.ir.nodes import ImageOp, Role, root
from shadercc.ir.shader import Shader
from shadercc.ir.types import COMPARISON_SAMPLER, Image, Kind, Sampler, element_count
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.packings import WGSL_STORAGE
from shadercc.passes.resources.image_formats import FORMATS
from shadercc.reflect.model import BindingLayout
from shadercc.reflect.slots import HOST_STRIDE
from shadercc.targets.sizes import size_under
from shadercc.targets.slots import access_of

_FILTERED, _UNFILTERED = "filtered", "unfiltered"  # qualifiers of textures, and of samplers


def note_filtering(shader: Shader) -> None:
    """Marks the textures that are filtered, and the samplers that must not filter.

    Integers cannot be filtered. Neither can depth, which a texture holds if it is ever compared.
    """
    handles = shader.variables(Storage.HANDLE)
    depths = {each.resource for each in handles if isinstance(each.type, Image) and each.type.form.comparison}
    for node in shader.nodes() if handles else ():
        if isinstance(node, ImageOp) and Role.SAMPLER in node.roles:
            texture, sampler = root(node.args[0]), root(node.operands()[Role.SAMPLER])
            if node.form.component.is_integer or texture.resource in depths:
                sampler.qualifiers |= {_UNFILTERED}
            else:
                texture.qualifiers |= {_FILTERED}


def binding_layouts(shader: Shader) -> dict[Variable, BindingLayout]:
    stage = shader.stage.value
    host_size = HOST_STRIDE * sum(element_count(each.type) for each in shader.variables(Storage.HOST))
    return {
        each: BindingLayout(stage, "buffer", "uniform", host_size) if each.holder else _layout(each, stage)
        for each in shader.globals
        if each.slot
    }


def _layout(variable: Variable, stage: str) -> BindingLayout:
    type = variable.type
    if isinstance(type, Sampler):
        plain = "non-filtering" if _UNFILTERED in variable.qualifiers else "filtering"
        return BindingLayout(stage, "sampler", "comparison" if type is COMPARISON_SAMPLER else plain)
    if not isinstance(type, Image):
        storage = "read-only-storage" if access_of(variable) == "read" else "storage"
        is_storage = variable.storage is Storage.STORAGE_BUFFER
        return BindingLayout(
            stage, "buffer", storage if is_storage else "uniform", size_under(WGSL_STORAGE, type)
        )
    form = type.form
    dimension = form.dimension.value + "-array" * form.arrayed
    if form.storage:
        access = {"read": "read-only", "write": "write-only", "read_write": "read-write"}[access_of(variable)]
        return BindingLayout(
            stage, "storageTexture", view_dimension=dimension, access=access, format=FORMATS[form.format]
        )
    floats = "float" if _FILTERED in variable.qualifiers else "unfilterable-float"
    texels = (
        "depth"
        if form.comparison
        else {Kind.SINT: "sint", Kind.UINT: "uint"}.get(form.component.kind, floats)
    )
    return BindingLayout(
        stage, "texture", sample_type=texels, view_dimension=dimension, multisampled=form.multisampled
    )
