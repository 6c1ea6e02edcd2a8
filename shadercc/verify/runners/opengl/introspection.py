"""Binds a scenario to an untranslated source, by what the driver says that the program has.

The reflection serves only to tell which of the scenario's values has which name.
"""

import re
from collections.abc import Iterator, Sequence
from ctypes import create_string_buffer
from functools import cache
from typing import Any

import numpy as np
from OpenGL import GL

from shadercc.api import Result
from shadercc.reflect.model import BlockMember, DataType, Resource
from shadercc.verify.failures import CannotRun, Misread
from shadercc.verify.formats import DEPTH
from shadercc.verify.members import scalars
from shadercc.verify.opengl_sources.uniforms import by_opengl_name
from shadercc.verify.runners.opengl.binding import BoundResources
from shadercc.verify.runners.opengl.block_layouts import has_standard_layout, moved_bytes
from shadercc.verify.runners.opengl.objects import Objects, read_buffer
from shadercc.verify.scenario import Array, Key, Observed, Scenario, key_of

_INDEX = re.compile(r"\[(\d*)\]")
_LUMINANCE = np.array([GL.GL_RED, GL.GL_RED, GL.GL_RED, GL.GL_ONE], "i4")
_BLOCKS = {
    GL.GL_UNIFORM_BLOCK: (False, GL.glUniformBlockBinding),
    GL.GL_SHADER_STORAGE_BLOCK: (True, GL.glShaderStorageBlockBinding),
}


