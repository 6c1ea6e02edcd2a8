"""The names of GLSL's built-in types and image formats."""

import re
from functools import cache

from shadercc.ir.types import (
    COMPARISON_SAMPLER,
    Dimension,
    Image,
    ImageForm,
    Kind,
    Matrix,
    Sampler,
    Type,
    Vector,
)
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Requirement

# The scalar's name, the prefix of its vectors, and what it needs.
_SCALARS: dict[tuple[Kind, int], tuple[str, str, Requirement | None]] = {
    (Kind.OTHER, 0): ("void", "", None),
    (Kind.BOOL, 0): ("bool", "b", None),
    (Kind.FLOAT, 16): ("float16_t", "f16", needs.FLOAT16),
    (Kind.FLOAT, 32): ("float", "", None),
    (Kind.FLOAT, 64): ("double", "d", needs.FLOAT64),
    (Kind.SINT, 8): ("int8_t", "i8", needs.INT8),
    (Kind.SINT, 16): ("int16_t", "i16", needs.INT16),
    (Kind.SINT, 32): ("int", "i", None),
    (Kind.SINT, 64): ("int64_t", "i64", needs.INT64),
    (Kind.UINT, 8): ("uint8_t", "u8", needs.INT8),
    (Kind.UINT, 16): ("uint16_t", "u16", needs.INT16),
    (Kind.UINT, 32): ("uint", "u", None),
    (Kind.UINT, 64): ("uint64_t", "u64", needs.INT64),
}
_DIMENSIONS = {
    Dimension.D1: "1D",
    Dimension.D2: "2D",
    Dimension.D3: "3D",
    Dimension.CUBE: "Cube",
    Dimension.BUFFER: "Buffer",
    Dimension.SUBPASS: "",
}
ES_FORMATS = re.compile(r"rgba(32f|16f|8|8_snorm|(32|16|8)u?i)|r32(f|u?i)")


@cache
def builtin_type_name(type: Type) -> tuple[str, list[Requirement]]:
    """Returns the name and the requirements of any type except an array or a struct."""
    if isinstance(type, Image):
        return image_name(type.form), _image_requirements(type.form)
    if isinstance(type, Sampler):
        return "samplerShadow" if type is COMPARISON_SAMPLER else "sampler", []
    name, prefix, requirement = _SCALARS[type.kind, type.width]
    if isinstance(type, Vector):
        name = f"{prefix}vec{type.count}"
    elif isinstance(type, Matrix):
        name = f"{prefix}mat{type.count}" + (
            f"x{type.element.count}" if type.element.count != type.count else ""
        )
    return name, [requirement] if requirement else []


def image_name(form: ImageForm) -> str:
    prefix = _SCALARS[form.component.kind, form.component.width][1]
    noun = "image" if form.storage else "sampler" if form.combined else "texture"
    noun = "subpassInput" if form.dimension is Dimension.SUBPASS else noun
    suffixes = "MS" * form.multisampled + "Array" * form.arrayed + "Shadow" * form.comparison
    return prefix + noun + _DIMENSIONS[form.dimension] + suffixes


def _image_requirements(form: ImageForm) -> list[Requirement]:
    needed = {
        needs.STORAGE_IMAGES: form.storage,
        needs.MULTISAMPLED_IMAGES: form.storage and form.multisampled,
        needs.MULTISAMPLED: form.multisampled,
        needs.MULTISAMPLED_ARRAYS: form.multisampled and form.arrayed,
        needs.CUBE_ARRAYS: form.dimension is Dimension.CUBE and form.arrayed,
        needs.TEXEL_BUFFERS: form.dimension is Dimension.BUFFER,
        needs.IMAGE_INT64: form.component.width == 64,
        needs.INT64: form.component.width == 64,
    }
    return [requirement for requirement, is_needed in needed.items() if is_needed]


def format_name(format: str) -> str:
    special = {"R11fG11fB10f": "r11f_g11f_b10f", "Rgb10A2": "rgb10_a2", "Rgb10a2ui": "rgb10_a2ui"}
    return special.get(format, format.lower().replace("snorm", "_snorm"))
