"""The `spirv` target: the module as it is. Its options rewrite instructions, and never go through the IR."""

from dataclasses import replace

from shadercc.errors import SourceLocation
from shadercc.ir.shader import Shader
from shadercc.ir.types import Struct, Value
from shadercc.lift.entry import lift_interface
from shadercc.passes.interface.link import share_resources
from shadercc.passes.resources.binding_models import BindingModel, choose_bindings
from shadercc.reflect.describe import describe
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import number_descriptors
from shadercc.reflect.vulkan_features import features_of_capabilities, features_of_layouts
from shadercc.spirv.binary import write_binary
from shadercc.spirv.hlsl_notes import without_notes
from shadercc.spirv.module import SpirvModule
from shadercc.spirv.rewrites import rebind, strip_names
from shadercc.targets import sdl3_vulkan
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.target import Target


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
    options, is_for_sdl3 = target.options, target.options.bindings == "sdl3"
    unit = unit if options.half_precision else unit.at_full_precision()
    if is_for_sdl3:
        unit = sdl3_vulkan.counting_from_zero(unit, options.vulkan_version)
    shader = lift_interface(unit.index, unit.index.entry_point(entry_point))
    module, stripped = _rebound(unit, shader, options.bindings), options.strip_names
    if shader.hlsl:
        module = without_notes(module)
    if is_for_sdl3:
        module = sdl3_vulkan.with_sampled_descriptors(module, shader)
        module = sdl3_vulkan.within_version(module, options.vulkan_version)
    extensions = [each.string(0) for each in module.instructions if each.name == "OpExtension"]
    features = [*features_of_capabilities(module), *features_of_layouts(shader.resources)]
    features += ["maintenance4"] * bool(unit.linkage and unit.linkage.widened)  # allows narrower inputs
    if is_for_sdl3 and options.vulkan_version is None:
        sdl3_vulkan.warn_of_device_options(shader, features, extensions)
    reflection = describe(shader, target.language, _Names(shader.entry.name, stripped), extensions)
    reflection = replace(reflection, vulkan_features=tuple(sorted(set(features))))
    return Emitted(
        write_binary(strip_names(module) if stripped else module), reflection, warnings | shader.warnings
    )
