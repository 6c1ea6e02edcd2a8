"""Lowers, prints and describes a shader for one of the old versions."""

from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy.pipeline import legacy_passes
from shadercc.targets.glsl.legacy.printer import LegacyPrinter
from shadercc.targets.options import GlslOptions


def emit_legacy(
    unit: TranslationUnit, entry_point: str | None, dialect: Dialect, options: GlslOptions
) -> Emitted:
    # Loops and integers are checked against the values that the constants have now.
    reasons = dict.fromkeys(unit.lifted(entry_point).spec_constants, f"cannot stay open on {dialect.target}")
    unit, warnings = unit.with_all_defaults(), unit.with_defaults(reasons)[1]
    shader = unit.lowered(entry_point, legacy_passes(dialect, options, unit.module.opengl))
    printer = LegacyPrinter(shader, dialect, options.strip_names)
    printer.source_lines = unit.lines(options.line_directives)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = describe(shader, dialect.target, printer, sorted(dialect.extensions))
    return Emitted(code, reflection, warnings | shader.warnings)
