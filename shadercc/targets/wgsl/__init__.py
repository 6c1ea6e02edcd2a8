"""WGSL, for WebGPU."""

from shadercc.reflect.describe import describe
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.options import WgslOptions
from shadercc.targets.target import Target
from shadercc.targets.wgsl.document import Document
from shadercc.targets.wgsl.layouts import binding_layouts
from shadercc.targets.wgsl.overrides import with_overrides_only
from shadercc.targets.wgsl.pipeline import passes


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    options = target.options
    assert isinstance(options, WgslOptions)
    source, warnings = with_overrides_only(source, entry_point)
    shader = source.lowered(entry_point, passes(options))
    document = Document(shader, options.strip_names)
    code = document.print()
    reflection = describe(
        shader, target.language, document, sorted(document.enabled), binding_layouts(shader)
    )
    return Emitted(code, reflection, warnings | shader.warnings)
