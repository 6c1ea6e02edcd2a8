"""Makes an array of rows of each matrix of integers. Slang does that only for those of 32 bits."""

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.spirv.module import Instruction

_OF_MATRICES = ("OpTranspose", "OpMatrixTimes", "OpVectorTimesMatrix", "OpOuterProduct")


def lower_integer_matrices(module: Module, file: str) -> None:
    types = (each for each in module.globals if each.name == "OpTypeMatrix")
    matrices = [each for each in types if module.scalar(module.part(each)).name != "OpTypeFloat"]
    ids = {each.id for each in matrices}
    for each in module.code if matrices else ():
        if each.name.startswith(_OF_MATRICES) and ids & {module.type_of(word).id for word in each.words}:
            raise refusal("Slang cannot multiply or transpose this matrix of integers", SourceLocation(file))
    for each in matrices:
        length = module.definitions[module.constant(each.words[1])]
        array = module.make("OpTypeArray", each.words[0], length.id, id=each.id)
        module.globals[module.globals.index(each)] = array
        _declare_first(module, length, module.definitions[length.type_id])


def _declare_first(module: Module, *instructions: Instruction) -> None:
    for each in instructions:
        module.globals.remove(each)
        module.globals.insert(0, each)
