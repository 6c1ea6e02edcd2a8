"""What real scons rebuilds when settings, tools or outputs change."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.builds.projects import ROOT
from tests.support.builds.shader_projects import (
    ALL,
    NATIVE,
    USER,
    WITH_NATIVE,
    project_with_includes,
    shader,
)
from tests.support.shaders import kernel

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path):
    return project_with_includes(tmp_path / "a $project größe")


def test_a_generated_native_compiler_is_made_first(project):
    project.write(
        "tools/SConscript",
        f"""Import("env")
from shadercc import Target
script, = env.Command("made.py", "#native.py", Copy("$TARGET", "$SOURCE"))
native = [{sys.executable!r}, script, "{{source}}", "{{output}}"]
Default(env.Shader("#fx/loner.comp", targets=Target("essl310", native=native)))""",
    )
    project.script('SConscript("tools/SConscript", exports="env")')
    project.scons()
    project.write("native.py", NATIVE.replace("+ text", '+ "new"'))
    assert [project.read(each) for each in project.scons()] == ["new"]


def test_options_layer_and_a_change_rewrites_one_target(project):
    project.write("fx/loner.comp", shader("A * 1000 + B * 100 + C * 10 + D"))
    targets = (
        '["glsl450", Target("essl310", name="mobile", strip_names=False, defines={"B": 2, "C": 2, "D": 2})]'
    )
    call = """env.Replace(SHADERDEFINES=["A", "B", "C", "D"], SHADEROPTIONS={{"strip_names": True}})
env.Shader("fx/loner.comp", defines={{"C": 3, "D": 3}},
    target_options={{"mobile": {{"defines": {{"D": {}}}}}}})"""
    project.script(call.format(4), targets)
    project.scons()
    assert "d[0] = 1234;" in project.read("out/mobile/fx/loner.comp.glsl")
    assert "m1[0] = 1133;" in project.read("out/glsl450/fx/loner.comp.glsl")
    project.script(call.format(5), targets)
    assert project.scons("--debug=explain") == ["out/mobile/fx/loner.comp.glsl"]
    assert ("'D': '4'" in project.output, "'D': '5'" in project.output) == (True, True)


def test_a_new_target_or_variant_leaves_the_rest_alone(project):
    project.write("fx/loner.comp", shader("A + B", "layout(constant_id = 0) const int B = 0;"))
    call = 'env.Shader("fx/loner.comp", variants=Variants({{"A": {}}}, constants={{"B": [10]}}))'
    project.script(call.format([1, 2]), '["spirv"]')
    project.scons()
    project.script(call.format([-1, 1, 2]), '["spirv"]')
    assert project.scons() == [f"out/spirv/fx/loner.comp.A--1+B-10.{each}" for each in ("json", "spv")]
    project.script(call.format([-1, 1, 2]), '["wgsl", "spirv"]')
    assert {name.split("/")[1] for name in project.scons()} == {"wgsl"}
    assert "= 12i;" in project.read("out/wgsl/fx/loner.comp.A-2+B-10.wgsl")


def test_spirv_has_variants_of_constants_only(project):
    project.write(
        "a.spvasm", kernel("OpStore %at_0 %n", "%n = OpSpecConstant %int 3", "OpDecorate %n SpecId 4")
    )
    project.script('env.Shader("a.spvasm", targets="mobile", variants=Variants(constants={4: [5, 6]}))')
    project.scons()
    assert "= 6;" in project.read("out/mobile/a.spvasm.4-6.glsl")
    project.script('env.Shader("a.spvasm", variants=Variants({"N": [5, 6]}))')
    project.scons(status=2)
    assert "SPIR-V has no defines" in project.output


def test_nodes_are_narrowed_by_target_stage_and_variant(project):
    project.write("p.vert", "#version 450\nvoid main() {}")
    project.write("p.frag", "#version 450\nvoid main() {}")
    call = (
        'p = env.ShaderProgram("pbr", ["p.vert", "p.frag"], variants=Variants({"A": [0, 1], "B": [0, 1]}))\n'
    )
    project.script(
        call + 'print(len(p), p.select(target="mobile", stage="fragment", variant={"A": 1}, kind="code"))'
    )
    project.scons()
    names = [str(Path(f"out/mobile/pbr/p.frag.A-1+B-{b}.glsl")) for b in (0, 1)]
    assert project.output.startswith(f"32 {names}\nTranslating pbr\n")
    project.script(call + 'p.select(variant={"A": 2})')
    project.scons(status=2)
    assert "no variant A=2" in project.output


def test_a_new_version_of_shadercc_the_front_end_or_the_native_compiler_rebuilds(project, tmp_path):
    from shadercc.frontends.shaderc import files

    shutil.copytree(ROOT / "shadercc", tmp_path / "new/shadercc")
    library = Path(shutil.copy(files()[0], tmp_path / "libshaderc.so"))
    project.environment = {"PYTHONPATH": str(tmp_path / "new"), "SHADERCC_LIBSHADERC": str(library)}
    project.script('env.Shader("fx/loner.comp")', WITH_NATIVE)
    project.scons()
    for path, ran in (
        (tmp_path / "new/shadercc/api.py", "Translating"),
        (library, "Translating"),
        (project.folder / "native.py", "Compiling"),
    ):
        path.write_bytes(path.read_bytes() + b"\n")
        assert (project.scons(), [line.split()[0] for line in project.output.splitlines()]) == ([], [ran])


def test_a_native_compiler_that_fails_or_is_missing_is_an_error(project):
    project.write("fx/loner.comp", shader(666))
    project.script(ALL, WITH_NATIVE)
    assert "out/mobile/fx/loner.comp.obj" not in project.scons("-k", status=2)
    assert "out/mobile/fx/loner.comp.glsl:3:1: error: that number is not allowed" in project.output
    project.script(ALL, WITH_NATIVE.replace(repr(sys.executable), "'dxcc'"))
    project.scons(status=2)
    assert "the program 'dxcc' was not found" in project.output


def test_another_checkout_takes_everything_from_the_cache_and_bytes_never_vary(project, tmp_path):
    project.write(
        "p.vert",
        "#version 450\nlayout(binding = 0) uniform U { vec4 v[A]; }; void main() { gl_Position = v[0]; }",
    )
    project.write(
        "p.frag",
        "#version 450\nlayout(set = 1, binding = 0) uniform V { vec4 w; }; "
        "void main() { if (w.x > A) discard; }",
    )
    calls = f"""CacheDir({str(tmp_path / "cache")!r})
