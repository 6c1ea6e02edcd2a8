"""Writes the function that lists, for one program and target, what a host must set for each variant."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from shadercc.package.header.c_text import string_literal
from shadercc.package.header.constants import Json
from shadercc.package.header.host_constants import (
    attributes,
    element_name,
    is_opengl,
    resource_at,
    scalar_constant,
)

INTERFACE_TYPES = """

#ifndef SHADERCC_INTERFACE
#define SHADERCC_INTERFACE
/* Text that does not apply is NULL, and a number that does not apply is -1. */
typedef enum shadercc_scalar {
    SHADERCC_BOOL, SHADERCC_FLOAT16, SHADERCC_FLOAT32, SHADERCC_FLOAT64,
    SHADERCC_INT8, SHADERCC_INT16, SHADERCC_INT32, SHADERCC_INT64,
    SHADERCC_UINT8, SHADERCC_UINT16, SHADERCC_UINT32, SHADERCC_UINT64, SHADERCC_BUFFER_DEVICE_ADDRESS
} shadercc_scalar;
typedef enum shadercc_slot_kind {
    SHADERCC_UNIFORM_BLOCK, SHADERCC_STORAGE_BLOCK, SHADERCC_TEXTURE, SHADERCC_IMAGE
} shadercc_slot_kind;
typedef struct shadercc_type {
    shadercc_scalar scalar;
    int components, columns, count;
} shadercc_type;
typedef struct shadercc_attribute {
    const char *name, *source_name;
    shadercc_type type;
    int location, component;
    const char *semantic;
    int semantic_index;
} shadercc_attribute;
typedef struct shadercc_slot {
    const char *name, *resource, *sampler;
    shadercc_slot_kind kind;
    int element, binding, comparison;
} shadercc_slot;
typedef struct shadercc_uniform {
    const char *name, *resource;
    shadercc_type type;
    int offset, array_stride, matrix_stride, row_major;
} shadercc_uniform;
typedef struct shadercc_host_value {
    const char *name, *supplies, *stage, *resource;
    shadercc_type type;
    int set, binding, offset, array_stride;
} shadercc_host_value;
typedef struct shadercc_interface {
    const shadercc_attribute *attributes;
    size_t attribute_count;
    const shadercc_slot *slots;
    size_t slot_count;
    const shadercc_uniform *uniforms;
    size_t uniform_count;
    const shadercc_host_value *host_values;
    size_t host_value_count;
} shadercc_interface;
#endif"""
_SLOT_KINDS = {
    "uniform_buffer": "UNIFORM_BLOCK",
    "push_constants": "UNIFORM_BLOCK",
    "storage_buffer": "STORAGE_BLOCK",
    "storage_image": "IMAGE",
    "storage_texel_buffer": "IMAGE",
}
_NUMBERS_IN_LINE = 24


def interface_function(name: str, variants: Mapping[int, Sequence[Json]], key_count: int) -> Iterator[str]:
    """Yields the function's lines. `variants` has the stages' reflections by key. Equal tables are shared."""
    tables: dict[tuple[str, tuple[str, ...]], str] = {}
    interfaces: dict[str, int] = {}
    known: dict[tuple[int, ...], int] = {}  # variants mostly share their reflections
    numbers = [0] * key_count
    for key, stages in variants.items():
        if (identity := tuple(map(id, stages))) not in known:
            fields = []
            for type, rows_of in _TABLES.items():
                rows = tuple(dict.fromkeys(row for each in stages for row in rows_of(each)))
                table = tables.setdefault((type, rows), f"{type}s_{len(tables)}") if rows else "NULL"
                fields.append(f"{table}, {len(rows)}")
            known[identity] = interfaces.setdefault(", ".join(fields), len(interfaces) + 1)
        numbers[key] = known[identity]

    yield from ("", f"static inline const shadercc_interface *{name}(size_t key) {{")
    for (type, rows), table in tables.items():
        yield from _array(f"shadercc_{type} {table}", [f"{{{each}}}" for each in rows])
    yield from _array("shadercc_interface all", [f"{{{each}}}" for each in interfaces])
    if set(numbers) == {1}:
        yield f"    return key < {key_count} ? all : NULL;"
    else:
        starts = range(0, key_count, _NUMBERS_IN_LINE)
        lines = [", ".join(map(str, numbers[at : at + _NUMBERS_IN_LINE])) for at in starts]
        yield from _array(f"uint{8 if len(interfaces) < 256 else 32}_t numbers", lines)
        yield f"    return key < {key_count} && numbers[key] ? all + (numbers[key] - 1) : NULL;"
    yield "}"


def _array(declaration: str, lines: Sequence[str]) -> list[str]:
    return [f"    static const {declaration}[] = {{", *(f"        {each}," for each in lines), "    };"]


def _text(text: str | None) -> str:
    return "NULL" if text is None else string_literal(text)


def _row(*fields: str | int | None) -> str:
    return ", ".join(
        each if isinstance(each, str) else str(-1 if each is None else int(each)) for each in fields
    )


def _type(type: Json) -> str:
    return f"{{{_row(scalar_constant(type), type['components'], type['columns'], math.prod(type['array']))}}}"


def _source_name(resource: Json | None) -> str:
    return _text(resource["name"] or (resource["block"] or {}).get("name", "")) if resource else "NULL"


def _attributes(reflection: Json) -> Iterator[str]:
    for each in sorted(attributes(reflection), key=lambda each: (each["location"], each["component"])):
        semantic, index = None, None
        if reflection["target"].startswith("hlsl") and (
            parts := re.fullmatch(r"(.*?)(\d*)", each["semantic"])
        ):
            semantic, index = parts[1], int(parts[2] or 0)  # Direct3D takes TEXCOORD3 in two parts
        names = _text(each["emitted_name"]), _text(each["name"])
        yield _row(*names, _type(each["type"]), each["location"], each["component"], _text(semantic), index)


def _opengl_slots(reflection: Json) -> Iterator[tuple[Json, Json]]:
    """Yields resources with their slots. No other API looks them up by name, or numbers them by use."""
    for resource in reflection["resources"] if is_opengl(reflection) else ():
        yield from ((resource, slot) for slot in resource["slots"])


def _slots(reflection: Json) -> Iterator[str]:
    for resource, slot in (each for each in _opengl_slots(reflection) if each[1]["kind"] != "uniforms"):
        sources = _source_name(resource), _source_name(resource_at(reflection, slot["sampler"]))
        kind = f"SHADERCC_{_SLOT_KINDS.get(slot['kind'], 'TEXTURE')}"
        for at in range(slot["count"]):
            name = element_name(slot, at)
            binding = None if slot["binding"] is None else slot["binding"] + at
            yield _row(_text(name), *sources, kind, slot["element"] or at, binding, slot["comparison"])


def _uniforms(reflection: Json) -> Iterator[str]:
    for resource, slot in _opengl_slots(reflection):
        for each in slot["uniforms"]:
            strides = next(reversed(each["array_strides"]), None), each["matrix_stride"] or None
            names = _text(each["name"]), _source_name(resource)
            yield _row(*names, _type(each["type"]), each["offset"], *strides, each["row_major"])


def _host_values(reflection: Json) -> Iterator[str]:
    for each in reflection["host_values"]:
        texts = map(_text, (each["emitted_name"], each["supplies"], reflection["stage"]))
        numbers = (each[key] for key in ("set", "binding", "offset", "array_stride"))
        yield _row(
            *texts, _source_name(resource_at(reflection, each["resource"])), _type(each["type"]), *numbers
        )


_TABLES = {"attribute": _attributes, "slot": _slots, "uniform": _uniforms, "host_value": _host_values}
