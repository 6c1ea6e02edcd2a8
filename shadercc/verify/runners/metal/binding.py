"""Binds a scenario's resources as a Metal host would: at the reflection's indices, whatever the code says."""

import re
from collections.abc import Iterator
from itertools import count
from typing import TypeVar

import numpy as np

from shadercc.reflect.model import ImageInfo, Reflection, Resource, Slot
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners.metal.harness import Port
from shadercc.verify.runners.metal.textures.texels import Texels
from shadercc.verify.scenario import (
    Array,
    Key,
    Observed,
    Sampler,
    Scenario,
    descriptors,
    host_buffer,
    host_value,
)

RESOURCES = ("buffer", "texture", "sampler", "id")

_MARGIN = 1 << 16  # bytes of zeros around a buffer, for the stray indices that random inputs cause
_ALIGNMENT = 256
_IDS_PER_BUFFER = 1 << 20  # the handles that each argument buffer has
_FIRST_TABLE_HANDLE = 1 << 30  # for resources that are bound only through a table
_SHADER_DECLARED_SAMPLER = 0xFFFFFFFF
_SCALARS = {"float": "float32", "half": "float32", "int": "int32", "short": "int32"}

_Bound = TypeVar("_Bound")


class Bindings:
    def __init__(self, reflection: Reflection, scenario: Scenario) -> None:
        self._scenario = scenario
        self._buffers: dict[int, Array] = {}
        self._lengths: dict[int, int] = {}  # the fewest bytes that the reflection lets a host bind
        self._textures: dict[int, Texels] = {}
        self._samplers: dict[int, Sampler] = {}
        self._swizzles: dict[int, int] = {}
        self._memory: dict[Key, Array] = {}
        self._images: dict[Key, Texels] = {}
        self._handles = count(_FIRST_TABLE_HANDLE)
        self.attachments: dict[int, Texels] = {}  # for framebuffer fetch
        for resource in reflection.resources:
            for slot in resource.slots if resource.used else ():
                (self._add if slot.count else self._add_table)(resource, slot)
        self._add_host_values(reflection)

    @property
    def memory(self) -> list[Array]:
        return list(self._memory.values())

    def add_buffer(self, index: int, content: Array) -> None:
        """Binds a buffer that is none of the source's resources."""
        _bind(self._buffers, index, content)

    def words(self, port: Port) -> Array:
        """Returns the words from which the harness makes a pointer, a texture or a sampler."""
        handle, declaration = _handle(port.argument_buffer, port.number), port.declaration
        if declaration.is_indirect or declaration.type.startswith("raytracing::acceleration_structure"):
            if port.argument_buffer is not None and handle not in self._buffers:
                return np.zeros(2, "u4")  # a host may leave null what the shader does not use
            return address(_found(self._buffers, handle, "buffer"))
        if declaration.base_type.startswith(("texture", "depth")):
            if handle in self._textures and _declared(port) != _kind(self._textures[handle].info):
                raise Rejected(f"'{declaration.name}' is bound to a texture of another type")
        elif declaration.base_type != "sampler":
            raise CannotRun("plain data in an argument buffer is not filled")
        return np.array([handle], "u4")

    def require_size(self, port: Port, size: int) -> None:
        """Applies Metal's validation, by which a buffer must hold the whole type that it is declared as."""
        handle = _handle(port.argument_buffer, port.number)
        if (
            handle in self._buffers
            and (length := self._lengths.get(handle, len(self._buffers[handle]))) < size
        ):
            raise Rejected(
                f"'{port.declaration.name}' needs {size} bytes, but the reflection asks for {length}"
            )

    def texture(self, handle: int) -> Texels:
        return _found(self._textures, handle, "texture")

    def sampler(self, handle: int) -> Sampler:
        if handle == _SHADER_DECLARED_SAMPLER:
            raise CannotRun("samplers that the shader declares are not made")
        return _found(self._samplers, handle, "sampler")

    def observed(self) -> Observed:
        return Observed(
            buffers={key: memory.tobytes() for key, memory in self._memory.items()},
            images={key: texels.levels[0] for key, texels in self._images.items()},
        )

    def _add(self, resource: Resource, slot: Slot) -> None:
        for handle, keys in enumerate(descriptors(resource, slot), _handle(slot.set, slot.binding or 0)):
            self._add_element(resource, slot, slot.register, handle, *keys)

    def _add_table(self, resource: Resource, slot: Slot) -> None:
        """Binds an array of run-time length as a table: a buffer of addresses or resource ids."""
        if slot.register != "buffer":
            raise Rejected(f"the reflection puts the table '{slot.name}' at no buffer index")
        register, entries = "sampler" if slot.kind == "sampler" else "texture" if slot.image else "buffer", []
        for keys in descriptors(resource, slot):
            self._add_element(resource, slot, register, handle := next(self._handles), *keys)
            entries.append(self._buffers[handle].ctypes.data if register == "buffer" else handle)
        _bind(self._buffers, _handle(slot.set, slot.binding or 0), memory(np.array(entries, "u8").tobytes()))

    def _add_element(
        self, resource: Resource, slot: Slot, register: str | None, handle: int, key: Key, sampler: Key
    ) -> None:
        scenario = self._scenario
        if register == "sampler":
            _bind(self._samplers, handle, scenario.samplers[sampler])
        elif register == "buffer" and key in scenario.buffers:
            _bind(self._buffers, handle, self._memory.setdefault(key, memory(scenario.buffers[key])))
            self._lengths[handle] = slot.min_binding_size or (resource.block.size if resource.block else 0)
        elif register in ("texture", "color") and (info := slot.image or resource.image):
            texels = self._images.setdefault(key, Texels(scenario.textures[key], info))
            _bind(self._textures if register == "texture" else self.attachments, handle, texels)
            self._swizzles[handle] = scenario.textures[key].swizzle
        else:
            raise CannotRun(f"resources of the kind {slot.kind} are not made")

    def _add_host_values(self, reflection: Reflection) -> None:
        shared = memory(host_buffer(reflection, self._scenario))
        for value in reflection.host_values:
            if value.supplies == "texture_swizzles":
                content = memory(np.fromiter(self._swizzle_words(value.set), "u4").tobytes())
            else:
                content = (
                    memory(host_value(value, self._scenario).tobytes()) if value.offset is None else shared
                )
            _bind(self._buffers, _handle(value.set, value.binding or 0), content)

    def _swizzle_words(self, argument_buffer: int | None) -> Iterator[int]:
        first = _handle(argument_buffer, 0)
        last = max(
            (each for each in self._swizzles if first <= each < first + _IDS_PER_BUFFER), default=first
        )
        return (self._swizzles.get(each, 0) for each in range(first, last + 1))


