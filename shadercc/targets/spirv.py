"""The `spirv` target: the module as it is. Its options rewrite instructions, and never go through the IR."""

from dataclasses import replace

from shadercc.errors import SourceLocation
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, Struct, Value
from shadercc.lift.entry import lift_interface
from shadercc.passes.interface.link import share_resources
from shadercc.passes.resources.binding_models import BindingModel, choose_bindings
from shadercc.reflect.describe import describe
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import number_descriptors
from shadercc.reflect.vulkan_features import features_of_capabilities, features_of_layouts
from shadercc.spirv.binary import write_binary
from shadercc.spirv.hlsl_notes import is_noting_extension, without_notes
from shadercc.spirv.module import SpirvModule
from shadercc.spirv.rewrites import rebind, strip_names
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.target import Target

_READ_ONLY_IMAGE = (
    "SDL3 binds a read-only storage image as a sampled one; declare a texture, and fetch from it"
)


class _Names:
    def __init__(self, entry_point: str, stripped: bool) -> None:
        self.entry_point = entry_point
        self._stripped = stripped

    def host_name(self, value: Value) -> str:
        return "" if self._stripped else value.name

    def member_name(self, struct: Struct, index: int) -> str:
        return struct.members[index].name


def _rebound(unit: TranslationUnit, shader: Shader, model: BindingModel) -> SpirvModule:
    if unit.linkage:
        share_resources(shader, unit.linkage)
    choose_bindings(shader, model)
    if model != "sdl3":
        number_descriptors(shader)
    else:
        number_for_sdl3(shader, "vulkan")
        for variable in shader.globals:
            if (
                isinstance(variable.type, Image)
                and variable.type.form.storage
                and "readonly" in variable.qualifiers
            ):
                shader.warn(variable.origin, _READ_ONLY_IMAGE)
    moved = [
        each
        for each, _ in shader.reserved
        if not each.is_foreign and (each.was_pushed or shader.reserved[each, False] != each.slot)
    ]
    slots = {
        each.id: (shader.reserved[each, False].set or 0, shader.reserved[each, False].binding)
        for each in moved
    }
    return rebind(unit.module, slots) if slots else unit.module


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    warnings, names = {}, unit.index.entry_point_names()
    if entry_point is None and len(names) > 1:
        entry_point = names[0]
        cause = f"the module has several entry points; its reflection describes the first, '{entry_point}'"
        warnings[cause] = SourceLocation(unit.module.file)
    shader = lift_interface(unit.index, unit.index.entry_point(entry_point))
    module = _rebound(unit, shader, target.options.bindings)
    stripped, extensions = target.options.strip_names, unit.index.extensions
    if shader.hlsl:
        module, extensions = without_notes(module), [e for e in extensions if not is_noting_extension(e)]
    reflection = describe(shader, target.language, _Names(shader.entry.name, stripped), extensions)
    features = [*features_of_capabilities(module), *features_of_layouts(shader.resources)]
    reflection = replace(reflection, vulkan_features=tuple(sorted(set(features))))
    return Emitted(
        write_binary(strip_names(module) if stripped else module), reflection, warnings | shader.warnings
    )
