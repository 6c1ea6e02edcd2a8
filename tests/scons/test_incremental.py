"""What real scons rebuilds from source, and that it is never stale."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.projects import ROOT, Project
from tests.support.shaders import kernel

pytestmark = pytest.mark.usefixtures("shaderc")
on_posix = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

HEAD = "#version 450\nlayout(binding = 0) buffer Data { int d[8]; };\n"
USER = ["out/mobile/fx/user.comp.glsl", "out/spirv/fx/user.comp.spv"]
ALL = 'nodes = env.Shader(Glob("fx/*.comp"))\n'
# Stands in for a native compiler. With HANG in the environment, it waits until that file is there.
NATIVE = """import os, pathlib, sys, time
source, output, *rest = sys.argv[1:]
text = pathlib.Path(source).read_text()
if "666" in text:
    sys.exit(f"{source}(3,1): error X3000: that number is not allowed")
if os.environ.get("HANG"):
    pathlib.Path("hanging").touch()
    time.sleep(100)
pathlib.Path(output).write_text(" ".join(rest) + text)
"""
WITH_NATIVE = f"""["spirv", Target("essl310", name="mobile", native_suffix="obj",
    native=[{sys.executable!r}, "native.py", "{{source}}", "{{output}}", "{{profile}}:{{entry}}"])]"""


def shader(value, includes=""):
    return f"{HEAD}{includes}\nvoid main() {{ d[0] = {value}; }}"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "a $project größe")
    project.write("fx/user.comp", shader("N", '#include "outer.h"\n#if 0\n#include "absent.h"\n#endif'))
    project.write("fx/loner.comp", shader(1))
    project.write("include/outer.h", '#include "inner.h"')
    project.write("include/inner.h", "#define N 11")
    project.write("native.py", NATIVE)
    project.script(ALL)
    return project


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_an_include_rebuilds_its_users_and_a_comment_rewrites_nothing(project):
    project.script(
        ALL + 'env.Install("out/shipped", nodes.select(target="mobile", kind="code"))', WITH_NATIVE
    )
    project.scons("-j2")
    assert project.read("out/mobile/fx/user.comp.obj").startswith("cs:main#version 310")
    project.write("include/inner.h", "#define N 12")
    assert project.scons() == sorted([*USER, "out/mobile/fx/user.comp.obj", "out/shipped/user.comp.glsl"])
    project.write("include/inner.h", "// a remark\n\n#define N 12")
    assert (project.scons(), project.output) == ([], "Translating fx/user.comp\n")
    assert (project.scons(), "up to date" in project.output) == ([], True)


@pytest.mark.parametrize("flags", [(), ("--implicit-cache",)], ids=str)
def test_includes_that_shadow_appear_late_and_go(project, flags):
    (project.folder / "include/inner.h").unlink()
    assert not set(USER) & set(project.scons(*flags, "-k", status=2))
    project.write("include/inner.h", "#define N 11")
    assert set(USER) < set(project.scons(*flags))
    project.write("fx/outer.h", "#define N 13")
    assert project.scons(*flags) == USER
    (project.folder / "fx/outer.h").unlink()
    assert (project.scons(*flags), "= 11;" in project.read(USER[0])) == (USER, True)


def test_generated_includes_that_include_generated_ones(project):
    shutil.rmtree(project.folder / "include")
    project.script(ALL + 'env.Textfile("include/outer.h", [\'#include "deep/inner.h"\'])\n'
                   'env.Command("include/deep/inner.h", "seed", Copy("$TARGET", "$SOURCE"))')  # fmt: skip
    project.write("SConstruct", project.read("SConstruct").replace("tools=[", 'tools=["textfile", '))
    project.write("seed", "#define N 14")
    project.scons("-j2", "out")
    assert (project.scons("-j2", "out"), "Translating" in project.output) == ([], False)
    project.write("seed", "#define N 15")
    assert (project.scons("-j2", "out"), "= 15;" in project.read(USER[0])) == (USER, True)


def test_an_include_named_by_a_variant(project):
    project.write("fx/user.comp", shader("N", "#include MATERIAL"))
    for name, value in (("wood", 1), ("iron", 2), ("spare", 3)):
        project.write(f"include/{name}.h", f"#define N {value}")
    project.script(
        """env.Shader("fx/user.comp", variants=Variants({"MATERIAL": ['"wood.h"', '"iron.h"']}))"""
    )
    project.scons()
    project.write("include/spare.h", "")
    assert (project.scons(), "Translating" in project.output) == ([], False)
    project.write("include/iron.h", "#define N 4")
    assert ["iron" in name for name in project.scons()] == [True, True]


@pytest.mark.usefixtures("slang")
def test_slang_imports(project):
    project.write(
        "fx/a.slang",
        "import my_lib.parts; RWStructuredBuffer<int> d;\n"
        '[shader("compute")] [numthreads(1, 1, 1)] void run() { d[0] = part(); }',
    )
    project.write("include/my-lib/parts.slang", "public int part() { return 21; }")
    project.script('env.Shader("fx/a.slang", targets="mobile")')
    project.scons()
    project.write("include/my-lib/parts.slang", "public int part() { return 22; }")
    assert project.scons() == ["out/mobile/fx/a.slang.glsl"]


@pytest.mark.parametrize(
    "front_end", [None, ["glslc", "-I{include}", "{source}", "-o", "{output}"]], ids=["library", "command"]
)
@pytest.mark.parametrize("duplicate", [0, 1])
def test_variant_dirs_with_generated_neighbours_and_twin_names(project, duplicate, front_end):
    project.write("fx/sub/user.comp", shader("N + M", '#include "../made.h"\n#include "near/own.h"'))
    project.write("fx/sub/near/own.h", "#define M 100")
    project.write("fx/seed", "#define N 20")
    project.write(
        "fx/SConscript",
        'Import("env")\n'
        f'env.Shader(["user.comp", "sub/user.comp"], targets="mobile", front_end={front_end})\n'
        'env.Command("made.h", "seed", Copy("$TARGET", "$SOURCE"))',
    )
    project.script(
        f'SConscript("fx/SConscript", exports="env", variant_dir="variant", duplicate={duplicate})'
    )
    project.scons("-j2")
    assert (
        "= 11;" in project.read(USER[0]),
        "= 120;" in project.read("out/mobile/fx/sub/user.comp.glsl"),
    ) == (True, True)
    project.write("fx/sub/near/own.h", "#define M 200")
    assert project.scons() == ["out/mobile/fx/sub/user.comp.glsl"]
    project.write("fx/sub/near/own.h", "\nnonsense;")
    project.scons(status=2)
    assert "\nfx/sub/near/own.h:2: error:" in project.output


GLSLC = ["glslc", "-I{include}", "{source}", "-o", "{output}"]
with_either_front_end = pytest.mark.parametrize("front_end", [None, GLSLC], ids=["library", "command"])


@with_either_front_end
@pytest.mark.parametrize("way", ["variant", pytest.param("link", marks=on_posix)])
def test_an_include_above_a_variant_dir_or_a_link(project, way, front_end):
    project.write("engine/fx/a.comp", shader("N", '#include "../k.h"'))
    project.write("k.h", "#define N 1")
    project.write("deep/k.h", "#define N 2")
    if way == "link":
        (project.folder / "link").symlink_to("engine/fx")
    source = "link/a.comp" if way == "link" else "deep/variant/a.comp"
    call = f'env.Shader("{source}", targets="mobile", front_end={front_end})'
    project.script(f'VariantDir("deep/variant", "engine/fx")\n{call}')
    for value in (31, 32):
        project.write("engine/k.h", f"#define N {value}")
        assert f"= {value};" in project.read(project.scons()[0])


def test_a_command_rebuilds_for_what_it_reads_in_a_repository(project, tmp_path):
    shared = Project(tmp_path / "shared")
    shared.write("fx/far.comp", shader("N", '#include "k.h"'))
    project.write("fx/k.h", "#define N 1")
    project.script(f'env.Shader("fx/far.comp", targets="mobile", front_end={GLSLC})')
    for value in (31, 32):
        shared.write("fx/k.h", f"#define N {value}")
        assert f"= {value};" in project.read(project.scons("-Y", str(shared.folder))[0])


def test_an_edit_while_a_command_runs_is_never_recorded_as_built(project):
    project.write(
        "editor.py",
        """import subprocess, sys
