"""`shadercc compile`."""

import argparse
import os
from pathlib import Path

from shadercc.build.making import Making
from shadercc.build.native import compile_natively
from shadercc.build.plan import Plan, code_suffix
from shadercc.cli.arguments import Commands, relative_paths, write_output
from shadercc.cli.building import add_build_arguments, build, write_depfile
from shadercc.cli.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.errors import OptionError, ShaderError
from shadercc.spirv.includes import clean_path


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compile", help="translate shaders for one or more targets")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="GLSL, HLSL, Slang or SPIR-V")
    parser.add_argument(
        "-t", "--target", dest="targets", metavar="[NAME=]TARGET", action="append", required=True
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE_OR_FOLDER",
        help="a file for one shader's code (standard output by default), or a folder for code and reflection",
    )  # fmt: skip
    add_build_arguments(parser)
    add_source_arguments(parser)
    add_plan_arguments(parser)
    parser.set_defaults(run=lambda arguments: _Compilation(arguments).run())


class _Compilation:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._plans = make_plans(arguments, arguments.files, arguments.targets)
        self._workspace = make_workspace(arguments)
        self._names = dict(
            zip(map(clean_path, arguments.files), relative_paths(arguments.files), strict=True)
        )
        self._output = output = None if arguments.output in (None, "-") else Path(arguments.output)
        is_folder = output is not None and (output.is_dir() or arguments.output.endswith(("/", os.sep)))
        has_native = any(target.options.native for target in self._plans[0].targets)
        self._is_single = (
            sum(len(plan.outputs()) for plan in self._plans) == 1 and not is_folder and not has_native
        )
        if not self._is_single and (output is None or output.is_file()):
            raise OptionError("several outputs need a folder: name one with -o")
        if arguments.depfile and output is None:
            raise OptionError("--depfile needs the output to be named with -o")
        self._written: list[Path] = []

    def run(self) -> int:
        status, read = build(self._arguments, self._plans, self._workspace, self._write)
        if not status:
            write_depfile(self._arguments, self._written, read)
        return status

    def _write(self, plan: Plan, making: Making) -> None:
        for output in plan.outputs():
            (code, reflection, _), options = making.products[output], output.target.options
            if self._is_single or self._output is None:
                self._save(self._output, code)
                continue
            stem = self._output / plan.stem(output, self._names[output.input.file])
            code_file = Path(f"{stem}.{code_suffix(output.target)}")
            self._save(code_file, code)
            self._save(Path(f"{stem}.json"), reflection)
            try:
                if options.native:
                    binary, warnings, _ = compile_natively(
                        options, str(code_file), reflection, self._workspace
                    )
                    making.report.add(warnings)
                    self._save(Path(f"{stem}.{options.native_suffix}"), binary)
            except ShaderError as error:
                making.report.fail(error)

    def _save(self, path: Path | None, content: bytes) -> None:
        write_output(path, content, self._arguments.files)
        self._written += [path] if path else []
