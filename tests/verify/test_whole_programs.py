"""Verifying whole programs, whatever their language."""

from dataclasses import replace
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.cases import CASES, case

FOLDER = CASES / "verify/programs"


def lit(old="", new=""):
    return [
        shadercc.loads(case(f"verify/programs/{each}").replace(old, new), file=each)
        for each in ("lit.frag", "lit.vert")
    ]


def test_vulkan_glsl_draws_the_same_picture(verifier):
    modules, targets = lit(), ["wgsl", "hlsl50", "glsl450", "essl300"]
    assert [str(verifier.verify_program(modules, each)) for each in targets] == ["same"] * 4
    assert "verify each stage by itself" in verifier.verify_program(modules, "msl30").detail


def test_hlsl_draws_the_same_picture(verifier):
    modules = [shadercc.load(FOLDER / "lit.hlsl", entry_point=each) for each in ("vertex:vs", "fragment:ps")]
    assert [str(verifier.verify_program(modules, each)) for each in ("wgsl", "glsl450")] == ["same"] * 2


@pytest.mark.parametrize(("pixels", "outcome"), [(1 / 256, "same"), (1 / 8, "different")])
def test_only_a_rasterisers_rounding_may_move_the_picture(verifier, pixels, outcome):
    from shadercc.verify import translate_program

    modules = lit()
    vertex, fragment = translate_program(modules, "glsl450")
    start = vertex.code.rindex("}")
    moved = replace(vertex, code=f"{vertex.code[:start]} gl_Position.x += {pixels / 16} * gl_Position.w; }}")
    assert verifier.verify_program(modules, "glsl450", translations=[moved, fragment]).outcome == outcome


@pytest.mark.parametrize(
    ("old", "new"),
    [("vec4(position, 1.0)", "vec4(position.xy + 90.0, 0.5, 1.0)"), ("{ colour =", "{ discard; colour =")],
)
def test_a_program_that_draws_nothing_is_not_comparable(verifier, old, new):
    assert str(verifier.verify_program(lit(old, new), "wgsl")) == "not comparable: the original draws nothing"


def test_stages_that_do_not_link_are_an_error(verifier):
    with pytest.raises(shadercc.ShaderError, match="'uv'"):
        verifier.verify_program(lit("location = 0) in vec2 uv", "location = 5) in vec2 uv"), "wgsl")
    with pytest.raises(shadercc.ShaderError, match="cannot be in one program"):
        verifier.verify_program(lit()[:1] * 2, "wgsl")
    with pytest.raises(shadercc.OptionError, match="a program is a list"):
        verifier.verify_program(["lit.vert", "lit.frag"], "wgsl")


@pytest.mark.usefixtures("verifier")
def test_the_command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    files = [str(FOLDER / each) for each in ("lit.vert", "lit.frag")]
    assert main(["verify", *files, "--program", "lit", "-t", "glsl450", "--option", "flip_y=true"]) == 1
    assert capfd.readouterr().out.startswith("lit: glsl450: different: colour (location 0) at (")
    assert Path("differences/glsl450/lit.png").read_bytes().startswith(b"\x89PNG")