env.Shader(Glob("fx/*.comp"), options={{"debug_info": True}})
env.ShaderProgram("p", ["p.vert", "p.frag"], variants=Variants({{"A": [1, 2, 3]}}),
    targets="wgsl msl30 hlsl50 mobile")"""
    project.script(calls, WITH_NATIVE)
    project.environment = {"PYTHONHASHSEED": "1"}
    project.scons()
    cached, rebuilt = project.copy(tmp_path / "else/where"), project.copy(tmp_path / "third")
    cached.environment = rebuilt.environment = {"PYTHONHASHSEED": "2"}
    cached.scons()
    assert {line.split()[0] for line in cached.output.splitlines()} == {"Retrieved"}
    assert (cached.scons(), "up to date" in cached.output) == ([], True)
    rebuilt.scons("-j3", "--cache-disable")
    assert project.outputs() == cached.outputs() == rebuilt.outputs()

    arguments = ["p.vert", "p.frag", "--program=p", "--variant=A=1,2,3", "-twgsl", "-thlsl50", "-j2"]
    shutil.rmtree(rebuilt.folder / "out")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run(
        [sys.executable, "-m", "shadercc", "compile", *arguments, "-o", "out"],
        cwd=rebuilt.folder,
        env=environment,
        check=True,
    )
    assert (len(rebuilt.outputs()), rebuilt.outputs().items() <= project.outputs().items()) == (24, True)


def test_keep_going_dry_run_and_clean(project):
    assert (project.scons("-n"), project.output.count("Translating")) == ([], 2)
    project.write("fx/loner.comp", shader("nothing"))
    assert {Path(name).name.split(".")[0] for name in project.scons("-k", status=2)} == {"user"}
    assert project.output.count("undeclared") == 1
    project.scons("-c")
    assert project.outputs() == {}


@pytest.mark.parametrize("name", USER)
def test_a_damaged_or_deleted_output_is_made_again(project, name):
    project.scons()
    path = project.folder / name
    path.write_bytes(path.read_bytes().swapcase())
    assert project.scons() == [name]
    path.unlink()
    assert project.scons(name) == [name]


@pytest.mark.parametrize("decider", ["content", "content-timestamp"])
def test_any_one_output_may_have_dependencies_and_dependents(project, decider):
    project.write("note", "1")
    project.script(
        f'env.Decider("{decider}")\nnodes = env.Shader("fx/user.comp")\n'
        'env.Depends(nodes[-1], env.Command("out/note", "note", Copy("$TARGET", "$SOURCE")))\n'
        'env.Command("out/copy", nodes[2], Copy("$TARGET", "$SOURCE"))'
    )
    assert {"out/note", "out/copy"} < set(project.scons("out/copy", "-j2"))
    assert (project.scons(), "Translating" in project.output) == ([], False)
    project.write("note", "22")
    os.utime(project.folder / "note", (1e9, 1e9))
    assert (project.scons(), "Translating" in project.output) == (["out/note"], True)
    project.write("include/inner.h", "#define N 12")
    os.utime(project.folder / "include/inner.h", (1e9, 1e9))
    assert "out/copy" in project.scons()


def test_an_interactive_session_that_asks_for_one_output(project):
    session = project.start("--interactive", stdin=subprocess.PIPE, bufsize=1)

    def built():
        session.stdin.write(f"build {USER[1]}\nshell echo finished\n")
        assert any("finished" in line for line in session.stdout)
        return project.read(USER[0])

    assert "= 11;" in built()
    project.write("fx/outer.h", "#define N 22")
    assert "= 22;" in built()
    session.communicate("exit\n")


def test_a_long_build_shows_progress_and_sums_up(project):
    variants = 'env.Shader("many.comp", variants=Variants({"N": [1, 2, 3, 4]}))'
    project.write("many.comp", shader("N"))
    project.script(f'env["SHADERPROGRESS"] = 0\n{ALL}{variants}')
    project.scons()
    assert "shadercc: 4 of 6 shaders" in project.output
    project.write("fx/loner.comp", shader("nonsense"))
    project.write("many.comp", shader("-N"))
    project.scons("-k", status=2)
    summary = project.output.partition("shadercc: 4 built, 1 unchanged, 1 failed")[2].splitlines()[1:]
    assert sorted(line.split()[-1] for line in summary) == ["fx/loner.comp", "many.comp"]


def test_names_with_spaces_dollars_and_other_letters(project):
    project.write("fx/a b/$HOME größe #1.comp", shader("N", '#include "$ü ü.h"'))
    project.write("fx/a b/$ü ü.h", "#define N 5")
    project.script('env.Shader(Glob("fx/a b/*.comp"), SHADERCOMSTR="")', WITH_NATIVE)
    assert "out/mobile/fx/a b/$HOME größe #1.comp.obj" in project.scons()
    project.write("fx/a b/$ü ü.h", "#define N 6")
    assert len(project.scons()) == 3


@pytest.mark.parametrize("seed", range(2))
def test_any_history_ends_equal_to_a_clean_build(project, tmp_path, seed):
    chance, folder = random.Random(seed), project.folder

    def delete(pattern):
        for path in chance.sample(found := sorted(folder.glob(pattern)), min(1, len(found))):
            path.unlink()

    def configure():
        values, flag = chance.sample(range(4), 2), chance.random() < 0.5
        project.script(
            f'env.Shader(Glob("fx/*.comp"), variants=Variants({{"V": {values}}}), defines={{"D": '
            f"{chance.randrange(2)}}},"
            f'target_options={{"mobile": {{"strip_names": {flag}}}}}, '
            f"SHADERPATH={chance.sample(['include', 'other'], 2)})"
        )

    def number():
        return chance.choice(["10", "20", "V", "D", "30 // a remark"])

    steps = [
        configure,
        lambda: project.write(
            f"{chance.choice(['fx', 'include', 'other'])}/inner.h", f"#define N {number()}"
        ),
        lambda: project.write(
            f"fx/s{chance.randrange(2)}.comp", shader(f"N + {number()}\n", '#include "outer.h"')
        ),
        lambda: project.write(
            "include/outer.h", chance.choice(['#include "inner.h"', "#include <inner.h>", "broken"])
        ),
        lambda: delete("*/inner.h"),
        lambda: delete("out/*/fx/*"),
    ]
    configure()
    for _ in range(8):
        for step in chance.choices(steps, k=2):
            step()
        project.start("-k", "-j2").communicate()
    project.write("include/outer.h", '#include "inner.h"')
    project.write("other/inner.h", "#define N 10")
    project.scons()
    clean = project.copy(tmp_path / "clean")
    clean.scons()
    assert clean.outputs() == project.outputs()
