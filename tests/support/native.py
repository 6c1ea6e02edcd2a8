"""The reference tools, which compile the tests' input and validate their output."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

import shadercc


def tool(name, *arguments, stdin=b""):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed; tests/run installs it")
    done = subprocess.run([name, *arguments], input=stdin, capture_output=True, timeout=60)
    assert done.returncode == 0, (done.stderr + done.stdout).decode(errors="replace")
    return done.stdout


def require_zlib(compiler):
    tool(compiler, "--version")
    probe = subprocess.run(
        [compiler, "-E", "-x", "c", "-"], input=b"#include <zlib.h>", capture_output=True, timeout=60
    )
    if probe.returncode:
        pytest.skip("zlib.h is not installed; tests/run installs it")


@cache
def spirv(source, stage="comp", language="glsl"):
    if language == "glsl" and "#version" not in source:
        source = "#version 450\n" + source
    arguments = ("-x", language, f"-fshader-stage={stage}", "--target-env=vulkan1.2", "-o", "-", "-")
    return tool("glslc", *arguments, stdin=source.encode())


@cache
def optimised(binary):
    return tool("spirv-opt", "-O", "--scalar-block-layout", "-", "-o", "-", stdin=binary)


def assembled(text):
    """Assembles the text and checks it with spirv-val, so that no test relies on an invalid module."""
    binary = shadercc.translate(shadercc.loads(text), "spirv").code
    tool("spirv-val", "--target-env", "vulkan1.2", "--scalar-block-layout", "-", stdin=binary)
    return binary


def translated(source, target, stage="comp", **options):
    return shadercc.translate(shadercc.loads(spirv(source, stage)), target, **options)


def assert_compiles(result):
    stage = {"vertex": "vert", "fragment": "frag", "compute": "comp"}[result.reflection.stage]
    if result.reflection.target == "vkglsl":
        spirv(result.code, stage)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"shader.{stage}")
        path.write_text(result.code)
        tool("glslang", str(path))
