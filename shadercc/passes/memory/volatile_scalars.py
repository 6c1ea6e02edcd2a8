"""Accesses volatile and coherent buffers one scalar at a time, since C++ cannot copy a volatile struct.

v = buffer.v;        v = float2(buffer.v.x, buffer.v.y);
"""

from dataclasses import dataclass, replace

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.shader import Shader
from shadercc.ir.types import Scalar, Value
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Finder, Location, View, relocate


def is_volatile(variable: Variable) -> bool:
    is_marked = not variable.qualifiers.isdisjoint(("coherent", "volatile"))
    return is_marked and variable.storage in (Storage.STORAGE_BUFFER, Storage.DEVICE_MEMORY)


def access_volatiles_by_scalar(shader: Shader) -> None:
    def moved(variable: Variable) -> tuple[list[Variable], Finder]:
        new = replace(variable)
        return [new], lambda nonuniform: _ByScalar(new.type, Location(new, (), nonuniform))

    relocate(shader, {each: moved(each) for each in shader.globals if is_volatile(each)})


@dataclass(slots=True, eq=False, repr=False)
class _ByScalar(Direct):
    def part(self, builder: Builder, index: Value) -> View:
        return _ByScalar(part_type(self.type, index), self.location.at(index))

    def load(self, builder: Builder) -> Value:
        return (Direct if isinstance(self.type, Scalar) else View).load(self, builder)

    def store(self, builder: Builder, value: Value) -> None:
        (Direct if isinstance(self.type, Scalar) else View).store(self, builder, value)
