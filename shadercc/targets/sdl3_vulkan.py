"""Fits a SPIR-V module to the Vulkan device that SDL3 creates.

That is Vulkan 1.0 with few features, unless the host passes `SDL_GPUVulkanOptions`. The option
`vulkan_version` says that it does.
"""

from collections.abc import Iterable

from shadercc.errors import UnsupportedError
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, image
from shadercc.reflect.vulkan_features import needs_relaxed_layout
from shadercc.spirv.conventions.read_only_images import with_images_as_textures
from shadercc.spirv.conventions.version_1_0 import NEWEST_REWRITTEN, as_version_1_0, first_beyond_1_0
from shadercc.spirv.conventions.zero_bases import with_zero_bases
from shadercc.spirv.module import SpirvModule
from shadercc.targets.backend import TranslationUnit

_NEWEST_SPIRV = {1.0: 0, 1.1: 3, 1.2: 5, 1.3: 6}  # by Vulkan's version
_SLANG = 40  # its number among the generators of SPIR-V
# SDL enables the first three, and Vulkan takes the last one's capability without it.
_FEATURES = {"imageCubeArray", "shaderClipDistance", "sampleRateShading", "shaderStorageImageExtendedFormats"}


def counting_from_zero(unit: TranslationUnit, vulkan_version: float | None) -> TranslationUnit:
    """Drops the bases that a front end subtracts from indices, since SDL asks for bases of zero."""
    is_subtracted = unit.index.hlsl or unit.module.opengl or unit.module.generator >> 16 == _SLANG
    return unit.rewritten(with_zero_bases) if is_subtracted and vulkan_version in (None, 1.0) else unit


def with_sampled_descriptors(module: SpirvModule, shader: Shader) -> SpirvModule:
    """Declares read-only images as SDL binds them, in the module and for its reflection."""
    images = [
        each
        for each in shader.resources
        if isinstance(each.type, Image)
        and each.type.form.storage
        and each.is_readonly
        and not each.is_foreign
    ]
    for variable in shader.globals:
        if variable.resource in images and isinstance(variable.type, Image):
            variable.type = image(variable.type.form._replace(storage=False, format=""))
    return with_images_as_textures(module, [each.id for each in images])


def within_version(module: SpirvModule, vulkan_version: float | None) -> SpirvModule:
    """Returns the module in a version of SPIR-V that the device takes, or refuses it."""
    if module.version <= _NEWEST_SPIRV[vulkan_version or 1.0]:
        return module
    needed = min(vulkan for vulkan, newest in _NEWEST_SPIRV.items() if newest >= min(module.version, 6))
    remedy = f"ask SDL for it in SDL_GPUVulkanOptions, and set vulkan_version={needed}"
    if module.version > NEWEST_REWRITTEN:
        cause = f"SPIR-V 1.{module.version} needs Vulkan {needed}, and SDL3 uses {vulkan_version or 1.0}"
        raise UnsupportedError(f"{cause}; compile the module for that, or {remedy}")
    if found := first_beyond_1_0(module):
        raise found[0].unsupported(f"{found[1]} needs Vulkan {needed}, and SDL3 uses 1.0; {remedy}")
    return as_version_1_0(module)


def warn_of_device_options(shader: Shader, features: Iterable[str], extensions: Iterable[str]) -> None:
    """Names what the shader needs of Vulkan that SDL does not enable by itself."""
    needs = [*sorted(set(features) - _FEATURES), *extensions]
    misaligned = [each for each in shader.resources if needs_relaxed_layout(each)]
    if misaligned and "scalarBlockLayout" not in needs:
        needs.append(f"VK_KHR_relaxed_block_layout for {misaligned[0]}")
    if needs:
        shader.warn(
            shader.origin_of(misaligned[0]) if misaligned else shader.entry.origin,
            f"the shader needs {', '.join(needs)}, which SDL3 enables only through SDL_GPUVulkanOptions; "
            "pass those, and set 'vulkan_version' to their version",
        )
