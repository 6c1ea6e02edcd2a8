"""Fuzzes the binary reader: python tests/fuzz/binary.py -max_total_time=600"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

sys.path[:1] = map(str, Path(__file__).resolve().parents[1:3])
with atheris.instrument_imports(include=["shadercc.spirv"]):
    from damage import fuzzer_arguments
    from mutations import own_modules

    from shadercc import ShaderError
    from shadercc.spirv.binary import read_binary, write_binary
    from shadercc.spirv.disassembler import disassemble
    from shadercc.spirv.reader import is_binary


def read(data):
    with suppress(ShaderError):
        if is_binary(data):
            module = read_binary(data, "fuzzed.spv")
            assert len(write_binary(module)) == len(data)
            disassemble(module)


if __name__ == "__main__":
    atheris.Setup(fuzzer_arguments("binary", own_modules()), read)
    atheris.Fuzz()
