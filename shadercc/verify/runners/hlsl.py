"""Runs HLSL: Slang or glslang compiles it to SPIR-V, and the Vulkan runner binds it by its registers."""

import re
from contextlib import suppress
from dataclasses import replace

from shadercc.api import Result
from shadercc.errors import ShaderError
from shadercc.frontends import shaderc, slang
from shadercc.reflect.model import Resource, Slot
from shadercc.targets.hlsl.model import Model
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners import vulkan
from shadercc.verify.scenario import Key, Observed, Program, Scenario, host_buffer

# Direct3D numbers each class of register by itself; in Vulkan they share a set.
_SHIFTS = {"b": 0, "t": 1000, "s": 2000, "u": 3000}
_ARGUMENTS = [
    *(word for register, shift in _SHIFTS.items() for word in (f"-fvk-{register}-shift", str(shift), "all")),
    *("-fvk-use-dx-layout", "-fvk-use-dx-position-w", "-O0"),
    "-minimum-slang-optimization",  # its optimiser can hang
]
# Valid HLSL that Slang refuses: vectors of clip distances, `noperspective centroid`, sample positions.
_SLANG_LACKS = re.compile(r"error\[E(30701|31202|36107)\]")
_HOST = Key(-1, 0)
# Slang's own Load3 and Store3 go to the wrong address at multiples of 12.
_THREE_WORDS = """
uint3 load3(ByteAddressBuffer b, uint at) { return uint3(b.Load(at), b.Load(at + 4), b.Load(at + 8)); }
uint3 load3(RWByteAddressBuffer b, uint at) { return uint3(b.Load(at), b.Load(at + 4), b.Load(at + 8)); }
void store3(RWByteAddressBuffer b, uint at, uint3 v) { b.Store2(at, v.xy); b.Store(at + 8, v.z); }
"""


def start() -> "Hlsl":
    slang.compile_text(
        "[numthreads(1, 1, 1)] void main() {}", "compute", ["-target", "spirv"]
    )  # is Slang there?
    return Hlsl()


class Hlsl:
    def __init__(self) -> None:
        self._vulkan = vulkan.start()

    def run(self, program: Program, scenario: Scenario) -> Observed:
        reflection = program.shader.reflection
        # Slang numbers vertex inputs in the order of the signature, which is that of their locations.
        locations = sorted(
            {each.location for each in reflection.inputs if each.location in scenario.attributes}
        )
        attributes = {at: scenario.attributes[location or 0] for at, location in enumerate(locations)}
        scenario = replace(
            scenario,
            attributes=attributes,
            buffers={**scenario.buffers, _HOST: host_buffer(reflection, scenario)},
        )
        feeder = _for_vulkan(_without_host(program.feeder)) if program.feeder else None
        return self._vulkan.run(Program(program.target, _for_vulkan(program.shader), feeder), scenario)


def _without_host(feeder: Result) -> Result:
    """Its base vertex is zero. In Vulkan, its cbuffer would share a binding with the fragment shader's."""
    zeros = "".join(f"static const int {each.emitted_name} = 0;" for each in feeder.reflection.host_values)
    return replace(feeder, code=re.sub(r"cbuffer [^}]*\};", zeros, str(feeder.code)))


def _for_vulkan(result: Result) -> Result:
    reflection = result.reflection
    resources = [replace(each, slots=tuple(map(_vulkan_slot, each.slots))) for each in reflection.resources]
    for value in reflection.host_values[:1]:
        slot = Slot("", "uniform_buffer", value.set or 0, value.binding, "b", 1, None, None, False, ())
        resources.append(Resource("", slot.kind, *_HOST[:2], 1, True, "read", None, None, None, (slot,)))
    code = _compiled(str(result.code), reflection.stage, Model(reflection.target))
    return replace(result, code=code, reflection=replace(reflection, resources=tuple(resources)))


def _compiled(source: str, stage: str, model: Model) -> bytes:
    if stage == "compute" and model.is_fxc and not re.search(r"Texture|Buffer<|ConstantBuffer", source):
        # Slang reads arrays of column_major matrices wrongly. glslang knows less HLSL, but gets them right.
        with suppress(ShaderError):
            return shaderc.compile_text(source, stage, "hlsl", _SHIFTS)
    return with_slang(source, stage)


def vulkan_binding(register: str, number: int) -> int:
    return _SHIFTS[register] + number


def with_slang(source: str, stage: str) -> bytes:
    source = re.sub(r"(\w+)\.(Load|Store)3\(", lambda call: f"{call[2].lower()}3({call[1]}, ", source)
    # Coherence means nothing to one workgroup, and would keep a buffer from being passed to those helpers.
    source = _THREE_WORDS + source.replace("globallycoherent RWByte", "RWByte")
    source = re.sub(r"^(?=.* : SV_Target(\d);)", r"[[vk::location(\1)]]", source, flags=re.MULTILINE)
    if "switch (" in source:
        # Slang's SPIR-V is invalid for some switches. Its GLSL is not, but cannot hold every cbuffer.
        with suppress(ShaderError):
            return shaderc.compile_text(
                slang.compile_text(source, stage, ["-target", "glsl", *_ARGUMENTS]).decode(), stage
            )
    try:
        return slang.compile_text(source, stage, ["-target", "spirv", *_ARGUMENTS])
    except ShaderError as error:
        cause = error.cause.splitlines()[0]
        raise (
            CannotRun(f"Slang lacks it: {cause}") if _SLANG_LACKS.match(cause) else Rejected(cause)
        ) from None


def _vulkan_slot(slot: Slot) -> Slot:
    kind = "uniform_buffer" if slot.register == "b" else slot.kind
    return replace(
        slot, kind=kind, set=slot.set or 0, binding=vulkan_binding(slot.register or "b", slot.binding or 0)
    )
