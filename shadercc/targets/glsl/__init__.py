"""GLSL for OpenGL, OpenGL ES and Vulkan."""

from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.document import Document
from shadercc.targets.glsl.pipeline import passes
from shadercc.targets.options import GlslOptions
from shadercc.targets.target import Target


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    options, dialect = target.options, Dialect(target.language)
    assert isinstance(options, GlslOptions)
    shader = source.lowered(entry_point, passes(dialect, options))
    document = Document(shader, dialect, options.strip_names)
    document.view_count, document.source_lines = options.view_count, source.lines(options.line_directives)
    code = document.print()
    return Emitted(
        code, describe(shader, target.language, document, sorted(dialect.extensions)), shader.warnings
    )
