"""`shadercc reflect`."""

import argparse
from pathlib import Path

from shadercc.build import jobs
from shadercc.cli.arguments import (
    Commands,
    add_translation_arguments,
    make_targets,
    print_warnings,
    write_output,
)


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("reflect", help="print a shader's interface as JSON")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "-t", "--target", default="spirv", help="whose slots and names to give (default: spirv)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="standard output by default")
    add_translation_arguments(parser)
    parser.set_defaults(run=_reflect)


def _reflect(arguments: argparse.Namespace) -> int:
    (target,) = make_targets([arguments.target], arguments.options)
    job = jobs.Job(arguments.file, [jobs.Request(target, arguments.entry_point)], arguments.include_path)
    (product,), warnings = jobs.run(job)
    print_warnings(warnings)
    write_output(arguments.output, product.reflection, [arguments.file])
    return 0
