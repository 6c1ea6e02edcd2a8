"""Types and block layouts, exactly as the source's decorations give them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from shadercc.ir.types import Array, Kind, Matrix, Member, Strides, Struct, Type, innermost
from shadercc.reflect.model import BlockLayout, BlockMember, DataType


def scalar_name(type: Type) -> str:
    if type.kind is Kind.OTHER:
        return "struct" if isinstance(type, Struct) else str(type)
    return f"{type.kind}{type.width or ''}"


@lru_cache(256)
def data_type(type: Type) -> DataType:
    lengths = []
    while isinstance(type, Array):
        lengths.append(type.count)
        type = type.element
    if isinstance(type, Matrix):
        return DataType(scalar_name(type), type.element.count, type.count, tuple(lengths))
    return DataType(scalar_name(type), 1 if isinstance(type, Struct) else type.count, 1, tuple(lengths))


def size_of(type: Type, strides: Strides) -> int:
    """Returns the size in bytes, without trailing padding."""
    if isinstance(type, Struct):
        return max(
            ((each.offset or 0) + size_of(each.type, each.strides) for each in type.members), default=0
        )
    if isinstance(type, Array):
        return type.count and (type.count - 1) * strides.arrays[0] + size_of(type.element, strides.inner())
    if isinstance(type, Matrix):
        lines, length = (
            (type.element.count, type.count) if strides.row_major else (type.count, type.element.count)
        )
        return (lines - 1) * strides.matrix + length * type.width // 8
    return type.count * type.width // 8


@lru_cache(256)  # shaders share blocks, and every target reflects them
def block_layout(struct: Struct) -> BlockLayout:
    return BlockLayout(struct.name, size_of(struct, Strides()), tuple(map(_member, struct.members)))


def _member(member: Member) -> BlockMember:
    type, inner, strides = data_type(member.type), innermost(member.type), member.strides
    return BlockMember(
        member.name,
        replace(type, scalar="buffer device address", components=1) if member.is_address else type,
        member.offset or 0,
        size_of(member.type, strides),
        strides.arrays,
        strides.matrix or None,
        strides.row_major,
        tuple(map(_member, inner.members)) if isinstance(inner, Struct) else (),
        inner.name if isinstance(inner, Struct) else None,
    )


def plain_uniforms(path: str, member: Member, name_of: Callable[[Struct, int], str]) -> Iterator[BlockMember]:
    """Lists a block's members as OpenGL lists uniforms.

    Each has its full path, and only innermost arrays stay whole.
    """
    type, offset = member.type, member.offset or 0
    if isinstance(type, Struct):
        for index, each in enumerate(type.members):
            # A struct that only wraps an inner array has no layout of its own.
            strides = member.strides if each.offset is None else each.strides
            inner = replace(each, offset=offset + (each.offset or 0), strides=strides)
            yield from plain_uniforms(f"{path}.{name_of(type, index)}", inner, name_of)
    elif isinstance(type, Array) and isinstance(type.element, Array | Struct):
        for index in range(type.count):
            inner = Member(
                "", type.element, offset + index * member.strides.arrays[0], member.strides.inner()
            )
            yield from plain_uniforms(f"{path}[{index}]", inner, name_of)
    else:
        yield _member(replace(member, name=path))
