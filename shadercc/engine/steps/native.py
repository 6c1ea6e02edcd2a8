"""The last step: runs a target's own compiler, such as dxc, on each translation."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from shadercc.engine.plans.workspace import changed_during_build
from shadercc.engine.products import CODE, NATIVE, REFLECTION, Products
from shadercc.engine.steps.command_files import files_of_native_command
from shadercc.engine.steps.results import files_key, key_of
from shadercc.engine.steps.work import Work
from shadercc.errors import ShaderError
from shadercc.frontends import dispatch
from shadercc.frontends.logs import Compiled, outcome
from shadercc.frontends.programs import commands
from shadercc.package.pack.spool import digest_of
from shadercc.sources.file_system import read_disk
from shadercc.targets.options import Options
from shadercc.targets.target import Target


def native_identity(options: Options, environment: commands.Environment) -> str:
    """Changes with the command, its program and the files that it names."""
    files = files_key(files_of_native_command(options.native, environment)).hex()[:8]
    return f"{list(options.native)} {dispatch.identity(options.native, environment)} {files}"


def compile_natively(
    work: Work, translated: Products, outputs: Iterable[int], path_of: Callable[[int], str | None]
) -> None:
    """`path_of` gives the file that has an output's code, if there is one."""
    plan, lock = work.plan, threading.Lock()

    @cache
    def identity(target: Target) -> str:
        files = files_of_native_command(target.options.native, work.workspace.environment)
        work.read.update(path for path, content in files.items() if content is not None)
        return native_identity(target.options, work.workspace.environment) + work.workspace.commands_key

    described = cache(lambda number: _entry_point(translated.read(REFLECTION, first_with[number])))
    first_with: dict[int, int] = {}
    users: dict[bytes, list[int]] = defaultdict(list)
    for each in outputs:
        target, reflection = plan.target_of(each), translated.numbers[REFLECTION][each]
        first_with.setdefault(reflection, each)
        code = digest_of(translated.read(CODE, each))
        # A compiler may write its source's path into its output.
        parts = (identity(target), target.options.native_suffix, described(reflection), path_of(each))
        users[key_of("native", code, *parts)].append(each)

    def take(outputs: list[int], compiled: Compiled) -> None:
        work.products.assign(NATIVE, outputs, work.products.spool.add(compiled.binary))
        work.report.add(compiled.warnings, outputs)

    def run(key: bytes) -> Compiled:
        output = users[key][0]
        options, path = plan.target_of(output).options, path_of(output)
        with lock:
            code, entry_point = (
                translated.read(CODE, output),
                described(translated.numbers[REFLECTION][output]),
            )
        if path:
            compiled = _run(work, options, path, *entry_point)
            if read_disk(path) != code:  # as by another build
                raise changed_during_build(path)
            return compiled
        with TemporaryDirectory(prefix="shadercc-", ignore_cleanup_errors=True) as folder:
            source = plan.output(output).input.file
            file = Path(folder, Path(*plan.file_names(output, [CODE], {source: Path(source)})).name)
            file.write_bytes(code)
            return _run(work, options, str(file), *entry_point)

    for key, stored in work.results.get(list(users)):
        take(users.pop(key), stored)
    for key, compiled in work.run_here(list(users), run):
        if isinstance(compiled, ShaderError):
            work.report.fail(compiled, users[key])
        else:
            work.results.put(key, compiled)
            take(users[key], compiled)


def _entry_point(reflection: bytes) -> tuple[str, str]:
    described = json.loads(reflection)
    return described["stage"], described["entry_point"]


def _run(work: Work, options: Options, file: str, stage: str, entry_point: str) -> Compiled:
    values = {"source": [file], "entry": [entry_point], **commands.stage_values(stage)}
    workspace = work.workspace
    binary, log = commands.run(
        options.native, values, options.native_suffix, workspace.environment, workspace.seconds
    )
    return outcome(binary, log, file, read_disk)
