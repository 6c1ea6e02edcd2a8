"""Hatchling's hook, which adds the compiled core to a wheel if HATCH_BUILD_HOOKS_ENABLE is 1.

hatch-mypyc compiles a checkout in place, so it leaves no room for what `staging.py` does.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompiledCoreHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory(prefix="shadercc")
        if version == "editable":
            raise ValueError("an editable install cannot be compiled, since edits would have no effect")
        command = [sys.executable, "-m", "scripts.compiled_core.building", self._folder.name]
        subprocess.run(command, cwd=self.root, check=True)
        build_data["force_include"] |= {
            str(each): each.name for each in Path(self._folder.name, "lib").iterdir()
        }
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
