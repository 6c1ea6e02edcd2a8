"""The Metal Shading Language."""

from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.document import Document
from shadercc.targets.msl.pipeline import passes
from shadercc.targets.options import MslOptions
from shadercc.targets.target import Target


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, MslOptions)
    dialect = Dialect(target.language, options.platform)
    shader = source.lowered(entry_point, passes(dialect, options))
    document = Document(shader, dialect, options.strip_names)
    return Emitted(document.print(), describe(shader, target.language, document, ()), shader.warnings)
