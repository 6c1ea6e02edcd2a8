import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from shadercc.engine.workers.jobs import Job
from shadercc.engine.workers.pool import Pool
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.recipe import Recipe
from shadercc.sources.file_system import NO_FILES
from tests.support.shaders import kernel

TEXT = kernel("OpStore %at_0 %n", "%n = OpSpecConstant %int 3", 'OpName %n "COUNT" OpDecorate %n SpecId 0')


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("post").mkdir()
    Path("post/a.spvasm").write_text(TEXT)
    Path("bad.spvasm").write_text("OpNope")


def expected(target, **options):
    return shadercc.translate(shadercc.loads(TEXT), target, **options)


def files(folder):
    return sorted(each.relative_to(folder).as_posix() for each in Path(folder).rglob("*") if each.is_file())


def test_one_output_goes_to_standard_output_or_a_file(capfd):
    assert main(["compile", "post/a.spvasm", "-t", "essl310"]) == 0
    assert main(["compile", "post/a.spvasm", "-t", "essl310", "-o", "a.glsl"]) == 0
    assert capfd.readouterr().out == Path("a.glsl").read_text() == expected("essl310").code


def test_several_outputs_go_to_a_folder_with_their_reflection():
    settings = ["glsl450:strip_names=false", "strip_names=true", "constants.COUNT=7"]
    options = [word for each in settings for word in ("--option", each)]
    assert main(["compile", "post/a.spvasm", "-t", "spirv", "-t", "glsl450", "-o", "out", *options]) == 0
    assert files("out") == [
        "glsl450/post/a.spvasm.glsl",
        "glsl450/post/a.spvasm.json",
        "spirv/post/a.spvasm.json",
        "spirv/post/a.spvasm.spv",
    ]
    fixed = {"constants": {"COUNT": 7}}
    assert Path("out/glsl450/post/a.spvasm.glsl").read_text() == expected("glsl450", **fixed).code
    assert (
        Path("out/spirv/post/a.spvasm.spv").read_bytes() == expected("spirv", strip_names=True, **fixed).code
    )


def test_a_bad_shader_does_not_stop_the_others(capfd):
    assert main(["compile", "bad.spvasm", "post/a.spvasm", "-t", "glsl450", "-o", "out"]) == 1
    assert capfd.readouterr().err.startswith("bad.spvasm:1:1: error: unknown opcode")
    assert files("out") == ["glsl450/post/a.spvasm.glsl", "glsl450/post/a.spvasm.json"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("post/a.spvasm -t essl300", 1, "cannot express compute shaders"),
        ("post/a.spvasm -t essl31", 2, "did you mean 'essl310'"),
        ("post/a.spvasm -t essl310 --option flipy=1", 2, "did you mean 'flip_y'"),
        ("post/a.spvasm -t essl310 --option essl300:flip_y=true", 2, "names no target"),
        ("post/a.spvasm -t essl310 -t spirv", 2, "need a folder"),
        ("post/a.spvasm -t spirv -o post/a.spvasm", 2, "would overwrite the input"),
        ("missing -t spirv", 2, "missing: error: No such file"),
        ("- -t spirv", 2, "must be a file"),
        ("post/a.spvasm -t spirv -o post/a.spvasm/x", 2, "Not a directory"),
        ("post/a.spvasm -t spirv --option bindings={[1]:2}", 2, "or a mapping"),
        ("post/a.spvasm -t spirv --variant A", 2, "--variant A=0,1"),
        ("post/a.spvasm -t spirv --variant A=1,2 --variant A=3", 2, "give the axis once"),
        ("post/a.spvasm -t spirv --program p --stage vertex", 2, "takes no --stage"),
    ],
)
def test_exit_status(capfd, arguments, status, message):
    assert main(["compile", *arguments.split()]) == status
    assert message in capfd.readouterr().err
    assert Path("post/a.spvasm").read_text() == TEXT


def test_assemble_disassemble_and_reflect(capfd):
    Path("main").write_text('#include "a.spvasm"')
    assert main(["asm", "main", "-I", "post", "-o", "a.spv"]) == 0
    assert main(["dis", "a.spv", "-o", "again"]) == main(["asm", "again", "-o", "again.spv"]) == 0
    assert Path("again.spv").read_bytes() == Path("a.spv").read_bytes() == expected("spirv").code
    assert "%COUNT = OpSpecConstant %int 3" in Path("again").read_text()
    assert main(["reflect", "a.spv"]) == 0
    assert json.loads(capfd.readouterr().out)["constants"][0]["default"] == 3


