"""The Metal Shading Language."""

from dataclasses import replace

from shadercc.ir.types import Array
from shadercc.ir.values import Storage
from shadercc.passes.array_lengths import ids_in
from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.document import Document
from shadercc.targets.msl.memory import natural_size
from shadercc.targets.msl.pipeline import passes
from shadercc.targets.options import MslOptions
from shadercc.targets.target import Target


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, MslOptions)
    dialect = Dialect(target.language, options.platform)
    lifted = source.lifted(entry_point)
    counts = (each.type.specialised for each in lifted.resources if isinstance(each.type, Array))
    fixed = ids_in(lifted, filter(None, counts))  # since later resources are numbered after them
    source, warnings = source.with_defaults(
        {each: "counts resources" for each in lifted.spec_constants if each.id in fixed}
    )
    shader = source.lowered(entry_point, passes(dialect, options))
    document = Document(shader, dialect, options.strip_names)
    document.source_lines = source.lines(options.line_directives)
    code, reflection = document.print(), describe(shader, target.language, document, ())
    payloads = zip(reflection.payloads, shader.variables(Storage.TASK_PAYLOAD), strict=True)
    sized = tuple(replace(payload, size=natural_size(variable.type)) for payload, variable in payloads)
    return Emitted(code, replace(reflection, payloads=sized), warnings | shader.warnings)
