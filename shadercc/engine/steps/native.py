"""The last step: runs a target's own compiler, such as dxc, on each translation."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from shadercc.engine.plans.workspace import Workspace, changed_during_build
from shadercc.engine.products import CODE, NATIVE, REFLECTION, Products
from shadercc.engine.steps.state import BuildState
from shadercc.engine.store.keys import files_key, key_of
from shadercc.errors import ShaderError
from shadercc.frontends import dispatch
from shadercc.frontends.logs import Compiled, outcome
from shadercc.frontends.programs import commands
from shadercc.package.pack.spool import digest_of
from shadercc.sources.file_system import DISK, read_disk
from shadercc.targets.options import Options
from shadercc.targets.target import Target

_TAKE_FLAGS = ("metal", "dxc", "fxc")

# Returns the path of the file that holds an output's code, or None if the code is not in a file.
CodePath = Callable[[int], str | None]


def native_identity(options: Options, workspace: Workspace) -> str:
    """Returns text that changes with the native command, its program and the files that it names."""
    files = files_key(workspace.files_of_native_command(options.native)).hex()[:8]
    return f"{list(options.native)} {dispatch.identity(options.native, workspace.environment)} {files}"


def compile_natively(
    state: BuildState, translated: Products, outputs: Iterable[int], code_path: CodePath
) -> None:
    """Runs the native command once for each distinct translation whose result is not in the store."""
    plan, workspace, lock = state.plan, state.workspace, threading.Lock()

    @cache
    def identity(target: Target) -> str:
        files = workspace.files_of_native_command(target.options.native)
        state.files_read.update(path for path, content in files.items() if content is not None)
        return native_identity(target.options, workspace) + workspace.commands_key

    entry_point_of = cache(lambda number: _entry_point(translated.read(REFLECTION, first_with[number])))
    first_with: dict[int, int] = {}
    users: dict[bytes, list[int]] = defaultdict(list)
    for each in outputs:
        target, reflection = plan.target_of(each), translated.numbers[REFLECTION][each]
        first_with.setdefault(reflection, each)
        code = digest_of(translated.read(CODE, each))
        # A compiler may write its source's path into its output.
        parts = (identity(target), target.options.native_suffix, entry_point_of(reflection), code_path(each))
        users[key_of("native", code, *parts)].append(each)

    def assign(outputs: list[int], compiled: Compiled) -> None:
        state.products.assign(NATIVE, outputs, state.products.spool.add(compiled.binary))
        state.report.add(compiled.warnings, outputs)

    def run(key: bytes) -> Compiled:
        output = users[key][0]
        options, path = plan.target_of(output).options, code_path(output)
        with lock:
            code, entry_point = (
                translated.read(CODE, output),
                entry_point_of(translated.numbers[REFLECTION][output]),
            )
        if path:
            compiled = _run(state, options, path, *entry_point)
            if read_disk(path) != code:  # another build may have replaced it
                raise changed_during_build(path)
            return compiled
        with TemporaryDirectory(prefix="shadercc-", ignore_cleanup_errors=True) as folder:
            source = plan.output(output).input.file
            file = Path(folder, Path(*plan.file_names(output, [CODE], {source: Path(source)})).name)
            file.write_bytes(code)
            return _run(state, options, str(file), *entry_point)

    for key, stored in state.results.get(list(users)):
        assign(users.pop(key), stored)
    for key, compiled in state.run_locally(list(users), run):
        if isinstance(compiled, ShaderError):
            state.report.fail(compiled, users[key])
        else:
            if _is_unchanged(workspace, plan.target_of(users[key][0]).options):
                state.results.put(key, compiled)
            assign(users[key], compiled)


def _is_unchanged(workspace: Workspace, options: Options) -> bool:
    """Returns whether the files that the command names still have the contents that its key covers."""
    files = workspace.files_of_native_command(options.native)
    return all(DISK.content(path) == content for path, content in files.items())


def _entry_point(reflection: bytes) -> tuple[str, ...]:
    """Returns the stage and the name of the entry point, and then the flags that its compiler needs."""
    parsed = json.loads(reflection)
    return parsed["stage"], parsed["entry_point"], *parsed["compiler_flags"]


def _with_flags(command: commands.Command) -> commands.Command:
    """Passes the flags to Apple's and Microsoft's compilers even if the command does not ask for them."""
    names = {
        PureWindowsPath(each).name.lower().removesuffix(".exe") for each in takewhile(_is_no_file, command)
    }
    is_asked = any("{flag}" in each for each in command)
    return command if is_asked or names.isdisjoint(_TAKE_FLAGS) else (*command, "{flag}")


def _is_no_file(argument: str) -> bool:
    return "{source}" not in argument and "{output}" not in argument


def _run(state: BuildState, options: Options, file: str, *entry_point: str) -> Compiled:
    stage, name, *flags = entry_point
    values = {"source": [file], "entry": [name], "flag": flags, **commands.stage_values(stage)}
    workspace = state.workspace
    binary, log = commands.run(
        _with_flags(options.native), values, options.native_suffix, workspace.environment, workspace.seconds
    )
    return outcome(binary, log, file, read_disk)