def test_runs_as_a_module():
    root = Path(shadercc.__file__).parent.parent
    done = subprocess.run(
        [sys.executable, "-m", "shadercc", "asm", "-"], input=b"OpNope", cwd=root, capture_output=True
    )
    assert (done.returncode, done.stderr.split(b": ")[0]) == (1, b"<stdin>:1:1")


def process(arguments, before="pass", **settings):
    code = f"import sys, shadercc.cli; {before}; sys.exit(shadercc.cli.run())"
    environment = {**os.environ, "PYTHONPATH": str(Path(shadercc.__file__).parent.parent)}
    environment.pop("PYTHONUNBUFFERED", None)  # what stays in a buffer fails again at exit
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
    done = subprocess.run([sys.executable, "-c", code, *arguments.split()], env=environment, **settings)
    return done.returncode, (done.stderr or b"").decode()


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("compile post/a.spvasm -t wgsl", 0), ("dis post/a.spvasm", 0), ("--help", 0), ("doctor", 141)],
)
def test_a_reader_may_leave_early(closed_pipe, arguments, status):
    assert process(arguments, stdout=closed_pipe) == (status, "")


def test_a_build_whose_errors_nobody_reads_still_fails(closed_pipe):
    assert process("compile bad.spvasm -t wgsl", stderr=closed_pipe)[0] == 141


@pytest.mark.parametrize("arguments", ["compile post/a.spvasm -t wgsl", "doctor"])
def test_output_that_cannot_be_written_is_one_line(arguments):
    with Path("bad.spvasm").open("rb") as read_only:
        assert process(arguments, stdout=read_only) == (2, "shadercc: error: Bad file descriptor\n")


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_standard_stream_may_be_closed(descriptor):
    assert process("compile post/a.spvasm -t wgsl -o a", preexec_fn=lambda: os.close(descriptor)) == (0, "")
    assert Path("a").read_text() == expected("wgsl").code


def test_a_pipe_is_no_source():
    status, said = process("compile /dev/fd/0 -t wgsl", input=TEXT.encode())
    assert (status, "must be a file" in said) == (2, True)


def test_a_fault_of_ours_is_one_line():
    status, said = process("doctor", "import platform; del platform.python_version")
    assert (status, said.count("\n"), "internal error: AttributeError" in said) == (1, 1, True)


@pytest.mark.parametrize("mode", ["", "1"])
def test_a_fault_of_ours_in_a_worker_is_traced_only_on_request(monkeypatch, mode):
    monkeypatch.setenv("PYTHONDEVMODE", mode)
    with closing(Pool(1)) as pool:
        (reply,) = pool.run([Job(Recipe("a.frag", "glsl", "nonesuch"), {"a.frag": b""})], NO_FILES, Limits())
    assert "ModuleNotFoundError" in str(reply.failure)
    assert ("Traceback" in str(reply.failure)) == bool(mode)


def test_an_output_that_is_a_link_is_written_through():
    for name in ("code", "depfile"):
        Path(name).touch()
        Path(f"{name}.link").symlink_to(name)
    assert main(["compile", "post/a.spvasm", "-t", "wgsl", "-o", "code.link", "--depfile=depfile.link"]) == 0
    assert Path("code").read_text() == expected("wgsl").code
    assert Path("depfile").read_text().startswith("code.link: post/a.spvasm")


def test_a_failed_write_names_the_output(capfd):
    Path("file").touch()
    assert main(["compile", "post/a.spvasm", "-t", "wgsl", "-o", "file/a.wgsl"]) == 2
    assert capfd.readouterr().err.startswith("file/a.wgsl: error:")


@pytest.mark.parametrize("command", ["compile", "verify"])
@pytest.mark.parametrize("seconds", ["0", "nan", "inf", "soon"])
def test_a_timeout_is_a_time(capfd, command, seconds):
    with pytest.raises(SystemExit, match="2"):
        main([command, "post/a.spvasm", "-t", "wgsl", "--timeout", seconds])
    assert "must be a number of seconds" in capfd.readouterr().err
