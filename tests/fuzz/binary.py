"""Fuzzes the binary reader: python tests/fuzz/binary.py -max_total_time=600"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))

with atheris.instrument_imports(include=["shadercc.spirv"]):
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


with tempfile.TemporaryDirectory() as corpus:
    for number, binary in enumerate(own_modules()):
        Path(corpus, str(number)).write_bytes(binary)
    atheris.Setup([*sys.argv, "-timeout=30", "-max_len=8192", corpus], read)
    atheris.Fuzz()
