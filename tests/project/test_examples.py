"""examples/ builds with whichever tools are installed, and its outputs and its C program work."""

import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

import shadercc
from shadercc.targets.target import LANGUAGES
from tests.support.builds.examples import examples_in, left_out
from tests.support.builds.projects import ROOT, Project
from tests.support.native import assert_compiles, tool

PLATFORMS = {
    "windows": {"d3d11", "d3d12", "vulkan"},
    "apple": {"macos", "ios"},
    "linux": {"vulkan", "opengl"},
    "android": {"vulkan", "gles"},
    "web": {"webgl2", "wgsl"},
}


def test_a_second_build_does_nothing(built):
    assert built.scons() == []
    assert "is up to date" in built.output


def test_with_no_other_tools_something_is_built_for_every_target(tmp_path):
    project = examples_in(tmp_path)
    project.write("hidden/slangpy.py", "")  # Slang's library is looked for beside this module
    project.environment = {
        "SHADERCC_LIBSHADERC": "nowhere",
        "SHADERCC_DXC": "nowhere",
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "hidden"), str(ROOT)]),
        "PATH": str(tmp_path),
    }
    assert {name.split("/")[2] for name in project.scons()} >= set(LANGUAGES)
    assert [line.split()[2].rstrip(",") for line in left_out(project)] == [
        "examples/renderer",
        "examples/hlsl",
    ]
    assert project.scons() == []


def test_with_no_c_compiler_only_the_c_programs_are_left_out(shaderc, slang, tmp_path):
    project = examples_in(tmp_path)
    (tmp_path / "bin").mkdir()
    if glslc := shutil.which("glslc"):
        (tmp_path / "bin/glslc").symlink_to(glslc)  # libshaderc is looked for beside it
    project.environment = {
        "PATH": str(tmp_path / "bin"),
        "SHADERCC_DXC": "nowhere",
    }  # DXC runs Wine here
    assert {"build/web/web.pack", "build/packs/chart.pack"} < set(project.scons("-j2"))
    assert left_out(project) == [
        "Left out examples/renderer/c, which needs a C compiler and zlib.",
        "Left out examples/hlsl/fill_buffers.c, which needs a C compiler.",
    ]


def test_the_minimal_example_stands_alone(shaderc, tmp_path):
    project = Project(examples_in(tmp_path).folder / "examples/minimal")
    project.scons()
    pack = shadercc.Pack(project.folder / "build/triangle.pack")
    colored, gray = (pack.find("triangle", "fragment", {"GRAY": each}, "wgsl").code for each in (False, True))
    assert (b"dot(" in colored, b"dot(" in gray) == (False, True)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform_has_its_pack(built, platform):
    pack = shadercc.Pack(built.folder / f"build/packs/{platform}.pack")
    assert set(pack.targets) == PLATFORMS[platform]
    assert {each.target for each in pack if each.stage == "compute"} == PLATFORMS[platform] - {"webgl2"}


def test_the_output_compiles(built):
    outputs = built.folder / "build/shaders"
    binaries = list(outputs.rglob("*.spv"))
    assert binaries
    for binary in binaries:
        features = json.loads(binary.with_suffix(".json").read_text())["vulkan_features"]
        layout = ["--scalar-block-layout"] * ("scalarBlockLayout" in features)
        tool("spirv-val", "--target-env", "vulkan1.1", *layout, str(binary))
    for target in ("glsl330", "essl310", "vkglsl", "webgl2", "opengl", "gles"):
        distinct = {path.read_text(): path for path in (outputs / target).rglob("*.glsl")}
        assert distinct
        for code, path in distinct.items():
            reflection = SimpleNamespace(**json.loads(path.with_suffix(".json").read_text()))
            assert_compiles(SimpleNamespace(code=code, reflection=reflection))


def prepare_draw(project, pack):
    if any("C compiler" in line for line in left_out(project)):
        pytest.skip("there is no C compiler, or no zlib; tests/run installs them")
    command = [project.folder / "build/prepare_draw", project.folder / "build/packs" / pack]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_the_c_program_finds_its_variant_and_fills_its_blocks(built):
    pack = shadercc.Pack(built.folder / "build/packs/linux.pack")
    sizes = {
        stage: len(pack.find("pbr", stage, {"LIGHTS": 2, "SKINNED": 1}, "vulkan").code)
        for stage in ("vertex", "fragment")
    }
    done = prepare_draw(built, "linux.pack")
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        *(f"{stage} shader: {size} bytes of spv" for stage, size in sizes.items()),
        "material at set 1, binding 0: 1 0.72 0.3 1 0 0 0 0.42",
        "lights at set 0, binding 1: -2 1 1.5 7 7 3 1 0 2 1 1.5 6 1 4 7 0" + " 0" * 16,
        "joints at location 4, weights at 5",
    ]


def test_the_c_program_names_what_a_pack_lacks(built):
    done = prepare_draw(built, "web.pack")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no such target" in done.stderr
