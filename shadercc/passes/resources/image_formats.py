"""Gives storage images the formats that the option `image_formats` names, which WGSL and GLSL ES need."""

from collections import defaultdict
from collections.abc import Mapping

from shadercc.errors import OptionError, suggestion
from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node, root, unsupported
from shadercc.ir.ops import IMAGE_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Shader
from shadercc.ir.types import Image, Kind, image, innermost
from shadercc.ir.values import Storage, Variable
from shadercc.passes.resources.binding_models import source_key
from shadercc.passes.resources.handles import Redeclared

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


def _kind(format: str) -> Kind:
    return {"sint": Kind.SINT, "uint": Kind.UINT}.get(format[-4:], Kind.FLOAT)


def choose_formats(chosen: Mapping[str, str], target: str, needs_formats: bool) -> Rules:
    for format in chosen.values():
        if format not in _SPIRV_NAMES:
            raise OptionError(f"WebGPU has no storage format '{format}'{suggestion(format, _SPIRV_NAMES)}")
    redeclared = Redeclared()

    def choose(builder: Builder, node: Node) -> None:
        assert isinstance(node, ImageOp)
        form, variable = node.form, root(node.args[0])
        if not form.storage or not variable.resource or form.component.width != 32:
            return
        numbers = source_key(variable.resource)
        label = variable.resource.name or numbers
        format = chosen.get(label) or chosen.get(numbers) or FORMATS.get(form.format)
        if format is None and needs_formats:
            cause = f"{target} needs a format for the storage image '{label}'"
            raise unsupported(variable.origin, f"{cause}; give it with the option 'image_formats'")
        if format is None:
            return
        if _kind(format) is not form.component.kind:
            cause = f"{target} cannot express {form.component} texels in {format}"
            raise unsupported(variable.origin, f"{cause}; use a format of that type")
        if _SPIRV_NAMES[format] != form.format:
            node.args[0] = redeclared.place(
                builder, node.args[0], image(form._replace(format=_SPIRV_NAMES[format]))
            )

    return dict.fromkeys(IMAGE_OPS, choose)


def note_image_access(shader: Shader) -> None:
    """Marks an HLSL source's images as only read or only written.

    HLSL cannot say that, and GLSL may need to.
    """
    uses: dict[Variable, set[Op]] = defaultdict(set)
    for node in shader.nodes() if shader.hlsl else ():
        if node.op in (Op.READ, Op.WRITE, Op.TEXEL):
            uses[root(node.args[0])].add(node.op)
    for variable in shader.variables(Storage.HANDLE) if shader.hlsl else ():
        held, ops = innermost(variable.type), uses[variable]
        if isinstance(held, Image) and held.form.storage and Op.TEXEL not in ops and len(ops) < 2:
            variable.qualifiers |= {"readonly" if Op.READ in ops else "writeonly"}