def memory(content: bytes) -> Array:
    """Copies bytes into aligned memory that has a margin of zeros on both sides."""
    whole = np.zeros(len(content) + 2 * _MARGIN, "u1")
    start = _MARGIN - whole.ctypes.data % _ALIGNMENT
    part = whole[start : start + len(content)]
    part[:] = np.frombuffer(content, "u1")
    return part


def address(memory: Array) -> Array:
    return np.array([memory.ctypes.data], "u8").view("u4")


def _handle(argument_buffer: int | None, index: int) -> int:
    return index if argument_buffer is None else (argument_buffer + 1) * _IDS_PER_BUFFER + index


def _describe_handle(handle: int) -> str:
    holder, index = divmod(handle, _IDS_PER_BUFFER)
    return f"id {index} of argument buffer {holder - 1}" if holder else f"index {index}"


def _bind(table: dict[int, _Bound], handle: int, resource: _Bound) -> None:
    if table.setdefault(handle, resource) is not resource:
        raise Rejected(f"the reflection puts two resources at {_describe_handle(handle)}")


def _found(table: dict[int, _Bound], handle: int, what: str) -> _Bound:
    if handle not in table:
        raise Rejected(f"the reflection puts no {what} at {_describe_handle(handle)}")
    return table[handle]


def _kind(info: ImageInfo) -> tuple[str, bool, bool, str]:
    return info.dimension.replace("subpass", "2d"), info.arrayed, info.multisampled, info.scalar


def _declared(port: Port) -> tuple[str, bool, bool, str] | None:
    match = re.search(r"(?:texture|depth)_?([a-z0-9]+)(_ms)?(_array)?\s*<\s*(\w+)", port.declaration.type)
    return match and (match[1], bool(match[3]), bool(match[2]), _SCALARS.get(match[4], "uint32"))
