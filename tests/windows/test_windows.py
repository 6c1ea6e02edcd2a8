"""The builders and the commands give the same results on Windows, here under Wine."""

import json
import shutil
import struct

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import ROOT
from tests.support.builds.wine import (
    NINJA,
    PYTHON,
    SLANG,
    WindowsProject,
    needs_wine,
    number_shader,
    on_windows,
)

pytestmark = needs_wine


@pytest.fixture
def project(tmp_path):
    project = WindowsProject(tmp_path / "a project")
    project.write("a.comp.spvasm", number_shader())
    return project


def test_scons_builds_the_examples_and_slang_with_the_same_bytes_as_on_linux(project, tmp_path, slang, dxc):
    for name in ("examples", "site_scons"):
        shutil.copytree(ROOT / name, project.folder / name)
    project.write("fx/lib/value.slang", "public int value() { return 41; }")
    project.write("fx/sum.comp.slang", SLANG.format("import lib.value;", "value() + 1"))
    calls = """from shadercc import Target
targets = ["hlsl60", Target("spirv", "fast", optimize=True), Target("spirv", "lines", debug_info=True)]
nodes = env.Shader("fx/sum.comp.slang", targets=targets)
env.ShaderPack("build/all.pack", nodes)
env.ShaderHeader("build/all.h", nodes, targets=["hlsl60"])
"""
    project.write("SConstruct", (ROOT / "SConstruct").read_text("utf-8") + calls)
    linux = project.copy(tmp_path / "linux")
    linux.environment = project.environment = {"SHADERCC_LIBSHADERC": "none"}
    # Windows has no C compiler here, so only Linux could build the HLSL example's C program.
    linux.scons("-j2", "build/shaders", "build/packs", "build/include", "build/all.pack", "build/all.h")
    assert {
        "build/all.pack",
        "build/packs/chart.pack",
        "build/shaders/ios/examples/assembly/tonemap.frag.spvasm.metal",
    } < set(project.scons("-j2"))
    assert project.outputs() == linux.outputs()
    assert (project.scons("-j2"), "Translating" in project.output) == ([], False)


def library_with(symbol):
    """Returns the smallest DLL that exports a symbol: headers, and a section with the exports and a `ret`."""
    base = 0x1000
    table = struct.pack("<12x7I", base + 52, 1, 1, 1, base + 40, base + 44, base + 48)
    table += struct.pack("<3I", base + 0x100, base + 52, 0) + symbol
    headers = b"MZ".ljust(60, b"\0") + struct.pack("<I4s2H12x2H", 64, b"PE", 0x8664, 1, 240, 0x2022)
    headers += struct.pack(
        "<H22xQ2I6H4x2I4xH2x", 0x20B, 1 << 36, base, 0x200, 6, 0, 0, 0, 6, 0, 0x2000, 0x200, 3
    )
    headers += struct.pack("<36x3I120x", 16, base, 0x100)
    headers += struct.pack("<8s4I12xI", b".text", 0x200, base, 0x200, 0x200, 0x60000020)
    return headers.ljust(0x200, b"\0") + table.ljust(0x100, b"\0") + b"\xc3" * 0x100


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("CONDA_PREFIX", "Library/bin/shaderc.dll"),
        ("VULKAN_SDK", "bin/shaderc_shared.dll"),
        ("SHADERCC_LIBSHADERC", "shaderc.dll"),
        ("PATH", "shaderc.dll"),
    ],
)
def test_doctor_finds_libshaderc(project, variable, file):
    library = project.folder / "sdk" / file
    library.parent.mkdir(parents=True)
    library.write_bytes(library_with(b"shaderc_compile_into_spv"))
    project.customize(f"import os\nos.environ[{variable!r}] = {on_windows(project.folder / 'sdk')!r}")
    printed = project.shadercc("doctor").decode()
    assert (f"{on_windows(library)}, build" in printed, "slang-compiler.dll, build" in printed) == (
        True,
        True,
    )


