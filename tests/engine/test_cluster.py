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
from tests.support.builds.projects import ROOT, Project
from tests.support.builds.shader_projects import ALL, GLSLC, NATIVE, WITH_NATIVE, is_running, shader, wait_for
from tests.support.samples.hostile_sources import GREEDY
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
    def run(job, files, run=jobs.run):
        name = job.recipe.file
        print(os.environ["WORKER"], os.getpid(), name, file=open("jobs", "a"), flush=True)
        if "crash" in name: os.abort()
        if "hang" in name: time.sleep(100)
        if "fatal" in name and not os.path.exists("killed"):
            open("killed", "w").close()
            os.kill(int(open(os.environ["WORKER"] + ".pid").read()), signal.SIGKILL)
            time.sleep(100)
        return run(job._replace(files={}) if "bare" in name else job, files)
    jobs.run = run
"""


class LocalCluster(Project):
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
def shared_cluster(tmp_path_factory):
    with closing(LocalCluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.add("only")
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.write("jobs", "")
    return shared_cluster


@pytest.fixture
def empty_cluster(tmp_path):
    with closing(LocalCluster(tmp_path / "cluster")) as cluster:
        yield cluster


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


def built_locally(project, build):
    build(project)
    outputs = project.outputs()
    remove_outputs_and_store(project)
    return outputs


def remove_outputs_and_store(project):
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
def test_the_bytes_are_a_local_builds_though_a_worker_is_killed(project, empty_cluster, build):
    for number in range(12):
        project.write(f"fx/more{number}.comp", shader(f"N + {number}", '#include "inner.h"'))
    project.write("fx/more5fatal.comp", shader(5))
    local = built_locally(project, build)
    for name in ("one", "two"):
        empty_cluster.add(name)
    project.environment = {"SHADERCLUSTER": empty_cluster.address}
    build(project)
    assert project.outputs() == local
    attempts = [(worker, pid) for worker, pid, file in empty_cluster.jobs() if "fatal" in file]
    assert {worker for worker, _ in attempts} == {"one", "two"}
    assert empty_cluster.processes[attempts[0][0]].wait(60) == -signal.SIGKILL
    wait_for(lambda: not is_running(attempts[0][1]))


@pytest.mark.usefixtures("slang")
def test_programs_variants_every_language_and_local_commands(project, cluster):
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
    local = built_locally(project, by_scons)
    project.scons("-j3", f"cluster={cluster.address}")
    assert project.outputs() == local
    files = {file for *_, file in cluster.jobs()}
    assert ("p/s.cs.slang" in files, "fx/loner.comp" in files) == (True, False)
    assert project.scons() == []  # where they were built is no part of the signature


def test_a_worker_asks_for_the_files_that_a_job_lacks(project, cluster):
    project.write("fx/bare.comp", shader("N", '#include "outer.h"'))
    cluster.write("fx/outer.h", "#define N 666")
    local = built_locally(project, cli)
    cli(project, "--cluster", cluster.address)
    assert project.outputs() == local
    files = [file for *_, file in cluster.jobs()]
    # One job preprocesses a shader, and another builds it.
    assert (files.count("fx/user.comp"), files.count("fx/bare.comp") > 2) == (2, True)


def test_links_are_those_of_the_clients_disk(project, cluster):
    # Both ways out of the link lead to a file that the job carries.
    project.write("fx/linked.comp", shader("N * 100 + M", '#include "link/up.h"\n#include "n.h"'))
    project.write("far/inner/up.h", '#include "../n.h"')
    project.write("far/n.h", "#define N 5")
    project.write("fx/n.h", "#ifndef N\n#define N 6\n#endif\n#define M 1")
    (project.folder / "fx/link").symlink_to("../far/inner")
    (cluster.folder / "deep/down").mkdir(parents=True)
    (cluster.folder / "include").symlink_to("deep/down")
    local = built_locally(project, cli)
    cli(project, "--cluster", cluster.address)
    assert (project.outputs(), "= 501;" in project.read("out/mobile/fx/linked.comp.glsl")) == (local, True)


def test_messages_are_a_local_builds(project, cluster):
    project.write("fx/absent.comp", shader(1, '#include "absent.h"'))
    project.write("include/inner.h", "#define N 1\nwrong;")
    cli(project, status=1)
    local = [line for line in project.output.splitlines() if "error" in line]
    cli(project, "--cluster", cluster.address, status=1)
    assert [line for line in project.output.splitlines() if "error" in line] == local != []


def test_the_memory_limit_reaches_the_workers(project, cluster):
    project.write("fx/greedy.comp", GREEDY)
    cli(project, "--cluster", cluster.address, "--memory-limit", "150", status=1)
    assert "fx/greedy.comp: error: the compiler needed more than 150 MiB" in project.output
    assert any("user" in name for name in project.outputs())


def test_a_shader_that_crashes_or_hangs_its_compiler_fails_alone(project, cluster):
    local = built_locally(project, by_scons)
    for name in ("crash", "hang"):
        project.write(f"fx/{name}.comp", shader(1))
    project.script(f"env.Replace(SHADERCLUSTER={cluster.address!r}, SHADERTIMEOUT=8)\n{ALL}")
    by_scons(project, status=1)
    assert "fx/crash.comp: error: the compiler crashed" in project.output
    assert "fx/hang.comp: error: the compiler gave no result in 8 s" in project.output
    assert (project.outputs(), cluster.processes["only"].poll()) == (local, None)


@pytest.mark.parametrize("is_scons", [True, False])
def test_control_c(project, empty_cluster, is_scons):
    empty_cluster.add("only")
    project.write("fx/hang.comp", shader(1))
    project.environment = {"SHADERCLUSTER": empty_cluster.address}
    build = project.start("-j2", start_new_session=True) if is_scons else start(project, *COMPILE)
    wait_for(lambda: "hang" in empty_cluster.read("jobs"))
    os.killpg(build.pid, signal.SIGINT)
    output = build.communicate(timeout=60)[0]
    assert (build.returncode, "Traceback" in output) == (2 if is_scons else 130, False), output


@either_way
def test_a_scheduler_that_is_lost(project, empty_cluster, build):
    empty_cluster.add("only")
    project.write("fx/fatal.comp", shader(1))
    empty_cluster.write("only.pid", empty_cluster.read("scheduler.pid"))
    project.environment = {"SHADERCLUSTER": empty_cluster.address}
    build(project, status=2)
    assert project.output.count(f"error: lost the connection to the cluster at {empty_cluster.address}") == 1


def other_build(folder):
    """Returns the path of a libshaderc that has another checksum."""
    from shadercc.frontends import shaderc

    with open(shutil.copy(shaderc.files()[0], folder / "other.so"), "ab") as library:  # noqa: PTH123
        library.write(b"\0")
    return str(folder / "other.so")


def test_workers_of_other_builds_are_refused_by_name(project, empty_cluster, tmp_path):
    local = built_locally(project, cli)
    shutil.copytree(ROOT / "shadercc", tmp_path / "old/shadercc")
    Project(tmp_path).write("old/shadercc/gone.py", "# since removed")
    empty_cluster.add("old", package=tmp_path / "old")
    project.environment = {"SHADERCLUSTER": empty_cluster.address}
    for build in (by_scons, by_cli):
        build(project, status=2)
        assert project.output.count("the worker 'old' at tcp://127.0.0.1") == 1
        assert "is refused: it has shadercc 0." in project.output

    empty_cluster.add("bare", NO_SHADERCC="1")
    empty_cluster.add("other", SHADERCC_LIBSHADERC=other_build(tmp_path))
    empty_cluster.add("lacking", SHADERCC_LIBSHADERC=str(tmp_path / "absent"))
    cli(project, status=2)
    causes = {
        "bare": "no shadercc,",
        "other": "shaderc build",
        "lacking": "no shaderc,",
        "old": "shadercc 0.",
    }
    for name, cause in causes.items():
        assert project.output.split(f"'{name}'")[1].partition("it has ")[2].startswith(cause)
    assert (project.outputs(), empty_cluster.jobs()) == ({}, [])

    empty_cluster.add("good")
    cli(project)
    assert (project.outputs(), {worker for worker, *_ in empty_cluster.jobs()}) == (local, {"good"})


def test_spirv_needs_no_front_end_on_the_worker(project, empty_cluster, tmp_path):
    empty_cluster.add("lacking", SHADERCC_LIBSHADERC=str(tmp_path / "absent"))
    shutil.rmtree(project.folder / "fx")
    project.write("fx/k.comp.spvasm", kernel("OpStore %at_0 %int_7"))
    cli(project, "--cluster", empty_cluster.address)
    assert len(empty_cluster.jobs()) == 1


def test_a_cluster_with_no_workers(project, empty_cluster, monkeypatch, capsys):
    monkeypatch.setattr("shadercc.engine.cluster.client._SILENT_SECONDS", 3)
    monkeypatch.chdir(project.folder)
    assert main([*COMPILE, "--cluster", empty_cluster.address]) == 2
    assert "has had no worker for 3 s" in capsys.readouterr().err


@either_way
def test_an_unreachable_scheduler_is_one_error_and_only_when_a_job_has_to_run(project, build):
    project.scons()
    with dead_address(is_listening=build is by_cli) as address:
        project.environment = {"SHADERCLUSTER": address}
        assert project.scons() == []
        remove_outputs_and_store(project)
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


def test_watch_makes_its_first_build_there(project, cluster):
    pytest.importorskip("watchfiles")
    with start(project, "watch", *COMPILE[1:], "--json", "--cluster", cluster.address) as watch:
        try:
            assert json.loads(watch.stdout.readline()) == {"event": "ready"}
            project.write("fx/loner.comp", shader(2))
            assert json.loads(watch.stdout.readline())["outputs"]
        finally:
            watch.terminate()
    assert (watch.returncode, len(cluster.jobs())) == (0, 4)


def tls_settings(folder, name):
    """Returns the environment for the TLS settings that docs/cluster.md gives."""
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
    local, settings = built_locally(project, cli), tls_settings(tmp_path, "ours")
    with closing(LocalCluster(tmp_path / "cluster", "--protocol", "tls", **settings)) as cluster:
        cluster.add("only")
        assert cluster.address.startswith("tls://")
        for wrong in ({}, tls_settings(tmp_path, "theirs")):
            project.environment = {"SHADERCLUSTER": cluster.address, **wrong}
            cli(project, status=2)
            assert ("cannot reach the cluster" in project.output, cluster.jobs()) == (True, [])
        project.environment = {"SHADERCLUSTER": cluster.address, **settings}
        by_scons(project)
        assert project.outputs() == local
