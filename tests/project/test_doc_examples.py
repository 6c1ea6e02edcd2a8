"""Runs the manual's Python, its SConstructs and its `shadercc` commands, on the files that they name."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

import shadercc
from shadercc.cli import main, make_parser
from tests.support.builds.projects import Project
from tests.support.manual import ROOT, blocks, tables
from tests.support.native import require_zlib, tool
from tests.support.packaging.c_programs import compiled_and_run

VERTEX = """#version 450
layout(binding = 0) uniform Camera { mat4 view; vec3 eye; } camera;
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 uv;
void main() { uv = position.xy; gl_Position = camera.view * vec4(position - camera.eye, 1); }
"""
FRAGMENT = """#version 450
layout(binding = 1) uniform sampler2D albedo;
layout(constant_id = 0) const int TAPS = 4;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = textureLod(albedo, uv, 0) * TAPS; }
"""
HLSL = """float4 vs_main(float4 position : POSITION) : SV_Position { return position; }
float4 ps_main() : SV_Target { return 1; }
float4 main() : SV_Target { return 0; }
"""
FILES = {
    "lit.vs": """#version 330
in vec4 position; out vec2 uv; void main() { uv = position.xy; gl_Position = position; }""",
    "lit.fs": """#version 330
uniform float exposure = 1; uniform float gamma = 2.2; in vec2 uv; out vec4 color;
void main() { color = pow(uv.xyxy * exposure, vec4(gamma)); }""",
    "fade.frag": next(code for location, code in blocks("glsl").items() if location.startswith("README")),
    "pbr.vert": VERTEX,
    **dict.fromkeys(["pbr.frag", "water.frag", "blur.frag"], FRAGMENT),
    **dict.fromkeys(["post/blur.frag", "fx/blur.frag", "shaders/pbr.frag"], FRAGMENT),
    **dict.fromkeys(["sky.hlsl", "sky.ps.hlsl"], HLSL),
    "game.cpp": '#include "shaders.h"\nint main() { pbr_Camera camera = {}; return camera.eye.x; }\n',
    "gen/glm/glm.hpp": "namespace glm { struct vec3 { float x, y, z; }; struct mat4 { float all[16]; }; }\n",
}
# Scripts stand in for compilers that only other systems have: the output is the argument after -Fo or -o.
PROGRAMS = {
    "shadercc": f'exec {shlex.quote(sys.executable)} -m shadercc "$@"',
    "dxc": 'for last; do :; done; cp water.frag.spv "$last"',
    "xcrun": 'cp "$3" "$5"',
}
ENVIRONMENT = """import os, shadercc
from shadercc import Target, Variants
env = Environment(tools=["default", shadercc.generate], ENV=dict(os.environ),
    SHADERTARGETS=["wgsl", Target("essl300", name="webgl2")])
