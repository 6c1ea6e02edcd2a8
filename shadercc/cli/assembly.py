"""`shadercc asm` and `shadercc dis`."""

import argparse
import sys
from pathlib import Path

from shadercc.cli.common.arguments import Commands, add_include_path, write_output
from shadercc.cli.common.input_files import InputFiles
from shadercc.sources.file_system import FileSystem, clean_path, read_disk
from shadercc.sources.includes import Includes
from shadercc.sources.reading import read_file, read_stream
from shadercc.spirv.assembly.disassembler import disassemble
from shadercc.spirv.binary import write_binary
from shadercc.spirv.module import SpirvModule
from shadercc.spirv.reader import read_module


def add_commands(commands: Commands) -> None:
    asm = commands.add_parser("asm", help="assemble SPIR-V to a binary")
    dis = commands.add_parser("dis", help="disassemble SPIR-V")
    for parser in (asm, dis):
        parser.add_argument("file", metavar="FILE", action=InputFiles, help="'-' for standard input")
        parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="standard output by default")
        add_include_path(parser)
    dis.add_argument("--raw-id", action="store_true", help="print ids as numbers, not as names")
    asm.set_defaults(run=_assemble)
    dis.set_defaults(run=_disassemble)


def _read(arguments: argparse.Namespace) -> tuple[SpirvModule, list[Path]]:
    """Returns the module, and the files that it was read from."""
    paths = [arguments.file]

    def read(path: str) -> bytes | None:
        paths.append(Path(path))
        return read_disk(path)

    includes = Includes([clean_path(each) for each in arguments.include_path], FileSystem(read))
    if str(arguments.file) == "-":
        module = read_module(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>", includes)
    else:
        name = clean_path(arguments.file)
        module = read_module(read_file(arguments.file, name), name, includes)
    for cause, location in module.warnings:
        print(location.describe("warning", cause), file=sys.stderr)
    return module, paths


def _assemble(arguments: argparse.Namespace) -> int:
    module, inputs = _read(arguments)
    write_output(arguments.output, write_binary(module), inputs)
    return 0


def _disassemble(arguments: argparse.Namespace) -> int:
    module, inputs = _read(arguments)
    text = disassemble(module, friendly_names=not arguments.raw_id)
    write_output(arguments.output, text.encode(errors="surrogateescape"), inputs)
    return 0
