"""Translates the sample shaders for each language without running them, so that no driver is needed.

The IR is checked after every pass, and Vulkan GLSL is compiled again. Other files test the values.
"""

from contextlib import suppress

import pytest

import shadercc
from shadercc.frontends.recipe import stage_named
from shadercc.frontends.shaderc import compile_text
from tests.support.cases import CASES, expanded_case
from tests.support.generators import random_control_flow, random_programs
from tests.support.samples.control_flow import FROM_GLSL
from tests.support.samples.snippets import BUFFER, FUNCTIONS

pytestmark = [
    pytest.mark.usefixtures("shaderc"),
    pytest.mark.hlsl_not_compiled("the tests that run these shaders compile them"),
]

TARGETS = ("glsl450", "essl310", "hlsl50", "hlsl68", "msl30", "wgsl")
PORTABLE = {
    **{name: BUFFER + source for name, (source, _, _) in FROM_GLSL.items()},
    **{
        name: f"layout(binding = 0) buffer B {{ mat4 m; vec4 v, r; }}; void main() {{ r = vec4({value}); }}"
        for name, value in FUNCTIONS.items()
    },
    "random program": random_programs.program(0),
    "random control flow": random_control_flow.program(0),
}
# The files of control_flow/ are parts of shaders, which PORTABLE completes, and those of tessellation/ need
# macros. Bare suffixes are OpenGL's.
FILES = {
    each.relative_to(CASES).as_posix(): each.suffix[1:]
    for each in sorted((CASES / "targets").rglob("*.*"))
    if each.suffix not in (".glsl", ".hlsl", ".hlsli", ".slang", ".spvasm", ".vs", ".fs")
    and each.parent.name not in ("control_flow", "tessellation")
}


def checked_module(source, suffix):
    """Compiles GLSL to a module, and checks that its translation to Vulkan GLSL compiles too."""
    stage = stage_named(suffix)
    module = shadercc.loads(
        compile_text(source if "#version" in source else f"#version 460\n{source}", stage)
    )
    compile_text(shadercc.translate(module, "vkglsl").code, stage)
    return module


@pytest.mark.parametrize("name", PORTABLE)
def test_a_portable_shader_is_translated_for_every_target(name):
    module = checked_module(PORTABLE[name], "comp")
    for target in TARGETS:
        assert shadercc.translate(module, target).code


@pytest.mark.parametrize("path", FILES)
def test_any_other_shader_is_translated_or_refused_as_unsupported(path):
    module = checked_module(expanded_case(path), FILES[path])
    for target in TARGETS:
        with suppress(shadercc.UnsupportedError):
            assert shadercc.translate(module, target).code
