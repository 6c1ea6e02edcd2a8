"""`shadercc pack` and its commands."""

import argparse
import json
import os
import sys
from itertools import chain
from pathlib import Path

from shadercc.cli.common.arguments import Commands, names_folder, write_output
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.pack.create import add_create_command
from shadercc.cli.pack.paths import FileNames
from shadercc.engine.atomic_files import write_if_changed
from shadercc.errors import OptionError, ShaderError
from shadercc.package.pack.reader import Pack, items_of, reader_folder
from shadercc.package.variant_text import variant_text
from shadercc.reflect.json_text import json_text

_READERS = {"c": "shadercc_pack.h", "js": "shadercc_pack.js"}


def add_commands(commands: Commands) -> None:
    parent = commands.add_parser("pack", help="make and read the files that an engine loads")
    own = parent.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_create_command(own)

    parser = own.add_parser("list", help="print a pack's shaders with their sizes")
    parser.add_argument("pack", metavar="PACK", action=InputFiles)
    parser.set_defaults(run=_list)

    parser = own.add_parser("extract", help="write a pack's code and reflection as files")
    parser.add_argument("pack", metavar="PACK", action=InputFiles)
    parser.add_argument("-o", "--output", metavar="FOLDER", type=Path, required=True)
    parser.set_defaults(run=_extract)

    parser = own.add_parser("check", help="check that packs are undamaged")
    parser.add_argument("packs", metavar="PACK", action=InputFiles, nargs="+")
    parser.set_defaults(run=_check)

    parser = own.add_parser("reader", help="print or copy the C or the JavaScript reader")
    parser.add_argument("language", choices=_READERS)
    parser.add_argument("-o", "--output", metavar="FILE_OR_FOLDER", help="standard output by default")
    parser.set_defaults(run=_copy_reader)


def _list(arguments: argparse.Namespace) -> int:
    total = 0
    rows = [["name", "target", "stage", "variant", "format", "code", "reflection"]]
    for stage, item in items_of(Pack(arguments.pack)):
        total += len(item.code) + len(item.reflection)
        texts = item.name, item.target, stage, variant_text(item.variant) or "-", item.format
        rows.append([*map(_printable, texts), str(len(item.code)), str(len(item.reflection))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust] * 5 + [str.rjust] * 2
    lines = [
        "  ".join(align(text, width) for align, text, width in zip(aligners, row, widths, strict=True))
        for row in rows
    ]
    lines.append(f"{_count(len(rows) - 1)} of {total} bytes, in a pack of {arguments.pack.stat().st_size}")
    print("\n".join(lines))
    return 0


def _extract(arguments: argparse.Namespace) -> int:
    """Checks every shader and path before it writes any, and holds only one shader at a time."""
    pack, folder, names = Pack(arguments.pack), arguments.output.resolve(), FileNames()
    paths = [[folder / each for each in names.claim(stage, item)] for stage, item in items_of(pack)]
    for path in chain.from_iterable(paths):
        if not all(Path(os.path.realpath(each)).is_relative_to(folder) for each in (path, path.parent)):
            raise OptionError(f"a link would take {path} out of {arguments.output}")
    for (code, reflection), (_, item) in zip(paths, items_of(pack), strict=True):
        write_if_changed(code, item.code)
        write_if_changed(reflection, json_text(json.loads(item.reflection)).encode())
    return 0


def _check(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.packs:
        try:
            print(f"{path}: {_count(sum(1 for _ in items_of(Pack(path))))}, undamaged")
        except ShaderError as error:
            print(error, file=sys.stderr)
            status = 1
    return status


def _copy_reader(arguments: argparse.Namespace) -> int:
    reader, output = Path(reader_folder(), _READERS[arguments.language]), Path(arguments.output or "-")
    file = output / reader.name if names_folder(arguments.output) else output
    write_output(file, reader.read_bytes(), [reader])
    return 0


def _count(shaders: int) -> str:
    return f"{shaders} shader{'s' * (shaders != 1)}"


def _printable(text: str) -> str:
    """Escapes a name from a pack, which must not break a line or send control codes to a terminal."""
    return text if text.isprintable() else repr(text)
