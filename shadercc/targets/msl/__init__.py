"""The Metal Shading Language."""

from shadercc.ir.shader import Shader
from shadercc.ir.types import Array
from shadercc.ir.values import SpecConstant
from shadercc.passes.memory.array_lengths import ids_in
from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.pipeline import passes
from shadercc.targets.msl.printing.file import MslFilePrinter
from shadercc.targets.msl.reflection import for_metal
from shadercc.targets.options import MslOptions
from shadercc.targets.target import Target


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, MslOptions)
    dialect = Dialect(target.language, options.platform)
    unit, warnings = unit.with_defaults(_constants_to_fix(unit.lifted(entry_point)))
    shader = unit.lowered(entry_point, passes(dialect, options))
    printer = MslFilePrinter(shader, dialect, options.strip_names)
    printer.source_lines = unit.lines(options.line_directives)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = for_metal(describe(shader, target.language, printer, ()), shader, dialect)
    return Emitted(code, reflection, warnings | shader.warnings)


def _constants_to_fix(shader: Shader) -> dict[SpecConstant, str]:
    """Returns the specialisation constants that cannot stay open, each with the reason."""
    # The host gives Metal the workgroup's size, and the reflection has no way to tell it a formula.
    formulas = (each for each in shader.workgroup_size if isinstance(each, SpecConstant) and each.id is None)
    reasons = dict.fromkeys(ids_in(shader, formulas), "is in a formula for the workgroup's size")
    # Later resources are numbered after an array.
    counts = (each.type.specialised for each in shader.resources if isinstance(each.type, Array))
    reasons |= dict.fromkeys(ids_in(shader, filter(None, counts)), "counts resources")
    return {each: reasons[each.id] for each in shader.spec_constants if each.id in reasons}
