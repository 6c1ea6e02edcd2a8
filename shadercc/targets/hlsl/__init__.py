"""HLSL for Direct3D 11 and 12."""

from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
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
    return Emitted(code, describe(shader, target.language, printer, ()), shader.warnings)
