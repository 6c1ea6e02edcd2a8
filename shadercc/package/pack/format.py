"""The records of a pack, which docs/pack-format.md gives byte by byte. Version 1 is frozen."""

import struct
from typing import Any, NamedTuple

MAGIC = b"\x89SHPK\r\n\x1a"  # as PNG's, it does not survive a transfer as text
VERSION = 1
HEADER = struct.Struct("<8s4I")  # magic, version, checksum, size, number of tables
CHECKSUMMED_FROM = 16
ALIGNMENT = 16
LARGEST_NUMBER = 0xFFFFFFFF


class Span(NamedTuple):
    offset: int
    size: int


class Program(NamedTuple):
    """One name for one target. Here and below, text and content are indices of strings and blobs."""

    name: int
    target: int
    first_axis: int
    axis_count: int
    first_shader: int
    shader_count: int


class Axis(NamedTuple):
    name: int
    first_value: int
    value_count: int


class Value(NamedTuple):
    text: int


class Shader(NamedTuple):
    stage: int
    variant: int  # its digits are the positions of its values, the first axis's most significant
    format: int
    code: int
    reflection: int


class Tables(NamedTuple):
    strings: list[Span]
    blobs: list[Span]
    programs: list[Program]
    axes: list[Axis]
    values: list[Value]
    shaders: list[Shader]


RECORDS: tuple[Any, ...] = (Span, Span, Program, Axis, Value, Shader)  # of each table
