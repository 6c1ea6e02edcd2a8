"""Splits a member whose padding holds the next member, since members cannot overlap in C.

float weights[3];        struct { float value; uint8_t pad[12]; } weights[2];
float bias;              float weights_last;
                         float bias;
"""

from collections.abc import Mapping
from typing import Any

Member = Mapping[str, Any]  # as in reflection


def parts_of(member: Member) -> list[Member]:
    """Splits an array, matrix or struct into members that cover the same data.

    A scalar or a vector has no parts. The first part of an array has an `element_size`, and that of a matrix
    has its number of `lines`, which are rows or columns.
    """
    if "element_size" in member or "lines" in member:
        return []
    if member["type"]["array"]:
        return _array_parts(member)
    if member["matrix_stride"]:
        return _matrix_parts(member)
    return [
        {**each, "name": f"{member['name']}_{each['name']}", "offset": member["offset"] + each["offset"]}
        for each in member["members"]
    ]


def _array_parts(member: Member) -> list[Member]:
    (length, *inner), (stride, *inner_strides) = member["type"]["array"], member["array_strides"]
    last = _last(member, (length - 1) * stride, {"array": inner}) | {"array_strides": inner_strides}
    if length == 1:
        return [last | {"name": member["name"]}]
    # With the padding outside them, the elements have the same C type as the last.
    element_size = last["size"] - sum((a - 1) * b for a, b in zip(inner, inner_strides, strict=True))
    return [_leading(member, last, {"array": [length - 1, *inner]}) | {"element_size": element_size}, last]


def _matrix_parts(member: Member) -> list[Member]:
    type, stride = member["type"], member["matrix_stride"]
    lines, length = type["columns"], type["components"]
    lines, length = (length, lines) if member["row_major"] else (lines, length)
    last = _last(member, (lines - 1) * stride, {"components": length, "columns": 1})
    last |= {"matrix_stride": None, "row_major": False}
    return [_leading(member, last, {}) | {"lines": lines - 1}, last]


def _last(member: Member, start: int, type: Mapping[str, Any]) -> dict[str, Any]:
    extent = {"offset": member["offset"] + start, "size": member["size"] - start}
    return {**member, **extent, "name": f"{member['name']}_last", "type": {**member["type"], **type}}


def _leading(member: Member, last: Member, type: Mapping[str, Any]) -> dict[str, Any]:
    return {**member, "size": last["offset"] - member["offset"], "type": {**member["type"], **type}}
