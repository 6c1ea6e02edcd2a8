"""What the two old versions have through extensions, and the refusal of what they lack altogether."""

from shadercc.ir.nodes import ImageOp, is_place
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Dimension, ImageForm, Kind, Type, contained
from shadercc.ir.values import Storage
from shadercc.spirv.module import Instruction
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect, Requirement, Support
from shadercc.targets.glsl.types import builtin_type_name


def _newer(what: str, desktop: str = "", es: str = "") -> Requirement:
    """Makes a requirement that every newer target meets, and that the old ones meet with these extensions."""
    return Requirement(what, Support(330, desktop, 120), Support(300, es, 100))


def _in_120(what: str, es: str = "") -> Requirement:
    return Requirement(what, Support(120), Support(300, es, 100))


DERIVATIVES = _in_120("derivatives", "GL_OES_standard_derivatives")
FRAGMENT_DEPTH = _in_120("writing the depth", "GL_EXT_frag_depth")
DRAW_BUFFERS = _in_120("several render targets", "GL_EXT_draw_buffers")
TEXTURE_3D = _in_120("3D textures", "GL_OES_texture_3D")
SHADOW_SAMPLERS = _in_120("depth comparisons", "GL_EXT_shadow_samplers")
CENTROID = _in_120("centroid interpolation")
OBLONG_MATRICES = _in_120("a loose uniform that is a matrix and not square")
TEXTURE_LOD = _newer(
    "explicit levels and gradients", "GL_ARB_shader_texture_lod", "GL_EXT_shader_texture_lod"
)
TEXTURE_ARRAYS = _newer("array textures", "GL_EXT_texture_array")


def refuse_as_too_old(dialect: Dialect, origin: Instruction | None, what: str) -> Exception:
    return dialect.refuse(origin, what, "essl300" if dialect.is_es else "glsl330")


def require_old_stage(shader: Shader, dialect: Dialect) -> None:
    if shader.stage not in (Stage.VERTEX, Stage.FRAGMENT):
        what = f"{shader.stage.replace('_', ' ')} shaders"
        raise dialect.refuse(shader.entry.origin, what, "a later version")


def require_old_types(shader: Shader, dialect: Dialect) -> None:
    """Refuses early, so that the later passes meet only 32-bit numbers and sampled textures of floats."""
    prune(shader)
    for variable in shader.variables(Storage.STORAGE_BUFFER):
        dialect.require(needs.STORAGE_BUFFERS, variable.origin)
    seen: set[Type] = set()
    for node in shader.nodes():
        if isinstance(node, ImageOp):
            _require_image(dialect, node.form, node.origin)
        for value in () if node.op is Op.ACCESS else (node, *node.args):
            if value.type not in seen and not is_place(value):
                seen.add(value.type)
                for type in (each for each in contained(value.type) if each.width not in (0, 32)):
                    dialect.require(builtin_type_name(type)[1][0], node.origin)


def _require_image(dialect: Dialect, form: ImageForm, origin: Instruction | None) -> None:
    dialect.require(needs.STORAGE_IMAGES if form.storage else None, origin)
    dialect.require(needs.MULTISAMPLED if form.multisampled else None, origin)
    dialect.require(needs.TEXEL_BUFFERS if form.dimension is Dimension.BUFFER else None, origin)
    if form.component.kind is not Kind.FLOAT or form.component.width != 32:
        raise refuse_as_too_old(dialect, origin, f"textures of {form.component}")
    if form.arrayed and form.dimension is not Dimension.D2:
        raise dialect.refuse(origin, "arrays of 1D textures or of cubes", "a later version")
