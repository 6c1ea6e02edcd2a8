"""HLSL for Direct3D 11 and 12."""

from collections.abc import Iterator
from dataclasses import replace

from shadercc.ir.shader import Shader
from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.reflect.model import Reflection
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.pipeline import passes
from shadercc.targets.hlsl.printing.file import HlslFilePrinter
from shadercc.targets.options import HlslOptions
from shadercc.targets.target import Target


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    options, model = target.options, ShaderModel(target.language)
    assert isinstance(options, HlslOptions)
    shader = unit.lowered(entry_point, passes(model, options))
    printer = HlslFilePrinter(shader, model, options.strip_names)
    printer.source_lines = unit.lines(options.line_directives)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = describe(shader, target.language, printer, ())
    flags = tuple(_compiler_flags(shader, printer, reflection))
    return Emitted(code, replace(reflection, compiler_flags=flags), shader.warnings)


def _compiler_flags(shader: Shader, printer: HlslFilePrinter, reflection: Reflection) -> Iterator[str]:
    """Yields the flags for what the code cannot say by itself."""
    is_fxc = printer.model.is_fxc
    if printer.has_16bit_types:
        yield "-enable-16bit-types"
    if is_fxc and any(not slot.count for each in reflection.resources for slot in each.slots):
        yield "/enable_unbounded_descriptor_tables"
    if shader.keeps_special_values:
        yield "/Gis" if is_fxc else "-Gis"
