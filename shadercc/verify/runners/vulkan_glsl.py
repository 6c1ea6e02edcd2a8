"""Runs Vulkan GLSL: libshaderc compiles it, and the Vulkan runner does the rest."""

from dataclasses import replace

from shadercc.api import Result
from shadercc.errors import ShaderError
from shadercc.frontends.shaderc import compile_text
from shadercc.verify.failures import Rejected
from shadercc.verify.runners import vulkan
from shadercc.verify.scenario import Observed, Program, Scenario


def start() -> "VulkanGlsl":
    compile_text("#version 450\nvoid main() {}", "vertex")  # a missing library should fail here
    return VulkanGlsl()


class VulkanGlsl:
    def __init__(self) -> None:
        self._vulkan = vulkan.start()

    def run(self, program: Program, scenario: Scenario) -> Observed:
        return self._vulkan.run(Program.of(program.target, list(map(_compiled, program.stages))), scenario)


def _compiled(result: Result) -> Result:
    try:
        return replace(result, code=compile_text(str(result.code), result.reflection.stage))
    except ShaderError as error:
        raise Rejected(error.cause.splitlines()[0]) from None