def test_standard_output_is_binary(project):
    binary = shadercc.translate(shadercc.load(project.folder / "a.comp.spvasm"), "spirv").code
    assert b"\n" in binary
    assert project.shadercc("compile", "a.comp.spvasm", "-t", "spirv") == binary
    assert project.start_python("-m", "shadercc", "asm", "-").communicate(binary) == (binary, b"")


def test_output_may_go_to_nul_or_to_a_reader_that_has_stopped(project):
    code = """import os, subprocess, sys
def run(stdout, *words):
    print(subprocess.run([sys.executable, "-m", "shadercc", *words], stdout=stdout).returncode)
run(subprocess.DEVNULL, "asm", "a.comp.spvasm")
run(None, "compile", "a.comp.spvasm", "-t", "spirv", "-o", "NUL")
reader, writer = os.pipe()
os.close(reader)
run(writer, "dis", "a.comp.spvasm")
run(writer, "doctor")
"""
    assert (project.python("-c", code).split(), project.output) == ([b"0", b"0", b"0", b"141"], "")


def test_pack_and_reflect_agree_with_linux(project, monkeypatch, capfd):
    project.write("fx/b.comp.spvasm", number_shader(3))
    monkeypatch.chdir(project.folder)
    main(["pack", "create", "a.comp.spvasm", "fx/b.comp.spvasm", "-t", "wgsl", "-o", "linux.pack"])
    main(["pack", "extract", "linux.pack", "-o", "out"])
    main(["reflect", "fx/b.comp.spvasm"])
    extracted = project.outputs()
    shutil.rmtree("out")
    project.shadercc("pack", "create", "*.spvasm", r"fx\*.spvasm", "-t", "wgsl", "-o", "windows.pack")
    assert (project.folder / "windows.pack").read_bytes() == (project.folder / "linux.pack").read_bytes()
    assert project.shadercc("pack", "check", "*.pack").count(b"2 shaders, undamaged") == 2
    project.shadercc("pack", "extract", "windows.pack", "-o", "out")
    assert project.outputs() == extracted
    assert project.shadercc("reflect", r"fx\b.comp.spvasm").decode() == capfd.readouterr().out


def test_ninja_rebuilds_by_the_depfile(project):
    project.write("a.comp.spvasm", number_shader(include="É $ #1.SPVASM"))
    project.write("my include/é $ #1.spvasm", "; one")
    include = on_windows(project.folder / "my include")
    command = f'"{PYTHON}" -m shadercc compile $in -I "{include}" -t wgsl -o $out --depfile a.d'
    rule = f"rule cc\n  command = {command}\n  depfile = a.d\n  deps = gcc\n  description = compiling\n"
    project.write("build.ninja", rule + "build out\\a$ b.wgsl: cc a.comp.spvasm\n")

    def runs():
        code = "import subprocess, sys; subprocess.run(sys.argv[1], check=True)"
        return b"compiling" in project.python("-c", code, NINJA)

    assert [runs(), runs()] == [True, False]
    project.write("my include/é $ #1.spvasm", "; two")
    assert [runs(), runs()] == [True, False]


def test_watch_follows_an_include_and_outlasts_an_open_output(project):
    project.write("a.comp.spvasm", number_shader("more", include=r"INC\More.spvasm"))
    project.write("inc/more.spvasm", "%int_more = OpConstant %int 77")
    output = "out/wgsl/a.comp.spvasm.wgsl"
    watch = project.start_python("-m", "shadercc", "watch", "*.spvasm", "-t", "wgsl", "-o", "out", "--json")

    def edit(number):
        project.write("inc/more.spvasm", f"%int_more = OpConstant %int {number}")
        return json.loads(watch.stdout.readline())

    try:
        assert json.loads(watch.stdout.readline() or "0") == {"event": "ready"}, watch.stderr.read()
        with project.holding(output):
            assert "has this file open" in edit(88)["errors"][0]["message"]
        event = edit(99)
        assert (event["changed"], event["failing"]) == (["inc/more.spvasm"], [])
        assert ([each["path"] for each in event["outputs"]], "99" in project.read(output)) == ([output], True)
        watch.stdout.close()
        project.write("inc/more.spvasm", "%int_more = OpConstant %int 11")
        assert watch.wait(100) == 0
    finally:
        watch.kill()
