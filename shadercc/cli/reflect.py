"""`shadercc reflect`."""

import argparse
import sys
from pathlib import Path

from shadercc.cli.common.arguments import Commands, write_output
from shadercc.cli.common.building import stop_on_control_c
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.plans import add_limits, add_source_arguments, make_plans, make_workspace
from shadercc.engine.context import BuildContext
from shadercc.engine.engine import build_plan
from shadercc.engine.products import REFLECTION
from shadercc.engine.workers.local import Workers


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("reflect", help="print a shader's interface as JSON")
    parser.add_argument("file", metavar="FILE", action=InputFiles)
    parser.add_argument(
        "-t", "--target", default="spirv", help="whose slots and names to give (default: spirv)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="standard output by default")
    add_source_arguments(parser)
    add_limits(parser)
    parser.set_defaults(run=_reflect)


def _reflect(arguments: argparse.Namespace) -> int:
    (plan,) = make_plans(arguments, [arguments.file], [arguments.target])
    workers = Workers()
    stop_on_control_c(workers)
    result = build_plan(plan, make_workspace(arguments), BuildContext(workers), with_native=False)
    sys.stderr.write(result.report.text(arguments.error_format))
    if not result.report.status:
        reflections = b"".join(result.products.read(REFLECTION, each) for each in range(plan.output_count))
        write_output(arguments.output, reflections, [Path(each) for each in result.files_read])
    return result.report.status
