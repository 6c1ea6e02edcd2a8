"""Runs HLSL: DXC or Slang compiles it to SPIR-V, and the Vulkan runner binds it by its registers."""

import re
from dataclasses import replace

from shadercc.api import Result
from shadercc.reflect.model import Resource, Slot
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.conventions.direct3d.arithmetic import Guarantees, with_direct3d_arithmetic
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.verify.runners import vulkan
from shadercc.verify.runners.hlsl_compilers import Compiler, installed_compiler, vulkan_binding
from shadercc.verify.scenario import Key, Observed, Program, Scenario, host_buffer, host_value

_HOST = Key(-1, 0)


def start() -> "Hlsl":
    return Hlsl()


class Hlsl:
    def __init__(self) -> None:
        self._compile = installed_compiler()
        self._vulkan = vulkan.start()

    def run(self, program: Program, scenario: Scenario) -> Observed:
        reflection = program.shader.reflection
        # The compilers number vertex inputs in the order of the signature, which is that of their locations.
        locations = sorted(
            {
                each.location
                for each in program.stages[0].reflection.inputs
                if each.location in scenario.attributes
            }
        )
        attributes = {at: scenario.attributes[location or 0] for at, location in enumerate(locations)}
        scenario = replace(
            scenario,
            attributes=attributes,
            buffers={**scenario.buffers, _HOST: host_buffer(reflection, scenario)},
        )
        stages = [*(_without_host(each, scenario) for each in program.stages[:-1]), program.shader]
        compiled = [_for_vulkan(each, self._compile, program.is_from_direct3d) for each in stages]
        return self._vulkan.run(Program.of(program.target, compiled), scenario)


def _without_host(stage: Result, scenario: Scenario) -> Result:
    """Replaces an earlier stage's cbuffer of host values with constants.

    In Vulkan, that cbuffer would share a binding with the fragment shader's.
    """
    values = stage.reflection.host_values
    if not values:
        return stage
    constants = "".join(f"static const int {e.emitted_name} = {host_value(e, scenario)};" for e in values)
    code = re.sub(rf"cbuffer [^}}]*\b{values[0].emitted_name}\b[^}}]*\}};", constants, str(stage.code))
    return replace(stage, code=code, reflection=replace(stage.reflection, host_values=()))


def _for_vulkan(result: Result, compiler: Compiler, is_from_direct3d: bool) -> Result:
    reflection = result.reflection
    resources = [replace(each, slots=tuple(map(_vulkan_slot, each.slots))) for each in reflection.resources]
    for value in reflection.host_values[:1]:
        slot = Slot("", "uniform_buffer", value.set or 0, value.binding, "b", 1, None, None, False, ())
        resources.append(Resource("", slot.kind, *_HOST[:2], 1, True, "read", None, None, None, (slot,)))
    code = compiler(str(result.code), reflection.stage, ShaderModel(reflection.target))
    if is_from_direct3d:  # for another source, an undefined result had better be the one that Vulkan gives
        code = write_binary(with_direct3d_arithmetic(read_binary(code, ""), Guarantees(compares_nans=True)))
    return replace(result, code=code, reflection=replace(reflection, resources=tuple(resources)))


def _vulkan_slot(slot: Slot) -> Slot:
    kind = "uniform_buffer" if slot.register == "b" else slot.kind
    return replace(
        slot, kind=kind, set=slot.set or 0, binding=vulkan_binding(slot.register or "b", slot.binding or 0)
    )
