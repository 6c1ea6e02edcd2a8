"""A verifier that runs a compute shader's HLSL as FXC's bytecode on Direct3D 11."""

from shadercc.verify import Verifier
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.scenario import PUSH_CONSTANTS, Observed, descriptors, host_buffer
from tests.support import direct3d


class Direct3d11Verifier(Verifier):
    """Runs hlsl50 on Direct3D 11, and other targets as usual. FXC gets `flags` and the reflection's."""

    flags = ()

    def _execute(self, program, scenario):
        if program.target.language != "hlsl50":
            return super()._execute(program, scenario)
        reflection = program.shader.reflection
        if scenario.stage != "compute" or any(each.image and each.slots for each in reflection.resources):
            raise CannotRun("only compute shaders with buffers are run on Direct3D 11")
        keys = {
            (slot.register, slot.binding + at): PUSH_CONSTANTS if resource.kind == "push_constants" else key
            for resource in reflection.resources
            for slot in resource.slots
            for at, (key, _) in enumerate(descriptors(resource, slot))
        }
        buffers = {register: scenario.buffers[key] for register, key in keys.items()}
        buffers |= {("b", each.binding): host_buffer(reflection, scenario) for each in reflection.host_values}
        flags = {*self.flags, *reflection.compiler_flags}
        bytecode, log = direct3d.run_compiler(program.shader.code, "compute", "hlsl50", *flags)
        if not bytecode:
            raise Rejected(next((line for line in log.splitlines() if "error" in line), log))
        try:
            written = direct3d.dispatch(bytecode, buffers)
        except direct3d.Crashed as crash:
            raise Rejected(str(crash)) from None
        if written is None:
            raise Rejected("Direct3D 11 does not take the bytecode")
        return Observed(scenario.buffers | {keys[register]: data for register, data in written.items()})
