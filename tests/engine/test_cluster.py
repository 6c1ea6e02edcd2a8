"""Builds on a real Dask cluster on 127.0.0.1, whose processes run in another folder than the sources."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from shadercc.cli import main
from tests.scons.test_incremental import ALL, GLSLC, NATIVE, WITH_NATIVE, is_running, shader, wait_for
from tests.support.hostile_sources import GREEDY
from tests.support.projects import ROOT, Project
from tests.support.shaders import kernel

pytest.importorskip("distributed")
pytestmark = [pytest.mark.usefixtures("shaderc"), pytest.mark.skipif(os.name != "posix", reason="signals")]

COMPILE = ["compile", "fx", "-t", "spirv", "-t", "mobile=essl310", "-I", "include", "-o", "out"]
# A compiler does as its file's name says. Each job notes its Dask worker, its own process and its file.
SABOTAGE = """import os, signal, sys, time
if os.environ.get("NO_SHADERCC"):
    sys.modules["shadercc"] = None
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, ask, run=jobs.run):
        name = job.recipe.file
        print(os.environ["WORKER"], os.getpid(), name, file=open("jobs", "a"), flush=True)
        if "crash" in name: os.abort()
        if "hang" in name: time.sleep(100)
        if "fatal" in name and not os.path.exists("killed"):
            open("killed", "w").close()
            os.kill(int(open(os.environ["WORKER"] + ".pid").read()), signal.SIGKILL)
            time.sleep(100)
        return run(job._replace(files={}) if "bare" in name else job, ask)
    jobs.run = run
"""


class Farm(Project):
    def __init__(self, folder, *arguments, **environment):
        super().__init__(folder)
        self.write("site/sitecustomize.py", SABOTAGE)
        self.write("jobs", "")
        self.environment, self.processes = environment, {}
        self._start("scheduler", "scheduler", "--port", "0", *arguments, NO_SHADERCC="1")
        wait_for(lambda: "Scheduler at:" in self.read("scheduler.log"))
        self.address = self.read("scheduler.log").partition("Scheduler at:")[2].split()[0]

    def _start(self, name, role, *arguments, package=ROOT, **environment):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        path = os.pathsep.join([str(self.folder / "site"), str(package)])
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", role, *local, *arguments], cwd=self.folder, stdout=log,
                stderr=log, env={**os.environ, **self.environment, "PYTHONPATH": path, **environment},
            )  # fmt: skip
        self.write(f"{name}.pid", str(self.processes[name].pid))

    def add(self, name, **settings):
        arguments = [self.address, "--name", name, "--nthreads", "2", "--no-nanny", "--local-directory", "."]
        self._start(name, "worker", *arguments, WORKER=name, **settings)
        wait_for(lambda: "Registered to:" in self.read(f"{name}.log"))

    def jobs(self):
        return [line.split() for line in self.read("jobs").splitlines()]

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared_farm(tmp_path_factory):
    with closing(Farm(tmp_path_factory.mktemp("farm"))) as farm:
        farm.add("only")
        yield farm


@pytest.fixture
def farm(shared_farm):
    shared_farm.write("jobs", "")
    return shared_farm


@pytest.fixture
def empty_farm(tmp_path):
    with closing(Farm(tmp_path / "farm")) as farm:
        yield farm


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("SHADERCLUSTER", raising=False)
    project = Project(tmp_path / "a project größe")
    project.write("fx/user.comp", shader("N", '#include "outer.h"'))
    project.write("fx/loner.comp", shader(1))
    project.write("include/outer.h", '#include "../include/inner.h"')
    project.write("include/inner.h", "#define N 11")
    project.script(ALL)
    return project


def start(project, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "shadercc", *arguments], cwd=project.folder, text=True, start_new_session=True,
        env={**os.environ, "PYTHONPATH": str(ROOT), **project.environment},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip


def cli(project, *arguments, status=0):
    command = start(project, *COMPILE, *arguments)
    project.output = command.communicate(timeout=200)[0]
    assert (command.returncode, "Traceback" in project.output) == (status, False), project.output


def by_scons(project, status=0):
    project.scons("-k", "-j4", status=status and 2)


def by_cli(project, status=0):
    cli(project, status=status)


either_way = pytest.mark.parametrize("build", [by_scons, by_cli])


def built_here(project, build):
    build(project)
    outputs = project.outputs()
    forget(project)
    return outputs


def forget(project):
    for each in ("out", ".shadercc"):
        shutil.rmtree(project.folder / each)


@contextmanager
def dead_address(is_listening=False):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if is_listening:
            own.listen()
        yield f"tcp://127.0.0.1:{own.getsockname()[1]}"


@either_way
def test_the_bytes_are_a_local_builds_though_a_worker_is_killed(project, empty_farm, build):
    for number in range(12):
        project.write(f"fx/more{number}.comp", shader(f"N + {number}", '#include "inner.h"'))
    project.write("fx/more5fatal.comp", shader(5))
    local = built_here(project, build)
    for name in ("one", "two"):
        empty_farm.add(name)
    project.environment = {"SHADERCLUSTER": empty_farm.address}
    build(project)
    assert project.outputs() == local
    takers = [(worker, pid) for worker, pid, file in empty_farm.jobs() if "fatal" in file]
    assert {worker for worker, _ in takers} == {"one", "two"}
    assert empty_farm.processes[takers[0][0]].wait(60) == -signal.SIGKILL
    wait_for(lambda: not is_running(takers[0][1]))


@pytest.mark.usefixtures("slang")
def test_programs_variants_every_language_and_local_commands(project, farm):
    project.write("native.py", NATIVE)
    project.write("p/a.vert", "#version 450\nlayout(location = 0) out float v; void main() { v = K; }")
    project.write("p/a.frag", "#version 450\nlayout(location = 0) out float o; void main() { o = 1; }")
    compute = "RWStructuredBuffer<int> d; [numthreads(1, 1, 1)] void main() { d[0] = N; }"
    for name in ("h.cs.hlsl", "s.cs.slang"):
        project.write(f"p/{name}", f'#include "../include/outer.h"\n{compute}')
    project.write("p/k.spvasm", kernel("OpStore %at_0 %int_7"))
    calls = f"""env["SHADERCLUSTER"] = ARGUMENTS.get("cluster")
