"""A front end that crashes, hangs or runs out of memory fails its own shader and nothing else."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from shadercc.frontends.children import isolated
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.recipe import Recipe
from shadercc.sources.file_system import FileSystem
from tests.support.builds.projects import ROOT, Project
from tests.support.samples.hostile_sources import CRASHING, ENDLESS, GOOD, GREEDY, HEAD

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.usefixtures("shaderc")
on_posix = pytest.mark.skipif(os.name != "posix", reason="signals and forks")

CRASHED = "bad.frag: error: the compiler crashed"
TOO_SLOW = "bad.frag: error: the compiler gave no result in 3 s"
TOO_LARGE = "bad.frag: error: the compiler needed more than 150 MiB of memory"
INCLUDING = HEAD + '#include "body.h"\n'
BODY = b"void main() { o = i; }"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("good.frag").write_text(GOOD)


def children(pid=None):
    found = set()
    for each in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found.update([each] if "shadercc.frontends.children.isolated_worker" in each.cmdline() else [])
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def host(script):
    """Starts another Python program, which loads a shader and then runs `script`."""
    Path("host.py").write_text(f"import os, sys, shadercc\nshadercc.load('good.frag')\n{script}")
    command = [sys.executable, "-X", "dev", "host.py"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, text=True, **pipes)


def compiled_with(read):
    return isolated.compile_source(
        Recipe("a.frag", "glsl", "shaderc"), INCLUDING.encode(), FileSystem(read), Limits()
    )


@pytest.mark.parametrize(
    ("source", "limits", "message"),
    [
        (CRASHING, {}, CRASHED),
        (ENDLESS, {"timeout": 3}, TOO_SLOW),
        (GREEDY, {"memory_limit": 150}, TOO_LARGE),
    ],
    ids=["crash", "time", "memory"],
)
def test_load_raises_and_goes_on(source, limits, message):
    with pytest.raises(shadercc.ShaderError, match=message) as caught:
        shadercc.loads(source, file="bad.frag", **limits)
    assert (caught.value.file, shadercc.load("good.frag").entry_points) == ("bad.frag", ["main"])


def test_translate_compiles_again_under_the_limits_of_load():
    source = GREEDY.replace("A40;", "\n#ifdef MUCH\nA40;\n#endif\n")
    module = shadercc.loads(source, file="bad.frag", memory_limit=150)
    with pytest.raises(shadercc.ShaderError, match=f"{TOO_LARGE}.*--memory-limit, SHADERMEMORYLIMIT"):
        shadercc.translate(module, "wgsl", defines={"MUCH": 1})
    assert "@fragment" in shadercc.translate(module, "wgsl").code


@pytest.mark.usefixtures("slang")
def test_includes_that_double_each_other_in_slang():
    for level in range(40):
        Path(f"{level}.h").write_text(f'#include "{level + 1}.h"\n' * 2)
    Path("40.h").write_text("+ 1 " * 100)
    source = 'static const int x = 0\n#include "0.h"\n;\n[numthreads(1, 1, 1)] void main() {}'
    with pytest.raises(shadercc.ShaderError, match=r"a\.comp\.slang: error: .* more than 400 MiB"):
        shadercc.loads(source, file="a.comp.slang", memory_limit=400)


def test_a_command_has_the_time_limit_of_load():
    command = [sys.executable, "-c", "import time; time.sleep(100)", "{source}", "{output}"]
    with pytest.raises(shadercc.ShaderError, match="no result in 1 s"):
        shadercc.load("good.frag", front_end=command, timeout=1)


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        (CRASHING, [], CRASHED),
        (ENDLESS, ["--timeout=3"], TOO_SLOW),
        (GREEDY, ["--memory-limit=150"], TOO_LARGE),
    ],
    ids=["crash", "time", "memory"],
)
@pytest.mark.parametrize("jobs", [[], ["-j1"]], ids=["alone", "pool"])
def test_compile_builds_the_other_shaders(source, flags, message, jobs):
    Path("bad.frag").write_text(source)
    words = ["compile", "bad.frag", "good.frag", "-t", "wgsl", "-o", "out", *flags, *jobs]
    done = subprocess.run([sys.executable, "-m", "shadercc", *words], capture_output=True, text=True)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert Path("out/wgsl/good.frag.wgsl").exists()


@pytest.mark.parametrize("command", ["reflect", "verify", "pack create -o a.pack"])
def test_the_other_commands(command, capfd):
    if command == "verify":
        pytest.importorskip("shadercc.verify", exc_type=ImportError)
    for source, flags, message in ((CRASHING, [], CRASHED), (GREEDY, ["--memory-limit=150"], TOO_LARGE)):
        Path("bad.frag").write_text(source)
        assert main([*command.split(), "bad.frag", "-t", "wgsl", *flags]) == 1
        assert message in capfd.readouterr().err


def test_scons_builds_the_other_shaders(tmp_path):
    project = Project(tmp_path)
    project.write("bad.frag", GREEDY)
    project.script('env.Shader(["bad.frag", "good.frag"], SHADERMEMORYLIMIT=150)', '["wgsl"]')
    assert project.scons("-k", status=2) == ["out/wgsl/good.frag.json", "out/wgsl/good.frag.wgsl"]
    assert TOO_LARGE in project.output
    project.script('env.Shader("good.frag", SHADERMEMORYLIMIT="2G")')
    project.scons(status=2)
    assert "SHADERMEMORYLIMIT must be a whole number of MiB" in project.output


@pytest.mark.parametrize("limit", [{"timeout": 0}, {"timeout": "1"}, {"memory_limit": 0.5}])
def test_a_wrong_limit_is_refused(limit):
    with pytest.raises(shadercc.OptionError, match=f"{next(iter(limit))} must be"):
        shadercc.load("good.frag", **limit)


def test_calls_share_a_child_and_replace_one_that_was_killed():
    isolated.children.stop_all()
    shadercc.load("good.frag")
    (child,) = children()
    with pytest.raises(shadercc.ShaderError, match="undeclared"):
        shadercc.loads(GOOD.replace("= i", "= j"), file="a.frag")
    shadercc.load("good.frag", timeout=None, memory_limit=None)
    assert children() == {child}
    child.kill()
    wait_for(lambda: has_ended(child) and child.num_threads() == 1)
    assert shadercc.load("good.frag").entry_points == ["main"]


def test_a_child_that_holds_much_of_the_limit_is_replaced():
    isolated.children.stop_all()
    shadercc.load("good.frag")
    (child,) = children()
    shadercc.load("good.frag", memory_limit=child.memory_info().rss * 3 // 2**21)
    assert has_ended(child)


def test_the_memory_of_the_host_does_not_count():
    script = "held = b'x' * (200 << 20)\nprint(shadercc.load('good.frag', memory_limit=150).entry_points)"
    code = f"import shadercc\n{script}"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['main']\n"


def test_threads_compile_at_once_and_a_crash_reaches_only_its_own():
    together = threading.Barrier(3)

    def read(body):
        together.wait(60)
        return body

    bodies = [BODY, CRASHING.removeprefix(HEAD).encode(), b"void main() { o = -i; }"]
    with ThreadPoolExecutor(3) as threads:
        first, crashed, last = [threads.submit(compiled_with, lambda _, b=each: read(b)) for each in bodies]
    assert "the compiler crashed" in str(crashed.exception())
    assert first.result() == compiled_with(lambda _: BODY) != last.result()


@pytest.mark.parametrize("failure", [EOFError, KeyboardInterrupt])
def test_what_a_reader_raises_reaches_the_caller(failure):
    def read(_):
        raise failure

    with pytest.raises(failure):
        compiled_with(read)
    assert compiled_with({"body.h": BODY}.get).binary


def test_the_child_follows_the_current_folder(monkeypatch):
    shadercc.load("good.frag")
    Path("inner/body.h").mkdir(parents=True)
    monkeypatch.chdir("inner")
    with pytest.raises(shadercc.ShaderError, match="is a folder"):
        shadercc.loads(INCLUDING, file="a.frag")


def test_a_missing_library_may_be_named_later(monkeypatch):
    isolated.children.stop_all()
    with monkeypatch.context() as wrong, pytest.raises(shadercc.OptionError, match="not found"):
        wrong.setenv("SHADERCC_LIBSHADERC", "nowhere")
        shadercc.load("good.frag")
    assert shadercc.load("good.frag").entry_points == ["main"]


def test_a_host_that_exits_leaves_no_process_and_no_warning():
    with host("print(flush=True); input()") as program:
        program.stdout.readline()
        (child,) = children(program.pid)
        assert program.communicate("\n", 60) == ("", "")
    assert has_ended(child)


@on_posix
def test_a_killed_host_leaves_no_compiler_running_though_its_fork_lives():
    Path("bad.frag").write_text(ENDLESS)
    script = "if not os.fork(): sys.stdin.read(); os._exit(0)\nprint(flush=True); shadercc.load('bad.frag')"
    with host(script) as program:
        program.stdout.readline()
        (child,) = children(program.pid)
        idle = child.cpu_times().user
        wait_for(lambda: child.cpu_times().user > idle + 0.1)
        program.send_signal(signal.SIGKILL)
        assert wait_for(lambda: has_ended(child))


@on_posix
def test_a_fork_starts_its_own_child_and_leaves_its_parents_alone():
    script = """import psutil
(before,) = psutil.Process().children()
if not os.fork():
    shadercc.load("good.frag")
    print(len(psutil.Process().children()))
    sys.exit()
os.wait()
shadercc.load("good.frag")
print(psutil.Process().children() == [before])
"""
    with host(script) as program:
        assert program.communicate(timeout=60) == ("1\nTrue\n", "")


def test_the_command_loads_no_front_end_and_starts_one_child():
    script = """import os, psutil, sys
from shadercc import cli
os._exit = lambda _: print(len(psutil.Process().children()), "shadercc.frontends.shaderc" in sys.modules)
cli.run()
"""
    Path("a.spv").write_bytes(shadercc.translate(shadercc.load("good.frag"), "spirv").code)
    for source, expected in (("good.frag", "1 False\n"), ("a.spv", "0 False\n")):
        command = [sys.executable, "-c", script, "compile", source, "-t", "vkglsl", "-o", "a.glsl"]
        assert subprocess.check_output(command, text=True) == expected
