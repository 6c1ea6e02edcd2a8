"""Gives an HLSL source's meaning to each target: Direct3D's arithmetic, and the size of its waves."""

from shadercc.errors import SourceLocation, UnsupportedError
from shadercc.ir.departures import Departure
from shadercc.spirv.conventions.direct3d.arithmetic import Guarantees, with_direct3d_arithmetic
from shadercc.spirv.grammar import name_of
from shadercc.spirv.hlsl_notes import HlslSource, model_for_wave_size
from shadercc.targets.backend import TranslationUnit
from shadercc.targets.target import LANGUAGES, Target

# Compilers of the text languages may assume that no float is a NaN.
_GUARANTEES = {"spirv": Guarantees(compares_nans=True), "wgsl": Guarantees(clamps_conversions=True)}


def as_on_direct3d(
    unit: TranslationUnit, target: Target, source: HlslSource, entry_point: str | None
) -> TranslationUnit:
    if source.wave_sizes and Departure.WAVE_SIZE not in unit.allowed:
        _check_wave_size(unit, target, source, entry_point)
    package = LANGUAGES[target.language].package
    if package == "hlsl" or not source.is_direct3d or Departure.UNCHECKED_ARITHMETIC in unit.allowed:
        return unit
    guarantees = _GUARANTEES.get(package, Guarantees())
    if target.language in ("essl100", "glsl120"):  # which cannot read the bits of a float
        is_small = Departure.WIDE_INTEGERS not in unit.allowed
        guarantees = Guarantees(compares_nans=True, has_small_integers=is_small)
    return unit.rewritten(with_direct3d_arithmetic, guarantees)


def _check_wave_size(
    unit: TranslationUnit, target: Target, source: HlslSource, entry_point: str | None
) -> None:
    """Refuses to lose a `[WaveSize]` that the code can tell."""
    module = unit.module
    capabilities = (
        name_of("Capability", e.words[0]) for e in module.instructions if e.name == "OpCapability"
    )
    if not any(each.startswith("GroupNonUniform") for each in capabilities):
        return
    for name in [entry_point] if entry_point else unit.index.entry_point_names():
        size = source.wave_size(name)
        model = model_for_wave_size(size)
        if size and not (model and target.language.startswith("hlsl") and target.language >= f"hlsl{model}"):
            remedy = f"use hlsl{model} or later" if model else "write it with decimal numbers for HLSL"
            raise UnsupportedError(
                f"{target.language} cannot state [WaveSize({size})]; {remedy}, or leave the size to the host "
                f"with allow='{Departure.WAVE_SIZE}'",
                SourceLocation(module.file),
            )
