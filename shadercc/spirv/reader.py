"""Reads a module from bytes of either form."""

from shadercc.sources.includes import BESIDE, Includes
from shadercc.spirv.binary import read_binary
from shadercc.spirv.magic import is_binary
from shadercc.spirv.module import SpirvModule


def read_module(data: bytes, file: str, includes: Includes = BESIDE) -> SpirvModule:
    if is_binary(data):
        return read_binary(data, file)
    from shadercc.spirv.assembly.assembler import assemble  # binaries need not pay for PLY

    return assemble(data, file, includes)
