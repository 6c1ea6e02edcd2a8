"""DXC as a front end: versions, includes, messages, and how it is found."""

import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from tests.support.builds.projects import Project
from tests.support.runners.hlsl_sources import load

pytestmark = pytest.mark.usefixtures("dxc")

PIXEL = "float4 main(float4 c : COLOR) : SV_Target {{ return {}; }}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("expression", "other"), [("select(c < 0.5, c, 1)", None), ("c < 0.5 ? c : 1", 2021)]
)
def test_hlsl_2018_and_2021(expression, other):
    module = load(PIXEL.format(expression), "fragment")
    assert "select(" in shadercc.translate(module, "wgsl").code
    if other:
        with pytest.raises(shadercc.ShaderError, match=r"a.hlsl:\d+:.*must be scalar"):
            shadercc.translate(module, "wgsl", hlsl_version=other)


def test_a_mistake_in_hlsl_2018_is_the_only_error():
    with pytest.raises(shadercc.ShaderError) as caught:
        load(PIXEL.format("c < 0.5 ? c : 1") + "\nfloat f() { return typo; }", "fragment")
    assert (caught.value.file, caught.value.line, caught.value.column) == ("a.hlsl", 2, 20)


@pytest.mark.parametrize(
    ("type", "options", "offset"),
    [("half", {}, 4), ("half", {"hlsl_16bit_types": True}, 2), ("float16_t", {}, 2)],
)
def test_16_bit_types(type, options, offset):
    module = load(f"cbuffer C {{ {type} a, b; }};" + PIXEL.format("b"), "fragment")
    (resource,) = shadercc.translate(module, "hlsl62", **options).reflection.resources
    assert resource.block.members[1].offset == offset


INCLUDES = {
    "fx/a.ps.hlsl": '#include "once.h"\n#include "../fx/once.h"\n#include <lib\\outer.h>\n'
    + PIXEL.format("f() * K"),
    "fx/once.h": "#pragma once\nfloat f() { return 2; }",
    "fx/config.h": "#define K 31",
    "inc/lib/outer.h": '#include "config.h"',
}


@pytest.mark.parametrize("is_absolute", [False, True])
def test_includes_are_found_as_direct3d_finds_them(hlsl_front_end, is_absolute):
    write(INCLUDES | {"inc/config.h": "#error the include path comes last"})
    root = Path.cwd() if is_absolute else Path()
    module = shadercc.load(root / "fx/a.ps.hlsl", include_path=root / "inc", front_end=hlsl_front_end)
    assert "31.0" in shadercc.translate(module, "wgsl").code
    write({"inc/lib/outer.h": "#define K 1\n\n  static float k = oops;"})
    with pytest.raises(shadercc.ShaderError) as caught:
        shadercc.load(root / "fx/a.ps.hlsl", include_path=root / "inc", front_end=hlsl_front_end)
    assert (caught.value.file, caught.value.line) == (str(root / "inc/lib/outer.h"), 3)


def test_the_nearest_outer_file_wins_and_a_finished_one_does_not_count(hlsl_front_end):
    write({
        "a.ps.hlsl": '#include "done/first.h"\n#include "near/outer.h"\n' + PIXEL.format("K + L"),
        "done/first.h": "", "done/k.h": "#error", "done/l.h": "#error",
        "near/outer.h": '#include "deep/inner.h"\n#include "k.h"',
        "near/deep/inner.h": '#include "k.h"\n#include "l.h"',
        "near/k.h": "#pragma once\nstatic const float K = 31;",
        "k.h": "#error",
        "l.h": "static const float L = 46;",
    })  # fmt: skip
    assert "77.0" in shadercc.translate(shadercc.load("a.ps.hlsl", front_end=hlsl_front_end), "wgsl").code
    write({"l.h": "\nstatic const float L = oops;"})
    with pytest.raises(shadercc.ShaderError) as caught:
        shadercc.load("a.ps.hlsl", front_end=hlsl_front_end)
    assert caught.value.file == "l.h"


def test_an_include_beside_an_outer_file_is_a_dependency(tmp_path):
    write(INCLUDES)
    project = Project(tmp_path)
    project.script('env.Shader("fx/a.ps.hlsl", SHADERPATH=["inc"])', targets='["wgsl"]')
    project.scons()
    assert project.scons() == []
    write({"fx/config.h": "#define K 777"})
    assert project.scons()
    assert "777" in Path("out/wgsl/fx/a.ps.hlsl.wgsl").read_text()


def test_a_missing_include_and_a_refusal_name_their_lines():
    with pytest.raises(shadercc.ShaderError, match=r"a.hlsl:2:\d+: error: cannot find 'gone.h'"):
        load('\n#include "gone.h"', "fragment")
    write({"inc/wave.h": "\nfloat4 sum(float4 c) { return WaveActiveSum(c); }"})
    module = load('#include "inc/wave.h"\n' + PIXEL.format("sum(c)"), "fragment")
    with pytest.raises(
        shadercc.UnsupportedError, match=r"^inc/wave.h:2: error: hlsl50 cannot express subgroup"
    ):
        shadercc.translate(module, "hlsl50")


def test_marked_entry_points_need_no_stage():
    text = """[shader("pixel")] float4 shade() : SV_Target { return 1; }
        [shader("compute")] [numthreads(1, 1, 1)] void run() {}"""
    module = shadercc.loads(text, language="hlsl")
    assert [shadercc.translate(module, "wgsl", each).reflection.stage for each in module.entry_points] == [
        "fragment",
        "compute",
    ]


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize(("location", "in_use"), [(None, "DXC"), ("nowhere", "Slang")])
def test_doctor_says_which_front_end_hlsl_gets(monkeypatch, location, in_use):
    if location:
        monkeypatch.setenv("SHADERCC_DXC", location)
    printed = subprocess.run(
        [sys.executable, "-m", "shadercc", "doctor"], capture_output=True, text=True
    ).stdout
    assert ["HLSL", "is", "compiled", "with", in_use] in [line.split() for line in printed.splitlines()]


def test_shaderc_is_refused_for_hlsl():
    with pytest.raises(shadercc.ShaderError, match="hlsl compiles with 'dxc' or 'slang'"):
        load(PIXEL.format("c"), "fragment", "shaderc")


def test_interpolation_that_a_template_may_hide_is_refused():
    text = """template <typename T> struct Pair { T a : A; T b : B; };
        float4 main(nointerpolation Pair<float> given) : SV_Target { return given.a; }"""
    with pytest.raises(
        shadercc.UnsupportedError, match=r"a.hlsl:2: error: the members of the template 'Pair'"
    ):
        load(text, "fragment")


def test_a_descriptor_heap_does_not_become_an_array_in_hlsl():
    text = "float4 main() : SV_Target { Texture2D t = ResourceDescriptorHeap[3]; return t.Load(0); }"
    with pytest.raises(shadercc.UnsupportedError, match="'ResourceDescriptorHeap' cannot be kept"):
        shadercc.translate(load(text, "fragment"), "hlsl66")
