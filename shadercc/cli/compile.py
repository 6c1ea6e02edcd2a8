"""`shadercc compile`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from shadercc.cli.common.arguments import Commands, names_folder, write_output
from shadercc.cli.common.building import add_build_arguments, build_plans
from shadercc.cli.common.depfile import check_depfile, write_depfile
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.loose_files import ProtectedInputs, files_read_by, saver
from shadercc.cli.common.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.cli.common.sources import SourceSet
from shadercc.cli.common.tracing import TracePrinter, add_tracing_arguments
from shadercc.engine.bundling import shipped_kind
from shadercc.engine.engine import Save
from shadercc.engine.plans.output_names import check_output_names
from shadercc.engine.plans.plan import Plan
from shadercc.errors import OptionError
from shadercc.sources.file_system import clean_path


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compile", help="translate shaders for one or more targets")
    parser.add_argument(
        "-o", "--output", metavar="FILE_OR_FOLDER",
        help="a file for one shader's code or native file (standard output by default), or a folder",
    )  # fmt: skip
    add_compile_arguments(parser)
    add_tracing_arguments(parser)
    parser.set_defaults(run=_compile)


def add_compile_arguments(parser: argparse.ArgumentParser, needs_files: bool = True) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        action=InputFiles,
        nargs="+" if needs_files else "*",
        help="GLSL, HLSL, Slang or SPIR-V, or a folder of them",
    )
    parser.add_argument(
        "-t", "--target", dest="targets", metavar="[NAME=]TARGET", action="append", required=needs_files,
        help="one of those below; repeat it for several",
    )  # fmt: skip
    add_build_arguments(parser)
    add_source_arguments(parser)
    add_plan_arguments(parser)


def sources_of(arguments: argparse.Namespace, output: Path | None) -> SourceSet:
    names = (each.partition("=")[0] for each in arguments.targets)
    return SourceSet.of(arguments.files, output, names, arguments.root)


def _compile(arguments: argparse.Namespace) -> int:
    output = None if arguments.output in (None, "-") else Path(arguments.output)
    sources = sources_of(arguments, output)
    files, listed = sources.list_now()
    plans, workspace = make_plans(arguments, files, arguments.targets), make_workspace(arguments)
    is_single = not (names_folder(arguments.output) or sources.folders) and _has_one_output(plans)
    _check_output(output, plans, is_single)
    inputs = ProtectedInputs.of(files_read_by(plans, workspace))
    inputs.check_output(output)
    check_depfile(arguments, inputs, has_files=output is not None)
    written: dict[int, list[str]] = {id(each): [] for each in plans}  # in the plans' order, for the depfile

    def save_for(plan: Plan) -> Save | None:
        if is_single or output is None:
            return None
        names = {each.file: sources.name(each.file) for each in plan.inputs}
        return saver(plan, clean_path(output), names, inputs, lambda path, *_: written[id(plan)].append(path))

    status, read = 0, set[str]()
    tracing = (
        TracePrinter(arguments.dump_ir_after) if arguments.dump_ir_after or arguments.time_passes else None
    )
    for result in build_plans(arguments, plans, workspace, save_for, tracing):
        status, read = max(status, result.report.status), read | result.files_read
        if is_single and not status:
            content = result.products.read(shipped_kind(result.plan.targets[0]), 0)
            write_output(output, content, [Path(each) for each in read])
            written[id(result.plan)].append(str(output))
    if tracing and arguments.time_passes:
        tracing.print_times()
    if tracing and not status:
        tracing.check_names()
    if not status:
        write_depfile(arguments, [Path(path) for each in written.values() for path in each], read | listed)
    return status


def _has_one_output(plans: Sequence[Plan]) -> bool:
    return len(plans) == 1 and plans[0].output_count == 1


def _check_output(output: Path | None, plans: Sequence[Plan], is_single: bool) -> None:
    if not is_single and (output is None or output.is_file()):
        raise OptionError("several outputs need a folder: name one with -o")
    for plan in () if is_single else plans:
        check_output_names(plan)
