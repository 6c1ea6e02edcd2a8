"""Each pass changes the IR as its cases show. pass_cases.py gives their format."""

from unittest import mock

import pytest

import shadercc
from shadercc.ir.dump import dump
from shadercc.passes.runner import run_passes
from tests.passes.pass_cases import FOLDER, outcome, read_cases

CASES = {
    f"{file.relative_to(FOLDER).with_suffix('').as_posix()}: {case.title}": case
    for file in sorted(FOLDER.rglob("*.txt"))
    for case in read_cases(file)
}
# Between them, these take every branch of every pipeline.
TARGETS = [
    shadercc.Target("glsl450", swizzle_textures=True, flip_fragment_y=True),
    shadercc.Target("essl310"),
    shadercc.Target("essl300"),
    shadercc.Target("essl100"),
    shadercc.Target("glsl120"),
    shadercc.Target("vkglsl"),
    shadercc.Target("hlsl51", bindings="sdl3"),
    shadercc.Target("msl21", swizzle_textures=True),
    shadercc.Target("wgsl", swizzle_textures=True),
]


@pytest.mark.parametrize("title", CASES)
def test_case(title, shaderc, slang):
    assert outcome(CASES[title]) == CASES[title].expected


def passes_of(target):
    with mock.patch("shadercc.targets.backend.run_passes", side_effect=run_passes) as run:
        shadercc.translate(shadercc.loads("#version 450\nvoid main() {}", file="a.vert"), target)
    return {each.name for each in run.call_args.args[1]}


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.language)
def test_every_pass_has_a_case_in_which_it_acts(target, shaderc):
    shown = {case.name for case in CASES.values() if case.expected != "unchanged\n"}
    # One needs a program, so tests/engine covers it. The other acts only on hundreds of lines.
    assert passes_of(target) - shown <= {"link", "flatten_deep_branches"}


@pytest.mark.parametrize("target", ["essl310", "vkglsl", "hlsl50", "msl21", "wgsl"])
def test_printing_changes_nothing_and_gives_no_warning(target, shaderc):
    """Whatever decides is a pass, so the IR that leaves the last pass is final."""
    lowered = []

    def run_and_dump(shader, passes, trace):
        run_passes(shader, passes, trace)
        lowered.append((shader, dump(shader)))

    source = """#version 450
    layout(location = 0) in vec4 a; vec4 kept; vec4 twice() { return kept * 2.0; }
    void main() { precise vec4 p = a * a + a; vec4 v; v.x = p.x; kept = v; gl_Position = twice(); }"""
    with (
        mock.patch("shadercc.targets.backend.run_passes", run_and_dump),
        mock.patch("shadercc.targets.backend.TranslationUnit.free_clones"),
    ):
        shadercc.translate(shadercc.loads(source, file="a.vert"), target)
    shader, before = lowered[0]
    assert dump(shader) == before