env.ShaderProgram("pbr", ["p/a.vert", "p/a.frag"], variants=Variants({{"K": [1, 2, 3]}}))
env.Shader(["p/h.cs.hlsl", "p/s.cs.slang", "p/k.spvasm"])
env.Shader("fx/user.comp", front_end={GLSLC})
env.Shader("fx/loner.comp", SHADERCLUSTER=None)"""
    project.script(calls, WITH_NATIVE)
    local = built_here(project, by_scons)
    project.scons("-j3", f"cluster={farm.address}")
    assert project.outputs() == local
    files = {file for *_, file in farm.jobs()}
    assert ("p/s.cs.slang" in files, "fx/loner.comp" in files) == (True, False)
    assert project.scons() == []  # where they were built is no part of the signature


def test_a_worker_asks_for_the_files_that_a_job_lacks(project, farm):
    project.write("fx/bare.comp", shader("N", '#include "outer.h"'))
    farm.write("fx/outer.h", "#define N 666")
    local = built_here(project, cli)
    cli(project, "--cluster", farm.address)
    assert project.outputs() == local
    files = [file for *_, file in farm.jobs()]
    # One job preprocesses a shader, and another builds it.
    assert (files.count("fx/user.comp"), files.count("fx/bare.comp") > 2) == (2, True)


def test_links_are_those_of_the_clients_disk(project, farm):
    # Both ways out of the link lead to a file that the job carries.
    project.write("fx/linked.comp", shader("N * 100 + M", '#include "link/up.h"\n#include "n.h"'))
    project.write("far/inner/up.h", '#include "../n.h"')
    project.write("far/n.h", "#define N 5")
    project.write("fx/n.h", "#ifndef N\n#define N 6\n#endif\n#define M 1")
    (project.folder / "fx/link").symlink_to("../far/inner")
    (farm.folder / "deep/down").mkdir(parents=True)
    (farm.folder / "include").symlink_to("deep/down")
    local = built_here(project, cli)
    cli(project, "--cluster", farm.address)
    assert (project.outputs(), "= 501;" in project.read("out/mobile/fx/linked.comp.glsl")) == (local, True)


def test_messages_are_a_local_builds(project, farm):
    project.write("fx/absent.comp", shader(1, '#include "absent.h"'))
    project.write("include/inner.h", "#define N 1\nwrong;")
    cli(project, status=1)
    local = [line for line in project.output.splitlines() if "error" in line]
    cli(project, "--cluster", farm.address, status=1)
    assert [line for line in project.output.splitlines() if "error" in line] == local != []


def test_the_memory_limit_reaches_the_workers(project, farm):
    project.write("fx/greedy.comp", GREEDY)
    cli(project, "--cluster", farm.address, "--memory-limit", "150", status=1)
    assert "fx/greedy.comp: error: the compiler needed more than 150 MiB" in project.output
    assert any("user" in name for name in project.outputs())


def test_a_shader_that_crashes_or_hangs_its_compiler_fails_alone(project, farm):
    local = built_here(project, by_scons)
    for name in ("crash", "hang"):
        project.write(f"fx/{name}.comp", shader(1))
    project.script(f"env.Replace(SHADERCLUSTER={farm.address!r}, SHADERTIMEOUT=8)\n{ALL}")
    by_scons(project, status=1)
    assert "fx/crash.comp: error: the compiler crashed" in project.output
    assert "fx/hang.comp: error: the compiler gave no result in 8 s" in project.output
    assert (project.outputs(), farm.processes["only"].poll()) == (local, None)


@pytest.mark.parametrize("is_scons", [True, False])
def test_control_c(project, empty_farm, is_scons):
    empty_farm.add("only")
    project.write("fx/hang.comp", shader(1))
    project.environment = {"SHADERCLUSTER": empty_farm.address}
    build = project.start("-j2", start_new_session=True) if is_scons else start(project, *COMPILE)
    wait_for(lambda: "hang" in empty_farm.read("jobs"))
    os.killpg(build.pid, signal.SIGINT)
    output = build.communicate(timeout=60)[0]
    assert (build.returncode, "Traceback" in output) == (2 if is_scons else 130, False), output


@either_way
def test_a_scheduler_that_is_lost(project, empty_farm, build):
    empty_farm.add("only")
    project.write("fx/fatal.comp", shader(1))
    empty_farm.write("only.pid", empty_farm.read("scheduler.pid"))
    project.environment = {"SHADERCLUSTER": empty_farm.address}
    build(project, status=2)
    assert project.output.count(f"error: lost the connection to the cluster at {empty_farm.address}") == 1


def other_build(folder):
    """Of libshaderc."""
    from shadercc.frontends import shaderc

    with open(shutil.copy(shaderc.files()[0], folder / "other.so"), "ab") as library:  # noqa: PTH123
        library.write(b"\0")
    return str(folder / "other.so")


def test_workers_of_other_builds_are_refused_by_name(project, empty_farm, tmp_path):
    local = built_here(project, cli)
    shutil.copytree(ROOT / "shadercc", tmp_path / "old/shadercc")
    Project(tmp_path).write("old/shadercc/gone.py", "# since removed")
    empty_farm.add("old", package=tmp_path / "old")
    project.environment = {"SHADERCLUSTER": empty_farm.address}
    for build in (by_scons, by_cli):
        build(project, status=2)
        assert project.output.count("the worker 'old' at tcp://127.0.0.1") == 1
        assert "is refused: it has shadercc 0." in project.output

    empty_farm.add("bare", NO_SHADERCC="1")
    empty_farm.add("other", SHADERCC_LIBSHADERC=other_build(tmp_path))
    empty_farm.add("lacking", SHADERCC_LIBSHADERC=str(tmp_path / "absent"))
    cli(project, status=2)
    causes = {
        "bare": "no shadercc,",
        "other": "shaderc build",
        "lacking": "no shaderc,",
        "old": "shadercc 0.",
    }
    for name, cause in causes.items():
        assert project.output.split(f"'{name}'")[1].partition("it has ")[2].startswith(cause)
    assert (project.outputs(), empty_farm.jobs()) == ({}, [])

    empty_farm.add("good")
    cli(project)
    assert (project.outputs(), {worker for worker, *_ in empty_farm.jobs()}) == (local, {"good"})


def test_spirv_needs_no_front_end_on_the_worker(project, empty_farm, tmp_path):
    empty_farm.add("lacking", SHADERCC_LIBSHADERC=str(tmp_path / "absent"))
    shutil.rmtree(project.folder / "fx")
    project.write("fx/k.comp.spvasm", kernel("OpStore %at_0 %int_7"))
    cli(project, "--cluster", empty_farm.address)
    assert len(empty_farm.jobs()) == 1


def test_a_cluster_with_no_workers(project, empty_farm, monkeypatch, capsys):
    monkeypatch.setattr("shadercc.engine.cluster.client._SILENT_SECONDS", 3)
    monkeypatch.chdir(project.folder)
    assert main([*COMPILE, "--cluster", empty_farm.address]) == 2
    assert "has had no worker for 3 s" in capsys.readouterr().err


@either_way
def test_an_unreachable_scheduler_is_one_error_and_only_when_a_job_has_to_run(project, build):
    project.scons()
    with dead_address(is_listening=build is by_cli) as address:
        project.environment = {"SHADERCLUSTER": address}
        assert project.scons() == []
        forget(project)
        project.scons("-n")
        build(project, status=2)
        assert project.output.count(f"shadercc: error: cannot reach the cluster at {address}") == 1
        cli(project, "--cluster", "")


def test_wrong_settings(project, monkeypatch, capsys):
    project.script('env.Shader("fx/loner.comp", SHADERCLUSTER=8786)')
    project.scons(status=2)
    assert "SHADERCLUSTER must be a scheduler's address" in project.output
    cli(project, "--cluster", "pigeon://127.0.0.1:1", status=2)
    assert "cannot reach the cluster at pigeon://" in project.output
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.chdir(project.folder)
    with dead_address() as address:
        assert main([*COMPILE, "--cluster", address]) == 2
    assert 'pip install ".[cluster]"' in capsys.readouterr().err


def test_watch_makes_its_first_build_there(project, farm):
    pytest.importorskip("watchfiles")
    with start(project, "watch", *COMPILE[1:], "--json", "--cluster", farm.address) as watch:
        try:
            assert json.loads(watch.stdout.readline()) == {"event": "ready"}
            project.write("fx/loner.comp", shader(2))
            assert json.loads(watch.stdout.readline())["outputs"]
        finally:
            watch.terminate()
    assert (watch.returncode, len(farm.jobs())) == (0, 4)


def tls_settings(folder, name):
    """As docs/cluster.md has them."""
    key, certificate = str(folder / f"{name}.key"), str(folder / f"{name}.pem")
    command = ["openssl", "req", "-x509", "-newkey", "rsa:3072", "-nodes", "-subj", "/CN=shaders"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    own = {"key": key, "cert": certificate}
    tls = {"ca-file": certificate, "scheduler": own, "worker": own, "client": own}
    settings = {"distributed": {"comm": {"require-encryption": True, "tls": tls}}}
    (folder / f"{name}.yaml").write_text(json.dumps(settings))
    return {"DASK_CONFIG": str(folder / f"{name}.yaml")}


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes certificates with openssl")
def test_tls(project, tmp_path):
    local, settings = built_here(project, cli), tls_settings(tmp_path, "ours")
    with closing(Farm(tmp_path / "farm", "--protocol", "tls", **settings)) as farm:
        farm.add("only")
        assert farm.address.startswith("tls://")
        for wrong in ({}, tls_settings(tmp_path, "theirs")):
            project.environment = {"SHADERCLUSTER": farm.address, **wrong}
            cli(project, status=2)
            assert ("cannot reach the cluster" in project.output, farm.jobs()) == (True, [])
        project.environment = {"SHADERCLUSTER": farm.address, **settings}
        by_scons(project)
        assert project.outputs() == local
