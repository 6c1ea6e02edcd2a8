"""Translates shaders to MSL, and compiles or runs them on the stand-in for Metal's library."""

import struct
from functools import cache

import numpy as np

import shadercc
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.clang import Clang, Standard
from shadercc.verify.runners.metal.fibers import load_runtime
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.stages import compute
from shadercc.verify.scenario import Key, Scenario
from tests.support.native import spirv, tool


def module(source, stage="comp", prepare=bytes):
    return shadercc.loads(prepare(spirv(f"#version 460\n{source}", stage)))


def msl(source, stage="comp", target="msl30", prepare=bytes, **options):
    return shadercc.translate(module(source, stage, prepare), target, **options)


def msl_from_slang(source, stage, optimize, target="msl30"):
    return shadercc.translate(
        shadercc.loads(source, stage=stage, language="slang"), target, optimize=optimize
    )


@cache
def clang_and_runtime():
    tool("clang", "--version")
    return (clang := Clang()), load_runtime(clang)


def loaded(result, buffers=None, platform="macos"):
    """Compiles a translation, and returns the arguments that dispatch it. `buffers` are keyed by binding."""
    reflection = result.reflection
    standard = Standard(10 * int(reflection.target.removeprefix("msl")), platform)
    scenario = Scenario(reflection.stage, {Key(0, at, 0): data for at, data in (buffers or {}).items()})
    function = CompiledFunction(
        *clang_and_runtime(), result.code, reflection.stage, reflection.entry_point, standard
    )
    return function, Bindings(reflection, scenario), reflection.workgroup_size


def dispatched(result, buffers, type="f4"):
    """Runs a compute shader, and returns the buffer at binding 0."""
    function, bindings, size = loaded(result, buffers)
    compute.dispatch(function, bindings, size, host_sets_limit=compute.host_sets_limit(result.reflection))
    return np.frombuffer(bindings.observed().buffers[Key(0, 0, 0)], type)


def address(block, offset=0):
    return struct.pack("<Q", block.ctypes.data + offset)


def floats(words):
    return words.view("f4").tolist()
