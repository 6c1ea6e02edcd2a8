"""WGSL, for WebGPU."""

from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.options import WgslOptions
from shadercc.targets.target import Target
from shadercc.targets.wgsl.layouts import binding_layouts
from shadercc.targets.wgsl.overrides import with_overrides_only
from shadercc.targets.wgsl.pipeline import passes
from shadercc.targets.wgsl.printing.file import WgslFilePrinter


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, WgslOptions)
    unit, warnings = with_overrides_only(unit, entry_point)
    shader = unit.lowered(entry_point, passes(options))
    printer = WgslFilePrinter(shader, options.strip_names)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = describe(shader, target.language, printer, sorted(printer.enabled), binding_layouts(shader))
    return Emitted(code, reflection, warnings | shader.warnings)
