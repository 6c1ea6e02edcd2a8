"""Maps instructions to their source lines, using the module's debug information."""

from shadercc.spirv.module import Instruction, SpirvModule

_SCOPE_ENDS = ("OpNoLine", "OpFunctionEnd")


def source_lines(module: SpirvModule) -> dict[Instruction, tuple[str, int]]:
    files = {each.id: each for each in module.instructions if each.name == "OpString"}
    found: dict[Instruction, tuple[str, int]] = {}
    line = None
    for each in module.instructions:
        if each.name == "OpLine" and each.words[0] in files:
            line = files[each.words[0]].string(0), each.words[1]
        elif each.name in _SCOPE_ENDS:
            line = None
        elif line:
            found[each] = line
    return found
