"""Writes the C++ that calls an entry point, with its arguments and results in one table of words."""

import re
from typing import NamedTuple

from shadercc.verify.failures import CannotRun
from shadercc.verify.runners.metal.language.attributes import MODIFIERS
from shadercc.verify.runners.metal.language.source import MslDeclaration, MslEntryPoint, MslSource


class Port(NamedTuple):
    """One argument or result of an entry point, and where it lies in the table of words."""

    declaration: MslDeclaration
    rows: slice  # each row of the table has four words
    argument_buffer: int | None = None  # the index of the argument buffer that holds it
    size_index: int | None = None  # of a buffer: the argument for which `stand_in_size` gives its sizeof

    @property
    def attribute(self) -> str:
        """The attribute that says what the port is. A varying without one links by its name."""
        return next((name for name in self.declaration.attributes if name not in MODIFIERS), "user")

    @property
    def argument(self) -> str:
        return self.declaration.attributes.get(self.attribute, self.declaration.name)

    @property
    def number(self) -> int:
        number = self.declaration.number(self.attribute)
        if number is None:
            raise CannotRun(f"the index of '{self.declaration.name}' is not written as a number")
        return number


class Harness:
    def __init__(self, source: MslSource, entry: MslEntryPoint) -> None:
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.row_count = 0
        self._source = source
        self._lines: list[str] = []
        self._sizes: list[str] = []
        arguments = [self._argument(each, f"__argument_{at}") for at, each in enumerate(entry.parameters)]
        self._call(entry, f"{entry.name}({', '.join(arguments)})")
        for at, parameter in enumerate(entry.parameters):
            self._export(parameter, f"__argument_{at}.__stored()")
        body = "\n".join(self._lines)
        sizes = "".join(f"case {at}: return {each}; " for at, each in enumerate(self._sizes))
        limit = entry.attributes.get("max_total_threads_per_threadgroup", "0")
        self.code = (
            f'\nextern "C" void stand_in_run(__stand_in::words* __table) {{\n{body}\n}}\n'
            f'extern "C" int stand_in_size(int __at) {{ switch (__at) {{ {sizes}}} return 0; }}\n'
            f'extern "C" int stand_in_thread_limit() {{ return {limit}; }}\n'
        )

    def _argument(self, parameter: MslDeclaration, name: str) -> str:
        if parameter.base_type in ("mesh", "mesh_grid_properties"):
            self._lines.append(f"{parameter.type} {name};")
            return name
        members = self._source.structs.get(parameter.base_type, [])
        is_argument_buffer = any("id" in each.attributes for each in members)
        pointer, follow = parameter.type.replace("&", "*"), "*" * ("&" in parameter.type)
        if not (is_argument_buffer or "stage_in" in parameter.attributes):
            self._lines.append(f"{pointer if parameter.is_indirect else _mutable(pointer)} {name};")
            self._load(parameter, name)
            return follow + name
        self._lines.append(f"{parameter.base_type} {name};")
        for member in members:
            self._load(member, f"{name}.{member.name}", parameter.number("buffer"))
        return f"{follow}({pointer})(ulong)&{name}" if is_argument_buffer else name

    def _load(self, declaration: MslDeclaration, name: str, argument_buffer: int | None = None) -> None:
        if declaration.is_indirect and declaration.dimensions:
            for at in range(declaration.elements):
                id = {"id": str((declaration.number("id") or 0) + at)}
                self._load(
                    declaration._replace(dimensions="", attributes=id), f"{name}[{at}]", argument_buffer
                )
            return
        self._lines.append(f"__stand_in::load({name}, __table + {self.row_count});")
        size_index = None
        if declaration.is_indirect and "payload" not in declaration.attributes:
            size_index = len(self._sizes)
            self._sizes.append(f"sizeof({declaration.type.rstrip()[:-1]})")
        self.inputs.append(Port(declaration, self._rows(1), argument_buffer, size_index))

    def _call(self, entry: MslEntryPoint, call: str) -> None:
        if entry.result == "void":
            self._lines.append(f"{call};")
            return
        self._lines.append(f"auto __result = {call};")
        implied = {"position": ""} if entry.stage == "vertex" else {"color": "0"}
        whole = MslDeclaration(entry.result, "", "", implied, entry.at)
        for member in self._source.structs.get(entry.result, [whole]):
            if member.dimensions and not re.fullmatch(r"\[\d+[uU]?\]", member.dimensions):
                raise CannotRun(f"the length of '{member.name}' is not written as a number")
            value = "__result" if member is whole else f"__result.{member.name}"
            self._lines.append(f"__stand_in::store({value}, __table + {self.row_count});")
            self.outputs.append(Port(member, self._rows(member.elements)))

    def _export(self, parameter: MslDeclaration, stored: str) -> None:
        """Copies into the table what a whole threadgroup wrote to a mesh or to its grid's properties."""

        def store(declaration: MslDeclaration, value: str, count: int = 1) -> None:
            row = f"__table + {self.row_count} + __i * {declaration.elements}"
            self._lines.append(f"for (int __i = 0; __i < {count}; __i++) __stand_in::store({value}, {row});")
            self.outputs.append(Port(declaration, self._rows(count * declaration.elements)))

        def own(type: str, name: str) -> MslDeclaration:
            return MslDeclaration(type, name, "", {name: ""}, parameter.at)

        if parameter.base_type in ("mesh", "mesh_grid_properties"):
            self._lines.append("metal::threadgroup_barrier(metal::mem_flags::mem_none);")
        if parameter.base_type == "mesh_grid_properties":
            store(own("uint3", "grid"), stored)
        elif mesh := parameter.mesh:
            corners = ("point", "line", "triangle").index(mesh.topology) + 1
            store(own("uint", "count"), f"{stored}.count")
            store(own("uint", "indices"), f"{stored}.indices[__i]", corners * mesh.primitives)
            for member in self._source.structs.get(mesh.vertex, ()):
                store(member, f"{stored}.vertices[__i].{member.name}", mesh.vertices)
            for member in self._source.structs.get(mesh.primitive, ()):
                store(member, f"{stored}.primitives[__i].{member.name}", mesh.primitives)

    def _rows(self, count: int) -> slice:
        self.row_count += count
        return slice(self.row_count - count, self.row_count)


def _mutable(type: str) -> str:
    return re.sub(r"\bconst\b", "", type)
