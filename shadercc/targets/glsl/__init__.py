"""GLSL for OpenGL, OpenGL ES and Vulkan."""

from dataclasses import replace

from shadercc.passes.trace import timed
from shadercc.reflect.describe import describe
from shadercc.reflect.vulkan_features import SCALAR_LAYOUT, features_of_capabilities
from shadercc.targets.backend import Emitted, TranslationUnit
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.pipeline import passes
from shadercc.targets.glsl.printing.file import GlslFilePrinter
from shadercc.targets.options import GlslOptions
from shadercc.targets.target import Target


def emit(unit: TranslationUnit, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, GlslOptions)
    unit = unit if options.half_precision else unit.at_full_precision()
    dialect = Dialect(target.language, options.webgl)
    if dialect.is_legacy:
        # Imported late, since most builds have no such target.
        from shadercc.targets.glsl.legacy.emitting import emit_legacy

        return emit_legacy(unit, entry_point, dialect, options)
    shader = unit.lowered(
        entry_point, passes(dialect, options, None if dialect.is_vulkan else unit.module.opengl)
    )
    printer = GlslFilePrinter(shader, dialect, options.strip_names)
    printer.view_count, printer.source_lines = options.view_count, unit.lines(options.line_directives)
    with timed(unit.trace, "print"):
        code = printer.print()
    reflection = describe(shader, target.language, printer, sorted(dialect.extensions))
    if dialect.is_vulkan:
        features = {*features_of_capabilities(unit.module)}
        features |= {SCALAR_LAYOUT} if "GL_EXT_scalar_block_layout" in dialect.extensions else set()
        reflection = replace(reflection, vulkan_features=tuple(sorted(features)))
    return Emitted(code, reflection, shader.warnings)
