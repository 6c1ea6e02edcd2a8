"""Writes a patch's levels as Metal's tessellator takes them: halves, with the edges before the inside.

The nearest half to 4.001 is 4, which would make one segment too few, and the nearest to 1e-9 is 0, which
would cull the patch. So a level is clamped to the tessellator's range, and rounded up.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.types import FLOAT, HALF, UINT, Member, Struct, Value, Varying, array
from shadercc.ir.values import Storage, Variable, constant
from shadercc.targets.msl.stages.patch_buffers import Planes

FACTORS = Struct("PatchFactors", (Member("factors", array(HALF, 0)),))
_LEVELS = {
    "triangles": {"TessLevelOuter": 3, "TessLevelInner": 1},
    "quads": {"TessLevelOuter": 4, "TessLevelInner": 2},
}
_LOWEST, _HIGHEST, _INFINITY = (constant(FLOAT, each).bits for each in (1, 64, float("inf")))
_DROPPED_BITS = (1 << 13) - 1  # of a float's fraction, which a half lacks


def factor_bytes(domain: str) -> int:
    return sum(_LEVELS[domain].values()) * HALF.width // 8


def write_factors(builder: Builder, patches: Planes, factors: Variable, patch: Value) -> None:
    levels = []
    for name, count in _LEVELS[builder.shader.primitives.input].items():
        stored = Variable(array(UINT, count), Storage.OUTPUT, varying=Varying(builtin=name, patch=True))
        levels += builder.components(patches.view(stored).load(builder))
    first = builder.op(Op.MUL, patch, len(levels))
    for at, bits in enumerate(levels):
        factor = builder.helper("tessellation_factor", lambda bits: _factor(builder, bits), bits)
        builder.store(builder.access(factors, 0, builder.op(Op.ADD, first, at) if at else first), factor)


def _factor(builder: Builder, bits: Value) -> Value:
    """Works on a level's bits, since fast math may ignore NaN. That becomes 0, as does a negative level."""
    is_positive = builder.test(Op.LT, builder.op(Op.SUB, bits, 1), _INFINITY)
    clamped = builder.op(Op.MIN, builder.op(Op.MAX, bits, _LOWEST), _HIGHEST)
    rounded = builder.op(Op.BIT_AND, builder.op(Op.ADD, clamped, _DROPPED_BITS), ~_DROPPED_BITS)
    return builder.convert(builder.bitcast(builder.select(is_positive, rounded, 0), FLOAT), HALF)
