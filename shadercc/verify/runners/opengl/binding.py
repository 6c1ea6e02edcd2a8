"""Binds a scenario to a linked program, doing what docs/glsl.md asks of a host and nothing else."""

import numpy as np
from OpenGL import GL

from shadercc.reflect.model import BlockMember, Reflection, Resource, Slot
from shadercc.targets.glsl.dialect import BINDINGS, Dialect
from shadercc.verify.failures import CannotRun
from shadercc.verify.members import scalars
from shadercc.verify.runners.opengl.objects import Objects, internal_format, read_buffer, read_texture
from shadercc.verify.scenario import (
    PUSH_CONSTANTS,
    Array,
    Key,
    Observed,
    Scenario,
    descriptors,
    host_value,
)

_SUFFIXES = {"float32": "f", "float64": "d", "int32": "i", "uint32": "ui"}


class Bindings:
    def __init__(self, objects: Objects, program: int, reflection: Reflection, scenario: Scenario) -> None:
        self._objects = objects
        self._program = program
        self._scenario = scenario
        self._by_name = not Dialect(reflection.target).has(BINDINGS)
        self._buffers: dict[Key, int] = {}
        self._images: dict[Key, int] = {}
        slots = [(resource, slot) for resource in reflection.resources for slot in resource.slots]
        # Made first, since filling a multisampled texture disturbs the bindings.
        self._textures = {
            key: objects.texture(slot.image, scenario.textures[key])
            for resource, slot in slots
            if slot.image
            for key, _ in descriptors(resource, slot)
        }
        GL.glUseProgram(program)
        for resource, slot in slots:
            self._bind(resource, slot)
        for value in reflection.host_values:
            self._set(value.emitted_name, value.type.scalar, host_value(value, scenario))

    def read_back(self, observed: Observed) -> None:
        GL.glMemoryBarrier(GL.GL_ALL_BARRIER_BITS)
        for key, name in self._buffers.items():
            observed.buffers[key] = read_buffer(name, len(self._scenario.buffers[key]))
        for key, name in self._images.items():
            texture = self._scenario.textures[key]
            observed.images[key] = read_texture(name, texture.format, texture.levels[0].shape)

    def _bind(self, resource: Resource, slot: Slot) -> None:
        for member in slot.uniforms:
            self._set_member(member)
        if slot.binding is None:
            return
        pairs = list(descriptors(resource, slot))
        for unit, (key, sampler) in enumerate(pairs, slot.binding):
            if slot.image is None:
                self._bind_buffer(slot, key, unit)
            elif slot.kind.startswith("storage"):
                texture = self._scenario.textures[key]
                name = self._images[key] = self._textures[key]
                GL.glBindImageTexture(
                    unit, name, 0, True, 0, GL.GL_READ_WRITE, internal_format(texture.format)
                )
            else:
                GL.glBindTextureUnit(unit, self._textures[key])
                state = self._scenario.samplers.get(sampler)
                GL.glBindSampler(unit, self._objects.sampler(state, slot.comparison) if state else 0)
        if self._by_name and slot.image:
            self._set(slot.name, "int32", slot.binding + np.arange(len(pairs)))

    def _bind_buffer(self, slot: Slot, key: Key, unit: int) -> None:
        if key not in self._buffers:
            self._buffers[key] = self._objects.buffer(self._scenario.buffers[key])
        is_storage = slot.kind == "storage_buffer"
        GL.glBindBufferBase(
            GL.GL_SHADER_STORAGE_BUFFER if is_storage else GL.GL_UNIFORM_BUFFER, unit, self._buffers[key]
        )
        for name in (slot.name, f"{slot.name}[{key.element}]") if self._by_name else ():
            if (index := GL.glGetUniformBlockIndex(self._program, name)) != GL.GL_INVALID_INDEX:
                GL.glUniformBlockBinding(self._program, index, unit)

    def _set_member(self, member: BlockMember) -> None:
        data = self._scenario.buffers[PUSH_CONSTANTS]
        (found,) = scalars([member], len(data))
        self._set(
            member.name, member.type.scalar, found.read(data), member.type.components, member.type.columns
        )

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
