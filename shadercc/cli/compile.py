"""`shadercc compile`."""

import argparse
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PurePath

from shadercc.build.files import write_if_changed
from shadercc.build.making import Making
from shadercc.build.native import compile_natively
from shadercc.build.plan import Plan, code_suffix
from shadercc.build.workers import Pool, Workers
from shadercc.cli.arguments import Commands, relative_paths, write_output
from shadercc.cli.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.errors import OptionError, ShaderError
from shadercc.spirv.includes import clean_path

_FEWEST_FOR_WORKERS = 16  # compilations; below that, starting processes costs more than it gains


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("compile", help="translate shaders for one or more targets")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="GLSL, HLSL, Slang or SPIR-V")
    parser.add_argument("-t", "--target", dest="targets", metavar="TARGET", action="append", required=True)
    parser.add_argument(
        "-o", "--output", metavar="FILE_OR_FOLDER",
        help="a file for one shader's code (standard output by default), or a folder for code and reflection",
    )  # fmt: skip
    parser.add_argument(
        "--depfile", metavar="FILE", type=Path, help="lists what was read, for Make, Ninja or CMake"
    )
    parser.add_argument(
        "--restat", action="store_true", help="with --depfile, leaves unchanged outputs their times"
    )
    parser.add_argument(
        "-j", "--jobs", metavar="N", type=int, help="worker processes; by default, one for each core"
    )
    add_source_arguments(parser)
    add_plan_arguments(parser)
    parser.set_defaults(run=lambda arguments: _Compilation(arguments).run())


def choose_workers(plans: list[Plan], count: int | None) -> Workers:
    compilations = sum(len(plan.inputs) * len(plan.variants or [None]) for plan in plans)
    if count is None and compilations < _FEWEST_FOR_WORKERS:
        return Workers()
    return Pool(max(1, count or os.cpu_count() or 1))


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
        arguments, status, read = self._arguments, 0, set[str]()
        workers = choose_workers(self._plans, arguments.jobs)
        with ThreadPoolExecutor(2 * (arguments.jobs or os.cpu_count() or 1)) as threads, closing(workers):
            each_of = threads.map if isinstance(workers, Pool) else map
            for plan, making in zip(
                self._plans,
                each_of(lambda plan: Making(plan, self._workspace, workers), self._plans),
                strict=True,
            ):
                if not making.report.status:
                    self._write(plan, making)
                sys.stderr.write(making.report.text(arguments.error_format))
                status, read = max(status, making.report.status), read | making.read
        if arguments.depfile and not status:
            write_if_changed(arguments.depfile, _depfile(self._written, sorted(read)))
            for path in () if arguments.restat else self._written:
                path.touch()  # or it would stay older than an input whose edit made no difference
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
                    binary, warnings = compile_natively(options, str(code_file), reflection, self._workspace)
                    making.report.add(warnings)
                    self._save(Path(f"{stem}.{options.native_suffix}"), binary)
            except ShaderError as error:
                making.report.fail(error)

    def _save(self, path: Path | None, content: bytes) -> None:
        write_output(path, content, self._arguments.files)
        self._written += [path] if path else []


def _depfile(outputs: list[Path], inputs: list[str]) -> bytes:
    """Each input is also a target with no rule, so that Make goes on when an include is deleted."""

    def escaped(path: str | PurePath) -> str:
        return re.sub(r"([ #])", r"\\\1", clean_path(path)).replace("$", "$$")

    lines = [f"{' '.join(map(escaped, outputs))}: {' '.join(map(escaped, inputs))}"]
    return os.fsencode("".join(f"{line}\n" for line in [*lines, *(f"{escaped(each)}:" for each in inputs)]))
