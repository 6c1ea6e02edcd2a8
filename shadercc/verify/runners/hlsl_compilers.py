"""Compiles a translation from HLSL to SPIR-V: with DXC where it is installed, and otherwise with Slang."""

import re
from collections.abc import Callable
from contextlib import suppress

from shadercc.errors import ShaderError
from shadercc.frontends import dxc_library, shaderc, slang
from shadercc.frontends.dispatch import identity
from shadercc.frontends.recipe import STAGES
from shadercc.targets.hlsl.model import Model
from shadercc.verify.failures import CannotRun, Rejected

Compiler = Callable[[str, str, Model], bytes]  # takes the text, its stage and its shader model

# Direct3D numbers each class of register by itself; in Vulkan they share a set.
_SHIFTS = {"b": 0, "t": 1000, "s": 2000, "u": 3000}
_AS_ON_DIRECT3D = [
    *(word for register, shift in _SHIFTS.items() for word in (f"-fvk-{register}-shift", str(shift), "all")),
    *("-fvk-use-dx-layout", "-fvk-use-dx-position-w"),
]
_FOR_DXC = [
    *("-spirv", "-fspv-target-env=vulkan1.3", "-fspv-use-unknown-image-format", *_AS_ON_DIRECT3D),
    *("-fvk-support-nonzero-base-vertex", "-fvk-support-nonzero-base-instance"),
]
_FOR_SLANG = [*_AS_ON_DIRECT3D, "-O0", "-minimum-slang-optimization"]  # its optimiser can hang
# Valid HLSL that Slang refuses: vectors of clip distances, `noperspective centroid`, sample positions.
_SLANG_LACKS = re.compile(r"error\[E(30701|31202|36107)\]")
# Slang's own Load3 and Store3 go to the wrong address at multiples of 12.
_THREE_WORDS = """
uint3 load3(ByteAddressBuffer b, uint at) { return uint3(b.Load(at), b.Load(at + 4), b.Load(at + 8)); }
uint3 load3(RWByteAddressBuffer b, uint at) { return uint3(b.Load(at), b.Load(at + 4), b.Load(at + 8)); }
void store3(RWByteAddressBuffer b, uint at, uint3 v) { b.Store2(at, v.xy); b.Store(at + 8, v.z); }
"""


def vulkan_binding(register: str, number: int) -> int:
    return _SHIFTS[register] + number


def installed_compiler() -> Compiler:
    """It is loaded here, so that no shader's time limit counts that."""
    compiler = with_dxc if identity("dxc_library") else with_slang
    compiler("[numthreads(1, 1, 1)] void main() {}", "compute", Model("hlsl60"))
    return compiler


def with_dxc(source: str, stage: str, model: Model) -> bytes:
    words = ["shader.hlsl", "-T", f"{STAGES[stage].profile}_6_{max(model.version - 60, 0)}"]
    words += ["-HV", "2018"] if model.is_fxc else []
    words += ["-enable-16bit-types"] * bool(re.search(r"(float|int)16_t", source))
    if not model.is_fxc:  # first as a user would compile it
        bytecode, log = dxc_library.run(source.encode(), words)
        if bytecode is None:
            raise Rejected(_last_error(log))
    binary, log = dxc_library.run(source.encode(), [*words, *_FOR_DXC])
    if binary is None:
        raise CannotRun(f"DXC cannot make SPIR-V of it: {_last_error(log)}")
    return binary


def _last_error(log: str) -> str:
    return str([log.strip(), *re.findall(r"error: (.*)", log)][-1])


def with_slang(source: str, stage: str, _: Model) -> bytes:
    source = re.sub(r"(\w+)\.(Load|Store)3\(", lambda call: f"{call[2].lower()}3({call[1]}, ", source)
    # Coherence means nothing to one workgroup, and would keep a buffer from being passed to those helpers.
    source = _THREE_WORDS + source.replace("globallycoherent RWByte", "RWByte")
    source = re.sub(r"^(?=.* : SV_Target(\d);)", r"[[vk::location(\1)]]", source, flags=re.MULTILINE)
    if "switch (" in source:
        # Slang's SPIR-V is invalid for some switches. Its GLSL is not, but cannot hold every cbuffer.
        with suppress(ShaderError):
            return shaderc.compile_text(
                slang.compile_text(source, stage, ["-target", "glsl", *_FOR_SLANG]).decode(), stage
            )
    try:
        return slang.compile_text(source, stage, ["-target", "spirv", *_FOR_SLANG])
    except ShaderError as error:
        cause = error.cause.splitlines()[0]
        raise (
            CannotRun(f"Slang lacks it: {cause}") if _SLANG_LACKS.match(cause) else Rejected(cause)
        ) from None
