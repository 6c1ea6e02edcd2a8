"""GLSL, HLSL and Slang through `load` and the command line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from shadercc.frontends.scanning import reachable
from shadercc.sources.includes import Includes
from tests.support.native import tool

pytestmark = pytest.mark.usefixtures("shaderc")

HEAD = "#version 450\nlayout(binding = 0) buffer Data { int d[8]; };\n"
HLSL = """#include "value.h"
RWStructuredBuffer<int> data : register(u2); Texture2D idle : register(t1);
[numthreads(1, 1, 1)] void run() { data[0] = VALUE + EXTRA; }"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**files):
    for name, text in files.items():
        path = Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def code(*arguments, target="glsl450", **settings):
    return shadercc.translate(shadercc.load(*arguments, **settings), target).code


def test_glsl_gives_the_bytes_that_glslc_does():
    write(
        a_comp=HEAD + '#include "near.h"\nvoid main() { d[0] = A + B + N; }',
        near_h="#include <far.h>\n#define A 1",
    )
    write(lib__far_h="#define B 20", far_h="#error angle brackets do not look beside the includer")
    ours = code("a.comp", target="spirv", defines={"N": 300}, include_path="lib")
    assert ours == tool("glslc", "--target-env=vulkan1.1", "-Ilib", "-DN=300", "a.comp", "-o", "-")


@pytest.mark.parametrize(
    ("name", "settings", "first_line"),
    [
        ("a.comp.glsl", {}, ""),
        ("a.cs.glsl", {}, ""),
        ("a.glsl", {"stage": "compute"}, ""),
        ("a.txt", {"stage": "comp"}, ""),
        ("a.glsl", {}, "#pragma shader_stage(compute)\n"),
    ],
)
def test_the_stage_comes_from_the_name_an_argument_or_a_pragma(name, settings, first_line):
    Path(name).write_text(HEAD.replace("\n", f"\n{first_line}", 1) + "void main() { d[0] = 5; }")
    assert shadercc.translate(shadercc.load(name, **settings), "spirv").reflection.stage == "compute"


def test_a_source_with_no_stage_says_how_to_give_one():
    with pytest.raises(shadercc.OptionError, match="does not tell the stage"):
        shadercc.loads(HEAD + "void main() {}")


def test_files_as_windows_saves_them_give_the_same_bytes():
    clean = HEAD + '#include "sub/b.h"\n#define TWICE(x) \\\n (2 * x)\nvoid main() { d[0] = TWICE(B); }'
    write(a_comp=clean, sub__b_h="#define B 4\n")
    expected = code("a.comp", target="spirv")
    saved = b"\xef\xbb\xbf" + clean.replace("sub/", "sub\\").replace("\n", "\r\n").encode() + b"// caf\xe9"
    write(a_comp=saved, sub__b_h=b"\xef\xbb\xbf#define B 4")
    assert code("a.comp", target="spirv") == expected
    write(sub__b_h="#define B 4".encode("utf-16"))
    assert code("a.comp", target="spirv") == expected


def test_one_module_serves_targets_with_their_own_defines():
    write(a_comp=HEAD + "void main() {\n#ifdef SMALL\nd[0] = 1;\n#else\nd[0] = N;\n#endif\n}")
    module = shadercc.load("a.comp", defines=["SMALL", "N=7"])
    large = shadercc.Target("glsl450", defines={"SMALL": False})
    found = [
        shadercc.translate(module, each).code
        for each in (large, "glsl450", large.with_options(defines={"N": 9}))
    ]
    assert [each.split("d[0] = ")[1][0] for each in found] == ["7", "1", "9"]


def test_optimising_keeps_names_and_unused_resources_but_no_source_text():
    source = (
        HEAD + "layout(binding = 1) uniform sampler2D idle;\nint f(int x) { return x * 2; "
        "} void main() { d[0] = f(3); }"
    )
    module = shadercc.loads(source, stage="compute")
    result = shadercc.translate(module, "spirv", optimize=True)
    assert [each.block.name if each.block else each.name for each in result.reflection.resources] == [
        "Data",
        "idle",
    ]
    assert "d[0] = 6;" in shadercc.translate(module, "glsl450", optimize=True).code
    commented = shadercc.loads(source.replace("\nint", "\n// a remark\nint"), stage="compute")
    assert shadercc.translate(commented, "spirv", optimize=True).code == result.code
    assert b"return x * 2" in shadercc.translate(module, "spirv", debug_info=True).code


def test_errors_name_the_included_file_and_line():
    write(a_comp=HEAD + '#include "b.h"\nvoid main() { z = 1; }', b_h="\n\nvoid f() { y = 1; }\n")
    with pytest.raises(shadercc.ShaderError) as caught:
        shadercc.load("a.comp")
    assert (caught.value.file, caught.value.line) == ("b.h", 3)
    assert "void f() { y = 1; }" in str(caught.value)
    assert "a.comp:4: error: 'z' : undeclared" in str(caught.value)


