import json
import subprocess
import sys
from pathlib import Path

import pytest
from shaders import kernel

import shadercc
from shadercc.cli import main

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
    options = [
        "--option",
        "glsl450:strip_names=false",
        "--option",
        "strip_names=true",
        "--option",
        "constants.COUNT=7",
    ]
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
