"""`shadercc compile`."""

import argparse
from pathlib import Path

from shadercc.cli.common.arguments import Commands, names_folder, write_output
from shadercc.cli.common.building import add_build_arguments, build
from shadercc.cli.common.depfile import write_depfile
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.loose_files import Inputs, files_read_by, saver
from shadercc.cli.common.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.cli.common.sources import Sources
from shadercc.engine.engine import Save
from shadercc.engine.plans.output_names import check_output_names
from shadercc.engine.plans.plan import Plan
from shadercc.engine.products import CODE
from shadercc.errors import OptionError
from shadercc.sources.file_system import clean_path


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compile", help="translate shaders for one or more targets")
    parser.add_argument(
        "-o", "--output", metavar="FILE_OR_FOLDER",
        help="a file for one shader's code (standard output by default), or a folder for code and reflection",
    )  # fmt: skip
    add_compile_arguments(parser)
    parser.set_defaults(run=lambda arguments: _Compilation(arguments).run())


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


def sources_of(arguments: argparse.Namespace, output: Path | None) -> Sources:
    return Sources(arguments.files, output, (each.partition("=")[0] for each in arguments.targets))


class _Compilation:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._output = output = None if arguments.output in (None, "-") else Path(arguments.output)
        self._sources = sources = sources_of(arguments, output)
        files = [Path(each) for each in sources.with_files(sources.search()[0])]
        if not files:
            raise OptionError(f"no file in {', '.join(sources.folders)} has a name that tells its stage")
        self._plans = make_plans(arguments, files, arguments.targets)
        self._workspace = make_workspace(arguments)
        is_folder = names_folder(arguments.output)
        has_native = any(target.options.native for target in self._plans[0].targets)
        self._is_single = (
            not (is_folder or has_native or sources.folders or self._plans[1:])
            and self._plans[0].output_count == 1
        )
        if not self._is_single and (output is None or output.is_file()):
            raise OptionError("several outputs need a folder: name one with -o")
        for plan in () if self._is_single else self._plans:
            check_output_names(plan)
        if arguments.depfile and output is None:
            raise OptionError("--depfile needs the output to be named with -o")
        self._written: dict[int, list[str]] = {id(each): [] for each in self._plans}

    def run(self) -> int:
        arguments, status, read = self._arguments, 0, set[str]()
        inputs = Inputs(files_read_by(self._plans, self._workspace))
        for each in (self._output, arguments.depfile):
            inputs.protect(each)
        for work in build(arguments, self._plans, self._workspace, lambda plan: self._saver(plan, inputs)):
            status, read = max(status, work.report.status), read | work.read
            if self._is_single and not status:
                write_output(self._output, work.products.read(CODE, 0), [Path(each) for each in read])
                self._written[id(work.plan)].append(str(self._output))
        if not status:
            write_depfile(arguments, [Path(path) for each in self._written.values() for path in each], read)
        return status

    def _saver(self, plan: Plan, inputs: Inputs) -> Save | None:
        if self._is_single or self._output is None:
            return None
        names = {each.file: self._sources.name(each.file) for each in plan.inputs}
        written = self._written[id(plan)]
        return saver(plan, clean_path(self._output), names, inputs, lambda path, *_: written.append(path))
