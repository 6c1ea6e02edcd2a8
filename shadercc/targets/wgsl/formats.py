"""The formats of storage images, which WGSL has to name."""

from collections.abc import Mapping

from shadercc.errors import OptionError, suggestion
from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, root
from shadercc.ir.ops import IMAGE_OPS
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Kind, image
from shadercc.passes.handles import Redeclared
from shadercc.targets.wgsl.dialect import refuse

_NUMERIC = {"": "unorm", "Snorm": "snorm", "ui": "uint", "i": "sint", "f": "float"}
# By SPIR-V's names.
FORMATS = {
    **{
        f"{channels}{bits}{suffix}": f"{channels.lower()}{bits}{numeric}"
        for channels in ("R", "Rg", "Rgba")
        for bits in (8, 16, 32)
        for suffix, numeric in _NUMERIC.items()
        if (bits, numeric) not in ((8, "float"), (32, "unorm"), (32, "snorm"))
    },
    "R11fG11fB10f": "rg11b10ufloat",
    "Rgb10A2": "rgb10a2unorm",
    "Rgb10a2ui": "rgb10a2uint",
    "Bgra8": "bgra8unorm",
}
_SPIRV_NAMES = {name: spirv for spirv, name in FORMATS.items()}
_WIDEST = {Kind.FLOAT: "rgba32float", Kind.SINT: "rgba32sint", Kind.UINT: "rgba32uint"}


def _kind(format: str) -> Kind:
    return {"sint": Kind.SINT, "uint": Kind.UINT}.get(format[-4:], Kind.FLOAT)


def choose_formats(chosen: Mapping[str, str]) -> Rules:
    for format in chosen.values():
        if format not in _SPIRV_NAMES:
            raise OptionError(f"WebGPU has no storage format '{format}'{suggestion(format, _SPIRV_NAMES)}")
    redeclared = Redeclared()

    def choose(builder: Builder, node: Node) -> None:
        assert isinstance(node, ImageOp)
        form, variable = node.form, root(node.args[0])
        if form.component.width != 32:
            raise refuse(variable.origin, f"images of {form.component}")
        if not form.storage or not variable.resource:
            return
        numbers = f"{variable.resource.set}.{variable.resource.binding}"
        label = variable.resource.name or numbers
        format = chosen.get(label) or chosen.get(numbers) or FORMATS.get(form.format)
        if format is None:
            format = _WIDEST[form.component.kind]
            cause = f"the storage image '{label}' has no format, so it is declared as {format}"
            builder.shader.warn(variable.origin, f"{cause}; choose one with the option 'image_formats'")
        if _kind(format) is not form.component.kind:
            raise refuse(variable.origin, f"{form.component} texels in {format}", "a format of that type")
        if _SPIRV_NAMES[format] != form.format:
            node.args[0] = redeclared.place(
                builder, node.args[0], image(form._replace(format=_SPIRV_NAMES[format]))
            )

    return dict.fromkeys(IMAGE_OPS, choose)
