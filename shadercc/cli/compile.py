"""`shadercc compile`."""

import argparse
import os
import sys
from pathlib import Path

from shadercc.build import jobs
from shadercc.cli.arguments import (
    Commands,
    add_translation_arguments,
    make_targets,
    print_warnings,
    relative_paths,
    write_output,
)
from shadercc.errors import OptionError, ShaderError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compile", help="translate shaders for one or more targets")
    parser.add_argument(
        "files", metavar="FILE", type=Path, nargs="+", help="SPIR-V, as a binary or as assembly"
    )
    parser.add_argument("-t", "--target", dest="targets", metavar="TARGET", action="append", required=True)
    parser.add_argument(
        "-o", "--output", metavar="FILE_OR_FOLDER",
        help="a file for one shader's code (standard output by default), or a folder for code and reflection",
    )  # fmt: skip
    add_translation_arguments(parser)
    parser.set_defaults(run=_compile)


def _compile(arguments: argparse.Namespace) -> int:
    files: list[Path] = arguments.files
    targets = make_targets(arguments.targets, arguments.options)
    requests = [jobs.Request(target, arguments.entry_point) for target in targets]
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    is_folder = output is not None and (output.is_dir() or arguments.output.endswith(("/", os.sep)))
    if len(files) * len(requests) == 1 and not is_folder:
        products, warnings = jobs.run(jobs.Job(files[0], requests, arguments.include_path))
        print_warnings(warnings)
        write_output(output, products[0].code, files)
        return 0
    if output is None or output.is_file():
        raise OptionError("several outputs need a folder: name one with -o")
    status = 0
    for file, relative in zip(files, relative_paths(files), strict=True):
        try:
            products, warnings = jobs.run(jobs.Job(file, requests, arguments.include_path))
        except ShaderError as error:
            print(error, file=sys.stderr)
            status = max(status, 2 if isinstance(error, OptionError) else 1)
            continue
        print_warnings(warnings)
        for request, product in zip(requests, products, strict=True):
            for path, content in zip(request.paths(relative), product, strict=True):
                write_output(output / path, content, [file])
    return status
