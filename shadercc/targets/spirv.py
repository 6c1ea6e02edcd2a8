"""The `spirv` target: the module as it is. Its options rewrite instructions, and never go through the IR."""

from shadercc.errors import Place
from shadercc.ir.types import Struct
from shadercc.ir.values import Storage, Value
from shadercc.lift.entry import lift_interface
from shadercc.reflect.describe import describe
from shadercc.spirv.binary import write_binary
from shadercc.spirv.rewrites import strip_names
from shadercc.targets.backend import Emitted, Source
from shadercc.targets.target import Target


class _Names:
    def __init__(self, entry_point: str, stripped: bool) -> None:
        self.entry_point = entry_point
        self._stripped = stripped

    def host_name(self, value: Value) -> str:
        return "" if self._stripped else value.name

    def member_name(self, struct: Struct, index: int) -> str:
        return struct.members[index].name


def emit(source: Source, entry_point: str | None, target: Target) -> Emitted:
    warnings, names = {}, source.index.entry_point_names()
    if entry_point is None and len(names) > 1:
        entry_point = names[0]
        cause = f"the module has several entry points; its reflection describes the first, '{entry_point}'"
        warnings[cause] = Place(source.module.file)
    shader = lift_interface(source.index, source.index.entry_point(entry_point))
    for variable in shader.globals:
        if variable.resource and variable.storage is not Storage.PUSH_CONSTANTS:
            variable.slot = variable.resource.slot
    stripped = target.options.strip_names
    reflection = describe(
        shader, target.language, _Names(shader.entry.name, stripped), source.index.extensions
    )
    return Emitted(
        write_binary(strip_names(source.module) if stripped else source.module), reflection, warnings
    )
