"""`env.ShaderPack`."""

import hashlib
import os
from pathlib import PurePath
from typing import Any

from SCons.Builder import Builder
from SCons.Scanner import ScannerBase
from SCons.Util import flatten

from shadercc.build.fingerprint import fingerprint
from shadercc.errors import OptionError, suggestion
from shadercc.package.pack_writer import pack_bytes
from shadercc.scons.actions import ShaderAction
from shadercc.scons.outputs import checked_file
from shadercc.scons.products import Translation, translations
from shadercc.scons.user_errors import as_user_error


def shader_pack(env: Any, target: Any, nodes: Any, targets: Any = None, **overrides: Any) -> Any:
    """One file with the code and reflection of the shaders that `nodes` belong to."""
    with as_user_error("ShaderPack"):
        for name in overrides:
            if not name.isupper():
                raise OptionError(f"there is no argument '{name}'{suggestion(name, ['targets'], cutoff=0)}")
        env = env.Override(overrides)
        paths = [os.fspath(each) if isinstance(each, PurePath) else each for each in flatten(target)]
        if len(paths) != 1:
            raise OptionError(f"a pack is one file, not {len(paths)}")
        (file,) = env.arg2nodes(paths, env.fs.File)
        if file.has_builder():
            raise OptionError(f"{file} would be made twice; give one call all of its shaders")
        packed = sorted(translations(nodes, targets), key=lambda each: each.code.get_internal_path())
        if not packed:
            raise OptionError(f"there are no shaders to put in {file}")
    sources = [node for each in packed for node in (each.code, each.reflection)]
    builder = Builder(
        action=PackAction(packed, file.get_internal_path()),
        source_scanner=ScannerBase(lambda *_: [], "nothing"),  # or SCons would choose one by the suffix
        name="ShaderPack",
    )
    return builder(env, checked_file(file), sources)


class PackAction(ShaderAction):
    """Its sources are the code and the reflection of each translation in turn."""

    def __init__(self, packed: list[Translation], subject: str) -> None:
        super().__init__("SHADERPACKCOMSTR", f"Packing {subject}")
        self._packed = packed

    def describe(self, env: Any, target: list[Any]) -> str:
        items = [each.item for each in self._packed]
        programs = sorted({f"{each.name} {each.target}.{each.format} {dict(each.axes)}" for each in items})
        keys = hashlib.sha256(ascii(items).encode()).hexdigest()[:16]  # which source is which
        return f"shadercc {fingerprint()}: {', '.join(programs)}, {len(items)} shaders {keys}"

    def make(self, env: Any, target: list[Any], source: list[Any]) -> list[bytes]:
        return [pack_bytes((each.code.get_internal_path(), each.read()) for each in self._packed)]