open("include/inner.h", "w").write("#define N 12")
subprocess.run(sys.argv[1:])""",
    )
    project.script(f'env.Shader("fx/user.comp", front_end={[sys.executable, "editor.py", *GLSLC]})')
    assert project.scons(status=2) == []
    assert "include/inner.h: error: this file changed during the build" in project.output


def test_includes_that_swap_their_names(project):
    project.write("fx/user.comp", shader("N", '#include "x.h"\n#undef N\n#include "y.h"'))
    project.write("include/x.h", "#define N 1")
    project.write("more/y.h", "#define N 2")
    project.script(f'env.Append(SHADERPATH=["#more"])\n{ALL}')
    project.scons()
    (project.folder / "include/x.h").rename(project.folder / "include/y.h")
    (project.folder / "more/y.h").rename(project.folder / "more/x.h")
    assert (project.scons(), "= 1;" in project.read(USER[0])) == (USER, True)


def test_includes_written_by_the_script_or_as_an_undeclared_output(project):
    project.write("fx/user.comp", shader("N + M", '#include "inner.h"\n#include "configured.h"'))
    project.script("""import os, pathlib
VariantDir("variant", "fx", duplicate=False)
os.makedirs("variant", exist_ok=True)
pathlib.Path("variant/configured.h").write_text("#define M 100")
write = lambda target, source, env: pathlib.Path("fx/inner.h").write_text("#define N 5") and None
nodes = env.Shader("variant/user.comp")
env.Depends(nodes, env.Command("stamp", [], [write, Touch("$TARGET")]))""")
    project.scons()
    assert "= 105;" in project.read(USER[0])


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


@on_posix
def test_stopping_a_build_stops_its_commands(project):
    project.script('env.Shader("fx/loner.comp")', WITH_NATIVE)
    project.environment = {"HANG": "1"}
    build = project.start()
    wait_for((project.folder / "hanging").exists)
    build.terminate()
    assert "Traceback" not in build.communicate(timeout=60)[0]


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

    arguments = [
        "p.vert",
        "p.frag",
        "--program",
        "p",
        "--variant",
        "A=1,2,3",
        "-t",
        "wgsl",
        "-t",
        "hlsl50",
        "-j2",
    ]
    shutil.rmtree(rebuilt.folder / "out")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run(
        [sys.executable, "-m", "shadercc", "compile", *arguments, "-o", "out"],
        cwd=rebuilt.folder,
        env=environment,
        check=True,
    )
    assert (len(rebuilt.outputs()), rebuilt.outputs().items() <= project.outputs().items()) == (24, True)


@on_posix
def test_edit_kill_and_revert(project):
    project.script(ALL, WITH_NATIVE)
    project.scons()
    clean = project.outputs()
    project.write("include/inner.h", "#define N 22")  # the outputs keep their sizes
    project.environment = {"HANG": "1"}
    with project.start(start_new_session=True) as build:
        wait_for((project.folder / "hanging").exists)
        os.killpg(build.pid, signal.SIGKILL)
    assert "= 22;" in project.read(USER[0])
    project.write("out/spirv/fx/.shadercc-0123456789ab-7f.tmp", "as if it was killed while writing")
    project.environment = {}
    project.write("include/inner.h", "#define N 11")
    project.scons()
    assert project.outputs() == clean


@on_posix
def test_a_kill_at_any_moment(project):
    for number in range(12):
        project.write(f"fx/more{number}.comp", shader("N", '#include "inner.h"'))
    project.scons()
    clean, chance = project.outputs(), random.Random(1)
    for count in (0, 1, 4, 9):
        project.write("include/inner.h", f"#define N {20 + count}")
        with project.start("-j2") as build:
            for _ in range(count):
                build.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            build.kill()
        project.write("include/inner.h", "#define N 11")
        project.scons("-j2")
        assert project.outputs() == clean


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


# A worker that meets "crash" or "hang" in a file's name does so. Each notes its process.
SABOTAGE = """import os, sys, time
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, ask, run=jobs.run):
        open(f"pid-{os.getpid()}", "w").close()
        if "crash" in job.recipe.file: os.abort()
        if "hang" in job.recipe.file: open("hanging", "w").close(); time.sleep(100)
        return run(job._replace(files={}), ask)
    jobs.run = run
