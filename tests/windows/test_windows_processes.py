"""Workers and commands on Windows."""

import json

import pytest

from tests.support.builds.wine import PYTHON, SLANG, WindowsProject, needs_wine, number_shader

pytestmark = needs_wine
# A worker that meets "crash", "abort" or "hang" in a file's name does so.
SABOTAGE = """import ctypes, os, sys, time
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, files, run=jobs.run):
        if "crash" in job.recipe.file: ctypes.string_at(8, 8)
        if "abort" in job.recipe.file: os.abort()
        if "hang" in job.recipe.file: open("hanging", "w").close(); time.sleep(1000)
        return run(job, files)
    jobs.run = run
if "shadercc.frontends.children.isolated_worker" in sys.orig_argv:
    from shadercc.frontends import dispatch
    def compile_source(recipe, data, files, compile_source=dispatch.compile_source):
        if "crash" in recipe.file: ctypes.string_at(8, 8)
        if "greedy" in recipe.file: held = b"x" * (700 << 20); time.sleep(1000)
        if "hang" in recipe.file: open("hanging", "w").close(); time.sleep(1000)
        return compile_source(recipe, data, files)
    dispatch.compile_source = compile_source
"""
CONTROL_C = """
if "compile" in sys.orig_argv or "SCons" in sys.orig_argv:
    import signal, threading
    def press():
        while not os.path.exists("hanging"): time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)
    threading.Thread(target=press, daemon=True).start()
"""
FRONT_END = """import json, sys, time
from shadercc.cli import main
source, output, *rest = sys.argv[1:]
json.dump([source, *rest], open("arguments.json", "w"))
if "hang" in source: held = open("hanging", "w"); time.sleep(1000)
if "wrong" in source: sys.exit(source + "(1,2): error X3000: no such caf\\xe9")
sys.exit(main(["asm", "a.comp.spvasm", "-o", output]))
"""
COMMAND = r"['my tools\front', '{source}', '{output}', '-I{include}', '-D{define}']"


@pytest.fixture
def project(tmp_path):
    project = WindowsProject(tmp_path)
    for name in ("a", "crash", "abort", "hang"):
        project.write(f"{name}.comp.spvasm", number_shader())
    for name in ("good", "wrong", "hang"):
        project.write(f"fx/{name}.comp.glsl", "void main() {}")
    project.write("front.py", FRONT_END)
    project.write("my tools/front.bat", f'@"{PYTHON}" front.py %*\r\n')
    return project


@pytest.mark.parametrize("tool", ["command line", "scons"])
def test_a_worker_that_crashes_or_hangs_fails_only_its_shader(project, tool):
    project.customize(SABOTAGE)
    if tool == "scons":
        project.script('env.Shader(Glob("*.spvasm"), SHADERTIMEOUT=5)', '["wgsl"]')
        project.scons("-j2", "-k", status=2)
    else:
        project.shadercc("compile", "*.spvasm", "-t", "wgsl", "-o", "out", "-j2", "--timeout", "5", status=1)
    assert sorted(project.outputs()) == [f"out/wgsl/a.comp.spvasm.{each}" for each in ("json", "wgsl")]
    assert "crash.comp.spvasm: error: the compiler crashed" in project.output
    assert "abort.comp.spvasm: error: the compiler crashed" in project.output
    assert "hang.comp.spvasm: error: the compiler gave no result in 5 s" in project.output


def test_a_front_end_without_workers_fails_only_its_shader(project):
    project.customize(SABOTAGE)
    for name in ("crash", "hang", "greedy", "plain"):
        project.write(f"{name}.comp.slang", SLANG.format("", 7))
    limits = ["--timeout", "15", "--memory-limit", "600"]
    project.shadercc("compile", "*.slang", "-t", "wgsl", "-o", "out", *limits, status=1)
    assert sorted(project.outputs()) == [f"out/wgsl/plain.comp.slang.{each}" for each in ("json", "wgsl")]
    assert "crash.comp.slang: error: the compiler crashed" in project.output
    assert "hang.comp.slang: error: the compiler gave no result in 15 s" in project.output
    assert "greedy.comp.slang: error: the compiler needed more than 600 MiB" in project.output


def test_load_leaves_its_folder_free_and_survives_a_crash(project):
    project.customize(SABOTAGE)
    script = f"""import os, shadercc
os.mkdir("inner"); os.chdir("inner")
for name in ("crash", "plain"):
    try: print(shadercc.loads({SLANG.format("", 7)!r}, file=name + ".comp.slang").entry_points)
    except shadercc.ShaderError as error: print(error.file)
os.chdir(".."); os.rmdir("inner")
"""
    project.write("host.py", script)
    assert project.python("host.py").split() == [b"crash.comp.slang", b"['main']"]


@pytest.mark.parametrize(
    "words",
    [["hang.comp.spvasm", "-j2"], ["fx/hang.comp.glsl", "--front-end", COMMAND], ["fx/hang.comp.glsl"]],
    ids=["worker", "command", "front end"],
)
def test_control_c_stops_what_hangs(project, words):
    project.customize(SABOTAGE + CONTROL_C)
    project.shadercc("compile", *words, "-t", "wgsl", status=130)
    assert project.output == ""


def test_control_c_stops_scons(project):
    project.customize(SABOTAGE + CONTROL_C)
    project.script('env.Shader("hang.comp.spvasm")')
    project.scons("-j2", status=2)
    assert "Build interrupted" in project.output


def test_a_batch_file_gets_its_arguments_as_they_are(project):
    defines = ["A=(1<<2)&3|4^5", "B=!PATH! != 7", 'C="a b.h"', "D=x\\y"]
    flags = ["--front-end", COMMAND, "-I", "my include/é", *(f"-D{each}" for each in defines)]
    assert b"= 7i;" in project.shadercc("compile", "fx/good.comp.glsl", "-t", "wgsl", *flags)
    assert json.loads(project.read("arguments.json")) == [
        r"fx\good.comp.glsl",
        r"-Imy include\é",
        *(f"-D{each}" for each in defines),
    ]
    project.shadercc("compile", "fx/good.comp.glsl", "-t", "wgsl", *flags, "-DE=7%2", status=2)
    assert "cannot be given '-DE=7%2'" in project.output


def test_a_command_may_print_in_the_code_page(project):
    project.shadercc("compile", "fx/wrong.comp.glsl", "-t", "wgsl", "--front-end", COMMAND, status=1)
    assert project.output.startswith("fx/wrong.comp.glsl:1:2: error: no such café")


def test_a_command_that_hangs_is_stopped_with_the_programs_that_it_started(project):
    flags = ["--front-end", COMMAND, "--timeout", "3"]
    project.shadercc("compile", "fx/hang.comp.glsl", "-t", "wgsl", *flags, status=1)
    assert "gave no result in 3 s" in project.output
    # Windows removes no file that a running program has open.
    assert project.python("-c", "import os; os.remove('hanging'); print('removed')").strip() == b"removed"


def test_an_exe_is_a_native_step_and_a_script_is_not(project):
    copy = ["python", "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])", "{source}", "{output}"]
    project.script('env.Shader("a.comp.spvasm")', f'[Target("hlsl60", native={copy})]')
    project.scons()
    assert project.read("out/hlsl60/a.comp.spvasm.bin") == project.read("out/hlsl60/a.comp.spvasm.hlsl")
    option = r"native=['.\front.py', '{source}', '{output}']"
    project.shadercc("compile", "a.comp.spvasm", "-t", "wgsl", "-o", "out", "--option", option, status=2)
    assert r"the program '.\front.py' cannot be started" in project.output
