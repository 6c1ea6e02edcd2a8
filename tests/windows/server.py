"""Runs FXC, DXC and Direct3D 11 for support/direct3d.py. A request names a function, and its arguments."""

import ctypes
import pickle
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p
from functools import cache
from pathlib import Path

from d3d11 import dispatch  # noqa: F401  # requests name it

from shadercc.frontends.dxc import library
from shadercc.frontends.libraries import com

_DISASSEMBLE = 4  # among the methods of IDxcCompiler3
_FXC_FLAGS = {"-Od": 1 << 2, "/Gis": 1 << 13, "-O3": 1 << 15, "/enable_unbounded_descriptor_tables": 1 << 20}


@cache
def _fxc():
    return ctypes.CDLL(str(Path(sys.prefix).parent / "d3dcompiler_47.dll"))


def fxc(source, profile, flags):
    code, log, bits = c_void_p(), c_void_p(), sum(map(_FXC_FLAGS.get, flags))
    status = _fxc().D3DCompile(
        source, c_size_t(len(source)), b"shader.hlsl", None, None, b"main", profile.encode(),
        c_uint32(bits), 0, byref(code), byref(log),
    )  # fmt: skip
    return com.take_blob(code) if status >= 0 else None, com.take_blob(log).rstrip(b"\0").decode("latin-1")


def disassemble(bytecode):
    text = c_void_p()
    _fxc().D3DDisassemble(c_char_p(bytecode), c_size_t(len(bytecode)), 0, None, byref(text))
    return com.take_blob(text).rstrip(b"\0").decode()


def dxc(source, profile, flags):
    return library.run(source, ["shader.hlsl", "-T", profile, *flags])


def listing(bytecode):
    compiler, result, text = library._instance(*library._COMPILER), c_void_p(), c_void_p()
    buffer = library._Buffer(bytecode, len(bytecode), 0)
    com.call(compiler, _DISASSEMBLE, byref(buffer), com.guid(library._RESULT), byref(result))
    com.call(result, library._GET_RESULT, byref(text))
    com.release(result)
    return com.take_blob(text).decode(errors="replace")


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        name, *arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(globals()[name](*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()
