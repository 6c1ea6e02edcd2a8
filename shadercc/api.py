"""The functions that programs call."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from shadercc.errors import OptionError, Place, ShaderError
from shadercc.ir.shader import Shader
from shadercc.reflect.model import Reflection
from shadercc.spirv.module import SpirvModule
from shadercc.spirv.reader import read_module
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.options import Constants
from shadercc.targets.target import LANGUAGES, Target, as_target

StrPath = str | os.PathLike[str]

# Nested constructs are walked by recursion, a few frames for each of SPIR-V's 1,023 levels.
_RECURSION_NEEDED = 20_000


class Module:
    """A loaded SPIR-V module. It serves any number of translations, in any order."""

    def __init__(self, spirv: SpirvModule, stage: str | None = None, entry_point: str | None = None) -> None:
        self._spirv = spirv
        self._stage = stage
        self._entry_point = entry_point
        self._sources: dict[Constants, Source] = {}
        if stage or entry_point:
            self._source(Constants({})).index.entry_point(self._choose(None))

    @property
    def entry_points(self) -> list[str]:
        """Names that `translate` takes. Where stages share a name, each is `stage:name`."""
        return self._source(Constants({})).index.entry_point_names()

    def _source(self, constants: Constants) -> Source:
        if constants not in self._sources:
            self._sources[constants] = Source(self._spirv, constants)
        return self._sources[constants]

    def _lifted(self, entry_point: str | None, constants: Constants) -> Shader:
        return self._source(constants).lifted(self._choose(entry_point))

    def _choose(self, entry_point: str | None) -> str | None:
        chosen = entry_point or self._entry_point
        return f"{self._stage}:{chosen or ''}" if self._stage and ":" not in (chosen or "") else chosen


@dataclass(frozen=True)
class Result:
    code: str | bytes  # bytes for "spirv"
    reflection: Reflection
    warnings: list[str]


def load(
    path: StrPath,
    *,
    stage: str | None = None,
    entry_point: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_path: StrPath | Iterable[StrPath] = (),
) -> Module:
    """Reads SPIR-V, as a binary or as assembly; the content tells which."""
    data = Path(path).read_bytes()
    return loads(
        data, file=path, stage=stage, entry_point=entry_point, defines=defines, include_path=include_path
    )


def loads(
    data: bytes | str,
    *,
    file: StrPath = "<input>",
    stage: str | None = None,
    entry_point: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_path: StrPath | Iterable[StrPath] = (),
) -> Module:
    """As `load`, from memory. `file` names the data in messages, and includes are looked for beside it.

    `stage` and `entry_point` choose among the module's entry points. SPIR-V has no use for `defines`.
    """
    content = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    folders = [include_path] if isinstance(include_path, str | os.PathLike) else include_path
    return Module(read_module(content, os.fspath(file), [Path(each) for each in folders]), stage, entry_point)


def translate(
    module: Module, target: str | Target, entry_point: str | None = None, **options: object
) -> Result:
    """Raises UnsupportedError if the target cannot express the shader exactly."""
    if not isinstance(module, Module):
        raise OptionError(f"translate takes what load or loads returns, not {type(module).__name__}")
    target = as_target(target).with_options(**options)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_NEEDED))
    source = module._source(target.options.constants)
    backend = import_module(f"shadercc.targets.{LANGUAGES[target.language].package}")
    emitted: Emitted = backend.emit(source, module._choose(entry_point), target)
    warnings: dict[str, Place] = source.warnings | emitted.warnings
    if warnings and target.options.warnings_as_errors:
        cause, place = next(iter(warnings.items()))
        raise ShaderError(f"{cause} [warnings_as_errors]", place)
    return Result(
        emitted.code,
        emitted.reflection,
        [place.describe("warning", cause) for cause, place in warnings.items()],
    )
