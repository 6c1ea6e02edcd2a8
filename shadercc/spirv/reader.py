"""Reads a module from bytes of either form."""

from collections.abc import Sequence
from pathlib import Path

from shadercc.spirv.binary import is_binary, read_binary
from shadercc.spirv.module import SpirvModule


def read_module(data: bytes, file: str, include_path: Sequence[Path] = ()) -> SpirvModule:
    if is_binary(data):
        return read_binary(data, file)
    from shadercc.spirv.assembler import assemble  # binaries need not pay for PLY

    return assemble(data, file, include_path)
