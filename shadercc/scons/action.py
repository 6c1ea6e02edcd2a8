"""The action that translates one shader for all of its targets."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from SCons.Action import FunctionAction
from SCons.Errors import BuildError

from shadercc.build import jobs
from shadercc.build.files import write_if_changed
from shadercc.build.fingerprint import fingerprint
from shadercc.errors import ShaderError
from shadercc.scons.scanner import include_folders


class TranslateAction(FunctionAction):  # type: ignore[misc]  # SCons has no type stubs
    """Its targets are the code and the reflection of each request in turn."""

    def __init__(self, requests: Sequence[jobs.Request]) -> None:
        super().__init__(self._translate, {"cmdstr": "$SHADERCOMSTR"})
        self._requests = requests

    def __str__(self) -> str:
        """Also the signature: the same in any checkout, and readable under --debug=explain."""
        wanted = (f"{target!r}{f' from {entry!r}' if entry else ''}" for target, entry in self._requests)
        return f"shadercc {fingerprint()}: {', '.join(wanted)}"

    def get_presig(self, target: Any, source: Any, env: Any, executor: Any = None) -> bytes:
        return str(self).encode()

    def _translate(self, target: list[Any], source: list[Any], env: Any) -> Any:
        folders = include_folders(env, target[0].cwd, target, source)
        job = jobs.Job(Path(str(source[0])), self._requests, [Path(folder.get_path()) for folder in folders])
        try:
            products, warnings = jobs.run(job)
        except ShaderError as error:
            sys.stderr.write(f"{error}\n")
            return BuildError(errstr=f"cannot translate {source[0]}")
        sys.stderr.writelines(f"{warning}\n" for warning in warnings)
        for node, content in zip(target, (file for product in products for file in product), strict=True):
            write_if_changed(Path(node.get_abspath()), content)
        return 0
