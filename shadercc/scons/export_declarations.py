"""Runs SCons for `shadercc watch`: python -m shadercc.scons.export_declarations FILE [SCons's arguments]

It builds only what the shaders depend on. It then pickles into FILE the declarations, or None if SCons has
failed, and the files and folders on which they depend.
"""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import SCons.Node.Alias
import SCons.Script
from SCons.Node.FS import File

from shadercc.engine.plans.declarations import BuildDeclarations, BundleDeclaration, PlanDeclaration
from shadercc.frontends.children.limits import Limits
from shadercc.scons import registry
from shadercc.scons.bundles import BundleAction
from shadercc.scons.context import store_folder
from shadercc.scons.nodes import FilelessNode
from shadercc.scons.step_nodes import RecordFile
from shadercc.scons.steps import Step
from shadercc.scons.translation import Translation
from shadercc.scons.user_errors import install_error_reporter
from shadercc.scons.workspace import command_environment, path_of
from shadercc.sources.file_system import clean_path

_GOAL = "shadercc-watch"


class _Goal(FilelessNode):
    """The one target of this run. It depends on what the steps do, and collects their declarations."""

    def __init__(self) -> None:
        super().__init__(_GOAL, None)
        self.declarations: BuildDeclarations | None = None
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self._written: set[str] = set()
        self._top = Path.cwd()
        self._is_reading_scripts = True

    def note_read(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Audits the modules, files and folders that the scripts read, since SCons keeps no list of them."""
        if self._is_reading_scripts and event in ("open", "os.listdir", "os.scandir"):
            is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            is_lookup = sys._getframe(1).f_code.co_name in ("entry_exists_on_disk", "_fill_cache")
            if isinstance(arguments[0], str | os.PathLike) and not is_lookup:
                paths = self._written if is_written else self.files if event == "open" else self.folders
                paths.add(os.path.abspath(arguments[0]))  # noqa: PTH100

    def children(self, scan: bool = True) -> list[Any]:
        self._is_reading_scripts = False
        found = []
        for step in _steps():
            step.node.implicit = None  # a generated include may have been built since the last scan
            found += [*step.node.children(), *(step.node.prerequisites or ())]
        return list(dict.fromkeys(each for each in found if not isinstance(each, RecordFile)))

    def is_up_to_date(self) -> bool:
        return False

    def build(self, **_: object) -> None:
        steps = [each for each in _steps() if isinstance(each, Translation)]
        positions = {id(each): at for at, each in enumerate(steps)}
        bundles = [
            BundleDeclaration(
                path_of(each.node),
                each.header,
                [(positions[id(e.translation)], e.outputs) for e in each.selections],
                each.compress,
            )
            for each in registry.actions
            if isinstance(each, BundleAction)
        ]
        folder = steps and store_folder(steps[0].env)
        store = (folder, steps[0].env["SHADERSTORESIZE"]) if folder else None
        self.declarations = BuildDeclarations(
            list(map(_declaration, steps)), bundles, store, registry.scripts()
        )

    def paths_to_watch(self) -> tuple[set[str], set[str]]:
        """Returns the files and folders to watch: scripts, what they read, and generated files' sources."""
        reached = [e for step in _steps() for e in step.node.all_children(scan=False) if e.has_builder()]
        for node in reached:  # the list grows in the loop
            reached += [each for each in node.all_children(scan=False) if each not in reached]
        sources = {
            e.srcnode().rfile().get_abspath() for e in reached if isinstance(e, File) and not e.has_builder()
        }
        sources |= {
            each.get_abspath()
            for step in _steps()
            for each in step.node.depends
            if isinstance(each, File) and not each.has_builder()
        }
        calls = self.declarations.calls if self.declarations else ()
        # A new file among the sources may hide one that is elsewhere.
        sources |= {str(self._top / path) for call in calls for path in call.real_paths}
        modules = {getattr(each, "__file__", None) or "" for each in list(sys.modules.values())}
        return self._project_paths(
            {*self.files, *modules, *sources} - {"", *self._written}
        ), self._project_paths(self.folders)

    def _project_paths(self, paths: set[str]) -> set[str]:
        """Leaves out the files of Python, SCons and shadercc, and those that builds write."""
        foreign = (
            sys.prefix,
            sys.base_prefix,
            *(sys.modules[each].__path__[0] for each in ("shadercc", "SCons")),
        )
        foreign += tuple(
            each.folder.get_abspath() for each in _steps() if each.folder not in (None, each.env.fs.Top)
        )
        return {
            clean_path(path.relative_to(self._top) if path.is_relative_to(self._top) else path)
            for path in map(Path, paths)
            if not any(path.is_relative_to(e) and not self._top.is_relative_to(e) for e in foreign)
            if not any(each.startswith((".sconsign", ".shadercc", "__pycache__")) for each in path.parts)
            if path.is_relative_to(self._top) or path.is_file()
        }


def _steps() -> list[Step]:
    return [each for each in registry.actions if isinstance(each, Step)]


def _declaration(step: Translation) -> PlanDeclaration:
    workspace, plan, env = step.workspace, step.plan, step.env
    assert workspace
    paths = {path: workspace.real_path(path) for path in workspace.scanned}
    has_command = workspace.environment is not None
    return PlanDeclaration(
        plan,
        step.sources,
        step.folder and path_of(step.folder),
        workspace.include_path,
        Limits(env["SHADERTIMEOUT"], env["SHADERMEMORYLIMIT"]),
        command_environment(env) if has_command or step.native_steps else None,
        "".join(each.added_key() for each in (step, *step.native_steps.values()) if each.has_commands()),
        {path: real for path, real in paths.items() if real != path},
        {each.file: workspace.real_folders(each.file) for each in plan.inputs if has_command},
        frozenset(paths),
    )


def _main(file: str, *arguments: str) -> None:
    goal = SCons.Node.Alias.default_ans[_GOAL] = _Goal()
    sys.argv[:] = ["scons", "-Q", *arguments, _GOAL]
    install_error_reporter()
    sys.addaudithook(goal.note_read)
    with suppress(SystemExit):
        SCons.Script.main()
    Path(file).write_bytes(pickle.dumps((goal.declarations, *goal.paths_to_watch())))


if __name__ == "__main__":
    _main(*sys.argv[1:])