def test_a_refusal_names_the_source_line_too():
    write(
        a_comp=HEAD + '#include "b.h"\nvoid main() { f(); }',
        b_h="void f() {\n    d[0] = int(double(d[1]) / 3);\n}",
    )
    with pytest.raises(shadercc.UnsupportedError) as caught:
        code("a.comp", target="wgsl")
    assert (caught.value.file, caught.value.line) == ("b.h", 2)


@pytest.mark.parametrize(
    ("include", "message"),
    [
        ('"no.h"', "a.comp:3: error: cannot find 'no.h'; looked in ., lib"),
        ('"a.comp"\n#include "a.comp"', "nested more than 64 deep"),
        ("NOTHING", "a.comp:3: error: NOTHING does not expand to a file name"),
    ],
    ids=["missing", "cycle", "macro"],
)
def test_bad_includes(include, message):
    write(a_comp=f"#version 450\n\n#include {include}\nvoid main() {{}}")
    with pytest.raises(shadercc.ShaderError) as caught:
        shadercc.load("a.comp", include_path=["lib"])
    assert message in str(caught.value)


def test_includes_named_by_macros():
    write(
        a_comp=HEAD
        + '#if 0\n#include ABSENT\n#endif\n#include "sub/use.h"\n#undef PART\n#define PART "two.h"\n'
        '#include "sub/use.h"\nvoid main() { d[0] = ONE + TWO; }',
        sub__use_h="#define INDIRECT PART\n#include INDIRECT // a remark\n",
        sub__one_h="#define ONE 100",
        sub__two_h="#define TWO 11",
    )
    assert "d[0] = 111;" in code("a.comp", defines={"PART": '"one.h"'})
    found = reachable("a.comp", "glsl", Includes(), [("PART", '"one.h"')])
    assert {path for path in found if found[path]} == {"a.comp", "sub/use.h", "sub/one.h", "sub/two.h"}


def test_the_scanner_follows_pasted_names_and_passes_over_comments():
    text = (
        '#define S(x) #x\n#define PATH(n) S(m/n.h)\n#include PATH(KIND)\n/*\n#include "old.h"\n'
        "*/ // import old;"
    )
    write(a_hlsl=text, m__wood_h="", m__iron_h="", m__other_h="", old_h="", old_slang="")
    found = reachable("a.hlsl", "hlsl", Includes(), [("KIND", "wood"), ("KIND", "iron")])
    assert {path for path in found if found[path] is not None} == {"a.hlsl", "m/wood.h", "m/iron.h"}


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("front_end", [None, "slang"])
def test_hlsl(verifier, front_end):
    write(a_hlsl=HLSL, inc__value_h="#define VALUE 40")
    module = shadercc.load(
        "a.hlsl", entry_point="compute:run", defines={"EXTRA": 2}, include_path="inc", front_end=front_end
    )
    result = shadercc.translate(module, "hlsl51")
    assert (result.reflection.source_entry_point, "42" in result.code) == ("run", True)
    assert [(each.name, each.binding, each.used) for each in result.reflection.resources] == [
        ("idle", 1, False),
        ("data", 2, True),
    ]
    assert str(verifier.verify(module, "wgsl")) == "same"


@pytest.mark.usefixtures("slang")
def test_slang_imports_entry_points_and_errors():
    write(
        a_slang='import lib.parts;\n[shader("vertex")] float4 up() : SV_Position { return part(); }\n'
        '[shader("fragment")] float4 down() : SV_Target { return 2 * part(); }',
        lib__parts_slang="public float4 part() { return 21; }",
    )
    module = shadercc.load("a.slang")
    assert module.entry_points == ["up", "down"]
    assert shadercc.translate(module, "wgsl", "down").reflection.stage == "fragment"
    write(lib__parts_slang="\npublic float4 part() { return nothing; }")
    with pytest.raises(
        shadercc.ShaderError, match=r"lib/parts\.slang:2:31: error: undefined identifier 'nothing'"
    ):
        shadercc.load("a.slang")


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize(("member", "names"), [("Node", ["data", "spare"]), ("Node*", ["data"])])
def test_slang_keeps_unused_resources_unless_one_holds_a_pointer(member, names):
    source = f"""struct Node {{ float x; }}; struct Data {{ {member} node; }};
    ConstantBuffer<Data> data; Texture2D spare;
    float4 main() : SV_Position {{ return data.node.x; }}"""
    result = shadercc.translate(shadercc.loads(source, file="a.vert.slang"), "vkglsl")
    assert [each.name for each in result.reflection.resources] == names


