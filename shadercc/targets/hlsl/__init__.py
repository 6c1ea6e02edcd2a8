"""HLSL for Direct3D 11 and 12."""

from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.hlsl.document import Document
from shadercc.targets.hlsl.model import Model
from shadercc.targets.hlsl.pipeline import passes
from shadercc.targets.options import HlslOptions
from shadercc.targets.target import Target


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    options, model = target.options, Model(target.language)
    assert isinstance(options, HlslOptions)
    shader = source.lowered(entry_point, passes(model, options))
    document = Document(shader, model, options.strip_names)
    document.source_lines = source.lines(options.line_directives)
    return Emitted(document.print(), describe(shader, target.language, document, ()), shader.warnings)
