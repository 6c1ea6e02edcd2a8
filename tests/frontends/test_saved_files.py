"""Files as people save them: other encodings, and includes in the wrong letter case."""

from pathlib import Path

import pytest

import shadercc
from tests.support.builds.projects import Project
from tests.support.shaders import kernel

GLSL = "#version 450\nlayout(location = 0) out vec4 o;\nvoid main() {{ o = vec4(1);\n{}\n}}\n"
HLSL = "// A shader.\nfloat4 main() : SV_Target {{\nfloat4 o = 1;\n{}\nreturn o; }}\n"
ENCODINGS = ["utf-16-le", "utf-16-be", "utf-32-le"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(params=["glsl shaderc", "hlsl dxc", "hlsl slang", "slang slang"])
def build(request):
    """Returns a function that saves a shader with some lines from line 4 on, and translates it."""
    suffix, front_end = request.param.split()
    request.getfixturevalue(front_end)

    def build(lines, encoding="utf-8"):
        save(f"a.frag.{suffix}", (GLSL if suffix == "glsl" else HLSL).format(lines), encoding)
        return shadercc.translate(shadercc.load(f"a.frag.{suffix}", front_end=front_end), "wgsl").code

    return build


def save(name, text, encoding):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(("\ufeff" * (encoding in ENCODINGS) + text).replace("\n", "\r\n").encode(encoding))


def refusal(build, *arguments):
    with pytest.raises(shadercc.ShaderError) as raised:
        build(*arguments)
    return raised.value


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_utf_16_gives_the_result_and_the_messages_of_utf_8(build, encoding):
    def outcomes(encoding):
        save("b.h", "// 上 ਊ 機能\n#define B 0.125\n", encoding)
        code = build('#include "b.h"\no *= B; // 機能', encoding)
        return code, str(refusal(build, "o *= wrong; // café", encoding))

    code, message = outcomes(encoding)
    assert (code, message) == outcomes("utf-8")
    assert "0.125" in code and "o *= wrong; // café" in message


def test_assembly_may_be_utf_16():
    codes = {
        shadercc.translate(shadercc.loads(kernel("").encode(e)), "spirv").code for e in ("utf-8", "utf-16")
    }
    assert len(codes) == 1


@pytest.mark.usefixtures("shaderc")
def test_the_includes_of_utf_16_are_scanned(project):
    save("a.shader", GLSL.format('#include "b.h"'), "utf-16-le")
    save("b.h", '#include "c.h"', "utf-16-be")
    project.script('env.Shader("a.shader", stage="fragment")', '["wgsl"]')
    for value in ("0.125", "0.375"):
        save("c.h", f"o *= {value};", "utf-16-le")
        project.scons()
        assert value in project.read("out/wgsl/a.shader.wgsl")


# The last bytes of 可能 are valid UTF-8, and DXC continues a line despite a space.
@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("機能", "shift_jis"),
        ("可能", "shift_jis"),
        ("表 ", "shift_jis"),
        ("成功", "big5"),
        ("表\n// 表", "shift_jis"),
    ],
)
def test_a_comment_whose_last_byte_would_hide_code_is_refused(build, comment, encoding):
    error = refusal(build, f"// {comment}\no *= 0.125;", encoding)
    assert (error.line, "Shift-JIS" in error.cause) == (4, True)
    save("b.h", f"\n// {comment}\no *= 0.125;", encoding)
    error = refusal(build, '#include "b.h"')
    assert (error.file, error.line, "Shift-JIS" in error.cause) == ("b.h", 2, True)


@pytest.mark.parametrize("comment", ["// 機能です", "// 機能\n", "// 機能\n// です", "/* // 機能\n です */"])
def test_shift_jis_that_hides_no_code_gives_the_result_of_utf_8(build, comment):
    assert build(f"{comment}\no *= 0.125;", "shift_jis") == build(f"{comment}\no *= 0.125;")


def test_a_backslash_in_utf_8_continues_a_comment(build):
    assert "0.125" not in build("// 機能\\\no *= 0.125;")


def test_an_include_in_the_wrong_case_gets_a_hint(build):
    save("lib/Fog.h", "", "utf-8")
    assert "; 'lib/Fog.h' differs only in letter case" in refusal(build, '#include "Lib/fog.h"').cause
    assert "letter case" not in refusal(build, '#include "Lib/frog.h"').cause
