"""Line endings, byte-order marks and encodings in sources and includes do not change the output."""

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.shaders import kernel

BODY = """// a remark
#include \\
    "first.h"
#define NAME "second.h"
#include NAME
#define TWICE(x) \\
    (2 * x)
{}
void main() {{
    d[0] = TWICE(FIRST) + SECOND + __LINE__;
}}
"""
HLSL = BODY.format("RWStructuredBuffer<int> d : register(u0);\n[numthreads(1, 1, 1)]")
SOURCES = {
    "a.comp": "#version 450\n" + BODY.format("layout(binding = 0) buffer Data { int d[8]; };"),
    "b.cs.hlsl": HLSL,
    "c.cs.slang": HLSL.replace("#include NAME", '#include "second.h"'),
    "d.comp": "; SPIR-V\n; Version: 1.4\n" + kernel("OpStore %at_0 %n", '#include "n.inc"'),
}
INCLUDES = {
    "first.h": "#ifndef FIRST\n#define FIRST \\\n    100\n#endif // a remark\n",
    "second.h": '#include "third.h"\n',
    "third.h": "#define SECOND 5000\n",
    "n.inc": '#include "m.inc"\n',
    "m.inc": "; a remark\n%n = OpConstant %int 5000\n",
}
SAVE_STYLES = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "mixed": lambda text: text.replace(b"\n", b"\r\n", 3),
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "no final newline": lambda text: text.rstrip(),
    "Latin-1 comment": lambda text: text.replace(b"remark", b"r\xe9mark \x85 \xff"),
    "Notepad": lambda text: b"\xef\xbb\xbf" + text.rstrip().replace(b"\n", b"\r\n"),
}

pytestmark = pytest.mark.usefixtures("shaderc", "slang")


def save(folder, way):
    for name, text in (SOURCES | INCLUDES).items():
        (folder / name).write_bytes(way(text.encode()))


def code(path):
    return shadercc.translate(shadercc.load(path), "spirv").code


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    save(folder, bytes)
    return {name: code(folder / name) for name in SOURCES}


@pytest.mark.parametrize("way", SAVE_STYLES)
@pytest.mark.parametrize("name", SOURCES)
def test_load_and_the_command_line(tmp_path, clean, name, way):
    save(tmp_path, SAVE_STYLES[way])
    assert main(["compile", str(tmp_path / name), "-t", "spirv", "-o", str(tmp_path / "out.spv")]) == 0
    assert code(tmp_path / name) == (tmp_path / "out.spv").read_bytes() == clean[name]


@pytest.mark.parametrize("way", ["CR", "Latin-1 comment", "Notepad"])
def test_scons_builds_the_same_and_follows_the_includes(tmp_path, clean, way):
    project = Project(tmp_path)
    project.script(f"env.Shader({list(SOURCES)})", '["spirv"]')
    save(tmp_path, SAVE_STYLES[way])
    project.scons()
    assert {name: project.outputs()[f"out/spirv/{name}.spv"] for name in SOURCES} == clean
    save(tmp_path, lambda text: SAVE_STYLES[way](text.replace(b"5000", b"6000")))
    assert {f"out/spirv/{name}.spv" for name in SOURCES} <= set(project.scons())