"""
# An example may use these nodes without defining them.
NODES = {
    "pbr": 'env.ShaderProgram("pbr", ["pbr.vert", "pbr.frag"])',
    "post": 'env.Shader("post/blur.frag")',
}
USES = {
    "Target": 'env.Shader("water.frag", targets=[{}])',
    "Variants": 'env.Shader("water.frag", variants={})',
    "CacheDir": '{}; env.Shader("water.frag")',
}
PYTHON = blocks("python")
SCRIPTS = {
    location: code
    for location, code in PYTHON.items()
    if re.search(rf"\benv\b|^({'|'.join(USES)})\(", code, re.MULTILINE)
}
COMMANDS = {
    location: lines
    for location, code in blocks("sh").items()
    if (lines := re.findall(r"^shadercc .*", code, re.MULTILINE))
}


@pytest.fixture
def project(tmp_path, monkeypatch, shaderc):
    project = Project(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHADERCLUSTER", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("SHADER_CACHE", "cache")
    for name, text in FILES.items():
        project.write(name, text)
    for name, command in PROGRAMS.items():
        project.write(f"bin/{name}", f"#!/bin/sh\n{command}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    binary = shadercc.translate(shadercc.load("water.frag"), "spirv").code
    for name in ("water.frag.spv", "blur.frag.spv", "fx/blur.frag.spv"):
        (tmp_path / name).write_bytes(binary)
    assert main(["dis", "water.frag.spv", "-o", "water.frag.spvasm"]) == 0
    return project


def test_every_kind_of_example_is_found():
    assert SCRIPTS and COMMANDS and PYTHON.keys() - SCRIPTS.keys()


@pytest.mark.parametrize("location", sorted(PYTHON.keys() - SCRIPTS.keys()))
def test_python(project, location, request):
    if "Verifier" in PYTHON[location]:
        request.getfixturevalue("verifier")
    pack = "pack create pbr.vert pbr.frag --program pbr --variant LIGHTS=1,4 -t wgsl -o dist/web.pack"
    assert main(pack.split()) == 0
    exec(compile(PYTHON[location], location, "exec"), {"shadercc": shadercc})


def as_script(code):
    """Completes an excerpt, and passes a bare `Target` or `Variants` to a builder."""
    if "Environment(" in code:
        return code
    lines = [f"{name} = {call}" for name, call in NODES.items() if re.search(rf"\[{name}, |, {name}\]", code)]
    for statement in map(ast.unparse, ast.parse(code).body):
        lines.append(USES.get(statement.partition("(")[0], "{}").format(statement))
    return ENVIRONMENT + "\n".join(lines)


@pytest.mark.parametrize("location", SCRIPTS)
def test_sconstruct(project, location):
    project.write("SConstruct", as_script(SCRIPTS[location]))
    project.scons()
    assert re.match("Translating|Install", project.output) and "warning" not in project.output
    project.scons("--question")


def test_the_outputs_that_the_readme_shows(project, tmp_path):
    command = next(lines[0] for location, lines in COMMANDS.items() if location.startswith("README"))
    assert main(shlex.split(command)[1:]) == 0
    (rows,) = tables((ROOT / "README.md").read_text("utf-8"), "Output")
    assert len(rows) == command.count(" -t ")
    for file, statement in rows:
        assert statement.strip("`") in (tmp_path / file.strip("`")).read_text("utf-8")


def test_the_c_that_fills_loose_uniforms(project):
    script, code = (
        next(code for location, code in blocks(language).items() if "opengl-sources" in location)
        for language in ("python", "c")
    )
    project.write("SConstruct", as_script(script))
    project.scons()
    result = 'printf("%g %g", uniforms.exposure, uniforms.gamma);'
    source = f'#include <stdio.h>\n#include "gen/shaders.h"\nint main(void) {{ {code} {result} }}'
    assert compiled_and_run(project, source) == b"1.5 2.2"


def test_the_c_that_reads_a_pack(project):
    require_zlib("gcc")
    inflater, reading = (code for location, code in blocks("c").items() if "pack-format" in location)
    pack = "pack create pbr.vert --program pbr --variant LIGHTS=1,4 --variant SKINNED=0,1 -t spirv -o a.pack"
    assert main(pack.split()) == 0
    start = 'static char data[1 << 16]; size_t size = fread(data, 1, sizeof data, fopen("a.pack", "rb"));'
    host = "#include <stdio.h>\n#define create_module(code, size) fwrite(code, 1, size, stdout)\n"
    project.write("read.c", f"{host}{inflater}\nint main(void) {{ {start} {reading} }}")
    tool("gcc", "-std=c99", "-Wall", "-Werror", "-I", shadercc.reader_folder(), "read.c", "-o", "read", "-lz")
    assert tool("./read") == shadercc.Pack("a.pack").find("pbr", "vertex", {"LIGHTS": 4, "SKINNED": 1}).code


@pytest.mark.parametrize("location", COMMANDS)
def test_commands(project, location, request):
    for line in COMMANDS[location]:
        words = shlex.split(line, comments=True)[1:]
        if "--cluster" in words:  # test_cluster.py has a cluster; the manual's does not exist
            assert make_parser(words).parse_args(words).cluster
        elif words[0] == "watch":
            pytest.importorskip("watchfiles")
            with subprocess.Popen(["shadercc", *words], stdout=subprocess.PIPE) as watch:
                first = watch.stdout.readline()
                watch.terminate()
            assert (json.loads(first), watch.returncode) == ({"event": "ready"}, 0)
        else:
            if words[0] == "verify":
                request.getfixturevalue("verifier")
            done = subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=200)
            assert (done.returncode, done.stderr) == (0, ""), line
            assert ": not comparable" not in done.stdout
