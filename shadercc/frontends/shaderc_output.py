"""Takes out of shaderc's SPIR-V what it was asked for only so that nothing would be lost."""

from shadercc.frontends.hlsl_interface import number_registers, take_semantics
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import Recipe
from shadercc.spirv.binary import read_binary, write_binary
from shadercc.spirv.rewrites import strip_names


def mended(compiled: Compiled, recipe: Recipe) -> Compiled:
    module, semantics = take_semantics(read_binary(compiled.binary, recipe.file))
    if recipe.language == "hlsl":
        module = number_registers(module)
    if recipe.keeps_only_names:
        module = strip_names(module, keep_names=True)
    return Compiled(write_binary(module), compiled.warnings, semantics)