"""


@pytest.fixture
def sabotaged(project, tmp_path):
    Project(tmp_path).write("site/sitecustomize.py", SABOTAGE)
    project.environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(ROOT)])}
    return project


def workers(project):
    return [int(each.name.removeprefix("pid-")) for each in project.folder.glob("pid-*")]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_workers_live_long_and_ask_for_files_that_they_lack(sabotaged):
    for number in range(10):
        sabotaged.write(f"fx/more{number}.comp", shader(number))
    sabotaged.scons("-j2")
    assert (len(workers(sabotaged)), "= 11;" in sabotaged.read(USER[0])) == (2, True)


def test_a_worker_that_crashes_or_hangs_fails_only_its_shader(sabotaged):
    sabotaged.write("fx/crash.comp", shader(1))
    sabotaged.write("fx/hang.comp", shader(1))
    sabotaged.script(
        'env.Shader(["fx/crash.comp", "fx/loner.comp", "fx/user.comp"])\n'
        'env.Shader("fx/hang.comp", SHADERTIMEOUT=2)'
    )
    assert {Path(name).name.split(".")[0] for name in sabotaged.scons("-k", status=2)} == {"user", "loner"}
    assert "fx/crash.comp: error: the compiler crashed" in sabotaged.output
    assert "fx/hang.comp: error: the compiler gave no result in 2 s" in sabotaged.output


@on_posix
@pytest.mark.parametrize("how", ["Ctrl-C", "interrupt", "kill"])
def test_stopping_leaves_no_traceback_and_no_process(sabotaged, how):
    sabotaged.write("fx/hang.comp", shader(1))
    # A shell that runs this in the background would have the signal ignored.
    build = sabotaged.start(
        "-j2", start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for((sabotaged.folder / "hanging").exists)
    (os.killpg if how == "Ctrl-C" else os.kill)(build.pid, signal.SIGKILL if how == "kill" else signal.SIGINT)
    output = build.communicate(timeout=30)[0]
    assert (build.returncode != 0, "Traceback" in output, "crashed" in output) == (True, False, False), output
    wait_for(lambda: not any(map(is_running, workers(sabotaged))))
