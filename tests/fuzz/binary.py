"""Fuzzes the binary reader: python -m tests.fuzz.binary -max_total_time=600"""

from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["shadercc.spirv"]):
    from shadercc import ShaderError
    from shadercc.spirv.assembly.disassembler import disassemble
    from shadercc.spirv.binary import read_binary, write_binary
    from shadercc.spirv.reader import is_binary
    from tests.mutations import seed_modules
    from tests.support.generators.damage import fuzzer_arguments


def read(data):
    with suppress(ShaderError):
        if is_binary(data):
            module = read_binary(data, "fuzzed.spv")
            assert len(write_binary(module)) == len(data)
            disassemble(module)


if __name__ == "__main__":
    atheris.Setup(fuzzer_arguments("binary", seed_modules()), read)
    atheris.Fuzz()
