"""The Metal Shading Language."""

from dataclasses import replace

from shadercc.ir.types import Array
from shadercc.ir.values import Storage
from shadercc.passes.memory.array_lengths import ids_in
from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.pipeline import passes
from shadercc.targets.msl.printing.file import MslFilePrinter
from shadercc.targets.msl.resources.memory import natural_size
from shadercc.targets.options import MslOptions
from shadercc.targets.target import Target


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, MslOptions)
    dialect = Dialect(target.language, options.platform)
    lifted = unit.lifted(entry_point)
    counts = (each.type.specialised for each in lifted.resources if isinstance(each.type, Array))
    fixed = ids_in(lifted, filter(None, counts))  # since later resources are numbered after them
    unit, warnings = unit.with_defaults(
        {each: "counts resources" for each in lifted.spec_constants if each.id in fixed}
    )
    shader = unit.lowered(entry_point, passes(dialect, options))
    printer = MslFilePrinter(shader, dialect, options.strip_names)
    printer.source_lines = unit.lines(options.line_directives)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = describe(shader, target.language, printer, ())
    payloads = zip(reflection.payloads, shader.variables(Storage.TASK_PAYLOAD), strict=True)
    sized = tuple(replace(payload, size=natural_size(variable.type)) for payload, variable in payloads)
    return Emitted(code, replace(reflection, payloads=sized), warnings | shader.warnings)
