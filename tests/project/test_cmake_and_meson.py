"""Real CMake, with Ninja and Make, and real Meson build the examples, and rebuild only what they must."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

import shadercc
from tests.support.builds.projects import ROOT, Project
from tests.support.builds.shader_projects import NATIVE, on_posix, shader
from tests.support.manual import blocks

pytestmark = [pytest.mark.usefixtures("shaderc"), on_posix]

SETUPS = {
    "cmake-ninja": ["cmake", "-G", "Ninja", "-B"],
    "cmake-make": ["cmake", "-G", "Unix Makefiles", "-B"],
    "meson": ["meson", "setup"],
}
DESCRIPTION = """position: 3 components at location 0
corner: 2 components at location 1
Camera: 64 bytes at binding 0
albedo: texture unit 1
"""
SCONSTRUCT = """
env["SHADERPATH"] = ["shaders/include"]
sources, variants = ["shaders/sprite.vert", "shaders/sprite.frag"], Variants({"TONED": [0, 1]})
sprite, post = env.ShaderProgram("sprite", sources, variants=variants), env.Shader(Glob("shaders/post/*"))
env.ShaderHeader("out/shaders.h", sprite)
env.ShaderPack("out/web.pack", [sprite, post], targets=["wgsl", "webgl2"])
"""
LOOSE = "loose/wgsl/shaders/post/expose.frag.wgsl"
FINDING = (ROOT / "examples/cmake/CMakeLists.txt").read_text().partition("set(platforms")[0]


class Build:
    """A project and its build folder, both with spaces in their paths. A script logs each run of shadercc."""

    def __init__(self, tmp_path, kind):
        self.setup, self.tool = SETUPS[kind], "make" if kind == "cmake-make" else "ninja"
        for name in (self.setup[0], self.tool, "cc"):
            if not shutil.which(name):
                pytest.skip(f"{name} is not installed; tests/run installs it")
        self.source, self.folder = Project(tmp_path / "my game"), tmp_path / "build os=any"
        self._log, script = tmp_path / "log", tmp_path / "my tools/shadercc"
        Project(script.parent).write(
            script.name,
            f'#!/bin/sh\necho "$1" >>{shlex.quote(str(self._log))}\n'
            f'exec {shlex.quote(sys.executable)} -m shadercc "$@"\n',
        )
        script.chmod(0o755)
        path = f"{script.parent}{os.pathsep}{os.environ['PATH']}"
        self._environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT)}

    def run(self, *command, succeeds=True):
        done = subprocess.run(
            command,
            cwd=self.source.folder,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=200,
        )
        self.output = done.stdout + done.stderr
        assert (done.returncode == 0) == succeeds, self.output

    def configure(self, succeeds=True):
        self.run(*self.setup, self.folder, succeeds=succeeds)
        assert "warning" not in self.output.lower()

    def build(self, succeeds=True):
        """Builds in parallel, and returns the commands of shadercc that ran."""
        self._log.write_text("")
        self.run(self.tool, "-C", self.folder, "-j4", succeeds=succeeds)
        assert "warning" not in self.output.lower()
        return self._log.read_text().split()

    def settles(self):
        """Builds, and checks that the next build does nothing."""
        commands = self.build()
        assert self.build() == []
        assert "no work to do" in self.output if self.tool == "ninja" else "Building" not in self.output
        return commands

    def edit(self, name, old, new):
        assert old in self.source.read(name)
        self.source.write(name, self.source.read(name).replace(old, new))

    def time_of(self, name):
        return (self.folder / name).stat().st_mtime_ns

    def packed(self, name, *key, pack="web.pack"):
        return bytes(shadercc.Pack(self.folder / pack).find(name, *key, target="wgsl").code).decode()


@pytest.mark.parametrize("kind", SETUPS)
def test_the_example_builds_follows_edits_and_then_does_nothing(tmp_path, kind):
    build, header = Build(tmp_path, kind), "shaders.h" if kind == "meson" else "include/shaders.h"
    example = ROOT / "examples" / kind.partition("-")[0]
    shutil.copytree(example, build.source.folder, ignore=shutil.ignore_patterns("build"))
    build.configure()
    assert set(build.settles()) == {"compile", "header", "pack"}
    build.run(build.folder / "describe")
    assert build.output == DESCRIPTION

    reference = build.source.copy(tmp_path / "scons")
    reference.script(SCONSTRUCT, '["spirv", "wgsl", Target("essl300", name="webgl2", flip_y=True)]')
    reference.scons()
    for ours, theirs in ((header, "shaders.h"), ("web.pack", "web.pack"), (LOOSE, LOOSE.partition("/")[2])):
        assert (build.folder / ours).read_bytes() == reference.outputs()[f"out/{theirs}"]

    # An include's edit reaches the code. The header stays as it was, so the C program is not built again.
    program_time = build.time_of("describe")
    build.edit("shaders/include/tone.glsl", "1.5", "2.75")
    build.settles()
    assert "2.75" in build.packed("sprite", "fragment", {"TONED": 1})
    assert "2.75" in build.packed("shaders/post/expose.frag", "fragment")
    assert "2.75" in (build.folder / LOOSE).read_text()
    assert build.time_of("describe") == program_time

    build.edit("shaders/sprite.vert", "to_clip;", "to_clip; vec4 fog;")
    build.source.write("shaders/post/more/copy.frag", build.source.read("shaders/post/expose.frag"))
    build.settles()
    build.run(build.folder / "describe")
    assert build.output == DESCRIPTION.replace("64", "80")
    assert build.packed("shaders/post/more/copy.frag", "fragment")
    assert (build.folder / LOOSE.replace("expose", "more/copy")).exists()

    for name in (LOOSE, header):
        (build.folder / name).unlink()
    build.settles()
    assert (build.folder / LOOSE).exists() and (build.folder / header).exists()


@pytest.mark.parametrize("kind", ["cmake-ninja", "cmake-make"])
def test_subdirectories_generated_includes_commands_and_failures(tmp_path, kind):
    build = Build(tmp_path, kind)
    native = [sys.executable, "${PROJECT_SOURCE_DIR}/native.py", "{source}", "{output}", "a;b"]
    build.source.write("native.py", NATIVE)
    build.source.write("fx/a.comp", shader("MADE + OLD + SUM", '#include "made.h"\n#include "old.h"'))
    build.source.write("fx/made.in", "#define MADE 100")
    build.source.write("fx/old.h", "#define OLD 20")
    build.source.write(
        "fx/CMakeLists.txt",
        f"""add_custom_command(OUTPUT made.h DEPENDS made.in VERBATIM
            COMMAND "${{CMAKE_COMMAND}}" -E copy "${{CMAKE_CURRENT_SOURCE_DIR}}/made.in" made.h)
        shadercc_add_shaders(fx SOURCES a.comp TARGETS wgsl DEFINES "SUM=(1 + 2)"
            OPTIONS "native={native}"
            INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_BINARY_DIR}}"
            DEPENDS "${{CMAKE_CURRENT_BINARY_DIR}}/made.h")
        """,
    )
    build.source.write(
        "CMakeLists.txt",
        FINDING.replace(" C)", " NONE)")
        + """add_subdirectory(fx)
        shadercc_add_shaders(all_fx SHADERS fx PACK web.pack HEADER all.h
            EMBED HEADER_PREFIX my HEADER_TYPES "vec3=glm::vec<3, float>" HEADER_INCLUDES <glm/glm.hpp>)""",
    )
    build.configure()
    build.settles()
    code = build.packed("fx/a.comp", "compute")
    assert code.startswith("a;b") and "123i" in code
    assert (build.folder / "fx/shaders/wgsl/fx/a.comp.bin").read_text() == code
    header = (build.folder / "all.h").read_text()
    assert "#include <glm/glm.hpp>" in header and "my_fx_a_comp_wgsl_compute[1]" in header

    build.edit("fx/a.comp", "OLD", "oops")
    for _ in range(2):  # a failure is not recorded as done
        assert build.build(succeeds=False) and "fx/a.comp:5" in build.output

    build.source.write("fx/a.comp", shader("MADE + SUM", '#include "made.h"'))
    (build.source.folder / "fx/old.h").unlink()
    build.settles()
    build.edit("fx/made.in", "100", "500")
    build.settles()
    assert "503i" in build.packed("fx/a.comp", "compute")

    build.edit("fx/CMakeLists.txt", "1 + 2", "4 + 5")
    build.settles()
    assert "509i" in build.packed("fx/a.comp", "compute")


@pytest.mark.parametrize(("language", "file"), [("cmake", "CMakeLists.txt"), ("meson", "meson.build")])
def test_the_manuals_lines_are_the_examples(language, file):
    shown = {line for code in blocks(language).values() for line in code.splitlines()}
    assert shown and shown <= set((ROOT / "examples" / language / file).read_text().splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("SOURCE a.frag", "unknown arguments: SOURCE;a.frag"),
        ("SOURCES a.frag", "it needs SOURCES and TARGETS"),
        ("SOURCES a.frag TARGETS wgsl EMBED", "need a HEADER"),
        ("SOURCES a.frag TARGETS wgsl PACK", "PACK needs a value"),
        ("SOURCES .. TARGETS wgsl", "holds the build"),
        ("SHADERS b PACK a.pack", "b is no earlier call"),
        ("SHADERS b PACK a.pack DEFINES A", "it takes no DEFINES"),
    ],
)
def test_a_wrong_call_is_named(tmp_path, arguments, message):
    build = Build(tmp_path, "cmake-ninja")
    finding = f'find_package(shadercc REQUIRED PATHS "{ROOT}/shadercc/cli/cmake")'
    start = "cmake_minimum_required(VERSION 3.21)\nproject(a NONE)"
    build.source.write("CMakeLists.txt", f"{start}\n{finding}\nshadercc_add_shaders(a {arguments})")
    build.configure(succeeds=False)
    assert message in " ".join(build.output.split())
