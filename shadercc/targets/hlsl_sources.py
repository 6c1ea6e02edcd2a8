"""Gives an HLSL source's meaning to the targets that are not HLSL."""

from shadercc.ir.departures import Departure
from shadercc.spirv.direct3d.arithmetic import Guarantees, with_direct3d_arithmetic
from shadercc.spirv.hlsl_notes import HlslSource
from shadercc.targets.backend import TranslationUnit
from shadercc.targets.target import LANGUAGES, Target

# Compilers of the text languages may assume that no float is a NaN.
_GUARANTEES = {"spirv": Guarantees(compares_nans=True), "wgsl": Guarantees(clamps_conversions=True)}


def as_on_direct3d(unit: TranslationUnit, target: Target, source: HlslSource) -> TranslationUnit:
    package = LANGUAGES[target.language].package
    if package == "hlsl" or not source.is_direct3d or Departure.UNCHECKED_ARITHMETIC in unit.allowed:
        return unit
    return unit.rewritten(with_direct3d_arithmetic, _GUARANTEES.get(package, Guarantees()))
