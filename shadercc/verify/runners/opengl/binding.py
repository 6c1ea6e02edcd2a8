"""Binds a scenario to a linked program, doing what docs/glsl.md asks of a host and nothing else."""

from collections.abc import Sequence

import numpy as np
from OpenGL import GL

from shadercc.reflect.model import BlockMember, Reflection, Resource, Slot
from shadercc.targets.glsl.dialect import BINDINGS, Dialect
from shadercc.verify.failures import CannotRun
from shadercc.verify.members import scalars
from shadercc.verify.runners.opengl.objects import Objects, internal_format, read_buffer, read_texture
from shadercc.verify.scenario import Array, Key, Observed, Scenario, descriptors, host_value, key_of

_SUFFIXES = {"float32": "f", "float64": "d", "int32": "i", "uint32": "ui"}


class BoundResources:
    """The buffers and textures of one run. A subclass decides where each goes."""

    def __init__(
        self, objects: Objects, program: int, reflections: Sequence[Reflection], scenario: Scenario
    ) -> None:
        self._objects = objects
        self._program = program
        self._scenario = scenario
        self._buffers: dict[Key, int] = {}
        self._images: dict[Key, int] = {}
        self._slots = [(e, slot) for each in reflections for e in each.resources for slot in e.slots]
        # Made first, since filling a multisampled texture disturbs the bindings.
        self._textures = {
            key: objects.texture(slot.image, scenario.textures[key])
            for resource, slot in self._slots
            if slot.image
            for key, _ in descriptors(resource, slot)
        }
        GL.glUseProgram(program)

    def read_back(self, observed: Observed) -> None:
        GL.glMemoryBarrier(GL.GL_ALL_BARRIER_BITS)
        for key, name in self._buffers.items():
            observed.buffers[key] = read_buffer(name, len(self._scenario.buffers[key]))
        for key, name in self._images.items():
            texture = self._scenario.textures[key]
            observed.images[key] = read_texture(name, texture.format, texture.levels[0].shape)

    def _bind_buffer(self, key: Key, unit: int, is_storage: bool) -> None:
        if key not in self._buffers:
            self._buffers[key] = self._objects.buffer(self._scenario.buffers[key])
        GL.glBindBufferBase(
            GL.GL_SHADER_STORAGE_BUFFER if is_storage else GL.GL_UNIFORM_BUFFER, unit, self._buffers[key]
        )

    def _bind_image(self, key: Key, unit: int) -> None:
        name = self._images[key] = self._textures[key]
        format = internal_format(self._scenario.textures[key].format)
        GL.glBindImageTexture(unit, name, 0, True, 0, GL.GL_READ_WRITE, format)

    def _bind_texture(self, key: Key, sampler: Key, unit: int, compares: bool) -> None:
        GL.glBindTextureUnit(unit, self._textures[key])
        state = self._scenario.samplers.get(sampler)
        GL.glBindSampler(unit, self._objects.sampler(state, compares) if state else 0)

    def _set(self, name: str, scalar: str, values: Array, components: int = 1, columns: int = 1) -> None:
        if scalar not in _SUFFIXES:
            raise CannotRun(f"uniforms of {scalar} are not set")
        location, count = GL.glGetUniformLocation(self._program, name), values.size // (components * columns)
        flat = np.ascontiguousarray(values, scalar).ravel()
        if columns == 1:
            getattr(GL, f"glUniform{components}{_SUFFIXES[scalar]}v")(location, count, flat)
        else:
            size = f"{columns}x{components}" if columns != components else columns
            getattr(GL, f"glUniformMatrix{size}{_SUFFIXES[scalar]}v")(location, count, False, flat)


class Bindings(BoundResources):
    """Binds a translation by its reflection. With `by_name`, the code need not state its bindings."""

    def __init__(
        self,
        objects: Objects,
        program: int,
        reflections: Sequence[Reflection],
        scenario: Scenario,
        by_name: bool,
    ) -> None:
        super().__init__(objects, program, reflections, scenario)
        self._dialect = Dialect(reflections[-1].target)
        self._by_name = by_name or not self._dialect.has(BINDINGS)
        for resource, slot in self._slots:
            self._bind(resource, slot)
        for value in (each for reflection in reflections for each in reflection.host_values):
            self._set(
                value.emitted_name, value.type.scalar, host_value(value, scenario), value.type.components
            )

    def _bind(self, resource: Resource, slot: Slot) -> None:
        for member in slot.uniforms:
            self._set_member(member, self._scenario.buffers[key_of(resource, slot.element or 0)])
        if slot.binding is None or slot.uniforms:
            return
        pairs = list(descriptors(resource, slot))
        for unit, (key, sampler) in enumerate(pairs, slot.binding):
            if slot.image is None:
                self._bind_block(slot, key, unit)
            elif slot.kind.startswith("storage"):
                self._bind_image(key, unit)
            else:
                self._bind_texture(key, sampler, unit, slot.comparison)
            if "[]" in slot.name:  # a sampler in an array of structs
                self._set(slot.name.replace("[]", f"[{key.element}]"), "int32", np.array(unit))
        if self._by_name and slot.image and "[]" not in slot.name:
            self._set(slot.name, "int32", slot.binding + np.arange(len(pairs)))

    def _bind_block(self, slot: Slot, key: Key, unit: int) -> None:
        is_storage = slot.kind == "storage_buffer"
        self._bind_buffer(key, unit, is_storage)
        interface = GL.GL_SHADER_STORAGE_BLOCK if is_storage else GL.GL_UNIFORM_BLOCK
        set_binding = GL.glShaderStorageBlockBinding if is_storage else GL.glUniformBlockBinding
        if self._by_name:
            name = f"{slot.name}[{key.element}]" if key.element else slot.name  # which also finds element 0
            index = GL.glGetProgramResourceIndex(self._program, interface, name.encode())
            if index != GL.GL_INVALID_INDEX:
                set_binding(self._program, index, unit)

    def _set_member(self, member: BlockMember, data: bytes) -> None:
        (found,) = scalars([member], len(data))
        values, type = found.read(data), member.type
        if self._scenario.keeps_initial_values and member.initial_value:
            if not self._dialect.is_es:  # the code has it
                return
            values = np.array(list(map(float, member.initial_value)))
        self._set(member.name, type.scalar, values, type.components, type.columns)