def test_a_command_as_the_front_end():
    tool("glslc", "--version")
    write(a_comp=HEAD + '#include "b.h"\nvoid main() { d[0] = A + B; }')
    write(**{"my lib; $x__b_h": "#define B 1"})
    command = ["glslc", "-fshader-stage={suffix}", "-D{define}", "-I{include}", "{source}", "-o", "{output}"]
    assert "= 43;" in code(
        "a.comp", front_end=command, defines={"A": "40 + 2", "C": 0}, include_path="my lib; $x"
    )
    with pytest.raises(shadercc.ShaderError, match=r"a\.comp:3: error:"):
        shadercc.load("a.comp", front_end=command)
    with pytest.raises(shadercc.OptionError, match=r"no \{define\} to pass them"):
        shadercc.load("a.comp", front_end=command[:2] + command[3:], defines={"A": 1})
    with pytest.raises(shadercc.OptionError, match="'dxcc' was not found"):
        shadercc.load("a.comp", front_end=["dxcc", "{source}", "{output}"])
    with pytest.raises(shadercc.OptionError, match="did you mean 'output'"):
        shadercc.load("a.comp", front_end=["dxc", "{source}", "{out}"])


def test_a_macro_cannot_smuggle_in_lines():
    with pytest.raises(shadercc.OptionError, match="one line of text"):
        shadercc.Target("spirv", defines={"A": "1\n#include <secret>"})


def test_the_command_line_gives_each_error_once_in_either_format(capfd):
    write(a_comp=HEAD + '#include "b.h"\nvoid main() {}', b_h="#if N == 2\nint x = y;\n#endif\n")
    call = ["compile", "a.comp", "-t", "spirv", "-t", "wgsl", "--variant", "N=1,2", "-o", "out"]
    assert main([*call, "--error-format", "msvc"]) == 1
    lines = [each for each in capfd.readouterr().err.splitlines() if "undeclared" in each]
    assert lines == [
        "b.h(2): error: 'y' : undeclared identifier [in a.comp; variant N=2; targets spirv, wgsl]"
    ]
    assert {each.name.split(".")[2] for each in Path("out").glob("*/*")} == {"N-1"}


def test_a_missing_library_is_a_short_error_and_doctor_says_so(monkeypatch):
    write(a_comp=HEAD)
    monkeypatch.setenv("SHADERCC_LIBSHADERC", "nowhere")
    monkeypatch.setenv("PYTHONPATH", str(Path(shadercc.__file__).parent.parent))
    failed, doctor = (
        subprocess.run([sys.executable, "-m", "shadercc", *arguments], capture_output=True, text=True)
        for arguments in (["compile", "a.comp", "-t", "spirv"], ["doctor"])
    )
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert "not found at nowhere; install the Vulkan SDK" in failed.stderr
    assert (doctor.returncode, "(GLSL)         missing: install the Vulkan SDK" in doctor.stdout) == (0, True)


def test_a_library_that_does_not_load_gets_the_reason(monkeypatch):
    write(a_comp=HEAD, broken_c="extern int absent; int *pointer = &absent;")
    tool("gcc", "-shared", "-fPIC", "broken.c", "-o", "libshaderc.so.1")
    monkeypatch.setenv("SHADERCC_LIBSHADERC", "libshaderc.so.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path("libshaderc.so.1").resolve().parent))
    monkeypatch.setenv("PYTHONPATH", str(Path(shadercc.__file__).parent.parent))
    for arguments in (["compile", "a.comp", "-t", "spirv"], ["doctor"]):
        done = subprocess.run([sys.executable, "-m", "shadercc", *arguments], capture_output=True, text=True)
        assert "undefined symbol: absent), so install the Vulkan SDK" in done.stdout + done.stderr


def test_make_rebuilds_by_the_depfile(monkeypatch):
    if not shutil.which("make"):
        pytest.skip("make is not installed")
    monkeypatch.setenv("PYTHONPATH", str(Path(shadercc.__file__).parent.parent))
    write(a_comp=HEAD + '#include "my $ #1.h"\nvoid main() { d[0] = B; }', **{"my $ #1_h": "#define B 1"})
    write(
        Makefile=f"a.wgsl:\n\t{sys.executable} -m shadercc compile a.comp -t wgsl -o $@ --depfile a.d\n"
        "-include a.d"
    )

    def runs():
        return b"shadercc compile" in tool("make")

    assert [runs(), runs()] == [True, False]
    write(**{"my $ #1_h": "#define B 1 // no difference"})
    assert [runs(), runs()] == [True, False]
    Path("my $ #1.h").unlink()
    write(a_comp=HEAD + "void main() { d[0] = 77; }")
    assert (runs(), "77" in Path("a.wgsl").read_text()) == (True, True)


def test_reflect_takes_source(capfd):
    write(a_comp=HEAD + "layout(local_size_x = N) in; void main() {}")
    assert main(["reflect", "a.comp", "-DN=6"]) == 0
    assert json.loads(capfd.readouterr().out)["workgroup_size"] == [6, 1, 1]
