"""Runs a compute shader's bytecode on Direct3D 11. The numbers are those of d3d11.h."""

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p
from functools import cache

from shadercc.frontends.libraries.com import call, release

_CREATE_BUFFER, _CREATE_COMPUTE_SHADER = 3, 18  # methods of the device
_MAP, _UNMAP, _DISPATCH, _COPY_RESOURCE, _SET_SHADER, _CLEAR_STATE = 14, 15, 41, 47, 69, 110  # of the context
_R32_TYPELESS, _ALLOW_RAW_VIEWS, _STAGING, _CPU_READ = 39, 0x20, 3, 0x20000
# By register: the bind flag, the method that makes a view, that view's dimension, and the method that binds.
_CLASSES = {"b": (0x4, None, 0, 71), "t": (0x8, 7, 11, 67), "u": (0x80, 8, 1, 68)}


def _words(*numbers):
    return (c_uint32 * len(numbers))(*numbers)


@cache
def _device():
    device, context, hardware, level_11_1, sdk = c_void_p(), c_void_p(), 1, 0xB100, 7
    status = ctypes.WinDLL("d3d11").D3D11CreateDevice(
        None, hardware, None, 0, _words(level_11_1), 1, sdk, byref(device), None, byref(context)
    )
    assert status == 0, f"no Direct3D 11 device: {status % 2**32:#x}"
    return device, context


def dispatch(bytecode, buffers):
    """Runs one group. `buffers` are by register class and number; returns those of `u`, or None."""
    (device, context), made = _device(), []

    def create(method, *arguments):
        made.append(c_void_p())
        return made[-1] if call(device, method, *arguments, byref(made[-1])) == 0 else None

    shader = create(_CREATE_COMPUTE_SHADER, c_char_p(bytecode), c_size_t(len(bytecode)), None)
    if not shader:
        return None
    call(context, _SET_SHADER, shader, None, c_uint32(0))
    written = {}
    for (register, number), content in buffers.items():
        flag, make_view, dimension, bind = _CLASSES[register]
        padded = content + bytes(-len(content) % 16)
        description = _words(len(padded), 0, flag, 0, _ALLOW_RAW_VIEWS * bool(make_view), 0)
        bound = buffer = create(_CREATE_BUFFER, description, (c_char_p * 2)(padded))
        if make_view:
            bound = create(make_view, buffer, _words(_R32_TYPELESS, dimension, 0, len(content) // 4, 1, 0))
        call(context, bind, c_uint32(number), c_uint32(1), byref(bound), None)
        if register == "u":
            copy = create(_CREATE_BUFFER, _words(len(padded), _STAGING, 0, _CPU_READ, 0, 0), None)
            written[register, number] = buffer, copy
    call(context, _DISPATCH, *[c_uint32(1)] * 3)
    results = {key: _read(context, *pair, len(buffers[key])) for key, pair in written.items()}
    call(context, _CLEAR_STATE)
    for each in made:
        release(each)
    return results


def _read(context, buffer, copy, size):
    mapped = (c_void_p * 2)()
    call(context, _COPY_RESOURCE, copy, buffer)
    call(context, _MAP, copy, c_uint32(0), c_uint32(1), c_uint32(0), mapped)
    content = ctypes.string_at(mapped[0], size)
    call(context, _UNMAP, copy, c_uint32(0))
    return content
