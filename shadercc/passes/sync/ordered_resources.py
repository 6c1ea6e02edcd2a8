"""Interlock for targets that order the accesses to a resource, rather than a section of code.

begin; imageStore(i, ...); end;        ordered image2D i; imageStore(i, ...);
"""

from collections.abc import Iterable

from shadercc.ir.ops import Op
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.values import Variable
from shadercc.passes.interface.sample_shading import runs_per_sample

ORDERED = "ordered"  # a qualifier
SECTION = (Op.BEGIN_INTERLOCK, Op.END_INTERLOCK)


def needs_order_across_samples(shader: Shader) -> bool:
    """Returns whether a per-sample shader orders whole pixels. These targets order each sample by itself."""
    return runs_per_sample(shader) and any(each.startswith("PixelInterlock") for each in shader.modes)


def order_instead_of_section(shader: Shader, variables: Iterable[Variable]) -> None:
    for variable in variables:
        variable.qualifiers |= {ORDERED}
    rewrite(shader, dict.fromkeys(SECTION, lambda _, __: NOTHING))
