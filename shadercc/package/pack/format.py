"""The records of a pack, which docs/pack-format.md gives byte by byte. Version 1 is frozen."""

import struct
from typing import Any, NamedTuple

MAGIC = b"\x89SHPK\r\n\x1a"  # like PNG's, it does not survive a transfer as text
VERSION = 1
HEADER = struct.Struct("<8s4I")  # magic, version, checksum, size, number of tables
CHECKSUMMED_FROM = 16
ALIGNMENT = 16
LARGEST_NUMBER = 0xFFFFFFFF


class Span(NamedTuple):
    offset: int
    size: int


class ProgramRecord(NamedTuple):
    """The record of one name for one target. In all records, text and content are string and blob indices."""

    name: int
    target: int
    first_axis: int
    axis_count: int
    first_shader: int
    shader_count: int


class AxisRecord(NamedTuple):
    name: int
    first_value: int
    value_count: int


class ValueRecord(NamedTuple):
    text: int


class ShaderRecord(NamedTuple):
    stage: int
    variant: int  # a mixed-radix number with a digit for each axis, the first most significant
    format: int
    code: int
    reflection: int


class Tables(NamedTuple):
    strings: list[Span]
    blobs: list[Span]
    programs: list[ProgramRecord]
    axes: list[AxisRecord]
    values: list[ValueRecord]
    shaders: list[ShaderRecord]


RECORDS: tuple[Any, ...] = (
    Span,
    Span,
    ProgramRecord,
    AxisRecord,
    ValueRecord,
    ShaderRecord,
)  # the record type of each table