class SourceBindings(BoundResources):
    def __init__(self, objects: Objects, program: int, stages: Sequence[Result], scenario: Scenario) -> None:
        reflections = [each.reflection for each in stages]
        super().__init__(objects, program, reflections, scenario)
        self._resources = sorted((e for each in reflections for e in each.resources), key=lambda e: e.used)
        self._uniforms = {
            part.name: (resource, part)
            for resource in self._resources
            if key_of(resource) == scenario.loose_uniforms
            for member in (resource.block.members if resource.block else ())
            for part in by_opengl_name(member)
        }
        self._source = "".join(str(each.code) for each in stages)
        self._moved: dict[Key, tuple[Array, Array]] = {}
        self._units = {True: 0, False: 0}  # the next that is free, for images and for textures
        properties = (GL.GL_BLOCK_INDEX, GL.GL_TYPE, GL.GL_ARRAY_SIZE)
        for _, name, (block, type, count) in self._active(GL.GL_UNIFORM, *properties):
            if block < 0 and type in _number_types():
                self._set_uniform(name.removesuffix("[0]"), _number_types()[type], count)
            elif block < 0:
                for element in range(count):
                    self._set_unit(re.sub(r"\[0\]$", f"[{element}]", name))
        for interface, (is_storage, set_binding) in _BLOCKS.items():
            for index, name, (stated, size) in self._active(
                interface, GL.GL_BUFFER_BINDING, GL.GL_BUFFER_DATA_SIZE
            ):
                resource, key = self._resource(name, stated, is_block=True)
                set_binding(program, index, index)
                if resource.used:
                    self._lay_out(resource, key, is_storage, size)
                    self._bind_buffer(key, index, is_storage)
        attributes = {each.name for each in reflections[0].inputs}
        for _, name, _ in self._active(GL.GL_PROGRAM_INPUT):
            if name.removesuffix("[0]") not in attributes:
                raise Misread(f"the original has an attribute that the reflection lacks: '{name}'")

    def _lay_out(self, resource: Resource, key: Key, is_storage: bool, least_size: int) -> None:
        if resource.block and not has_standard_layout(resource.block, is_storage, self._source):
            data = np.frombuffer(self._scenario.buffers[key], np.uint8)
            ours, theirs = self._moved[key] = moved_bytes(
                self._program, resource.block, is_storage, len(data)
            )
            moved = np.zeros(max(theirs.max(initial=0) + 1, least_size), np.uint8)
            moved[theirs] = data[ours]
            self._buffers[key] = self._objects.buffer(moved.tobytes())

    def read_back(self, observed: Observed) -> None:
        moved = {key: self._buffers.pop(key) for key in self._moved}
        super().read_back(observed)
        for key, (ours, theirs) in self._moved.items():
            data = np.frombuffer(bytearray(self._scenario.buffers[key]), np.uint8)
            data[ours] = np.frombuffer(read_buffer(moved[key], int(theirs.max(initial=0)) + 1), np.uint8)[
                theirs
            ]
            observed.buffers[key] = data.tobytes()

    def _active(self, interface: Any, *properties: Any) -> Iterator[tuple[int, str, list[int]]]:
        """Yields the index, the name and some properties of everything of one kind, except built-ins."""
        count, values = np.zeros(1, "i4"), np.zeros(len(properties) + 1, "i4")
        GL.glGetProgramInterfaceiv(self._program, interface, GL.GL_ACTIVE_RESOURCES, count)
        wanted = np.array([GL.GL_NAME_LENGTH, *properties], "u4")
        for index in range(count[0]):
            GL.glGetProgramResourceiv(
                self._program, interface, index, len(wanted), wanted, len(values), None, values
            )
            name = create_string_buffer(int(values[0]))
            GL.glGetProgramResourceName(self._program, interface, index, len(name), None, name)
            if not name.value.startswith(b"gl_"):
                yield index, name.value.decode(), values[1:].tolist()

    def _set_uniform(self, name: str, type: DataType, count: int) -> None:
        if name not in self._uniforms:
            raise Misread(f"the original has a uniform that the reflection lacks: '{name}'")
        resource, member = self._uniforms[name]
        # A driver may leave out the end of an array that is not read.
        if DataType(member.type.scalar, member.type.components, member.type.columns) != type or count > max(
            member.type.array, default=1
        ):
            raise Misread(f"the uniform '{name}' has another type in the reflection")
        if resource.used and not (self._scenario.keeps_initial_values and self._is_initialised(member)):
            data = self._scenario.buffers[key_of(resource)]
            (found,) = scalars([member], len(data))
            self._set(name, type.scalar, found.read(data), type.components, type.columns)

    def _is_initialised(self, member: BlockMember) -> bool:
        """The driver is asked too, since the reflection may have lost an initial value."""
        names = [f"{member.name}[{at}]" for count in member.type.array for at in range(count)] or [
            member.name
        ]
        return member.initial_value is not None or any(self._current(each).any() for each in names)

    def _current(self, name: str) -> Array:
        values, location = np.zeros(16), GL.glGetUniformLocation(self._program, name)
        if location >= 0:
            GL.glGetUniformdv(self._program, location, values)
        return values

    def _set_unit(self, name: str) -> None:
        resource, key = self._resource(name, int(self._current(name)[0]), is_block=False)
        is_image = resource.kind.startswith("storage")
        unit, self._units[is_image] = self._units[is_image], self._units[is_image] + 1
        self._set(name, "int32", np.array(unit))
        if resource.used and is_image:
            self._bind_image(key, unit)
        elif resource.used:
            compares = self._scenario.textures[key].format == DEPTH
            self._bind_texture(key, key, unit, compares)
            if compares:  # as in the contexts that have the old shadow functions; a core context gives red
                GL.glTextureParameteriv(self._textures[key], GL.GL_TEXTURE_SWIZZLE_RGBA, _LUMINANCE)

    def _resource(self, name: str, stated_binding: int, is_block: bool) -> tuple[Resource, Key]:
        indices = _INDEX.findall(name)
        if indices[1:]:
            raise CannotRun(f"'{name}' is in an array of arrays, and those are not bound")
        by_name = {
            _INDEX.sub("", each.block.name if each.block else each.name): each
            for each in self._resources
            if bool(each.block) == is_block and key_of(each) != self._scenario.loose_uniforms
        }
        if not (resource := by_name.get(_INDEX.sub("", name))):
            raise Misread(f"the original has a resource that the reflection lacks: '{name}'")
        key = key_of(resource, int(indices[0]) if indices else 0)
        if stated_binding not in (0, (key.binding or 0) + key.element):
            raise Misread(f"'{name}' has the binding {stated_binding}, and another in the reflection")
        return resource, key


@cache
def _number_types() -> dict[int, DataType]:
    """Maps OpenGL's types to the reflection's, which has unsigned integers for booleans."""
    names = {
        "FLOAT": "float32",
        "DOUBLE": "float64",
        "INT": "int32",
        "UNSIGNED_INT": "uint32",
        "BOOL": "uint32",
    }
    shapes = {"": (1, 1)} | {f"_VEC{rows}": (rows, 1) for rows in (2, 3, 4)}
    shapes |= {f"_MAT{c}" + f"x{r}" * (r != c): (r, c) for r in (2, 3, 4) for c in (2, 3, 4)}
    return {
        int(getattr(GL, f"GL_{name}{suffix}")): DataType(scalar, *shape)
        for name, scalar in names.items()
        for suffix, shape in shapes.items()
        if hasattr(GL, f"GL_{name}{suffix}")
    }
